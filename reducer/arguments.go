package reducer

import (
	"encoding/binary"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// canPass reports whether a kernel's parameter may have type t, or point to it.
func canPass(t *types.Type) bool {
	return t.IsNumeric() && t.LaneKind() != types.Bool && t.LaneKind() != types.Half
}

func argType(t *types.Type) corpus.Type {
	return corpus.Type{Scalar: corpus.Scalar(t.LaneKind().String()), Lanes: t.Lanes()}
}

// encode lays a value out as a device does.
func encode(t *types.Type, v types.Value) []byte {
	data := make([]byte, t.Size())
	size := t.LaneKind().Bits() / 8
	for i, lane := range v {
		copy(data[i*size:], binary.LittleEndian.AppendUint64(nil, lane.Bits)[:size])
	}
	return data
}

func decodeLane(k types.Kind, data []byte) types.Lane {
	var word [8]byte
	copy(word[:k.Bits()/8], data)
	bits := binary.LittleEndian.Uint64(word[:])
	if k.IsInteger() {
		return builtins.Int(k, bits)
	}
	return types.Lane{Bits: bits}
}

func convertLane(l types.Lane, from, to types.Kind) types.Lane {
	l, _ = builtins.Cast(from, to, builtins.Env{})(l) // any value will do for one that is out of range
	return types.Lane{Bits: l.Bits}
}

// recode converts each element of data from one numeric type to another, starting at a lane.
func recode(data []byte, from, to *types.Type, first int) []byte {
	var out []byte
	for elem := range slices.Chunk(data, from.Size()) {
		v := make(types.Value, to.Lanes())
		for i := range v {
			at := (first + i) % from.Lanes() * from.LaneKind().Bits() / 8
			v[i] = convertLane(decodeLane(from.LaneKind(), elem[min(at, len(elem)):]), from.LaneKind(), to.LaneKind())
		}
		out = append(out, encode(to, v)...)
	}
	return out
}

// eachArgument visits each argument of each test, with its parameter.
func (d *draft) eachArgument(visit func(*syntax.TypeName, *corpus.Arg)) {
	for fn := range d.kernels() {
		for _, test := range d.c.Tests {
			if params := paramsOf(fn); test.Kernel == fn.Decl.Name && len(test.Args) == len(params) {
				for i, p := range params {
					visit(p, &test.Args[i])
				}
			}
		}
	}
}

// dropArguments takes the arguments of the dropped parameters out of the tests.
func (d *draft) dropArguments() {
	going := map[*corpus.Arg]bool{}
	d.eachArgument(func(p *syntax.TypeName, arg *corpus.Arg) { going[arg] = d.dropped[atomOf(p)] })
	for i := range d.c.Tests {
		test := &d.c.Tests[i]
		var kept []corpus.Arg
		for j := range test.Args {
			if !going[&test.Args[j]] {
				kept = append(kept, test.Args[j])
			}
		}
		test.Args = kept
	}
}

// fitArguments converts the arguments of the parameters whose type has changed.
func (d *draft) fitArguments() {
	now := map[atom]*types.Type{}
	d.eachArgument(func(p *syntax.TypeName, arg *corpus.Arg) {
		t, was := p.Decl.Type, d.passed[atomOf(p)]
		if t != nil && t.Kind == types.Pointer {
			t = t.Elem
		}
		if t == nil || !t.IsNumeric() {
			return
		}
		now[atomOf(p)] = plain(t)
		if was != nil && was != plain(t) {
			arg.Type, arg.Data = argType(t), recode(arg.Data, was, plain(t), d.lane)
			arg.Size = arg.Size / was.Size() * t.Size()
		}
	})
	d.passed = now
}

// defaultElements is the length of a buffer that is made up; it shrinks later.
const defaultElements = 16

// defaultArgument makes up an argument for a parameter of type t.
func defaultArgument(t *types.Type, value types.Value) (corpus.Arg, bool) {
	if canPass(t) {
		if len(value) != t.Lanes() {
			value = one(t)
		}
		return corpus.Arg{Kind: corpus.Value, Type: argType(t), Data: encode(t, value)}, true
	}
	if t.Kind != types.Pointer || t.Elem.Kind == types.Pointer {
		return corpus.Arg{}, false
	}
	arg := corpus.Arg{Kind: corpus.Buffer, Type: corpus.Type{Scalar: corpus.UChar, Lanes: 1}}
	if canPass(t.Elem) {
		arg.Type = argType(t.Elem)
	}
	size := defaultElements * max(t.Elem.Size(), 1)
	if t.Elem.Space == types.Local {
		arg.Kind, arg.Size = corpus.Local, size
	} else {
		arg.Data = make([]byte, size)
	}
	return arg, true
}
