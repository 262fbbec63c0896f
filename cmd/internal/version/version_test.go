package version

import (
	"runtime/debug"
	"testing"
)

func TestDescribe(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef"}
	for want, info := range map[string]*debug.BuildInfo{
		" (commit unknown)":                {Main: debug.Module{Version: "(devel)"}},
		" (module v0.1.0)":                 {Main: debug.Module{Version: "v0.1.0", Sum: "h1:x"}},
		" (commit 0123456789ab)":           {Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "false"}}},
		" (commit 0123456789ab, modified)": {Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "true"}}},
	} {
		if got := describe(info); got != Release+want {
			t.Errorf("got %q, want %q", got, Release+want)
		}
	}
}
