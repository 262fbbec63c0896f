package reducer

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

var (
	firstSeed = flag.Uint64("first", 0, "the first seed of the property tests")
	seeds     = flag.Uint64("seeds", 16, "how many kernels each property test takes")
)

func seedCount() uint64 {
	if testing.Short() {
		return min(*seeds, 2)
	}
	return *seeds
}

func eachKernel(t *testing.T, test func(*testing.T, uint64, *rand.Rand)) {
	for seed := *firstSeed; seed < *firstSeed+seedCount(); seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, seed, rand.New(rand.NewPCG(seed, 1))) })
	}
}

// generate makes a kernel that is small enough to reduce in a moment.
func generate(t testing.TB, seed uint64, o generator.Options) *corpus.Case {
	t.Helper()
	o.Off = append(o.Off, "large")
	g, err := generator.Generate(seed, o)
	if err != nil {
		t.Fatal(err)
	}
	return g.Case
}

func judged(c *corpus.Case) corpus.Judgement {
	return reference.Judge(context.Background(), c, corpus.DefaultTarget(), reference.Options{MaxSteps: 1e6}).Judgement
}

// randomPredicate wants a few of c's own tokens. A chaotic one also turns down a third of all candidates for no reason.
func randomPredicate(c *corpus.Case, random *rand.Rand) func(*corpus.Case) bool {
	tokens := syntax.Tokenize(c.Source)
	var wanted []string
	for range 1 + random.IntN(3) {
		token := tokens[random.IntN(len(tokens))]
		wanted = append(wanted, c.Source[token.Start:token.End])
	}
	chaotic := random.IntN(3) == 0
	return func(d *corpus.Case) bool {
		if chaotic && d.Source != c.Source && crc32.ChecksumIEEE([]byte(d.Source))%3 == 0 {
			return false
		}
		return !slices.ContainsFunc(wanted, func(token string) bool { return !strings.Contains(d.Source, token) })
	}
}

// reduceChecked reduces c, and checks what every reduction promises.
func reduceChecked(t *testing.T, c *corpus.Case, fails func(*corpus.Case) bool, o Options) Result {
	t.Helper()
	var mu sync.Mutex
	asked := map[string]bool{}
	input := c.Marshal()
	start := judged(c)
	res, err := Reduce(t.Context(), c, func(_ context.Context, d *corpus.Case, j corpus.Judgement) (bool, error) {
		mu.Lock()
		defer mu.Unlock()
		if asked[d.Hash()] {
			t.Errorf("asked twice about\n%s", d.Marshal())
		}
		asked[d.Hash()] = true
		if o.Strictness != Anything && (start.WellTyped && !j.WellTyped || start.Verdict == corpus.OK && j.Verdict != corpus.OK) {
			t.Errorf("asked about a candidate that is %s: %s", j.Verdict, j.Message)
		}
		return fails(d), nil
	}, o)
	switch {
	case err != nil || !res.Finished:
		t.Fatalf("finished %v, error %v", res.Finished, err)
	case res.Tests != len(asked):
		t.Errorf("counted %d tests of %d", res.Tests, len(asked))
	case !bytes.Equal(input, c.Marshal()):
		t.Error("the input was changed")
	case !fails(res.Case):
		t.Errorf("the result does not satisfy the predicate:\n%s", res.Case.Source)
	case !strings.Contains(c.Source, "#include") && syntax.CountTokens(res.Case.Source) > syntax.CountTokens(c.Source):
		t.Errorf("the result is larger than the input:\n%s", res.Case.Source)
	}
	saved, err := corpus.Parse("saved.cl", res.Case.Marshal())
	if err != nil {
		t.Fatal(err)
	}
	if j := judged(saved); start.WellTyped && !j.WellTyped || o.Strictness != Anything && start.Verdict == corpus.OK && j.Verdict != corpus.OK {
		t.Errorf("the saved result is %s: %s\n%s", j.Verdict, j.Message, saved.Source)
	}
	return res
}

func TestReductionsEndSmallerValidAndFailing(t *testing.T) {
	eachKernel(t, func(t *testing.T, seed uint64, random *rand.Rand) {
		c := generate(t, seed, generator.Options{Invalid: seed%8 == 7})
		o := Options{Strictness: Strictness(random.IntN(3)), Jobs: 1 + random.IntN(3), BuildOnly: random.IntN(2) == 0, KeepNames: seed%2 == 0}
		if o.Strictness == Defined && len(c.Tests) > 0 {
			o.Wrong = &Element{Arg: random.IntN(len(c.Tests[0].Args)), Offset: 8 * random.IntN(8)}
		}
		reduceChecked(t, c, randomPredicate(c, random), o)
	})
}

func startTree(t *testing.T, c *corpus.Case) *reduction {
	t.Helper()
	r := newReduction(t.Context(), c, c.Body(), nil, Options{Strictness: Valid})
	if r.best = r.parse(); r.best == nil || !r.best.tree.typed() {
		t.Fatal("the kernel does not check")
	}
	return r
}

func TestEveryPassEndsByItself(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	c := generate(t, *firstSeed, generator.Options{})
	for i := range startTree(t, c).treePasses() {
		r := startTree(t, c)
		p := r.treePasses()[i]
		start := r.best.cost
		r.predicate = func(_ context.Context, d *corpus.Case, _ corpus.Judgement) (bool, error) {
			return crc32.ChecksumIEEE([]byte(d.Source))%4 != 0, nil
		}
		r.newSearch(r.treeStage([]*pass{p})).run()
		if j := judged(r.best.c); start.less(r.best.cost) || j.Verdict != corpus.OK {
			t.Errorf("%s: from %v to %v, and %s: %s", p.doing, start, r.best.cost, j.Verdict, j.Message)
		}
	}
}

// changes lists what a run leaves in the buffers that it changes.
func changes(v *version) (list [][]byte) {
	for _, out := range v.judgement.Outputs[0] {
		if !bytes.Equal(out.Data, v.c.Tests[0].Args[out.Arg].Data) {
			list = append(list, out.Data)
		}
	}
	return list
}

func TestCleanupsKeepTheMeaning(t *testing.T) {
	eachKernel(t, func(t *testing.T, seed uint64, random *rand.Rand) {
		r := startTree(t, generate(t, seed, generator.Options{}))
		for _, edits := range [][]edit{cutEdits(r, r.best), constantEdits(r, r.best), hoistEdits(r, r.best)} {
			edits = slices.DeleteFunc(edits, func(edit) bool { return random.IntN(12) != 0 })
			untidy := r.buildTree(r.best, disjoint(edits, len(r.best.atoms)), noCleanups)
			if untidy == nil {
				continue
			}
			d := r.newDraft(untidy)
			if d.check(); !d.cleanUp(allCleanups) {
				t.Fatalf("%s\nafter the cleanups of\n%s", d.program.Message, untidy.c.Source)
			}
			tidy := d.finish(0, noCleanups)
			if tidy.judgement.Verdict != corpus.OK || !slices.EqualFunc(changes(untidy), changes(tidy), bytes.Equal) {
				t.Fatalf("%s %s: the cleanups changed the meaning of\n%s\ninto\n%s", tidy.judgement.Verdict, tidy.judgement.Message, untidy.c.Source, tidy.c.Source)
			}
		}
	})
}

// TestPiglitKernels holds the same promises on kernels that people wrote.
func TestPiglitKernels(t *testing.T) {
	paths := slices.DeleteFunc(testfiles.PiglitTests(t), func(path string) bool {
		return !strings.HasSuffix(path, ".cl") || strings.Contains(path, "generated_tests")
	})
	eachKernel(t, func(t *testing.T, seed uint64, random *rand.Rand) {
		path := paths[int(seed)*37%len(paths)]
		c, err := corpus.Load(path)
		if err != nil || syntax.CountTokens(c.Source) == 0 {
			t.Skip("not a case:", path)
		}
		t.Log(path)
		c.Source = c.Body()
		reduceChecked(t, c, randomPredicate(c, random), Options{Strictness: Valid})
	})
}
