package generator

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An idiomFamily is a set of expressions that optimisers recognise and replace.
// Each is a pattern, written in OpenCL C over the names below. It is rebuilt
// through the total operators, so it stays defined at any width, on vectors,
// and with a slip in it.
//
//	x y z     operands: unsigned, W bits wide
//	p q       conditions
//	n         a run-time count below W
//	j k       constant counts from 1 to W-1
//	c d       edge constants
//	W, H      the width, and half of it
//	MIN MAX   the signed limits; ONES has every bit set
//	U() S()   conversion to unsigned and signed of W bits
//	UU() SS() the same, twice as wide
//	BYTES(b)  the byte b in every byte
type idiomFamily struct {
	feature feature
	idioms  []idiom
}

type idiom struct {
	widths  int // a sum of 8, 16, 32 and 64
	pattern func() syntax.Expr
}

const (
	anyWidth  = 8 + 16 + 32 + 64
	notWidest = 8 + 16 + 32
	wordWidth = 32 + 64
)

func pattern(widths int, text string) idiom {
	return idiom{widths, sync.OnceValue(func() syntax.Expr {
		e, err := parsePattern(text)
		if err != nil {
			panic(err)
		}
		return e
	})}
}

func parsePattern(text string) (syntax.Expr, error) {
	f, err := syntax.Parse("idiom", "int idiom = "+text+";", &syntax.Config{})
	if err != nil {
		return nil, err
	}
	declared := f.Decls[0].(*syntax.Decl).Decls
	if len(declared) > 1 {
		return nil, errors.New("it is not one expression")
	}
	return declared[0].Init, nil
}

// An instance is an idiom being rebuilt.
type instance struct {
	*gen
	t     *types.Type
	depth int
	other types.Kind // of O and SAT
	bound map[string]val
	// slip counts nodes down to the one that is changed, making a near miss.
	slip int
}

func (f idiomFamily) instantiate(g *gen, t *types.Type, depth int) (val, bool) {
	id, width := pick(g.choices, f.idioms), t.LaneKind().Bits()
	for id.widths&width == 0 {
		width = 8 << g.below(4)
	}
	k := types.UChar + types.Kind(2*bits.TrailingZeros(uint(width/8)))
	if g.allowedKind(k) != k {
		return val{}, false
	}
	in := instance{gen: g, t: types.Vec(k, t.Lanes()), depth: depth, bound: map[string]val{}, slip: when(g.percent(30), g.between(1, 12), 0)}
	return in.build(id.pattern()), true
}

func (in *instance) slips() bool {
	in.slip--
	return in.slip == 0
}

func (in *instance) build(e syntax.Expr) val {
	switch e := e.(type) {
	case *syntax.Name:
		return in.lookup(e.Name)
	case *syntax.Literal:
		n, _ := strconv.ParseUint(e.Text, 0, 64)
		return in.number(n)
	case *syntax.Unary:
		return in.prefix(e.Op, in.build(e.X))
	case *syntax.Binary:
		return in.apply(in.operator(e.Op), in.build(e.X), in.build(e.Y))
	case *syntax.Cond:
		return in.choose(in.build(e.If), in.build(e.Then), in.build(e.Else))
	case *syntax.Cast:
		return in.convert(in.build(e.X), types.Lookup(e.To.Spec.Name).Kind)
	case *syntax.Call:
		return in.call(e)
	}
	panic(fmt.Sprintf("an idiom has a %T", e))
}

// number is spelt in the narrowest type that has room for it.
func (in *instance) number(n uint64) val {
	if in.slips() {
		n = oneOf(in.choices, n+1, n^1, n<<1, n>>1)
	}
	switch {
	case n < 1<<31:
		return in.integer(types.Int, n)
	case n < 1<<32:
		return in.integer(types.UInt, n)
	default:
		return in.integer(in.allowedKind(types.ULong), n)
	}
}

var nearOperators = [][]types.Op{
	{types.Add, types.Sub, types.Or, types.Xor, types.And},
	{types.Shl, types.Shr},
	{types.Lt, types.Le, types.Gt, types.Ge, types.Eq, types.Ne},
}

// nearOperator is one that takes the same operands as op.
func (g *gen) nearOperator(op types.Op) types.Op {
	for _, group := range nearOperators {
		if slices.Contains(group, op) {
			return pick(g.choices, group)
		}
	}
	return op
}

func (in *instance) operator(op types.Op) types.Op {
	if in.slips() {
		return in.nearOperator(op)
	}
	return op
}

func (in *instance) convert(v val, k types.Kind) val {
	k = in.allowedKind(when(in.slips(), twin(k), k))
	if in.dense() != nil && v.kind() != k {
		return in.converted(v, types.Vec(k, v.t.Lanes()))
	}
	return in.as(v, k)
}

func (in *instance) lookup(name string) val {
	if (name == "x" || name == "y") && in.slips() {
		name = oneOf(in.choices, "x", "y", "z")
	}
	v, ok := in.bound[name]
	if !ok {
		v = in.bind(name)
		in.bound[name] = v
	}
	in.size++
	return v
}

func (in *instance) bind(name string) val {
	k := in.t.LaneKind()
	width := k.Bits()
	switch name {
	case "x", "y", "z":
		if in.dense() != nil {
			return in.leaf(in.t, 0)
		}
		return in.named(in.expr(in.t, in.depth-in.below(2)))
	case "p", "q":
		return in.test(in.t.Lanes(), in.depth)
	case "n":
		return in.named(in.within(in.t, upTo(width-1), 0))
	case "j", "k":
		return in.shiftCount(width)
	case "c", "d":
		return in.hidden(in.integer(k, in.constantBits(width)), in.opaque.constants)
	case "W":
		return in.number(uint64(width))
	case "H":
		return in.number(uint64(width / 2))
	case "MIN":
		return in.integer(k.Signed(), 1<<(width-1))
	case "MAX":
		return in.integer(k.Signed(), 1<<(width-1)-1)
	case "ONES":
		return in.integer(k, ^uint64(0))
	}
	panic("an idiom has the name " + name)
}

func (in *instance) call(e *syntax.Call) val {
	k := in.t.LaneKind()
	if e.Name == "BYTES" {
		b, _ := strconv.ParseUint(e.Args[0].(*syntax.Literal).Text, 0, 8)
		return in.integer(k, b*0x0101010101010101)
	}
	args := make([]val, len(e.Args))
	for i, arg := range e.Args {
		args[i] = in.build(arg)
	}
	switch u := k.Unsigned(); e.Name {
	case "U":
		return in.convert(args[0], u)
	case "S":
		return in.convert(args[0], k.Signed())
	case "UU":
		return in.convert(args[0], u+2)
	case "SS":
		return in.convert(args[0], u+1)
	case "O":
		return in.convert(args[0], in.other)
	case "SAT":
		to := types.Vec(in.other, args[0].t.Lanes())
		return in.builtinResult("convert_"+to.String()+"_sat", to, args)
	}
	// A built-in takes all its operands in the type of the first. Where it is banned, they are just mixed.
	t := args[0].t
	if t.Kind == types.Bool {
		t = types.Of(types.Int)
	}
	f := when(strings.HasSuffix(e.Name, "select"), fRelational, integerFeature(e.Name))
	if in.banned.has(f) || e.Name == "popcount" && in.version < 120 {
		return in.apply(types.Xor, args[0], args[len(args)-1])
	}
	in.used.add(f)
	for i := range args {
		args[i] = in.to(args[i], t)
	}
	if e.Name == "abs" || e.Name == "abs_diff" {
		t = types.Vec(t.LaneKind().Unsigned(), t.Lanes())
	}
	return in.builtinResult(e.Name, t, args)
}
