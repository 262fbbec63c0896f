package main

import (
	"errors"
	"slices"
	"strconv"

	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A threshold is a flag that takes a severity, or true for any and false for none.
type threshold finding.Severity

func (t *threshold) String() string { return string(*t) }
func (*threshold) Type() string     { return "severity" }

func (t *threshold) Set(text string) error {
	switch on, err := strconv.ParseBool(text); {
	case slices.Contains(finding.Severities(), finding.Severity(text)):
		*t = threshold(text)
	case err != nil:
		return errors.New("choose high, medium or low")
	case on:
		*t = threshold(finding.Low)
	default:
		*t = ""
	}
	return nil
}

func (t *threshold) isMetBy(b store.Bug) bool {
	return *t != "" && b.Severity.AtLeast(finding.Severity(*t))
}
