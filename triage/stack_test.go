package triage

import (
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

func signStack(kind corpus.Verdict, phase drivers.Phase, cure string, frames ...drivers.Frame) Identity {
	return builtin.Sign(Evidence{Kind: kind, Cure: cure, Outcome: drivers.Outcome{Status: drivers.Died, Phase: phase, Signal: "SIGSEGV", Backtrace: frames}})
}

func TestTwoSamplesOfAHangAreOneBug(t *testing.T) {
	for _, early := range files(t, "testdata/logs/hang-*-early.txt") {
		sign := func(path string) string {
			_, log, _ := strings.Cut(read(t, path), "\n\n")
			return signStack(corpus.Hang, drivers.PhaseRun, "", stackIn(log)...).Signature
		}
		if a, b := sign(early), sign(strings.Replace(early, "early", "late", 1)); a != b {
			t.Errorf("%s: %q, but later %q", early, a, b)
		}
	}
}

func TestCrashSites(t *testing.T) {
	frame := func(module string, offset uint64, symbol string) drivers.Frame {
		return drivers.Frame{Module: module, Offset: offset, Symbol: symbol}
	}
	var (
		copying = frame("libc.so.6", 1, "__memmove_avx_unaligned_erms")
		getter  = frame("libLLVM-15.so.1", 2, "llvm::Value::getName")
		old     = frame("libLLVM-15.so.1", 3, "llvm::SCEVExpander::expand")
		newer   = frame("libLLVM.so.22.1", 4, "llvm::SCEVExpander::expand(llvm::SCEV const*)")
		a, b    = frame("libvendor.so", 5, "lower"), frame("libvendor.so", 6, "visit")
		cycle   = slices.Repeat([]drivers.Frame{a, b}, 32)
	)
	for _, tc := range []struct {
		want   string
		frames []drivers.Frame
	}{
		{"crash: in llvm::SCEVExpander::expand", []drivers.Frame{copying, getter, old}},
		{"crash: in llvm::SCEVExpander::expand", []drivers.Frame{frame(newer.Module, 7, ""), newer}},
		{"crash: in lower, recursing", cycle},
		{"crash: in lower, recursing", slices.Concat([]drivers.Frame{old, b}, cycle)},
		{"crash: in the kernel's code: rotate", []drivers.Frame{{}, a}},
		{"crash: in the kernel's code: rotate", []drivers.Frame{copying, frame("k.so", 8, "_pocl_kernel_k_workgroup")}},
	} {
		if got := signStack(corpus.Crash, drivers.PhaseRun, "expand rotate", tc.frames...); got.Signature != tc.want {
			t.Errorf("%v: %q, want %q", tc.frames[:2], got.Signature, tc.want)
		}
	}
	here, there := signStack(corpus.Crash, drivers.PhaseBuild, "", frame("libx.so", 1, "")), signStack(corpus.Crash, drivers.PhaseBuild, "", frame("libx.so", 2, ""))
	if here.Signature == there.Signature || here.Link != "" {
		t.Errorf("two places in a stripped library: %v, %v", here, there)
	}
}

func TestTitlesFromCures(t *testing.T) {
	sign := func(cure string) Identity { return builtin.Sign(Evidence{Kind: corpus.WrongCode, Cure: cure}) }
	want := Identity{Signature: "wrong-code: tanpi (float)", Title: "Wrong result from tanpi (float)"}
	if a, b := sign("expand tanpi float"), sign("uses tanpi float"); a != want || b != want {
		t.Errorf("two cures of one cause: %+v, %+v", a, b)
	}
	named := builtin.Sign(Evidence{Kind: corpus.WrongCode, Cure: "uses select", Blamed: "uses max integer", Wrong: &corpus.Mismatch{Want: "0", Got: "512"}})
	if named.Title != "Wrong result from max (integer): 512 instead of 0" || named.Signature != sign("expand clamp integer").Signature {
		t.Errorf("max shares a bug with clamp, and keeps its own title: %+v", named)
	}
	fault := drivers.Outcome{Status: drivers.Refused, Phase: drivers.PhaseRun, Code: -36, Fault: true, Log: "clFinish: CL_INVALID_COMMAND_QUEUE (-36)"}
	if id := builtin.Sign(Evidence{Kind: corpus.Crash, Outcome: fault, Cure: "split initialiser"}); id.Title != "GPU fault in the compiled kernel, from an initialiser" {
		t.Errorf("a GPU fault: %+v", id)
	}
}
