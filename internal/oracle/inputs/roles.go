package inputs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// The roles of a kernel's arguments say what it does with each.
type roles struct {
	bounds     argSet // an id or a loop's counter is compared with it
	factors    argSet // something that is not constant is multiplied by it
	divisors   argSet
	shifts     argSet // it is the count of a shift
	increments argSet // a loop's counter goes up by it
	indices    argSet // it is part of an address
	margins    argSet // it is taken from an id or a counter, as padding is
	// byteSteps holds those that are added to a pointer to bytes, which must stay aligned.
	byteSteps argSet
	// launchSteps is set if the step of a loop depends on the launch.
	launchSteps bool
	// constants lists, by argument, the numbers that it is compared with.
	constants map[int][]int64
	// views gives the type through which a buffer of bytes is first seen.
	views map[int]*types.Type
	// channels gives the last letters of the function that first reads or writes an image: f, h, i or ui.
	channels map[int]string
}

func rolesOf(kernel reference.Kernel, f *flow) *roles {
	r := &roles{constants: map[int][]int64{}, views: map[int]*types.Type{}, channels: map[int]string{}}
	each := func(set argSet, do func(arg int)) {
		for i := range kernel.Params {
			if set.has(i) {
				do(i)
			}
		}
	}
	f.inspect(func(n syntax.Node) {
		switch n := n.(type) {
		case *syntax.Binary:
			r.noteOperation(f, n.Op, n.X, n.Y)
			for _, sides := range [][2]syntax.Expr{{n.X, n.Y}, {n.Y, n.X}} {
				if !n.Op.IsComparison() {
					break
				}
				if c, ok := integerConstant(sides[1]); ok && !f.of(sides[0]).varies {
					each(f.of(sides[0]).direct, func(arg int) { r.constants[arg] = append(r.constants[arg], c) })
				}
			}
		case *syntax.Assign:
			r.noteOperation(f, n.Op, n.X, n.Y)
		case *syntax.For:
			if a, ok := n.Post.(*syntax.Assign); ok && a.Op != types.NoOp {
				r.increments |= f.of(a.Y).direct
				r.launchSteps = r.launchSteps || f.of(a.Y).launch
			}
		case *syntax.Index:
			r.noteOperation(f, types.Add, n.X, n.Index)
		case *syntax.Call:
			r.noteCall(f, n)
			if _, suffix, ok := strings.Cut(n.Name, "_image"); ok && n.Symbol == nil && suffix != "" && suffix[0] != '_' {
				each(f.of(n.Args[0]).bases, func(arg int) { setOnce(r.channels, arg, suffix) })
			}
		}
		if x, ok := n.(syntax.Expr); ok && pointee(x) != nil && pointee(x).Size() > 1 {
			each(f.of(x).bases, func(arg int) { setOnce(r.views, arg, pointee(x)) })
		}
	})
	return r
}

func setOnce[V comparable](m map[int]V, key int, value V) {
	if _, ok := m[key]; !ok {
		m[key] = value
	}
}

// pointee is the type that x points to as it is used, or nil.
func pointee(x syntax.Expr) *types.Type {
	t := x.Info().Type
	if t == nil || t.Kind != types.Pointer || x.Info().Used != nil && x.Info().Used.Kind == types.Pointer && t.Elem.Kind == types.Void {
		t = x.Info().Used
	}
	if t == nil || t.Kind != types.Pointer {
		return nil
	}
	return t.Elem
}

func integerConstant(x syntax.Expr) (int64, bool) {
	if t := x.Info().Type; t == nil || !t.Kind.IsInteger() {
		return 0, false
	}
	v, ok := check.Const(x)
	if !ok {
		return 0, false
	}
	return int64(v[0].Bits), true
}

func (r *roles) noteOperation(f *flow, op types.Op, x, y syntax.Expr) {
	switch op {
	case types.Lt, types.Le, types.Gt, types.Ge:
		a, b := f.of(x), f.of(y)
		switch {
		case a.varies && !b.varies, a.varies && op == types.Lt:
			r.bounds |= b.direct &^ a.direct
		case b.varies && !a.varies:
			r.bounds |= a.direct &^ b.direct
		}
	case types.Mul:
		a, b := f.of(x), f.of(y)
		if !a.varies && b != (sources{}) {
			r.factors |= a.direct
		}
		if !b.varies && a != (sources{}) {
			r.factors |= b.direct
		}
	case types.Div, types.Rem:
		r.divisors |= f.of(y).direct
	case types.Shl, types.Shr:
		if b := f.of(y); !b.varies {
			r.shifts |= b.direct
		}
	case types.Add, types.Sub:
		if a, b := f.of(x), f.of(y); op == types.Sub && a.varies && is[*syntax.Name](y) && !b.varies {
			r.margins |= b.direct &^ a.direct
		}
		if elem := pointee(x); elem != nil {
			step := f.of(y).direct
			if r.indices |= step; elem.Size() <= 1 {
				r.byteSteps |= step
			}
		}
	}
}

func (r *roles) noteCall(f *flow, call *syntax.Call) {
	switch {
	case call.Symbol != nil:
	case call.Name == "mad24" || call.Name == "mul24":
		r.noteOperation(f, types.Mul, call.Args[0], call.Args[1])
	case call.Name == "min" && call.Args[0].Info().Used.LaneKind().IsInteger():
		r.noteOperation(f, types.Ge, call.Args[0], call.Args[1])
	case strings.HasPrefix(call.Name, "vload"):
		r.indices |= f.of(call.Args[0]).direct
	case strings.HasPrefix(call.Name, "vstore"), strings.Contains(call.Name, "_image") && len(call.Args) > 1:
		r.indices |= f.of(call.Args[1]).direct
	}
}

var offsetName = regexp.MustCompile(`(?i)off(set|s)?($|[^a-z])|offset`)

// byteStride keeps any vector aligned.
const byteStride = 128

// isSize reports whether an integer argument should grow with the problem.
func (r *roles) isSize(arg int, p reference.Param) bool {
	return (r.bounds&^r.margins | r.factors | r.divisors).has(arg) && !offsetName.MatchString(p.Name)
}

// firstValue is what an integer argument is given, unless the search finds better.
func (r *roles) firstValue(arg int, p reference.Param, width int64) int64 {
	switch {
	case r.isSize(arg, p) && r.byteSteps.has(arg) && !(r.bounds | r.divisors).has(arg):
		return max(byteStride, 16*width)
	case r.isSize(arg, p):
		return width
	case r.increments.has(arg), r.shifts.has(arg):
		return 1
	case (r.indices | r.margins).has(arg), offsetName.MatchString(p.Name):
		return 0
	case len(r.constants[arg]) > 0:
		return max(r.constants[arg][0], 0)
	}
	return width
}

// otherValues lists what else to try for an integer argument, the likeliest first.
func (r *roles) otherValues(arg int, p reference.Param, now, width int64) []int64 {
	values := []int64{1, 0, width, 2}
	if r.isSize(arg, p) {
		values = []int64{16 * now, 1, 2, 64, 256}
	}
	for _, c := range r.constants[arg][:min(len(r.constants[arg]), 3)] {
		values = append(values, c, c+1)
	}
	return slices.DeleteFunc(values, func(v int64) bool {
		return v == now || v < 0 || v > maxGuessValue || v == 0 && r.isSize(arg, p)
	})
}
