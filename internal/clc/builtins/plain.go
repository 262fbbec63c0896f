package builtins

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Expansion returns the body of a function that computes one lane of o by
// plainer means, from one lane of each argument, named a, b and c; a second result
// goes through the last. It returns "" if there is none. A body may call o itself for
// the arguments whose results are not prescribed.
func (o *Overload) Expansion() string {
	if o.definition.plain == nil {
		return ""
	}
	k := o.Params[0].LaneKind()
	if k == types.Half || o.Result.LaneKind() == types.Half {
		return ""
	}
	least, most := limitNames(k)
	return strings.NewReplacer(
		"$TRUE", strconv.FormatInt(int64(truthOf(o.Result)), 10),
		"$T", k.String(),
		"$U", k.Unsigned().String(),
		"$P", max(k.Unsigned(), types.UInt).String(), // unsigned, and safe from promotion
		"$BITS", strconv.Itoa(k.Bits()),
		"$MIN", least,
		"$MAX", most,
	).Replace(o.definition.plain(o))
}

var limitPrefixes = map[types.Kind]string{
	types.Char: "CHAR", types.UChar: "UCHAR", types.Short: "SHRT", types.UShort: "USHRT", types.Int: "INT",
	types.UInt: "UINT", types.Long: "LONG", types.ULong: "ULONG", types.Float: "FLT", types.Double: "DBL",
}

// limitNames returns the macros for a kind's limits.
func limitNames(k types.Kind) (least, most string) {
	if k.IsInteger() && !k.IsSigned() {
		return "0", limitPrefixes[k] + "_MAX"
	}
	return limitPrefixes[k] + "_MIN", limitPrefixes[k] + "_MAX"
}

func always(template string) func(*Overload) string {
	return func(*Overload) string { return template }
}

func bySign(signed, unsigned string) func(*Overload) string {
	return func(o *Overload) string {
		if o.Params[0].LaneKind().IsSigned() {
			return signed
		}
		return unsigned
	}
}

const (
	plainFract = `*b = floor(a);
if (a == 0 || isinf(a)) return copysign(($T)0, a);
return a != a ? a : fmin(a - floor(a), nextafter(($T)1, ($T)0));`
	plainModf = `*b = trunc(a);
return copysign(isinf(a) ? 0 : a - trunc(a), a);`
	plainLgammaR = `*b = a > 0 ? 1 : a == floor(a) ? 0 : fmod(floor(a), ($T)2) == 0 ? 1 : -1;
return lgamma(a);`
	plainTanpi = `if (isfinite(a) && a == trunc(a)) return copysign(($T)0, fmod(a, ($T)2) == 0 ? a : -a);
return tanpi(a);`
)

// plainHigh computes hi, the upper half of a*b, and goes on with rest.
func plainHigh(rest string) func(*Overload) string {
	const halves = `ulong al = (uint)a, ah = (ulong)a >> 32, bl = (uint)b, bh = (ulong)b >> 32;
ulong mid = ah * bl + (al * bl >> 32);
ulong hi = ah * bh + (mid >> 32) + ((al * bh + (uint)mid) >> 32);
`
	return func(o *Overload) string {
		switch o.Params[0].LaneKind() {
		case types.ULong:
			return halves + rest
		case types.Long:
			return halves + "hi -= (ulong)(a >> 63 & b) + (ulong)(b >> 63 & a);\n" + rest
		default:
			return "$U hi = (ulong)a * (ulong)b >> $BITS;\n" + rest
		}
	}
}

func plainMadSat(o *Overload) string {
	const low = "ulong lo = (ulong)a * (ulong)b + (ulong)c;\n"
	switch k := o.Params[0].LaneKind(); {
	case k == types.ULong:
		return plainHigh(low + "return hi != 0 || lo < c ? ULONG_MAX : lo;")(o)
	case k == types.Long:
		return plainHigh(low + `hi += (ulong)(c >> 63) + (lo < (ulong)c);
if ((long)hi == (long)lo >> 63) return lo;
return (long)hi < 0 ? LONG_MIN : LONG_MAX;`)(o)
	case k.IsSigned():
		return "long v = (long)a * b + c;\nreturn v < $MIN ? $MIN : v > $MAX ? $MAX : v;"
	default:
		return "ulong v = (ulong)a * b + c;\nreturn v > $MAX ? $MAX : v;"
	}
}

var roundingFunctions = [...]string{"rint", "trunc", "ceil", "floor"}

func (c conversion) plain(o *Overload) string {
	from, to := o.Params[0].LaneKind(), o.Result.LaneKind()
	if to.IsFloat() {
		return c.plainToFloat(from, to)
	}
	var body string
	if from.IsFloat() && c.explicit && c.mode != toZero {
		body = "a = " + roundingFunctions[c.mode] + "(a);\n"
	}
	least, most := limitNames(to)
	switch {
	case !c.saturate:
	case from.IsFloat():
		body += fmt.Sprintf("if (a != a) return 0;\nif (a <= ($T)%[1]s) return %[1]s;\nif (a >= ($T)%[2]s) return %[2]s;\n", least, most)
	default:
		if int64(widthOf(from).min()) < int64(widthOf(to).min()) {
			body += fmt.Sprintf("if (a < %[1]s) return %[1]s;\n", least)
		}
		if widthOf(from).max() > widthOf(to).max() {
			body += fmt.Sprintf("if (a > ($T)%[1]s) return %[1]s;\n", most)
		}
	}
	return body + "return a;"
}

// plainToFloat rounds to nearest, and steps back if that went the wrong way.
func (c conversion) plainToFloat(from, to types.Kind) string {
	exact := from.IsFloat() && from <= to || from.IsInteger() && from.Bits() < formats[to].precision
	if exact || c.mode == toNearest {
		return "return a;"
	}
	above, below := "r > a", "r < a"
	if from.IsInteger() {
		beyond := fmt.Sprintf("0x1p%df", from.Bits()-int(bit(from.IsSigned())))
		above, below = "(r >= "+beyond+" || ($T)r > a)", "r < "+beyond+" && ($T)r < a"
	}
	wrong, toward := "a > 0 ? "+above+" : "+below, "0"
	switch c.mode {
	case upward:
		wrong, toward = below, "INFINITY"
	case downward:
		wrong, toward = above, "-INFINITY"
	default:
	}
	return fmt.Sprintf("%[1]s r = a;\nif (%[2]s) r = nextafter(r, (%[1]s)%[3]s);\nreturn r;", to.String(), wrong, toward)
}
