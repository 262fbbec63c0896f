package report

import (
	"testing"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

func TestFirstVersion(t *testing.T) {
	on := func(family, version string, result finding.RetestResult) finding.Retest {
		return finding.Retest{Device: drivers.Info{Family: family, Version: version}, Result: result}
	}
	for want, others := range map[string][]finding.Retest{
		"":                                      {on("other", "1.0", finding.Fails), on("clang", "15.0", finding.Differs), on("clang", "24.0", finding.Passes)},
		"It is at least as old as version 9.0.": {on("clang", "22.1", finding.Fails), on("clang", "9.0", finding.Fails)},
		"Of the versions that were tried, 22.1 is the first that fails. 15.0 passes.": {
			on("clang", "15.0", finding.Passes), on("clang", "9.0", finding.Passes), on("clang", "22.1", finding.Fails),
		},
	} {
		r := Report{Finding: finding.Finding{Device: drivers.Info{Family: "clang", Version: "23.1"}, Elsewhere: others}}
		if got := r.firstVersion(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
