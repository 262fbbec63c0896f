package census

import (
	"context"
	"slices"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
)

func TestWhatRanIsToldFromWhatDidNot(t *testing.T) {
	c, err := corpus.Parse("k.cl", []byte(`/*!
[config]
kernel_name: k
[test]
arg_in: 0 buffer int[1] 3
!*/
kernel void k(global int *o) {
  if (o[0] > 5) { do o[0] = clz(o[0]); while (0); }
  o[0] += abs(o[0]);
}`))
	if err != nil {
		t.Fatal(err)
	}
	one, err := Take(context.Background(), c, corpus.DefaultTarget())
	if err != nil {
		t.Fatal(err)
	}
	sum := New(corpus.DefaultTarget())
	sum.Add(one)
	sum.Add(one)
	for _, want := range []struct {
		group Group
		name  string
		count Count
	}{
		{Builtins, "abs", Count{2, 2}},
		{Builtins, "clz", Count{2, 0}},
		{Statements, "do", Count{2, 0}},
		{Statements, "expression", Count{4, 2}},
		{Operators, "x += y", Count{2, 2}},
	} {
		if got := sum[want.group][want.name]; got != want.count {
			t.Errorf("%s: %+v, want %+v", want.name, got, want.count)
		}
	}
	missing := sum.Unexecuted(Builtins)
	if !slices.Contains(missing, "clz") || !slices.Contains(missing, "vstore_half3_rtp") || slices.Contains(missing, "read_imagef") {
		t.Errorf("the missing built-ins are %q", missing)
	}
}
