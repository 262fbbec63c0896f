package check

import (
	"math"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A tag is what the name after struct, union or enum stands for.
type tag struct {
	keyword string
	typ     *types.Type
	defined bool
}

// A record is what the checker knows of a struct or union beyond its layout.
type record struct {
	// members gives each name's index in Fields: its own, or that of the anonymous member that holds it.
	members  map[string]int
	hasConst bool
	// hostile is the type of a member, at any depth, that a kernel's parameter may not hold.
	hostile *types.Type
	// anonymous is how deeply anonymous members nest.
	anonymous int
}

// findTag returns the tag that a specifier means, declaring it if it is new.
func (c *checker) findTag(at syntax.Node, keyword, name string, defines bool) *tag {
	t := c.tags.lookup(name)
	if defines {
		t = c.tags.innermost(name)
	}
	switch {
	case t == nil:
		t = &tag{keyword: keyword}
		if name != "" {
			c.tags.bind(name, t)
		}
	case t.keyword != keyword:
		c.fail(at, "'%s' was declared as a %s, not as a %s", name, t.keyword, keyword)
	case defines && t.defined:
		c.fail(at, "'%s %s' is already defined", keyword, name)
	}
	t.defined = t.defined || defines
	return t
}

func (c *checker) recordType(s *syntax.RecordSpec) *types.Type {
	keyword := "struct"
	if s.Union {
		keyword = "union"
	}
	t := c.findTag(s, keyword, s.Tag, s.Defines)
	if t.typ == nil {
		t.typ = types.RecordOf(s.Union, &types.Record{Tag: s.Tag})
	}
	if s.Type = t.typ; s.Defines {
		c.defineRecord(s, t.typ.Record)
	} else if len(s.Attrs) > 0 {
		c.unmodelled(s, "attributes on a "+keyword+" that is not being defined")
	}
	return t.typ
}

func (c *checker) defineRecord(s *syntax.RecordSpec, r *types.Record) {
	var own layout
	c.attributeList(s.Attrs, onRecord, &own)
	r.Packed, r.Align = own.packed, own.align
	info := &record{members: make(map[string]int, len(s.Fields))}
	c.records[r] = info
	for _, d := range s.Fields {
		c.fields(d, r, info)
	}
	size := 0
	for i, f := range r.Fields {
		if f.Type.Len < 0 && (s.Union || i == 0 || i < len(r.Fields)-1) {
			c.fail(s, "the array '%s' needs a size", f.Name)
		}
		if size += f.Type.Size() + f.Align; size > 2*maxObjectSize {
			c.unsupported(s, "objects larger than the limit of %d GiB", maxObjectSize>>30)
		}
	}
	if len(r.Fields) == 0 {
		c.extension(s, "a struct or union without members is an extension")
	}
	r.Layout(s.Union)
}

func (c *checker) fields(d *syntax.Decl, r *types.Record, info *record) {
	if d.Spec.Assert != nil {
		c.assertion(d.Spec.Assert)
		return
	}
	if d.Spec.Storage != 0 {
		c.fail(d, "a member cannot have a storage class")
	}
	base := c.specType(d.Spec)
	if len(d.Decls) == 0 && d.Spec.Record != nil && d.Spec.Record.Tag == "" {
		c.extension(d, "anonymous members are an extension")
		inner := c.records[base.Record]
		if info.anonymous = max(info.anonymous, inner.anonymous+1); info.anonymous > maxTypeDepth {
			c.unsupported(d, "types nested deeper than the limit of %d", maxTypeDepth)
		}
		c.nameMembers(d, base.Record, len(r.Fields), info)
		c.addField(d.Spec, &syntax.Declarator{Span: d.Span, Type: base}, r, info)
	} else if len(d.Decls) == 0 {
		c.warn(d, "the declaration declares no member")
	}
	for _, decl := range d.Decls {
		if decl.Init != nil {
			c.fail(decl, "a member cannot have an initialiser")
		}
		decl.Type, decl.Symbol = c.derive(base, decl.Derived), nil
		c.nameMember(decl, decl.Name, len(r.Fields), info)
		c.addField(d.Spec, decl, r, info)
	}
}

func (c *checker) nameMembers(at syntax.Node, anonymous *types.Record, index int, info *record) {
	for _, f := range anonymous.Fields {
		if f.Name == "" {
			c.nameMembers(at, f.Type.Record, index, info)
		} else {
			c.nameMember(at, f.Name, index, info)
		}
	}
}

func (c *checker) nameMember(at syntax.Node, name string, index int, info *record) {
	if _, taken := info.members[name]; taken {
		c.fail(at, "there is already a member named '%s'", name)
	}
	info.members[name] = index
}

func (c *checker) addField(s *syntax.Spec, d *syntax.Declarator, r *types.Record, info *record) {
	t, inner := d.Type, element(d.Type)
	switch {
	case t.Kind == types.Array && t.Len < 0:
		c.extension(d, "flexible array members are an extension")
	case !complete(t):
		c.fail(d, "a member cannot have the incomplete type '%s'", t)
	case inner.Kind == types.Opaque:
		c.refuse(d, "a member cannot have the type '%s'", inner)
	}
	if t.Space != types.NoSpace {
		c.refuse(d, "a member cannot have an address space of its own")
	}
	asked := c.attributes(s, d, onField)
	align := t.Align()
	if r.Packed || asked.packed {
		align = 1
	}
	r.Fields = append(r.Fields, types.Field{Name: d.Name, Type: t, Align: max(align, asked.align)})
	nested := c.records[inner.Record]
	info.hasConst = info.hasConst || inner.Qual&types.Const != 0 || nested != nil && nested.hasConst
	if info.hostile == nil {
		info.hostile = c.hostileType(inner, true)
	}
}

// member finds a member of a complete record, with the qualifiers of the anonymous members around it.
func (c *checker) member(at syntax.Node, t *types.Type, name string) (*types.Type, int) {
	if !t.Record.Complete {
		c.fail(at, "'%s' is incomplete, so it has no member '%s'", c.bare(t), name)
	}
	f := t.Record.Fields[c.memberIndex(at, t, name)]
	own := c.qualified(f.Type, t.Qual&(types.Const|types.Volatile), t.Space)
	if align := min(t.Align(), f.Align); align < own.Align() {
		own = underAligned(own, align)
	}
	if f.Name == name {
		return own, f.Offset
	}
	own, offset := c.member(at, own, name)
	return own, f.Offset + offset
}

func (c *checker) memberIndex(at syntax.Node, t *types.Type, name string) int {
	i, ok := c.records[t.Record].members[name]
	if !ok {
		c.fail(at, "'%s' has no member '%s'", c.bare(t), name)
	}
	return i
}

// underAligned is t as it lies in a packed record.
func underAligned(t *types.Type, align int) *types.Type {
	u := *t
	if t.Kind == types.Array {
		u.Elem, u.Aligned = underAligned(t.Elem, align), 0
	} else {
		u.Aligned = align
	}
	return &u
}

// enumType follows Clang: an enum is unsigned unless one of its constants is negative.
func (c *checker) enumType(s *syntax.EnumSpec) *types.Type {
	t := c.findTag(s, "enum", s.Tag, s.Defines)
	if !s.Defines {
		if t.typ == nil {
			c.unsupported(s, "naming 'enum %s' before it is defined", s.Tag)
		}
		return t.typ
	}
	if len(s.Attrs) > 0 {
		c.unmodelled(s, "attributes on an enum")
	}
	var next, least, most int64
	pastLong := false
	for _, item := range s.Items {
		if item.Value != nil {
			next = c.requireInteger(item.Value, "an enumerator's value")
		}
		item.Symbol = &syntax.Symbol{Name: item.Name, Kind: syntax.EnumSymbol, Type: c.enumeratorType(item, next), Decl: item, Value: next}
		c.declare(item, item.Symbol)
		if item.Symbol.Type.Kind == types.ULong && next < 0 {
			most, pastLong = math.MaxInt64, true
		} else {
			least, most = min(least, next), max(most, next)
		}
		next++
	}
	k := types.Int
	if least < math.MinInt32 || most > math.MaxUint32 || least < 0 && most > math.MaxInt32 {
		k = types.Long
	}
	if least >= 0 {
		k = k.Unsigned()
	}
	if pastLong && (least < 0 || slices.ContainsFunc(s.Items, func(item *syntax.Enumerator) bool { return item.Value == nil })) {
		c.unmodelled(s, "the enumerators may not all fit in one type")
	}
	t.typ = types.Of(k)
	for _, item := range s.Items {
		if item.Symbol.Type.Kind != types.Int {
			item.Symbol.Type = t.typ
		}
	}
	return t.typ
}

func (c *checker) enumeratorType(at *syntax.Enumerator, v int64) *types.Type {
	switch {
	case v == int64(int32(v)) && (v >= 0 || at.Value == nil || at.Value.Info().Used.Kind.IsSigned()):
		return types.Of(types.Int)
	case v == int64(uint32(v)):
		c.extension(at, "the enumerator's value does not fit in an int")
		return types.Of(types.UInt)
	default:
		c.extension(at, "the enumerator's value does not fit in 32 bits")
		if at.Value != nil && !at.Value.Info().Used.Kind.IsSigned() {
			return types.Of(types.ULong)
		}
		return types.Of(types.Long)
	}
}
