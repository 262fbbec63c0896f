package builtins

import (
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func relationalDefinitions() []definition {
	return []definition{
		comparisonDefinition("isequal", equal, "a == b"),
		comparisonDefinition("isnotequal", less|greater|unordered, "a != b"),
		comparisonDefinition("isgreater", greater, "a > b"),
		comparisonDefinition("isgreaterequal", greater|equal, "a >= b"),
		comparisonDefinition("isless", less, "a < b"),
		comparisonDefinition("islessequal", less|equal, "a <= b"),
		comparisonDefinition("islessgreater", less|greater, "a < b || a > b"),
		comparisonDefinition("isordered", less|equal|greater, "a == a && b == b"),
		comparisonDefinition("isunordered", unordered, "a != a || b != b"),
		testDefinition("isfinite", "a >= -$MAX && a <= $MAX", func(_ *format, x float64) bool { return finite(x) }),
		testDefinition("isinf", "a < -$MAX || a > $MAX", func(_ *format, x float64) bool { return math.IsInf(x, 0) }),
		testDefinition("isnan", "a != a", func(_ *format, x float64) bool { return math.IsNaN(x) }),
		testDefinition("isnormal", "fabs(a) >= $MIN && fabs(a) <= $MAX", func(f *format, x float64) bool { return finite(x) && math.Abs(x) >= f.minNormal }),
		testDefinition("signbit", "as_$U(a) >> ($BITS - 1)", func(_ *format, x float64) bool { return math.Signbit(x) }),
		{names: "any", signatures: "int(T)", kinds: signedKinds, class: Relational, eval: anyOrAll(1)},
		{names: "all", signatures: "int(T)", kinds: signedKinds, class: Relational, eval: anyOrAll(0)},
		{
			names: "bitselect", signatures: "T(T,T,T)", kinds: numberKinds, class: Relational, eval: bitselect,
			plain: always("return as_$T(($U)(as_$U(a) & ~as_$U(c) | as_$U(b) & as_$U(c)));"),
		},
		{names: "select", signatures: "T(T,T,I);T(T,T,U)", kinds: numberKinds, class: Relational, eval: selection, plain: plainSelect},
	}
}

func comparisonDefinition(name string, want outcomes, plain string) definition {
	return definition{
		names: name, signatures: "R(T,T)", kinds: floatKinds, class: Relational,
		eval: func(o *Overload, env Env) Eval {
			return o.lanewise(o.operands(env).comparison(want, truthOf(o.Result)).ternary())
		},
	}.expanded("return " + plain + " ? $TRUE : 0;")
}

func testDefinition(name, plain string, test func(f *format, x float64) bool) definition {
	f := &formula{at: func(f *format, x, _, _ float64) float64 { return float64(bit(test(f, x))) }}
	return definition{
		names: name, signatures: "R(T)", kinds: floatKinds, class: Relational,
		eval: func(o *Overload, env Env) Eval { return o.lanewise(o.operands(env).integral(f, truthOf(o.Result))) },
	}.expanded("return " + plain + " ? $TRUE : 0;")
}

// anyOrAll looks for a lane whose top bit is decisive.
func anyOrAll(decisive uint64) func(*Overload, Env) Eval {
	return func(o *Overload, _ Env) Eval {
		top := o.Params[0].LaneKind().Bits() - 1
		return func(dst types.Value, args []types.Value) Fault {
			dst[0] = types.Lane{Bits: decisive ^ 1}
			for _, x := range args[0] {
				if x.Undef>>top&1 != 0 {
					dst[0].Undef = 1
				} else if x.Bits>>top&1 == decisive {
					dst[0] = types.Lane{Bits: decisive}
					break
				}
			}
			return NoFault
		}
	}
}

func bitselect(o *Overload, _ Env) Eval {
	w := widthOf(o.Result.LaneKind())
	return o.lanewise(func(a, b, c types.Lane) (types.Lane, Fault) {
		inexact := a.Range != nil || b.Range != nil || c.Range != nil
		return w.lane(a.Bits&^c.Bits|b.Bits&c.Bits, a.Undef&^c.Bits|b.Undef&c.Bits|c.Undef), faultIf(inexact, Inexact)
	})
}

func selection(o *Overload, _ Env) Eval {
	k, scalar := o.Params[2].LaneKind(), o.Result.Kind != types.Vector
	return o.lanewise(func(a, b, c types.Lane) (types.Lane, Fault) {
		if scalar {
			c, _ = isNonZero(c)
			c.Bits, c.Undef = -c.Bits, -c.Undef
		}
		return Pick(k, c, b, a), NoFault
	})
}

func plainSelect(o *Overload) string {
	if o.Result.Kind == types.Vector {
		return "return ($U)c >> ($BITS - 1) ? b : a;"
	}
	return "return c ? b : a;"
}
