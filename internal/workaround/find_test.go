package workaround_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/cause"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
	"github.com/clfuzz/clfuzz/internal/workaround"
)

var target = corpus.DefaultTarget()

const header = "/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 buffer int[4] 1 -2 3 4\n!*/\n"

func kernel(t *testing.T, body string) *corpus.Case {
	t.Helper()
	c, err := corpus.Parse("k.cl", []byte(header+"kernel void k(global int *o) {\n"+body+"}\n"))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// failsOn is a compiler that fails on any text that holds one of the words.
func failsOn(words ...string) workaround.Gone {
	return func(_ context.Context, c *corpus.Case) (bool, error) {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(c.Source, word) }), nil
	}
}

func find(t *testing.T, c *corpus.Case, gone workaround.Gone, budget int) *workaround.Workaround {
	t.Helper()
	found, err := workaround.Find(t.Context(), c, target, gone, workaround.Options{Budget: budget})
	if err != nil || found == nil {
		t.Fatalf("no found: %v", err)
	}
	return found
}

func manyCalls() string {
	var b strings.Builder
	for i := range 200 {
		name := []string{"max", "min", "hadd", "rotate", "add_sat"}[i%5]
		fmt.Fprintf(&b, "  o[0] ^= %s(o[1], %d);\n", name, i)
	}
	return b.String()
}

func TestFindsTheOneSiteInFewTests(t *testing.T) {
	found := find(t, kernel(t, manyCalls()), failsOn(" rotate(o[1], 133)"), 0)
	if found.Cure != (workaround.Cure{Key: "expand rotate integer"}) || !found.Checked || found.Tests > 20 {
		t.Errorf("got %+v, checked %v, in %d tests", found.Cure, found.Checked, found.Tests)
	}
	if strings.Count(found.Diff, "\n-  o[0]") != 1 || !strings.Contains(found.Diff, "+  o[0] ^= plain_rotate(o[1], 133);") {
		t.Errorf("the diff is\n%s", found.Diff)
	}
	if want := "On line 141, compute rotate with plain operations."; found.Description != want {
		t.Errorf("got %q, want %q", found.Description, want)
	}
}

func TestALikelyCureIsTriedFirst(t *testing.T) {
	c := kernel(t, manyCalls()+"o[2] = o[3] << 1;\n")
	found, err := workaround.Find(t.Context(), c, target, failsOn("o[3] <<"), workaround.Options{Likely: workaround.Cure{Key: "volatile shift integer"}})
	if err != nil || found == nil || found.Cure.Key != "volatile shift integer" || found.Tests > 2 {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestFindsSitesThatAreNeededTogether(t *testing.T) {
	c := kernel(t, manyCalls())
	gone := failsOn(" hadd(o[1], 7)", " min(o[1], 191)")
	found := find(t, c, gone, 0)
	if found.Cure.Key != "expand hadd integer + expand min integer" || strings.Count(found.Diff, "\n-  o[0]") != 2 {
		t.Errorf("got %q and\n%s", found.Cure.Key, found.Diff)
	}
	everywhere, _ := workaround.Apply(c, target, found.Cure.Key)
	if cured, _ := gone(t.Context(), everywhere); !cured {
		t.Error("the key does not cure")
	}
}

func TestMoreJobsFindTheSameFix(t *testing.T) {
	c, gone := kernel(t, manyCalls()), failsOn(" hadd(o[1], 7)", " min(o[1], 191)")
	for _, budget := range []int{3, 9, 60} {
		one := find(t, c, gone, budget)
		four, err := workaround.Find(t.Context(), c, target, gone, workaround.Options{Budget: budget, Jobs: 4})
		if err != nil || four == nil || four.Diff != one.Diff || four.Tests != one.Tests {
			t.Errorf("with a budget of %d, one job gives %+v, and four %+v, %v", budget, one, four, err)
		}
	}
}

func TestASpentBudgetGivesTheBestSoFar(t *testing.T) {
	gone := failsOn(" rotate(o[1], 133)")
	found := find(t, kernel(t, manyCalls()), gone, 3)
	if cured, _ := gone(t.Context(), found.Case); !cured || found.Tests > 3 {
		t.Errorf("cured: %v, in %d tests", cured, found.Tests)
	}
}

func TestOneCauseHasOneKey(t *testing.T) {
	var keys []string
	for _, call := range []string{"clz(o[1])", "clz((uchar)o[1])", "clz((long3)(o[1])).y", "clz(max(o[1], 2) + 1)"} {
		c := kernel(t, "o[0] = "+call+";")
		keys = append(keys, workaround.Identity(c, target, find(t, c, failsOn(" clz("), 0)).Key)
	}
	if keys = slices.Compact(keys); len(keys) != 1 || cause.Of(keys[0]).Key() != "clz (integer)" {
		t.Errorf("got %q", keys)
	}
}

func TestOptionsComeLastAndSayLittle(t *testing.T) {
	c := kernel(t, "for (int i = 0; i < 2; i++) { o[i] += 1; barrier(CLK_GLOBAL_MEM_FENCE); }\n"+manyCalls())
	found := find(t, c, func(_ context.Context, c *corpus.Case) (bool, error) {
		return slices.Contains(c.Options, corpus.OptDisable), nil
	}, 4)
	if found.Diff != "" || !found.Cure.CureAll || found.Description != "Build with -cl-opt-disable." || found.Tests != 4 {
		t.Errorf("got %+v", found)
	}
}

func TestWithNoCureTheKeyIsTheRarestConstruct(t *testing.T) {
	for body, want := range map[string]string{
		"o[0] = 1 + convert_int_sat(tanpi((float)o[0]));":                           "from tanpi (float)",
		"for (int i = 0; i < 2; i++) { o[i] += 1; barrier(CLK_GLOBAL_MEM_FENCE); }": "around a barrier in a loop",
		"o[0] = (short)(-1 * o[1]);":                                                "from negation (integer)",
		"do o[0] <<= 1; while (get_global_id(0));":                                  "from a loop that work-items leave at different times",
		"again: o[0] <<= 1; if (get_local_id(0)) goto again;":                       "from a loop that work-items leave at different times",
		"o[0] = convert_long_sat(o[1]) << 1;":                                       "from shifting (integer)",
		"int a = o[2]; o[0] = o[1] + popcount(a ^ a);":                              "from addition (integer)",
		`printf("%u%% down", 1);`:                                                   "from printf",
		`printf("%-8.2s", "abc");`:                                                  "from printf (string)",
		`printf("%+v2hlx", (uint2)o[0]);`:                                           "from printf (unsigned)",
		"o[0] = 0 - o[1];":                                                          "from negation (integer)",
		"o[0] = (float)o[1];":                                                       "from conversion (integer to float)",
		"o[0] = convert_float(o[1]);":                                               "from conversion (integer to float)",
		"again: o[0]++; if (o[0] < 3) goto again;":                                  "from a loop",
		"if (o[0]) goto end; o[1] = 0; end: o[2] = 0;":                              "from a goto",
		"for (int i = 0; i < 2; i++) mem_fence(CLK_GLOBAL_MEM_FENCE);":              "from a loop",
		"o[get_global_id(0)] = o[1] + (o[2] >> 1);":                                 "from shifting (integer)",
	} {
		c := kernel(t, body)
		found, err := workaround.Find(t.Context(), c, target, failsOn("kernel"), workaround.Options{})
		if cure := workaround.Identity(c, target, found); found != nil || err != nil || !cure.CureAll || cause.Of(cure.Key).Title() != want {
			t.Errorf("%s: got %+v, %v, %v", body, cure, found, err)
		}
	}
}

func TestASaturationThatCannotSaturateHasACureOfItsOwn(t *testing.T) {
	c := kernel(t, "o[0] = convert_int_sat(-1);")
	if cure := workaround.Identity(c, target, find(t, c, failsOn(" convert_int_sat("), 0)); cure != (workaround.Cure{Key: "expand convert_sat integer to integer"}) {
		t.Errorf("got %+v", cure)
	}
}

func TestAnIncidentalCureDoesNotNameTheBug(t *testing.T) {
	for body, word := range map[string]string{
		"o[0] = min(o[1], popcount(1));":      " popcount(",
		"o[0] = min(1L, convert_long(o[1]));": " convert_long(",
	} {
		c := kernel(t, body)
		if cure := workaround.Identity(c, target, find(t, c, failsOn(word), 0)); cure != (workaround.Cure{Key: "uses min integer", CureAll: true}) {
			t.Errorf("%s: got %+v", body, cure)
		}
	}
}

func TestALoopAroundTheCuredOperationIsNotBlamed(t *testing.T) {
	c := kernel(t, "for (int i = 0; i < 1; i++) o[0] = o[1] ^ 6;\n")
	if cure := workaround.Identity(c, target, find(t, c, failsOn("o[1] ^"), 0)); cure.Key != "uses bitwise integer" {
		t.Errorf("got %+v", cure)
	}
}

func TestAnUndefinedKernelGetsAnUncheckedFix(t *testing.T) {
	c := kernel(t, "ulong W[80];\nfor (int i = 16; i < 80; ++i) W[i] = W[i-7];\n*o = W[50];\n")
	found := find(t, c, func(_ context.Context, c *corpus.Case) (bool, error) {
		return strings.Contains(c.Source, "volatile ulong W"), nil
	}, 0)
	if found.Checked || found.Cure.Key != "volatile variable" {
		t.Errorf("got %+v", found)
	}
}

// Passing a partly uninitialised vector to a helper is undefined, though reading its set lanes is not.
func TestACandidateThatIsUndefinedIsNeverRun(t *testing.T) {
	c := kernel(t, "int2 v;\nv.x = o[1];\no[0] = (v + 1).x;\n")
	if _, err := workaround.Find(t.Context(), c, target, func(ctx context.Context, c *corpus.Case) (bool, error) {
		if r := reference.Judge(ctx, c, target, reference.Options{}); r.Verdict != corpus.OK {
			t.Errorf("%s\n%s", r.Message, c.Source)
		}
		return false, nil
	}, workaround.Options{}); err != nil {
		t.Error(err)
	}
}

func TestTheSiteMayLieInAnIncludedFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "size.h"), []byte("uint size(int x) {\r\n  return abs(x);\r\n}\r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	c, err := corpus.Parse(filepath.Join(dir, "k.cl"), []byte(header+"#include \"size.h\"\nkernel void k(global int *o) { o[0] = size(o[1]); }\n"))
	if err != nil {
		t.Fatal(err)
	}
	found := find(t, c, failsOn(" abs(", "#include"), 0)
	if !found.Checked || !strings.Contains(found.Diff, "size.h\n") || !strings.Contains(found.Diff, "+  return plain_abs(x);\r\n") ||
		!strings.Contains(found.Description, "line 2 of ") {
		t.Errorf("%s\n%s", found.Description, found.Diff)
	}
}

func TestThePredicatesErrorEndsTheSearch(t *testing.T) {
	broken, calls := errors.New("no device"), 0
	found, err := workaround.Find(t.Context(), kernel(t, manyCalls()), target, func(context.Context, *corpus.Case) (bool, error) {
		calls++
		return true, broken
	}, workaround.Options{})
	if found != nil || !errors.Is(err, broken) || calls != 1 {
		t.Errorf("got %v, %v after %d calls", found, err, calls)
	}
}

func TestApply(t *testing.T) {
	c := kernel(t, "o[0] = abs(abs(o[1]) + max(o[2], 1)) + clz(o[3]);\n")
	if same, changed := workaround.Apply(c, target, "expand popcount integer", "no such key"); changed || same != c {
		t.Error("a key with no site changed the case")
	}
	both, _ := workaround.Apply(c, target, "expand abs integer", "expand max integer", "with -cl-opt-disable")
	if !strings.Contains(both.Source, "plain_abs(plain_abs_2(o[1]) + plain_max(o[2], 1)) + clz(o[3])") ||
		!slices.Contains(both.Options, corpus.OptDisable) || slices.Contains(c.Options, corpus.OptDisable) {
		t.Errorf("got %v and\n%s", both.Options, both.Source)
	}
	each := workaround.ApplyEach(c, target, []string{"expand clz integer", "drop restrict"})
	if len(each) != 1 || strings.Count(each["expand clz integer"].Source, "plain_") != 2 {
		t.Errorf("got %v", each)
	}
}

func TestApplyLeavesAloneWhatAMacroWouldBreak(t *testing.T) {
	c := kernel(t, "o[0] = abs(o[1]) + a;\n")
	c.Options = []string{"-Da=2"}
	if changed, ok := workaround.Apply(c, target, "expand abs integer"); ok {
		t.Error(changed.Source)
	}
}

func TestMutationsKeepTheOutputs(t *testing.T) {
	c := kernel(t, "int a[2] = {o[0], 2};\nfor (int i = 0; i < 2; i++) if (o[i] > 0) o[2] += abs(a[i] << 3);\n")
	want := reference.Judge(t.Context(), c, target, reference.Options{}).Outputs[0][0]
	r, texts := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for range 30 {
		m, _ := workaround.Mutate(c, target, r)
		if got := reference.Judge(t.Context(), m, target, reference.Options{}); got.Verdict != corpus.OK || !want.Matches(got.Outputs[0][0].Data) {
			t.Fatalf("%s\n%s", got.Message, m.Source)
		}
		texts[m.Source] = true
	}
	if len(texts) < 10 {
		t.Errorf("only %d different texts", len(texts))
	}
}

// Apply runs on every generated case, so it is measured against the one parse that it needs.
func BenchmarkApply(b *testing.B) {
	c := &corpus.Case{Source: "kernel void k(global int *o) {\n" + manyCalls() + "}\n"}
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			reference.Load(c, target, reference.Options{})
		}
	})
	b.Run("apply", func(b *testing.B) {
		for b.Loop() {
			workaround.Apply(c, target, "expand rotate integer", "split initialiser", "hide rotation")
		}
	})
}
