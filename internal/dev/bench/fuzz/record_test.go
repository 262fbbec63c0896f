package main

import (
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

type named struct {
	drivers.Device
	family string
}

func (n named) Info() drivers.Info { return drivers.Info{Family: n.family} }

func TestTheMinorityIsOutvoted(t *testing.T) {
	answer := func(family string, status drivers.Status, value byte) trial {
		return trial{device: named{family: family}, outcome: drivers.Outcome{Status: status}, answer: [sha256.Size]byte{value}}
	}
	trials := []trial{answer("a", drivers.Ran, 1), answer("b", drivers.Ran, 2), answer("c", drivers.Ran, 2), answer("d", drivers.TimedOut, 0)}
	if got := outvoted(trials); !slices.Equal(got, []string{"a"}) {
		t.Errorf("outvoted %q", got)
	}
}

func TestACrashCountsOnceForEachFamily(t *testing.T) {
	crash := func(family, log string) triage.Evidence {
		return triage.Evidence{Kind: corpus.Crash, Family: family, Outcome: drivers.Outcome{Status: drivers.Died, Signal: "SIGABRT", Log: log}}
	}
	r := record{Outvoted: []string{"a"}, Failures: []triage.Evidence{
		crash("a", "LLVM ERROR: Broken module found"), crash("a", "LLVM ERROR: Broken module found"),
		crash("a", "LLVM ERROR: Unsupported library call operation!"), crash("b", "LLVM ERROR: Broken module found"),
	}}
	if s := r.score(); s.bugs() != 4 {
		t.Errorf("counted %q", s.Bugs)
	}
}

func TestArgumentsFollowTheFirstLine(t *testing.T) {
	test := launcherTest("// --atomics 5 ---fake_divergence -g 6,4,1 -l 3,2,1\nkernel void entry() {}")
	var sizes []int
	for _, arg := range test.Args {
		sizes = append(sizes, len(arg.Data))
	}
	if !slices.Equal(sizes, []int{24 * 8, 4 * 5 * 4, 4 * 5 * 4, 6 * 4}) || test.Args[3].Data[4] != 11 || test.Launch.Local != [3]int{3, 2, 1} {
		t.Errorf("got %+v with sizes %d", test.Launch, sizes)
	}
}
