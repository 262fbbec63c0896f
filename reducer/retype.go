package reducer

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// simplestFirst ranks the kinds of number.
var simplestFirst = []types.Kind{
	types.Int, types.UInt, types.Long, types.ULong, types.Short, types.UShort, types.Char, types.UChar, types.Bool,
	types.Float, types.Double, types.Half,
}

// numberNamed returns the scalar or vector type of that name, or nil.
func numberNamed(name string) *types.Type {
	if name == "size_t" {
		return types.Of(types.ULong)
	}
	if t := types.Lookup(name); t != nil && t.IsNumeric() && plain(t).String() == name {
		return t
	}
	return nil
}

func typeCost(t *types.Type) int {
	return 2*slices.Index(simplestFirst, t.LaneKind()) + 32*(t.Lanes()-1)
}

// typedCall matches the built-in functions whose name holds a type, and vectorCall those whose name holds a width.
var (
	typedCall  = regexp.MustCompile(`^(convert_|as_)([a-z]+\d*)(.*)$`)
	vectorCall = regexp.MustCompile(`^(v(?:load|store)(?:a?_half)?)(\d+)(.*)$`)
)

// typeIn returns the numeric type that a node spells, or nil.
func typeIn(n syntax.Node) *types.Type {
	switch n := n.(type) {
	case *syntax.Spec:
		return numberNamed(n.Name)
	case *syntax.Call:
		if m := typedCall.FindStringSubmatch(n.Name); m != nil {
			return numberNamed(m[2])
		}
	}
	return nil
}

// respell makes a node for which typeIn has an answer spell another type.
func respell(n syntax.Node, t *types.Type) {
	switch n := n.(type) {
	case *syntax.Spec:
		n.Name = t.String()
	case *syntax.Call:
		n.Name = typedCall.ReplaceAllString(n.Name, "${1}"+t.String()+"${3}")
	}
}

// typesIn lists the numeric types that the program spells, the dearest first.
func (t *tree) typesIn() []*types.Type {
	var found []*types.Type
	for _, n := range t.nodes {
		if typ := typeIn(n); typ != nil && !slices.Contains(found, plain(typ)) {
			found = append(found, plain(typ))
		}
	}
	slices.SortFunc(found, func(a, b *types.Type) int { return typeCost(b) - typeCost(a) })
	return found
}

// simplerKinds lists what to try in the place of k.
func simplerKinds(k types.Kind) []types.Kind {
	switch k {
	case types.Int:
		return nil
	case types.Double, types.Half:
		return []types.Kind{types.Int, types.Float}
	case types.ULong, types.UShort, types.UChar:
		return []types.Kind{types.Int, types.UInt}
	}
	return []types.Kind{types.Int}
}

// kindEdits change one kind of number into a simpler one, all over the program.
func kindEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	seen := map[types.Kind]bool{}
	for _, typ := range t.typesIn() {
		from := typ.LaneKind()
		if seen[from] {
			continue
		}
		seen[from] = true
		for _, to := range simplerKinds(from) {
			e := t.touch(t.file, int(from)<<8|int(to), func(d *draft) { d.changeKind(from, to) })
			edits = append(edits, e)
		}
	}
	return edits
}

func (d *draft) changeKind(from, to types.Kind) {
	for _, n := range d.nodes {
		if t := typeIn(n); t != nil && t.LaneKind() == from {
			respell(n, types.Vec(to, t.Lanes()))
		} else if l, ok := n.(*syntax.Literal); ok && typeOf(l).Kind == from && l.Info().Type != nil {
			d.put(l, syntax.Constant(types.Of(to), types.Value{convertLane(types.Lane{Bits: l.Bits}, from, to)}))
		}
	}
}

// retypeEdits make single declarations and casts int, and an output the type of what is stored in it.
func retypeEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	to := func(s *syntax.Spec, variant int, typ *types.Type) {
		if old := typeIn(s); old != nil && old != typ {
			edits = append(edits, t.touch(s, variant, func(d *draft) { respell(twin(d, s), typ) }))
		}
	}
	for _, n := range t.nodes {
		if s, ok := n.(*syntax.Spec); ok && typeIn(s) != nil {
			to(s, 0, types.Vec(types.Int, typeIn(s).Lanes()))
		} else if x, ok := n.(syntax.Expr); ok && canPass(typeOf(x)) && t.soleOutput(x) != nil {
			to(t.soleOutput(x).Spec, 1+typeCost(typeOf(x)), plain(typeOf(x)))
		}
	}
	return edits
}

// A narrowing keeps some of the lanes of every vector of one width.
type narrowing struct{ from, to, first int }

// laneEdits make vectors scalars, or half as wide.
func laneEdits(r *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	var seen []narrowing
	for _, typ := range t.typesIn() {
		n := typ.Lanes()
		if n == 1 || !t.typed() {
			continue
		}
		half := (n + 1) / 2
		for _, w := range []narrowing{{n, 1, r.lane % n}, {n, half, 0}, {n, half, n - half}} {
			if !slices.Contains(seen, w) {
				seen = append(seen, w)
				edits = append(edits, t.touch(t.file, w.from<<16|w.to<<8|w.first, w.apply))
			}
		}
	}
	return edits
}

func (w narrowing) apply(d *draft) {
	d.lane = w.first
	for _, n := range d.nodes {
		if t := typeIn(n); t != nil && t.Lanes() == w.from {
			respell(n, types.Vec(t.LaneKind(), w.to))
		}
		switch n := n.(type) {
		case *syntax.Call:
			if m := vectorCall.FindStringSubmatch(n.Name); m != nil && m[2] == strconv.Itoa(w.from) {
				n.Name = m[1] + strconv.Itoa(w.to) + m[3]
			}
		case *syntax.Member:
			if has := typeOf(n.X).Lanes(); len(n.Lanes) > 0 && (has == w.from || len(n.Lanes) == w.from) {
				replace(d, n, func(m *syntax.Member) syntax.Expr { return w.swizzle(m, has) })
			}
		case *syntax.VectorLit:
			if typeOf(n).Lanes() == w.from {
				widths := make([]int, len(n.Elems))
				for i, x := range n.Elems {
					widths[i] = typeOf(x).Lanes()
				}
				replace(d, n, func(lit *syntax.VectorLit) syntax.Expr { return w.literal(lit, widths) })
			}
		}
	}
}

// swizzle narrows m, whose operand had the given lanes.
func (w narrowing) swizzle(m *syntax.Member, has int) syntax.Expr {
	lanes := slices.Clone(m.Lanes)
	if len(lanes) == w.from {
		lanes = lanes[w.first : w.first+w.to]
	}
	if has == w.from {
		has = w.to
		for i := range lanes {
			lanes[i] = (lanes[i] - w.first + w.from*w.to) % w.to
		}
	}
	switch {
	case has > 1:
		return swizzle(m.X, has, lanes)
	case len(lanes) > 1:
		return syntax.CastTo(types.Vec(typeOf(m).LaneKind(), len(lanes)), m.X)
	}
	return m.X
}

// literal narrows lit, whose elements had the given widths.
func (w narrowing) literal(lit *syntax.VectorLit, widths []int) syntax.Expr {
	var elems []syntax.Expr
	start := 0
	for i, x := range lit.Elems {
		var lanes []int
		for l := max(start, w.first); l < min(start+widths[i], w.first+w.to); l++ {
			lanes = append(lanes, l-start)
		}
		if len(lanes) == widths[i] {
			elems = append(elems, x)
		} else if len(lanes) > 0 {
			elems = append(elems, swizzle(x, widths[i], lanes))
		}
		start += widths[i]
	}
	if len(elems) == 1 {
		return &syntax.Cast{To: lit.To, X: elems[0]}
	}
	lit.Elems = elems
	return lit
}
