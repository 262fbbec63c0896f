package builtins

import (
	"fmt"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An Error says why a call matches no overload.
type Error struct {
	Message string
	Hint    string // may be empty
	// Unsupported is set if the call may be valid, for all that the table knows.
	Unsupported bool
	// Missing is set if the dialect has no function of that name.
	Missing bool
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "; " + e.Hint
}

// A rank says how well an argument fits a parameter. The order is Clang's.
type rank uint8

const (
	identical rank = 2 * iota // the odd ranks add a move to the generic address space
	promoted
	converted
	splatted
	fromVoid
	otherPointer
	unfit
)

// maxParams bounds the parameters of any overload.
const maxParams = 6

type candidate struct {
	overload *Overload
	ranks    [maxParams]rank
}

// Resolve picks the overload of name that Clang would pick for arguments of
// these types, in which arrays have decayed. The error is an *Error.
func Resolve(name string, args []*types.Type, d Dialect) (*Overload, error) {
	e := table()[name]
	if e == nil {
		return nil, &Error{Message: fmt.Sprintf("the function '%s' is not known", name), Unsupported: foreign(name), Missing: !foreign(name)}
	}
	if r := e.definitions[0]; r.generic != nil {
		return r.resolveGeneric(name, args, d)
	}
	var room [32]candidate
	viable := room[:0]
	for _, o := range e.overloads(d.AddressBits) {
		ranks, ok := o.fit(args)
		if !ok || d.lacks(o) != "" {
			continue
		}
		if ranks == [maxParams]rank{} {
			return o, nil
		}
		viable = append(viable, candidate{o, ranks})
	}
	if i := best(len(viable), func(i int) []rank { return viable[i].ranks[:] }); i >= 0 {
		return viable[i].overload, nil
	}
	return nil, e.explain(args, d, len(viable) > 0)
}

func (r *definition) resolveGeneric(name string, args []*types.Type, d Dialect) (*Overload, error) {
	o := r.newOverload(name)
	if lack := d.lacks(o); lack != "" {
		return nil, missing(name, lack)
	}
	if err := r.generic(o, args); err != nil {
		return nil, err
	}
	return o, nil
}

func (o *Overload) fit(args []*types.Type) (ranks [maxParams]rank, ok bool) {
	if len(args) != len(o.Params) {
		return ranks, false
	}
	for i, p := range o.Params {
		if ranks[i] = rankOf(args[i], p); ranks[i] == unfit {
			return ranks, false
		}
	}
	return ranks, true
}

// Choose returns the index of the list of parameters that Clang would pick for
// arguments of these types, or -1, and how many of the lists can take them.
func Choose(lists [][]*types.Type, args []*types.Type) (index, viable int) {
	var fits [][]rank
	var indices []int
	for i, params := range lists {
		if len(params) != len(args) {
			continue
		}
		ranks := make([]rank, len(args))
		for k, p := range params {
			ranks[k] = rankOf(args[k], p)
		}
		if !slices.Contains(ranks, unfit) {
			fits, indices = append(fits, ranks), append(indices, i)
		}
	}
	if i := best(len(fits), func(i int) []rank { return fits[i] }); i >= 0 {
		return indices[i], len(fits)
	}
	return -1, len(fits)
}

// best returns which of n candidates beats every other, or -1.
func best(n int, ranks func(i int) []rank) int {
	winner := 0
	for i := 1; i < n; i++ {
		if beats(ranks(i), ranks(winner)) {
			winner = i
		}
	}
	for i := range n {
		if i != winner && !beats(ranks(winner), ranks(i)) {
			return -1
		}
	}
	return min(winner, n-1)
}

// illTyped reports whether a candidate takes a pointer only with a warning.
func illTyped(ranks []rank) bool {
	return slices.ContainsFunc(ranks, func(r rank) bool { return r >= otherPointer })
}

func beats(a, b []rank) bool {
	if illTyped(a) != illTyped(b) {
		return illTyped(b)
	}
	for i, r := range a {
		if r > b[i] {
			return false
		}
	}
	return !slices.Equal(a, b)
}

func isScalar(k types.Kind) bool { return k.IsInteger() || k.IsFloat() }

func rankOf(arg, param *types.Type) rank {
	switch {
	case param.Kind == types.Pointer:
		return pointerRank(arg, param)
	case param.Kind == types.Opaque:
		return opaqueRank(arg, param)
	case sameType(arg, param):
		return identical
	case !isScalar(arg.Kind) || param.IsRecord():
		return unfit
	case param.Kind == types.Vector:
		return splatted
	case param.Kind == types.Int && arg.Kind < types.Int, param.Kind == types.Double && arg.Kind == types.Float:
		return promoted
	default:
		return converted
	}
}

// sameType compares two types, qualifiers aside.
func sameType(a, b *types.Type) bool {
	if a.Kind >= types.Pointer && a.Kind <= types.Union {
		return types.Identical(a.Unqualified(), b.Unqualified())
	}
	if a.Kind == types.Vector {
		return b.Kind == types.Vector && a.Len == b.Len && a.Elem.Kind == b.Elem.Kind
	}
	return a.Kind == b.Kind && (a.Kind != types.Opaque || a.Name == b.Name)
}

func pointerRank(arg, param *types.Type) rank {
	if arg.Kind != types.Pointer {
		return unfit
	}
	from, to := arg.Elem, param.Elem
	var move rank
	switch space := max(from.Space, types.Private); {
	case space == to.Space:
	case to.Space == types.Generic && space != types.Constant:
		move = 1
	default:
		return unfit
	}
	switch {
	case from.Qual&^to.Qual&(types.Const|types.Volatile) != 0:
		return otherPointer + move
	case sameType(from, to):
		return identical + move
	case from.Kind == types.Void || to.Kind == types.Void:
		return fromVoid + move
	default:
		return otherPointer + move
	}
}

func opaqueRank(arg, param *types.Type) rank {
	if arg.Kind.IsInteger() && (param.Name == "event_t" || param.Name == "sampler_t") {
		return converted
	}
	access := max(arg.Qual&types.Access, types.ReadOnly)
	if sameType(arg, param) && (param.Qual == 0 || param.Qual&access != 0) {
		return identical
	}
	return unfit
}
