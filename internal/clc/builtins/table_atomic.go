package builtins

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// updates gives the value that each atomic operation stores, from the old one
// and the operands. Signed values wrap.
var updates = map[string]func(w *width, old, a, b uint64) uint64{
	"add": func(_ *width, old, a, _ uint64) uint64 { return old + a },
	"sub": func(_ *width, old, a, _ uint64) uint64 { return old - a },
	"inc": func(_ *width, old, _, _ uint64) uint64 { return old + 1 },
	"dec": func(_ *width, old, _, _ uint64) uint64 { return old - 1 },
	"and": func(_ *width, old, a, _ uint64) uint64 { return old & a },
	"or":  func(_ *width, old, a, _ uint64) uint64 { return old | a },
	"xor": func(_ *width, old, a, _ uint64) uint64 { return old ^ a },
	"min": func(w *width, old, a, _ uint64) uint64 { return w.smaller(old, a) },
	"max": func(w *width, old, a, _ uint64) uint64 { return w.larger(old, a) },
	"cmpxchg": func(_ *width, old, a, b uint64) uint64 {
		if old == a {
			return b
		}
		return old
	},
}

func atomicEval(o *Overload, _ Env) Eval {
	w, count := widthOf(o.Params[0].Elem.Kind), 2
	switch o.Op {
	case "load", "compare_exchange":
		return nil
	case "xchg", "store", "init":
		return lanewise(1, 2, func(_, a, _ types.Lane) (types.Lane, Fault) { return a, NoFault })
	case "test_and_set", "clear":
		set := types.Lane{Bits: bit(o.Op != "clear")}
		return lanewise(1, 0, func(_, _, _ types.Lane) (types.Lane, Fault) { return set, NoFault })
	case "inc", "dec":
		count = 1
	case "cmpxchg":
		count = 3
	}
	update := updates[o.Op]
	return lanewise(1, count, func(old, a, b types.Lane) (types.Lane, Fault) {
		return w.lane(update(w, old.Bits, a.Bits, b.Bits), -bit(old.Undef|a.Undef|b.Undef != 0)), NoFault
	})
}

func atomicDefinitions() []definition {
	definitions := []definition{{
		names: "atomic_xchg", signatures: "T(shared*volatile T,T)", kinds: onlyFloat, lanes: onlyScalars,
		class: Atomic, since: 110, op: "xchg", eval: atomicEval,
	}}
	for op := range strings.FieldsSeq("add sub xchg inc dec cmpxchg min max and or xor") {
		definitions = append(definitions, oldAtomicDefinitions(op)...)
	}
	return append(definitions, c11AtomicDefinitions()...)
}

var oldAtomicOperands = map[string]string{"inc": "", "dec": "", "cmpxchg": ",T,T"}

func oldAtomicDefinitions(op string) []definition {
	operands, unusual := oldAtomicOperands[op]
	if !unusual {
		operands = ",T"
	}
	level := "_base_atomics"
	if slices.Contains([]string{"min", "max", "and", "or", "xor"}, op) {
		level = "_extended_atomics"
	}
	form := func(prefix, spaces string, kinds []types.Kind) definition {
		r := definition{kinds: kinds, lanes: onlyScalars, op: op, eval: atomicEval}
		return r.called(prefix+op, "T("+spaces+"*volatile T"+operands+")", Atomic)
	}
	return []definition{
		form("atomic_", "shared", kinds32).from(110),
		form("atom_", "global", kinds32).needing("cl_khr_global_int32" + level),
		form("atom_", "local", kinds32).needing("cl_khr_local_int32" + level),
		form("atom_", "shared", kinds64).needing("cl_khr_int64" + level),
	}
}

func c11AtomicDefinitions() []definition {
	const (
		object      = "(atomic*volatile T"
		deviceScope = " __opencl_c_atomic_scope_device"
	)
	var definitions []definition
	// add makes a function's three forms: plain, with memory orders, and with a scope too.
	add := func(name, op, signature, orders string, kinds []types.Kind, needs string) {
		r := definition{kinds: kinds, lanes: onlyScalars, since: 200, op: op, eval: atomicEval}
		if op == "init" {
			definitions = append(definitions, r.called(name, signature+")", Atomic).needing(needs))
			return
		}
		definitions = append(definitions,
			r.called(name, signature+")", Atomic).needing(needs+deviceScope+" __opencl_c_atomic_order_seq_cst"),
			r.called(name+"_explicit", signature+orders+")", Atomic).needing(needs+deviceScope),
			r.called(name+"_explicit", signature+orders+",int)", Atomic).needing(needs))
	}
	for _, size := range []struct {
		kinds []types.Kind
		needs string
	}{
		{[]types.Kind{types.Int, types.UInt, types.Float}, ""},
		{[]types.Kind{types.Long, types.ULong, types.Double}, "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"},
	} {
		kinds, needs := size.kinds, size.needs
		add("atomic_init", "init", "void"+object+",T", "", kinds, needs)
		add("atomic_store", "store", "void"+object+",T", ",int", kinds, needs)
		add("atomic_load", "load", "T"+object, ",int", kinds, needs)
		add("atomic_exchange", "xchg", "T"+object+",T", ",int", kinds, needs)
		add("atomic_compare_exchange_strong", "compare_exchange", "bool"+object+",out*T,T", ",int,int", kinds, needs)
		add("atomic_compare_exchange_weak", "compare_exchange", "bool"+object+",out*T,T", ",int,int", kinds, needs)
		for op := range strings.FieldsSeq("add sub min max and or xor") {
			add("atomic_fetch_"+op, op, "T"+object+",T", ",int", kinds[:2], needs)
		}
	}
	add("atomic_flag_test_and_set", "test_and_set", "bool"+object, ",int", kinds32[:1], "")
	add("atomic_flag_clear", "clear", "void"+object, ",int", kinds32[:1], "")
	return definitions
}
