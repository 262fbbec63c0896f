package reducer

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

const rareValue = 123456789

// A fakeCompiler gets popcount wrong for one value, by a macro.
type fakeCompiler struct {
	// when is a further condition, in OpenCL C.
	when string
}

func (f fakeCompiler) firstWrong(c *corpus.Case, j corpus.Judgement) *Element {
	bad := *c
	bad.Source = fmt.Sprintf("int wrong(int x) { return popcount(x) + (x == %d && %s); }\n#define popcount wrong\n%s", rareValue, f.when, c.Body())
	got := reference.Judge(context.Background(), &bad, corpus.DefaultTarget(), reference.Options{IgnoreWant: true})
	if j.Verdict != corpus.OK || got.Verdict != corpus.OK {
		return nil
	}
	for i, want := range j.Outputs[0] {
		if misses := want.Compare(got.Outputs[0][i].Data); len(misses) > 0 {
			return &Element{Arg: want.Arg, Offset: misses[0].Element * misses[0].Type.Size()}
		}
	}
	return nil
}

// largeCase launches k(global int *o, global int *a) on buffers of n different numbers, one of them the rare one.
func largeCase(t *testing.T, launch, body string) *corpus.Case {
	const n, rare = 6400, 4321
	c := parse(t, fmt.Sprintf("/*!\n[config]\nkernel_name: k\n%s\n[test]\narg_in: 0 buffer int[%d] repeat 0\narg_in: 1 buffer int[%[2]d] repeat 0\n!*/\n"+
		"kernel void k(global int *o, global int *a) {\n%s\n}", strings.ReplaceAll(launch, "; ", "\n"), n, body))
	for i := range n {
		binary.LittleEndian.PutUint32(c.Tests[0].Args[1].Data[4*i:], uint32(7*i+1))
	}
	binary.LittleEndian.PutUint32(c.Tests[0].Args[1].Data[4*rare:], rareValue)
	return c
}

func TestLargeDataComesToAFewElements(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	const row, square = "global_size: 6400; local_size: 64", "dimensions: 2; global_size: 80 80; local_size: 8 8"
	for _, test := range []struct {
		name, launch, body, when string
		alias                    bool
		items, tests             int
	}{
		{name: "one element each", launch: row, body: "size_t i = get_global_id(0); o[i] = popcount(a[i]) * 3;", tests: 15},
		{name: "in reverse", launch: row, body: "int i = get_group_id(0) * get_local_size(0) + get_local_id(0); o[6399 - i] = popcount(a[i]);", tests: 15},
		{name: "in place", launch: row, alias: true, body: "size_t i = get_global_id(0); o[i] = popcount(a[i]);", tests: 20},
		{name: "transposed", launch: square, body: "int x = get_global_id(0), y = get_global_id(1); o[x * 80 + y] = popcount(a[y * 80 + x]);", tests: 15},
		{name: "a stride over the grid", launch: "global_size: 32; local_size: 8", tests: 15,
			body: "for (int i = get_global_id(0); i < 6400; i += get_global_size(0)) o[i] = popcount(a[i]);"},
		{name: "one term of a sum", launch: "global_size: 2; local_size: 1", tests: 60,
			body: "int sum = 0, i; for (i = 3199; i >= 0; i--) sum += popcount(a[2 * i + get_global_id(0)]); o[get_global_id(0)] = sum;"},
		{name: "a store that should not happen", launch: row, tests: 60,
			body: "size_t i = get_global_id(0); if (popcount(a[i]) == 17 && a[i] > 99999) o[i * 7 % 6400] = 1;"},
		{name: "through local memory", launch: row, items: 64, tests: 60,
			body: "local int l[64]; size_t j = get_local_id(0); l[j] = popcount(a[get_global_id(0)]); barrier(CLK_LOCAL_MEM_FENCE);" +
				"if (j == 0) { int sum = 0; for (int k = 0; k < 64; k++) sum += l[k]; o[get_group_id(0)] = sum; }"},
		{name: "only beside other work-items", launch: row, when: "get_local_size(0) >= 4", items: 4, tests: 40,
			body: "size_t i = get_global_id(0); o[i] = popcount(a[i]);"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := largeCase(t, test.launch, test.body)
			if args := c.Tests[0].Args; test.alias {
				args[0].Data, args[0].Shared, args[1].Shared = args[1].Data, 1, 1
			}
			compiler := fakeCompiler{when: "true"}
			if test.when != "" {
				compiler.when = test.when
			}
			wrong := compiler.firstWrong(c, judged(c))
			if wrong == nil {
				t.Fatal("the case does not fail:", judged(c).Message)
			}
			res, err := Reduce(t.Context(), c, func(_ context.Context, d *corpus.Case, j corpus.Judgement) (bool, error) {
				return compiler.firstWrong(d, j) != nil, nil
			}, Options{Wrong: wrong})
			file := res.Case.Marshal()
			t.Logf("%d tests:\n%.1500s", res.Tests, file)
			if saved := parse(t, string(file)); err != nil || compiler.firstWrong(saved, judged(saved)) == nil {
				t.Fatalf("the result does not fail: %v", err)
			}
			if len(file) > 1000 || items(res.Case.Tests[0].Launch) > max(test.items, 1) || res.Tests > test.tests {
				t.Errorf("%d bytes after %d tests", len(file), res.Tests)
			}
		})
	}
}

func TestALoopThatMattersTwiceIsUnrolled(t *testing.T) {
	c := parse(t, header+"kernel void k(global int *o) { int x = o[get_global_id(0)]; for (int i = 0; i < 2; i++) x = popcount(x) + 256; o[get_global_id(0)] = x; }")
	twice := func(c *corpus.Case) bool {
		counted := *c
		counted.Source = "global int calls;\nint counting(int x) { return ++calls == 2 ? 99 : popcount(x); }\n#define popcount counting\n" + c.Body()
		counted.Options, counted.Tests = []string{"-cl-std=CL2.0"}, []corpus.Test{c.Tests[0]}
		counted.Tests[0].Launch, counted.Tests[0].Want = singleItem, nil
		plain := counted
		plain.Source = c.Body()
		got, want := judged(&counted), judged(&plain)
		return got.Verdict == corpus.OK && want.Verdict == corpus.OK && len(want.Outputs[0]) > 0 && len(want.Outputs[0][0].Compare(got.Outputs[0][0].Data)) > 0
	}
	res := reduceChecked(t, c, twice, Options{})
	if got := res.Case.Source; strings.Contains(got, "for") || strings.Count(got, "popcount") != 2 {
		t.Errorf("got %s", got)
	}
}
