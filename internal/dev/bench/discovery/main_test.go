package main

import (
	"strings"
	"testing"
	"time"
)

func TestBugsAreCountedAndPlottedByTime(t *testing.T) {
	build := &side{name: "build", bugs: []bug{{after: time.Second}, {after: 51 * time.Second}}}
	release := &side{name: "release", bugs: []bug{{after: 11 * time.Second}}}
	var out strings.Builder
	report(&out, time.Minute, build, release)
	for _, want := range []string{
		"found 2 bugs, 1 of them in the second half", "found 1 bugs, 0 of them",
		"   1 |" + strings.Repeat("#", 10) + strings.Repeat("*", 40) + strings.Repeat("o", 10) + "\n",
		"   2 |" + strings.Repeat(" ", 50) + strings.Repeat("#", 10) + "\n",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
