package triage

import (
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

var byteType = corpus.Type{Scalar: corpus.UChar, Lanes: 1}

// ran is a run of a one-buffer kernel that gave the bytes got.
func ran(family string, j corpus.Judgement, got ...byte) Run {
	test := corpus.Test{Args: []corpus.Arg{{Kind: corpus.Buffer, Type: byteType, Data: make([]byte, len(got))}}}
	vendor, _, _ := strings.Cut(family, "-")
	return Run{
		Case: &corpus.Case{Tests: []corpus.Test{test}}, Judgement: j,
		Device:  drivers.Info{Kind: drivers.Runtime, Family: family, Vendor: vendor},
		Outcome: drivers.Outcome{Status: drivers.Ran, Phase: drivers.PhaseRun, Buffers: [][][]byte{{got}}},
	}
}

func expecting(want ...byte) corpus.Judgement {
	j := valid
	j.Outputs = [][]corpus.Output{{{Type: byteType, Data: want}}}
	return j
}

func TestWhoseFault(t *testing.T) {
	var (
		undefined  = corpus.Judgement{Verdict: corpus.Undefined, WellTyped: true, Portable: true}
		unjudged   = corpus.Judgement{Verdict: corpus.Unsupported}
		gnu        = corpus.Judgement{Verdict: corpus.OK, WellTyped: true}
		invalid    = corpus.Judgement{Verdict: corpus.Invalid}
		mustReject = corpus.Judgement{Verdict: corpus.Invalid, MustReject: true, Message: "k.cl:3:9: 'x' is recursive\n  x();"}
		inLLVM     = []drivers.Frame{{Module: "libLLVM-15.so.1", Offset: 9}}
		inKernel   = []drivers.Frame{{Module: "k.so", Symbol: "_pocl_kernel_k_workgroup"}, {Module: "libpocl.so.2"}}
		simulating = []drivers.Frame{{Module: "libLLVM-14.so.1"}, {Module: "liboclgrind.so", Symbol: "oclgrind::KernelInvocation::runWorker"}}
	)
	const refusal, badSPIRV = "k.cl:1:2: error: no", `[Error] At word No.5: "bad id`
	for name, tc := range map[string]struct {
		j       corpus.Judgement
		outcome string
		log     string
		stack   []drivers.Frame
		want    corpus.Verdict
	}{
		"signal on invalid code":           {invalid, "died build SIGSEGV", "", nil, corpus.Crash},
		"driver exits with 0":              {valid, "died build", "", nil, corpus.Crash},
		"assertion behind exit 0":          {valid, "built build", "a.c:1: f: Assertion `x' failed.", nil, corpus.Crash},
		"killed from outside":              {valid, "died build SIGTERM", "", nil, corpus.Unsupported},
		"killed behind a shell":            {valid, "refused build code=137", "", nil, corpus.Unsupported},
		"limit":                            {valid, "limited run", "", nil, corpus.Unsupported},
		"no such command":                  {valid, "refused build code=127", "", nil, corpus.Unsupported},
		"defined kernel faults":            {valid, "died run SIGSEGV", "", inKernel, corpus.Crash},
		"undefined kernel faults":          {undefined, "died run SIGSEGV", "", inKernel, corpus.Undefined},
		"undefined kernel wrecks the heap": {undefined, "died run SIGABRT", "free(): invalid pointer", inLLVM, corpus.Undefined},
		"undefined kernel dies later":      {undefined, "died release SIGSEGV", "", inLLVM, corpus.Undefined},
		"undefined kernel in a simulator":  {undefined, "died run SIGSEGV", "", simulating, corpus.Undefined},
		"unjudged kernel spins":            {unjudged, "timed-out run", "", inKernel, corpus.Unsupported},
		"compiler dies at launch":          {undefined, "died run SIGSEGV", "", inLLVM, corpus.Crash},
		"compiler gives up at launch":      {invalid, "died run SIGABRT", "LLVM ERROR: no", nil, corpus.Crash},
		"compiler spins at launch":         {unjudged, "timed-out run", "", inLLVM, corpus.Hang},
		"build spins":                      {invalid, "timed-out build", "", nil, corpus.Hang},
		"portable code refused":            {undefined, "refused build code=-11", refusal, nil, corpus.RejectsValid},
		"extension refused":                {gnu, "refused build code=-11", refusal, nil, corpus.Unsupported},
		"invalid code refused":             {mustReject, "refused build code=-11", refusal, nil, corpus.Invalid},
		"internal failure":                 {gnu, "refused build code=-11", badSPIRV, nil, corpus.RejectsValid},
		"invalid code caught late":         {invalid, "refused build code=-11", badSPIRV, nil, corpus.Invalid},
		"options refused":                  {valid, "refused build code=-43", "", nil, corpus.Unsupported},
		"group too large":                  {valid, "refused run code=-54", "", nil, corpus.Unsupported},
		"code generation fails at launch":  {valid, "refused run code=-45", "", nil, corpus.RejectsValid},
		"diagnostic is owed":               {mustReject, "built build", "", nil, corpus.AcceptsInvalid},
		"diagnostic is not owed":           {invalid, "built build", "", nil, corpus.Invalid},
		"message in a warning":             {valid, "built build", "k.cl:1:2: warning: LLVM ERROR: x", nil, corpus.OK},
	} {
		run := runOf(tc.j, outcomeOf("outcome: "+tc.outcome, tc.log))
		run.Outcome.Backtrace = tc.stack
		r := builtin.Judge(run)
		if r.Verdict != tc.want || (r.Signature != "") != tc.want.BlamesCompiler() {
			t.Errorf("%s: %s with signature %q, want %s", name, r.Verdict, r.Signature, tc.want)
		}
	}
}

func TestARefusalIsExcused(t *testing.T) {
	for name, change := range map[string]func(*Run){
		"-Werror":            func(r *Run) { r.Case.Options = []string{"-Werror"} },
		"unclaimed version":  func(r *Run) { r.Case.Options, r.Device.Target.Versions = []string{"-cl-std=CL2.0"}, []int{120} },
		"unclaimed feature":  func(r *Run) { r.Case.Requires.Extensions = []string{"cl_amd_media_ops"} },
		"options never sent": func(r *Run) { r.Case.Options, r.Device.Kind = []string{"-DN=1"}, drivers.Offline },
	} {
		run := runOf(valid, outcomeOf("outcome: refused build code=1", "k.cl:1:2: error: no"))
		change(&run)
		if r := builtin.Judge(run); r.Verdict != corpus.Unsupported || r.Message == "" {
			t.Errorf("%s: %s, %q", name, r.Verdict, r.Message)
		}
	}
}

func TestResultsAreCompared(t *testing.T) {
	run := ran("a", expecting(1, 2), 1, 3)
	if r := builtin.Judge(run); r.Signature != Unsorted || r.Message != "arg 0[1]: expected 2, got 3" {
		t.Errorf("got %+v", r)
	}
	run.Device.Target.MaxIterations, run.Judgement.Iterations = 10, 11
	if r := builtin.Judge(run); r.Verdict != corpus.Unsupported {
		t.Errorf("past the device's loop limit: %s", r.Verdict)
	}
	run = ran("a", expecting(1), 1)
	run.Case.Source, run.Outcome.Log = `printf("LLVM ERROR: %d", 1);`, "LLVM ERROR: 1"
	if r := builtin.Judge(run); r.Verdict != corpus.OK {
		t.Errorf("the kernel's own output: %s", r.Verdict)
	}
	run.Outcome = drivers.Outcome{Status: drivers.Built}
	if r := builtin.Judge(run); r.Verdict != corpus.NotRun {
		t.Errorf("only built: %s", r.Verdict)
	}
}

func summarise(results []Result) string {
	var words []string
	for _, r := range results {
		word := string(r.Verdict)
		if r.Disputed {
			word = "disputed"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestVotes(t *testing.T) {
	u, one := corpus.Judgement{Verdict: corpus.Unsupported}, expecting(1)
	inexact := corpus.Judgement{Verdict: corpus.Unsupported, MayDiffer: true}
	claiming := func(run Run, want byte) Run {
		run.Case.Tests[0].Want = []corpus.Output{{Type: byteType, Data: []byte{want}}}
		return run
	}
	rounding := func(run Run) Run { run.Case.Source = "float x;"; return run }
	asking := func(run Run) Run { run.Case.Source = "#ifdef cl_khr_fp64"; return run }
	for name, tc := range map[string]struct {
		runs    []Run
		want    string
		overall corpus.Verdict
	}{
		"majority":               {[]Run{ran("a", u, 1), ran("b", u, 2), ran("c", u, 1)}, "ok wrong-code ok", corpus.WrongCode},
		"all agree":              {[]Run{ran("a", u, 1), ran("b", u, 1)}, "ok ok", corpus.OK},
		"tie":                    {[]Run{ran("a", u, 1), ran("b", u, 2)}, "unsupported unsupported", corpus.Unsupported},
		"versions count once":    {[]Run{ran("a", u, 1), ran("a", u, 1), ran("b", u, 2)}, "unsupported unsupported unsupported", corpus.Unsupported},
		"one vendor's two":       {[]Run{ran("a-x", u, 1), ran("a-y", u, 1), ran("b", u, 2)}, "unsupported unsupported unsupported", corpus.Unsupported},
		"the header breaks ties": {[]Run{claiming(ran("a", u, 1), 2), claiming(ran("b", u, 2), 2)}, "wrong-code ok", corpus.WrongCode},
		"the header alone":       {[]Run{claiming(ran("a", u, 1), 2)}, "unsupported", corpus.Unsupported},
		"several right answers":  {[]Run{ran("a", inexact, 1), ran("b", inexact, 2), ran("c", inexact, 1)}, "unsupported unsupported unsupported", corpus.Unsupported},
		"all agree, though free": {[]Run{ran("a", inexact, 1), ran("b", inexact, 1)}, "ok ok", corpus.OK},
		"a device's own macro":   {[]Run{asking(ran("a", u, 1)), asking(ran("b", u, 2)), asking(ran("c", u, 1))}, "unsupported unsupported unsupported", corpus.Unsupported},
		"rounding":               {[]Run{rounding(ran("a", u, 1)), rounding(ran("b", u, 2)), rounding(ran("c", u, 1))}, "ok ok ok", corpus.OK},
		"outvoted reference":     {[]Run{ran("a", one, 2), ran("b", one, 2), ran("c", one, 2), ran("d", one, 3)}, "disputed disputed disputed wrong-code", corpus.WrongCode},
		"reference with an ally": {[]Run{ran("a", one, 2), ran("b", one, 2), ran("c", one, 2), ran("d", one, 1)}, "wrong-code wrong-code wrong-code ok", corpus.WrongCode},
		"two families":           {[]Run{ran("a", one, 2), ran("b", one, 2), ran("b", one, 2)}, "wrong-code wrong-code wrong-code", corpus.WrongCode},
	} {
		results := builtin.Compare(tc.runs)
		if got, overall := summarise(results), Overall(tc.runs[0].Judgement, results); got != tc.want || overall != tc.overall {
			t.Errorf("%s: %s, overall %s; want %s, overall %s", name, got, overall, tc.want, tc.overall)
		}
	}
}

func TestLevelsVote(t *testing.T) {
	for _, tc := range []struct {
		source      string
		judgement   corpus.Judgement
		unoptimised byte
		want        corpus.Verdict
	}{
		{"int x;", corpus.Judgement{}, 9, corpus.WrongCode},
		{"int x;", corpus.Judgement{}, 1, corpus.Unsupported},
		{"int x;", corpus.Judgement{MayDiffer: true}, 9, corpus.WrongCode},
		{"float x;", corpus.Judgement{MayDiffer: true}, 9, corpus.Unsupported},
		{"atomic_inc(p);", corpus.Judgement{}, 9, corpus.Unsupported},
		{"int x;", corpus.Judgement{MayDiffer: true, Unsuited: true}, 9, corpus.Unsupported},
	} {
		tc.judgement.Verdict = corpus.Unsupported
		run := ran("a", tc.judgement, 1)
		run.Case.Source = tc.source
		if got := builtin.CompareLevels(run, ran("a", tc.judgement, tc.unoptimised).Outcome); got.Verdict != tc.want {
			t.Errorf("%+v: %s (%s)", tc, got.Verdict, got.Message)
		}
	}
}

func TestUserRules(t *testing.T) {
	rules, err := NewRules([]Rule{
		{Match: `FATAL (\w+) at \S+`, Title: "vendor fault in $1", Advice: "unroll less", Family: "^aoc$"},
		{Match: `no licence`, Kind: corpus.Unsupported},
	}, []Suppression{{Match: "fault in mapper"}})
	if err != nil {
		t.Fatal(err)
	}
	judge := func(family, log string) Result {
		run := runOf(valid, outcomeOf("outcome: refused build code=1", log))
		run.Device.Family = family
		return rules.Judge(run)
	}
	if r := judge("aoc", "FATAL router at 0x1"); r.Identity != (Identity{Signature: "crash: vendor fault in router", Title: "vendor fault in router", Advice: "unroll less"}) {
		t.Errorf("got %+v", r)
	}
	if r := judge("aoc", "FATAL mapper at 0x1"); !r.Suppressed {
		t.Errorf("not suppressed: %+v", r)
	}
	if r := judge("other", "FATAL router at 0x1"); r.Verdict != corpus.RejectsValid {
		t.Errorf("another family: %+v", r)
	}
	if r := judge("aoc", "LLVM ERROR: no licence"); r.Verdict != corpus.Unsupported {
		t.Errorf("nobody's: %+v", r)
	}
	for want, bad := range map[string]Rule{"match is missing": {}, "match: ": {Match: "("}, "family: ": {Match: "x", Family: "["}, `"hnag"`: {Match: "x", Kind: "hnag"}} {
		if _, err := NewRules([]Rule{bad}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", bad, err)
		}
	}
}

func BenchmarkJudgePass(b *testing.B) {
	run := ran("a", expecting(1), 1)
	run.Outcome.Log = "Compilation started\nCompilation done\nLinking started\nLinking done\nDevice build started\nKernel \"k\" was successfully vectorized (8)\nDone.\n"
	for b.Loop() {
		builtin.Judge(run)
	}
}

func BenchmarkJudgeCrash(b *testing.B) {
	run := runOf(valid, outcomeOf("outcome: refused build code=70", read(b, "../testdata/cases/logs/kernel-calls-kernel.clang-19-amdgcn-O0.txt")))
	for b.Loop() {
		builtin.Judge(run)
	}
}
