package reference_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// The fixtures stand on the edge of undefined behaviour. Their mutants go where a reducer would.
var (
	mutants    = flag.Int("mutants", 4000, "how many mutants to judge")
	mutantSeed = flag.Uint64("mutants.seed", 1, "the seed of the mutants")
	extra      = flag.Int("mutants.generated", 0, "how many generated cases to start from, beside the fixtures")
	runs       = flag.Int("mutants.runs", 12, "how many defined mutants to run on a device")
	deviceName = flag.String("mutants.device", "pocl", "the device to run them on")
)

var quick = reference.Options{IgnoreWant: true, MaxSteps: 20_000, MaxMemory: 16 << 20}

// mutate deletes a statement, or puts in the place of a node a copy of another, perhaps combined with it.
func mutate(c *corpus.Case, r *rand.Rand) *corpus.Case {
	f, err := reference.Parse(c, corpus.DefaultTarget(), quick)
	if err != nil {
		return c
	}
	var exprs []syntax.Expr
	var stmts []syntax.Stmt
	var nodes []syntax.Node
	for _, d := range f.Decls {
		if fn, ok := d.(*syntax.Func); ok {
			syntax.Inspect(fn.Body, func(n syntax.Node) bool {
				_, isBlock := n.(*syntax.Block)
				_, isList := n.(*syntax.InitList)
				if e, ok := n.(syntax.Expr); ok && !isList {
					exprs, nodes = append(exprs, e), append(nodes, n)
				} else if s, ok := n.(syntax.Stmt); ok && !isBlock {
					stmts, nodes = append(stmts, s), append(nodes, n)
				}
				_, isSpec := n.(*syntax.Spec)
				return !isSpec
			})
		}
	}
	if len(exprs) == 0 {
		return c
	}
	victim := nodes[r.IntN(len(nodes))]
	syntax.Rewrite(f, nil, func(at *syntax.Cursor) bool {
		_, inBlock := at.Parent().(*syntax.Block)
		switch e, isExpr := victim.(syntax.Expr); {
		case at.Node() != victim:
			return true
		case isExpr:
			at.Replace(combine(e, syntax.Clone(exprs[r.IntN(len(exprs))]), r))
		case r.IntN(3) == 0:
			at.Delete()
		case inBlock:
			at.InsertBefore(syntax.Clone(stmts[r.IntN(len(stmts))]))
		}
		return false
	})
	mutant := *c
	mutant.Source = syntax.Print(f)
	return &mutant
}

func combine(old, other syntax.Expr, r *rand.Rand) syntax.Expr {
	switch r.IntN(9) {
	case 0:
		return &syntax.Binary{Op: types.Mul + types.Op(r.IntN(int(types.Comma))), X: old, Y: other}
	case 1:
		return &syntax.Unary{Op: types.Plus + types.Op(r.IntN(int(types.PostDec-types.Comma))), X: old}
	case 2:
		return &syntax.Assign{Op: []types.Op{types.NoOp, types.Add}[r.IntN(2)], X: other, Y: old}
	case 3:
		return &syntax.Cond{If: syntax.Int(r.IntN(2)), Then: old, Else: other}
	case 4:
		return &syntax.Binary{Op: types.Comma, X: other, Y: old}
	case 5:
		return syntax.Int(r.IntN(5))
	}
	return other
}

// definedMutants judges mutants, and returns the distinct ones that a wrong answer could be blamed on a compiler for.
func definedMutants(t *testing.T, target corpus.Target) []*corpus.Case {
	r := rand.New(rand.NewPCG(*mutantSeed, 0))
	population := append(reference.FixtureCases(t), generated(t, *extra, target)...)
	seeds, seen := slices.Clone(population), map[string]bool{}
	var defined []*corpus.Case
	for range *mutants {
		i := r.IntN(len(population))
		c := mutate(population[i], r)
		o := quick
		o.Trace = r.IntN(4) == 0
		j := reference.Judge(t.Context(), c, target, o)
		if j.Fault != nil && j.Fault.Kind == reference.Internal {
			t.Errorf("%s\n%s", j.Message, c.Source)
		}
		if j.WellTyped {
			population[i] = c
		}
		if r.IntN(40) == 0 {
			population[i] = seeds[i]
		}
		doubtful := slices.ContainsFunc(j.Warnings, func(w string) bool { return !strings.Contains(w, "does not settle this value") })
		if j.Verdict == corpus.OK && !doubtful && !seen[c.Source] {
			seen[c.Source], defined = true, append(defined, c)
		}
	}
	r.Shuffle(len(defined), func(i, j int) { defined[i], defined[j] = defined[j], defined[i] })
	return defined
}

func TestMutantsAgreeWithADevice(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds many kernels")
	}
	device := devicetest.Open(t, *deviceName)
	target := device.Info().Target
	defined, ran := definedMutants(t, target), 0
	for _, c := range defined[:min(*runs, len(defined))] {
		out, err := device.Run(t.Context(), drivers.Job{Case: c})
		if err != nil {
			t.Fatal(err)
		}
		if out.Status != drivers.Ran {
			t.Logf("%s: %.300s\n%s", out.Status, out.Log, c.Source)
			continue
		}
		ran++
		for _, o := range reference.Judge(t.Context(), c, target, quick).Outputs[0] {
			if wrong := o.Compare(out.Buffers[0][o.Arg]); wrong != nil {
				t.Errorf("%v\n%s", wrong[0], c.Source)
			}
		}
	}
	if t.Logf("%d mutants are defined, and %d ran", len(defined), ran); ran < *runs/2 {
		t.Error("too few ran")
	}
}
