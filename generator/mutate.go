package generator

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
	"github.com/clfuzz/clfuzz/internal/workaround"
)

// ErrNoMutation means that Mutate found no variant that the reference could vouch for.
var ErrNoMutation = errors.New("no defined variant of the case was found")

// A mutator varies one case.
type mutator struct {
	*gen
	target corpus.Target
}

// Mutate returns a variant of a case that has tests: with rewrites that keep
// its meaning, with changes to code that the reference saw never run, or with
// other inputs. The variant is defined, and its expected outputs are its own.
func Mutate(c *corpus.Case, seed uint64, o Options) (*Result, error) {
	o = Options{Target: o.target(), Off: o.Off}
	if len(c.Tests) == 0 {
		return nil, fmt.Errorf("%w: it has no test to run", ErrNoMutation)
	}
	original := judge(c, o.Target, reference.Options{})
	if original.Verdict != corpus.OK {
		return nil, fmt.Errorf("%w: it is itself %s: %s", ErrNoMutation, original.Verdict, original.Message)
	}
	r, err := graftRecipe(c, seed, o)
	if err != nil {
		return nil, err
	}
	for attempt := range maxAttempts {
		m := mutator{newGen(r, attempt), o.Target}
		variant := m.vary(c.Clone())
		if variant.Hash() == c.Hash() {
			continue
		}
		// New inputs may make a loop run for ever.
		j := judge(variant, o.Target, reference.Options{MaxSteps: 4*original.Steps + 10_000}).Judgement
		if j.Verdict == corpus.OK && (j.Portable || !original.Portable) {
			reference.FillWant(variant, j)
			variant.Notes = mutantNotes(parent{c, seed, o.Target, o.Off}, variant)
			return &Result{Case: variant, Judgement: j, Tokens: syntax.CountTokens(variant.Source), Attempts: attempt + 1}, nil
		}
	}
	return nil, ErrNoMutation
}

// graftRecipe is for statements that need nothing from the program around them but its variables.
func graftRecipe(c *corpus.Case, seed uint64, o Options) (*recipe, error) {
	o.Off = slices.Clone(o.Off)
	for f, info := range featureTable[1:] {
		if !slices.Contains([]theme{basics, idioms, vectors}, info.theme) || feature(f+1) == fHelper {
			o.Off = append(o.Off, info.name)
		}
	}
	r, err := newRecipe(seed, nil, o)
	r.version = when(corpus.LanguageVersion(c.Options) < 120, 110, 120)
	return &r, err
}

func (m mutator) vary(c *corpus.Case) *corpus.Case {
	for i := range c.Tests {
		c.Tests[i].Want, c.Tests[i].ExpectFail = nil, false
	}
	if m.percent(40) {
		m.changeInputs(c)
	}
	if m.percent(60) {
		m.changeDeadCode(c)
	}
	if m.percent(60) {
		if rewritten, ok := workaround.Mutate(c, m.target, rand.New(&newChoices(m.word(), mutationStream, nil).rest)); ok {
			return rewritten
		}
	}
	return c
}

// changeInputs puts edge values in one argument of each test.
func (m mutator) changeInputs(c *corpus.Case) {
	for _, test := range c.Tests {
		if len(test.Args) == 0 {
			continue
		}
		arg := pick(m.choices, test.Args)
		t := types.Lookup(string(arg.Type.Scalar))
		if arg.Kind != corpus.Buffer && arg.Kind != corpus.Value || arg.Unset || t == nil {
			continue
		}
		share := oneOf(m.choices, 10, 50, 100)
		for lane := range slices.Chunk(arg.Data, t.Size()) {
			if m.values.percent(share) {
				putLane(lane, m.edgeLane(t.Kind, whole(t.Kind)))
			}
		}
	}
}

// changeDeadCode deletes, alters and adds statements where none ran. The
// compiler cannot know that they are dead, so what it makes of the rest changes.
func (m mutator) changeDeadCode(c *corpus.Case) {
	run := judge(c, m.target, reference.Options{Trace: true})
	if run.Verdict != corpus.OK {
		return
	}
	changed := false
	syntax.Rewrite(run.Program.File, func(at *syntax.Cursor) bool {
		switch s := at.Node().(type) {
		case *syntax.Func:
			return run.Trace.Count(s) > 0
		case *syntax.ExprStmt, *syntax.If, *syntax.For, *syntax.While, *syntax.Return:
			if _, header := at.Parent().(*syntax.For); header || run.Trace.Count(s) > 0 || !m.percent(60) {
				return true
			}
			changed = true
			m.changeStatement(at)
			return false
		}
		return true
	}, nil)
	if changed {
		c.Source = syntax.Print(run.Program.File)
	}
}

func (m mutator) changeStatement(at *syntax.Cursor) {
	s := at.Node().(syntax.Stmt)
	switch m.below(4) {
	case 0:
		at.Delete()
	case 1:
		syntax.Inspect(s, func(n syntax.Node) bool {
			if b, ok := n.(*syntax.Binary); ok && isInteger(b.X.Info().Type.Unqualified()) && isInteger(b.Y.Info().Type.Unqualified()) && m.percent(50) {
				b.Op = m.nearOperator(b.Op)
			}
			return true
		})
	default:
		at.InsertBefore(m.graft(s))
	}
}

// graft makes a block of new statements over the integer variables that s uses from outside.
func (m mutator) graft(s syntax.Stmt) *syntax.Block {
	m.fn = &frame{result: types.Of(types.Void), trips: 1}
	m.size, m.room = 0, 60
	seen := map[*syntax.Symbol]bool{}
	syntax.Inspect(s, func(n syntax.Node) bool {
		if d, ok := n.(*syntax.Declarator); ok {
			seen[d.Symbol] = true
		}
		name, ok := n.(*syntax.Name)
		if !ok || name.Symbol == nil || seen[name.Symbol] || !name.Info().LValue {
			return true
		}
		seen[name.Symbol] = true
		if t := name.Symbol.Type; isInteger(t.Unqualified()) && t.Name != "size_t" {
			mutable := t.Qual&types.Const == 0 && t.Space == types.Private
			m.hoist(&variable{val: unknown(syntax.Ident(name.Name), t.Unqualified()), mutable: mutable, pinned: true})
		}
		return true
	})
	m.names += 1000 // so as not to hide the program's own
	return block(m.functionBody(func() { m.emit(m.scope(m.body)) }).List...)
}
