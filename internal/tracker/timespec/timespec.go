// Package timespec reads durations and times as users write them in flags,
// the configuration and addresses.
package timespec

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// ParseDuration reads a duration as Go writes it, such as "90s" or "8h", or in
// days, such as "30d". It is never negative.
func ParseDuration(text string) (time.Duration, error) {
	spelt, unit := text, int64(1)
	if days, ok := strings.CutSuffix(text, "d"); ok && !strings.ContainsAny(days, "hms") {
		spelt, unit = days+"h", 24
	}
	parsed, err := time.ParseDuration(spelt)
	if err != nil || parsed < 0 || int64(parsed) > math.MaxInt64/unit {
		return 0, fmt.Errorf(`%.40q is not a duration such as "90s", "8h" or "30d"`, text)
	}
	return time.Duration(int64(parsed) * unit), nil
}

// ParseSince reads a time, a local date, or a duration that leads back from now.
func ParseSince(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	back, err := ParseDuration(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%.40q is neither a duration such as 12h or 7d, nor a time such as 2026-01-31 or 2026-01-31T20:00:00Z", text)
	}
	return now.Add(-back), nil
}
