package version

import (
	"runtime/debug"
	"testing"
)

func TestDescribe(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef"}
	for want, settings := range map[string][]debug.BuildSetting{
		" (commit unknown)":                nil,
		" (commit 0123456789ab)":           {commit, {Key: "vcs.modified", Value: "false"}},
		" (commit 0123456789ab, modified)": {commit, {Key: "vcs.modified", Value: "true"}},
	} {
		if got := describe(settings); got != Release+want {
			t.Errorf("got %q, want %q", got, Release+want)
		}
	}
}
