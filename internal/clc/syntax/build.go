package syntax

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Ident returns the identifier with the given name.
func Ident(name string) *Name { return &Name{Name: name} }

// Int returns v as a decimal constant without a suffix.
func Int(v int) Expr {
	digits, negative := strings.CutPrefix(strconv.Itoa(v), "-")
	return negateIf(negative, &Literal{Kind: IntLit, Text: digits})
}

func negateIf(negative bool, x Expr) Expr {
	if negative {
		return &Unary{Op: types.Neg, X: x}
	}
	return x
}

// CastTo returns (t)x.
func CastTo(t *types.Type, x Expr) *Cast { return &Cast{To: TypeNameOf(t.Unqualified(), ""), X: x} }

// Constant returns an expression of the scalar or vector type t whose value is
// v. It is a constant expression unless v holds an exact NaN other than NAN's,
// which only as_float and its kin can spell.
func Constant(t *types.Type, v types.Value) Expr {
	k := t.LaneKind()
	if t.Kind != types.Vector {
		x, own := laneConstant(k, v[0])
		if own != k {
			return CastTo(t, x)
		}
		return x
	}
	if !slices.ContainsFunc(v, func(l types.Lane) bool { return l.Bits != v[0].Bits }) {
		x, _ := laneConstant(k, v[0])
		return CastTo(t, x)
	}
	lit := &VectorLit{To: TypeNameOf(t.Unqualified(), ""), Elems: make([]Expr, t.Len)}
	for i := range lit.Elems {
		lit.Elems[i], _ = laneConstant(k, v[i])
	}
	return lit
}

// laneConstant returns an expression that converts exactly to the lane, and its own kind.
func laneConstant(k types.Kind, l types.Lane) (Expr, types.Kind) {
	switch {
	case k == types.Bool:
		return &Literal{Kind: BoolLit, Text: strconv.FormatBool(l.Bits != 0)}, k
	case k.IsInteger():
		return intConstant(k, l.Bits), k.Promoted()
	default:
		return floatConstant(k, l)
	}
}

var intSuffix = [types.ULong + 1]string{types.UInt: "u", types.Long: "L", types.ULong: "UL"}

func intConstant(k types.Kind, bits uint64) Expr {
	spare := 64 - k.Bits()
	magnitude := bits << spare >> spare
	signed := int64(bits<<spare) >> spare
	negative := k.IsSigned() && signed < 0
	if negative {
		magnitude = uint64(-signed)
	}
	switch {
	case k == types.Int && signed == math.MinInt32:
		return Predefined("INT_MIN")
	case k == types.Long && signed == math.MinInt64:
		return Predefined("LONG_MIN")
	}
	text := strconv.FormatUint(magnitude, 10)
	if magnitude > math.MaxUint16 {
		text = "0x" + strconv.FormatUint(magnitude, 16)
	}
	return negateIf(negative, &Literal{Kind: IntLit, Text: text + intSuffix[k]})
}

func floatConstant(k types.Kind, l types.Lane) (Expr, types.Kind) {
	f := math.Float64frombits(l.Bits)
	own, suffix := types.Float, "f"
	switch k {
	case types.Half:
		f = types.HalfValue(l.Bits)
	case types.Float:
		f = float64(math.Float32frombits(uint32(l.Bits)))
	default:
		own, suffix = k, ""
	}
	switch {
	case math.IsNaN(f) && (l.Range != nil || k == types.Float && l.Bits == nanBits):
		return Predefined("NAN"), types.Float
	case math.IsNaN(f):
		bits := Constant(types.Of(k.Unsigned()), types.Value{l})
		return &Call{Name: "as_" + k.String(), Args: []Expr{bits}}, k
	case math.IsInf(f, 0):
		return negateIf(f < 0, Predefined("INFINITY")), types.Float
	}
	text := strconv.FormatFloat(math.Abs(f), 'g', -1, own.Bits())
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return negateIf(math.Signbit(f), &Literal{Kind: FloatLit, Text: text + suffix}), own
}

// TypeNameOf spells t, declaring name unless that is empty. A record goes by
// its typedef if it has one. The private and generic spaces are left unsaid.
func TypeNameOf(t *types.Type, name string) *TypeName {
	d := &Declarator{Name: name}
	for ; t.Kind == types.Pointer || t.Kind == types.Array || t.Kind == types.Func; t = t.Elem {
		d.Derived = append(d.Derived, derivedOf(t))
	}
	s := &Spec{Qual: t.Qual, Space: spokenSpace(t.Space)}
	switch {
	case t.IsRecord() && t.Name == "":
		s.Record = &RecordSpec{Union: t.Kind == types.Union, Tag: t.Record.Tag}
	case t.IsRecord() || IsBuiltinType(t.Name):
		s.Name = t.Name
	default:
		s.Name = t.Unqualified().String()
	}
	return &TypeName{Spec: s, Decl: d}
}

func derivedOf(t *types.Type) *Derived {
	d := &Derived{Kind: t.Kind}
	if t.Kind == types.Pointer {
		d.Qual, d.Space = t.Qual, spokenSpace(t.Space)
	}
	if t.Kind == types.Array && t.Len >= 0 {
		d.Len = Int(t.Len)
	}
	for _, p := range t.Params {
		d.Params = append(d.Params, TypeNameOf(p, ""))
	}
	return d
}

func spokenSpace(s types.Space) types.Space {
	if s == types.Private || s == types.Generic {
		return types.NoSpace
	}
	return s
}

// Declare returns the declaration of one name; init may be nil.
func Declare(t *types.Type, name string, init Expr) *Decl {
	n := TypeNameOf(t, name)
	n.Decl.Init = init
	if t.Aligned != 0 {
		n.Decl.Attrs = []*Attr{alignedAttr(t.Aligned)}
	}
	return &Decl{Spec: n.Spec, Decls: []*Declarator{n.Decl}}
}

func alignedAttr(bytes int) *Attr { return &Attr{Name: "aligned", Args: []Node{Int(bytes)}} }

// DefineRecord returns the definition of a struct or union that has been laid
// out, as a typedef if t has a Name.
func DefineRecord(t *types.Type) *Decl {
	r := &RecordSpec{Union: t.Kind == types.Union, Tag: t.Record.Tag, Defines: true}
	for _, f := range t.Record.Fields {
		if f.Name == "" {
			r.Fields = append(r.Fields, DefineRecord(f.Type))
		} else {
			r.Fields = append(r.Fields, Declare(f.Type, f.Name, nil))
		}
	}
	if t.Record.Packed {
		r.Attrs = append(r.Attrs, &Attr{Name: "packed"})
	}
	natural := types.Record{Fields: slices.Clone(t.Record.Fields), Packed: t.Record.Packed}
	if natural.Layout(r.Union); t.Record.Align > natural.Align {
		r.Attrs = append(r.Attrs, alignedAttr(t.Record.Align))
	}
	if t.Name != "" {
		return &Decl{Spec: &Spec{Storage: Typedef, Record: r}, Decls: []*Declarator{{Name: t.Name}}}
	}
	return &Decl{Spec: &Spec{Record: r}}
}
