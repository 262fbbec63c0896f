package timespec

import (
	"testing"
	"time"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2030, 3, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m":                  "2030-03-10T09:30:00Z",
		"1.5d":                 "2030-03-08T23:00:00Z",
		"2030-01-31":           "2030-01-30T23:00:00Z",
		"2030-01-31T20:00:00Z": "2030-01-31T20:00:00Z",
		"-1h":                  "",
		"1h2d":                 "",
		"999999d":              "",
		"7":                    "",
		"yesterday":            "",
	} {
		at, err := ParseSince(text, now)
		if got := at.UTC().Format(time.RFC3339); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%s gives %s, %v; want %q", text, got, err, want)
		}
	}
}
