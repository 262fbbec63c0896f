package generator

import (
	"strconv"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// vectorPlace returns the offset and pointer with which to load or store a t
// in an array, making one if there is none.
func (g *gen) vectorPlace(t *types.Type, write bool) (offset, pointer syntax.Expr, ok bool) {
	long := func(u *types.Type) bool { return isArray(u) && u.Elem == t.Elem && u.Len >= t.Len }
	a, ok := g.pointeeAmong(long, write, func(v *variable) bool { return !v.volatile })
	if !ok {
		if !g.fn.entry || g.uniform || write && t.Len*g.grid.items > 256 {
			return nil, nil, false
		}
		row := types.ArrayOf(t.Elem, t.Len+g.below(3))
		if a = *when(write, g.outputRow, g.inputRow)(row); a.volatile {
			a.volatile = false
			a.e = syntax.CastTo(pointerType(a), a.e)
		}
	}
	g.size += 6
	g.noteType(t)
	vectors := a.t.Len / t.Len
	skip := g.below(a.t.Len - vectors*t.Len + 1)
	return g.subscript(vectors, 1), plus(a.e, skip), true
}

func (g *gen) vload(t *types.Type, _ int) (val, bool) {
	if t.Kind != types.Vector {
		return val{}, false
	}
	offset, pointer, ok := g.vectorPlace(t, false)
	return unknown(call("vload"+strconv.Itoa(t.Len), offset, pointer), t), ok
}

// anyVector returns a vector type, whether or not the swarm has vectors.
func (g *gen) anyVector() (*types.Type, bool) {
	t := types.Vec(g.anyType().LaneKind(), oneOf(g.choices, 2, 2, 3, 3, 4, 4, 4, 8, 16))
	return t, g.allows(t)
}

func (g *gen) vloadStatement() bool {
	t, ok := g.anyVector()
	if !ok {
		return false
	}
	v, ok := g.vload(t, 0)
	if ok {
		g.declare(v, g.percent(50))
	}
	return ok
}

func (g *gen) vstore() bool {
	t, ok := g.anyVector()
	if !ok {
		return false
	}
	offset, pointer, ok := g.vectorPlace(t, true)
	if ok {
		g.emit(do(call("vstore"+strconv.Itoa(t.Len), g.stored(g.expr(t, g.depth-1), t).e, offset, pointer)))
	}
	return ok
}

func (g *gen) halfStorage() bool {
	if !g.fn.entry || !g.halfAccess() {
		return false
	}
	if g.percent(60) {
		g.halfAccess()
	}
	return true
}

// halfAccess loads or stores halves, in a buffer that the host sees as ushort.
func (g *gen) halfAccess() bool {
	load := g.percent(25)
	o := g.overload(when(load, builtins.Load, builtins.Store), fHalf, func(o *builtins.Overload) bool {
		return o.Params[len(o.Params)-1].Elem.Space == types.Global || g.version >= 200
	})
	if o == nil {
		return false
	}
	a := g.buffer(when(load, roleIn, roleOut), types.Of(types.UShort))
	a.grow(-a.len() & (o.Access.Stride - 1)) // the vloada and vstorea forms need a whole vector's alignment
	first := a.len()
	halves := syntax.CastTo(pointerTo(types.Of(types.Half), when(load, types.Const, 0), types.Global), plus(a.ident(), first))
	g.size += 16
	if load {
		for range 4 * o.Access.Stride {
			a.put(types.Value{builtins.Float(types.Half, g.edgeFloat(types.Float, false)/oneOf[float64](g.values, 1, 1, 1<<16))})
		}
		g.declare(unknown(call(o.Name, binary(types.And, g.gid().e, num(3)), halves), o.Result), false)
		return true
	}
	a.grow(g.grid.items * o.Access.Stride)
	g.emit(do(call(o.Name, g.tamed(g.expr(o.Params[0], 1)).e, g.gid().e, halves)))
	return true
}
