package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An extent is the bytes from start up to end.
type extent struct{ start, end int }

func (e extent) overlaps(f extent) bool { return e.start < f.end && f.start < e.end }

// A run is a stretch of adjacent scalars of one class.
type run struct {
	extent
	class class
}

// traits say what a type holds, at any depth.
type traits struct {
	hasUnion         bool
	hasQualified     bool // something const or volatile
	hasNarrowPointer bool // to private or local memory
}

func (a traits) plus(b traits) traits {
	return traits{a.hasUnion || b.hasUnion, a.hasQualified || b.hasQualified, a.hasNarrowPointer || b.hasNarrowPointer}
}

// A layout is a record, flattened.
type layout struct {
	traits
	size int
	// runs has the scalars outside unions, and holes the padding, at any depth.
	runs  []run
	holes []extent
	// gaps is the padding between the record's own members.
	gaps []extent
}

func innermost(t *types.Type) *types.Type {
	for t.Kind == types.Array {
		t = t.Elem
	}
	return t
}

func (c *compiler) traitsOf(t *types.Type) traits {
	t = innermost(t)
	own := traits{
		hasQualified:     t.Qual&(types.Const|types.Volatile) != 0,
		hasNarrowPointer: t.Kind == types.Pointer && (t.Elem.Space == types.Private || t.Elem.Space == types.Local),
	}
	if t.IsRecord() {
		return own.plus(c.layoutOf(t).traits)
	}
	return own
}

func (c *compiler) layoutOf(t *types.Type) *layout {
	if l := c.layouts[t.Record]; l != nil {
		return l
	}
	l := &layout{size: t.Size(), traits: traits{hasUnion: t.Kind == types.Union}}
	if l.size > maxRecord {
		fail(Budget, nil, "%s is too large for the reference", t)
	}
	end := 0
	for _, f := range t.Record.Fields {
		l.traits = l.plus(c.traitsOf(f.Type))
		if t.Kind == types.Struct {
			l.addGap(end, f.Offset)
			c.flatten(l, f.Type, f.Offset)
		}
		end = max(end, f.Offset+f.Type.Size())
	}
	l.addGap(end, l.size)
	c.kernel.punning = c.kernel.punning || l.hasUnion
	c.layouts[t.Record] = l
	return l
}

func (l *layout) addGap(start, end int) {
	if start < end {
		l.gaps = append(l.gaps, extent{start, end})
		l.holes = append(l.holes, extent{start, end})
	}
}

func (l *layout) addRun(r run) {
	if n := len(l.runs); n > 0 && l.runs[n-1].end == r.start && l.runs[n-1].class == r.class {
		l.runs[n-1].end = r.end
	} else {
		l.runs = append(l.runs, r)
	}
}

// flatten adds to l a member of type t at off.
func (c *compiler) flatten(l *layout, t *types.Type, off int) {
	elem := innermost(t)
	size := elem.Size()
	for at := off; size > 0 && at < off+t.Size(); at += size {
		if !elem.IsRecord() {
			used := valueSize(elem)
			l.addRun(run{extent{at, at + used}, classOf(elem)})
			if used < size {
				l.holes = append(l.holes, extent{at + used, at + size})
			}
			continue
		}
		inner := c.layoutOf(elem)
		for _, r := range inner.runs {
			l.addRun(run{extent{at + r.start, at + r.end}, r.class})
		}
		for _, h := range inner.holes {
			l.holes = append(l.holes, extent{at + h.start, at + h.end})
		}
	}
}

// valueSize is a type's size without the padding of a 3-vector.
func valueSize(t *types.Type) int {
	if t.Kind == types.Vector {
		return t.Len * t.Elem.Size()
	}
	return t.Size()
}

// memberPaths gives, by name, the fields that lead to each member of a record, through anonymous members.
func (c *compiler) memberPaths(r *types.Record) map[string][]types.Field {
	if c.paths[r] != nil {
		return c.paths[r]
	}
	paths := make(map[string][]types.Field, len(r.Fields))
	for i, f := range r.Fields {
		if f.Name != "" {
			paths[f.Name] = r.Fields[i : i+1]
		} else if f.Type.IsRecord() {
			for name, rest := range c.memberPaths(f.Type.Record) {
				paths[name] = append([]types.Field{f}, rest...)
			}
		}
	}
	c.paths[r] = paths
	return paths
}

// holds reports whether f is the named member, or an anonymous one that has it.
func holds(f types.Field, name string) bool {
	return f.Name == name || f.Name == "" && f.Type.IsRecord() &&
		slices.ContainsFunc(f.Type.Record.Fields, func(inner types.Field) bool { return holds(inner, name) })
}
