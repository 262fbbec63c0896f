package finding

import (
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

func wrong(scalar corpus.Scalar, want, got string) Finding {
	t := corpus.Type{Scalar: scalar, Lanes: 1}
	wantBytes, _ := t.Encode([]string{want})
	gotBytes, _ := t.Encode([]string{got})
	return Finding{Evidence: triage.Evidence{Kind: corpus.WrongCode}, Mismatches: corpus.Output{Type: t, Data: wantBytes}.Compare(gotBytes)}
}

func TestSeverity(t *testing.T) {
	crash := Finding{Evidence: triage.Evidence{Kind: corpus.Crash}, Reference: corpus.OK}
	with := func(f Finding, change func(*Finding)) Finding { change(&f); return f }
	optIn := func(f *Finding) {
		f.Device.Axes = []drivers.Axis{{Choices: []drivers.Choice{{Name: "dag"}, {Name: "gisel", OptIn: "GlobalISel"}}}}
		f.Case = &corpus.Case{Variant: "gisel"}
	}
	for name, test := range map[string]struct {
		Finding
		want Severity
	}{
		"a wrong integer":          {wrong("int", "1000000", "1000001"), High},
		"a wrong float":            {wrong("float", "1", "2"), High},
		"an inaccurate float":      {wrong("float", "1", "1.000001"), Medium},
		"the sign of a zero":       {wrong("float", "-0.0", "0"), Low},
		"a special case":           {with(wrong("int", "0", "1"), func(f *Finding) { f.SpecialCase = true }), Low},
		"an opt-in back end's":     {with(wrong("int", "0", "1"), optIn), Medium},
		"a crash":                  {crash, Medium},
		"a crash on invalid code":  {with(crash, func(f *Finding) { f.Reference = corpus.Invalid }), Low},
		"a fault of compiled code": {with(crash, func(f *Finding) { f.Evidence.Outcome.Fault = true }), High},
	} {
		if got := test.Severity(); got != test.want {
			t.Errorf("%s (%v) is %s, want %s", name, test.Mismatches, got, test.want)
		}
	}
}
