package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"slices"

	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

type junitSuites struct {
	XMLName xml.Name     `xml:"testsuites"`
	Suites  []junitSuite `xml:"testsuite"`
}

// A junitSuite is one device.
type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func writeJUnit(path string, results []diagnose.Rechecked) error {
	var all junitSuites
	for _, r := range results {
		name := line(r.Trial.Device.ID)
		i := slices.IndexFunc(all.Suites, func(s junitSuite) bool { return s.Name == name })
		if i < 0 {
			i, all.Suites = len(all.Suites), append(all.Suites, junitSuite{Name: name})
		}
		all.Suites[i].add(r)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+string(text)+"\n"), 0o666)
}

func (s *junitSuite) add(r diagnose.Rechecked) {
	c := junitCase{Class: s.Name, Name: r.Bug.ID + " " + line(r.Bug.Title), Seconds: fmt.Sprintf("%.3f", r.Elapsed.Seconds())}
	message := &junitMessage{describeTrial(r.Trial), fmt.Sprintf("The bug is %s. See: clfuzz report %s", describeStatus(r.Bug), r.Bug.ID)}
	switch {
	case r.Trial.Result == finding.Passes:
	case r.Trial.Result == finding.Skipped || r.Bug.Status == store.WontFix:
		c.Skipped = message
		s.Skipped++
	case r.Trial.Result == finding.Fails:
		c.Failure = message
		s.Failures++
	default:
		c.Error = message
		s.Errors++
	}
	s.Tests, s.Cases = s.Tests+1, append(s.Cases, c)
}
