package interp

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Printout is what a launch prints.
type Printout struct {
	Pieces []Piece
	// Mixed is set if several work-items or operands print, whose text may be mixed in any way.
	Mixed bool
	// Unknown, if not nil, is a call for whose sake nothing can be said of the text.
	Unknown *Note

	first *syntax.Call
	size  int
	last  uint64 // the work-item that printed last, by machine.started
}

// A Piece is some text. If it is Open, a device may print another in its place.
type Piece struct {
	Text string
	Open bool
}

// maxPrinted is far below the megabyte that a device must have room for.
const maxPrinted = 16 << 10

func (p *Printout) add(piece Piece) {
	if p.size += len(piece.Text); p.size > maxPrinted {
		p.forget(p.first, "there is too much of it")
	}
	switch n := len(p.Pieces); {
	case p.Unknown != nil:
	case n > 0 && p.Pieces[n-1].Open == piece.Open:
		p.Pieces[n-1].Text += piece.Text
	default:
		p.Pieces = append(p.Pieces, piece)
	}
}

func (p *Printout) forget(at syntax.Node, why string) {
	if p.Unknown == nil {
		p.Pieces, p.Unknown = nil, &Note{at, "what printf prints is not compared: " + why}
	}
}

func (p *Printout) absorb(other *Printout) {
	p.Mixed = p.Mixed || other.Mixed || p.first != nil && other.first != nil
	p.first = cmp.Or(p.first, other.first)
	if other.Unknown != nil {
		p.Pieces, p.Unknown = nil, cmp.Or(p.Unknown, other.Unknown)
	}
	for _, piece := range other.Pieces {
		p.add(piece)
	}
}

// Reconcile keeps the text only if another way to run the launch prints the same.
func (p *Printout) Reconcile(other Printout) {
	p.Mixed = p.Mixed || other.Mixed
	if !slices.Equal(p.Pieces, other.Pieces) && (!p.Mixed || p.letters() != other.letters()) {
		p.forget(cmp.Or(p.first, other.first), "it depends on how the work-items are grouped or ordered")
	}
}

func (p *Printout) letters() (counts [256]int) {
	for _, piece := range p.Pieces {
		for i := 0; i < len(piece.Text) && !piece.Open; i++ {
			counts[piece.Text[i]]++
		}
	}
	return counts
}

// A conversion is one specification of a format, with the text before it. The last has only text.
type conversion struct {
	before, flags, length   string
	width, precision, lanes int // precision is -1 if there is none
	verb                    byte
	kind                    types.Kind // of the argument's lanes
	literal                 string     // the argument of %s
}

var conversionPattern = regexp.MustCompile(`^%([-+ #0]*)(\d{0,4})(\.\d{0,3})?(?:v(\d+))?(hh|hl|h|l|)([diouxXcfFeEgGaAsp])`)

// parseFormat returns nil unless each conversion has an argument of its class and lane count.
func parseFormat(format string, args []syntax.Expr) []conversion {
	format, _, _ = strings.Cut(format, "\x00")
	list := []conversion{{}}
	for {
		v, i := &list[len(list)-1], strings.IndexByte(format, '%')
		if i < 0 {
			v.before += format
			return list
		}
		if v.before, format = v.before+format[:i], format[i:]; strings.HasPrefix(format, "%%") {
			v.before, format = v.before+"%", format[2:]
			continue
		}
		m := conversionPattern.FindStringSubmatch(format)
		if m == nil || len(args) == 0 {
			return nil
		}
		number := func(digits string) int { n, _ := strconv.Atoi(digits); return n }
		v.flags, v.width, v.precision, v.lanes, v.length, v.verb = m[1], number(m[2]), -1, max(number(m[4]), 1), m[5], m[6][0]
		if m[3] != "" {
			v.precision = number(m[3][1:])
		}
		if !v.take(args[0]) {
			return nil
		}
		list, format, args = append(list, conversion{}), format[len(m[0]):], args[1:]
	}
}

func (v *conversion) isFloat() bool { return strings.IndexByte("fFeEgGaA", v.verb) >= 0 }

func (v *conversion) take(arg syntax.Expr) bool {
	t := usedType(arg)
	if v.verb == 's' || v.verb == 'p' {
		text, ok := arg.(*syntax.Literal)
		if ok {
			v.literal, _, _ = strings.Cut(string(text.Bytes), "\x00")
		}
		return t.Kind == types.Pointer && v.lanes == 1 && (ok || v.verb == 'p')
	}
	v.kind = t.LaneKind()
	return t.IsNumeric() && t.Lanes() == v.lanes && v.kind.IsFloat() == v.isFloat()
}

var lengthBits = map[string]int{"hh": 8, "h": 16, "hl": 32, "": 32, "l": 64}

// isDefined reports whether the argument has the size that the length gives, and the flags go with the verb.
func (v *conversion) isDefined() bool {
	switch {
	case v.verb == 's' || v.verb == 'c' || v.verb == 'p':
		return v.length == "" && v.lanes == 1 && v.kind.Bits() <= 32 && strings.Trim(v.flags, "-") == "" && (v.precision < 0 || v.verb == 's')
	case strings.Contains(v.flags, "#") && strings.IndexByte("diu", v.verb) >= 0:
		return false
	case v.lanes > 1:
		return v.length != "" && lengthBits[v.length] == v.kind.Bits()
	case v.isFloat():
		return v.length == ""
	}
	return v.length != "hl" && (v.length == "l") == (v.kind.Bits() == 64)
}

// printf changes no buffer. Whether it succeeds is up to the device.
func (c *compiler) printf(e *syntax.Call, args operands) code {
	c.noteCall(true, true) // so that two operands which print are watched
	var list []conversion
	if format, ok := e.Args[0].(*syntax.Literal); ok {
		list = parseFormat(string(format.Bytes), e.Args[1:])
	}
	used := !c.discarded[e]
	return void(func(it *item) {
		p := &it.printout
		switch {
		case list == nil:
			fail(NotModelled, e, "the arguments of this printf do not plainly fit its format")
		case used:
			fail(NotModelled, e, "the result of printf is used, and whether it succeeds is up to the device")
		case len(it.forks) > 0:
			p.forget(e, "an inexact value decides whether this is reached")
		}
		unordered := len(it.regions) > 0 || p.first != nil && p.last != it.number
		p.Mixed, p.first, p.last = p.Mixed || unordered, cmp.Or(p.first, e), it.number
		for i := 0; i < len(list) && p.Unknown == nil; i++ {
			v := &list[i]
			switch p.add(Piece{Text: v.before}); {
			case v.verb == 0:
			case !v.isDefined():
				p.forget(e.Args[i+1], "this argument's size, or a flag, does not fit its conversion")
			case v.verb == 's':
				p.add(Piece{Text: v.padded("", v.literal[:min(uint(v.precision), uint(len(v.literal)))], false)})
			case v.verb == 'p':
				p.add(Piece{"(an address)", true})
			default:
				v.print(p, args.value(it, i+1))
			}
		}
	})
}

func (v *conversion) print(p *Printout, value types.Value) {
	for i, l := range value {
		if i > 0 {
			p.add(Piece{Text: ","})
		}
		switch {
		case v.isFloat():
			p.add(v.inexact(l))
		case v.verb == 'c':
			p.add(Piece{v.padded("", string([]byte{byte(l.Bits)}), false), byte(l.Bits) == 0})
		default:
			p.add(Piece{Text: v.integer(l.Bits)})
		}
	}
}

func (v *conversion) has(flag string) bool { return strings.Contains(v.flags, flag) }

func (v *conversion) padded(prefix, digits string, zeros bool) string {
	room := max(v.width-len(prefix)-len(digits), 0)
	text := strings.Repeat(" ", room) + prefix + digits
	if v.has("-") {
		text = prefix + digits + strings.Repeat(" ", room)
	} else if zeros && v.has("0") {
		text = prefix + strings.Repeat("0", room) + digits
	}
	if v.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (v *conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case v.has("+"):
		return "+"
	case v.has(" "):
		return " "
	}
	return ""
}

var bases = map[byte]int{'o': 8, 'x': 16, 'X': 16}

func (v *conversion) integer(bits uint64) string {
	spare, prefix := 64-lengthBits[v.length], ""
	if signed := int64(bits<<spare) >> spare; v.verb == 'd' || v.verb == 'i' {
		bits, prefix = uint64(max(signed, -signed)), v.sign(signed < 0)
	} else {
		bits = bits << spare >> spare
	}
	digits := strings.TrimLeft(strconv.FormatUint(bits, cmp.Or(bases[v.verb], 10)), "0")
	least := v.precision
	if least < 0 {
		least = 1
	}
	if v.has("#") && v.verb == 'o' {
		least = max(least, len(digits)+1)
	} else if v.has("#") && bits != 0 {
		prefix = "0x"
	}
	return v.padded(prefix, strings.Repeat("0", max(least-len(digits), 0))+digits, v.precision < 0)
}

// inexact leaves a number open unless all that it may be, and a little more, is printed alike: C does not fix how a tie is rounded.
func (v *conversion) inexact(l types.Lane) Piece {
	const margin = 0x1p-40
	x := builtins.FloatValue(v.kind, l.Bits)
	r := cmp.Or(l.Range, &types.Range{Lo: x, Hi: x})
	if math.IsNaN(x) || math.IsInf(x, 0) || v.verb == 'a' || v.verb == 'A' {
		return Piece{strings.ToLower(strconv.FormatFloat(x, 'x', -1, 64)), true}
	}
	text := v.float(x)
	if l.Range == nil && x == 0 {
		return Piece{Text: text}
	}
	denormal := math.Abs(x) < 0x1p-126
	return Piece{text, r.NaN || denormal || math.IsInf(r.Hi-r.Lo, 0) || r.Lo <= 0 && r.Hi >= 0 ||
		v.float(r.Lo-math.Abs(r.Lo)*margin) != text || v.float(r.Hi+math.Abs(r.Hi)*margin) != text}
}

func (v *conversion) float(x float64) string {
	style, precision, size := v.verb|('a'-'A'), v.precision, math.Abs(x)
	if precision < 0 {
		precision = 6
	}
	general := style == 'g'
	if general {
		style, precision = 'e', max(precision, 1)-1
		_, power, _ := strings.Cut(strconv.FormatFloat(size, 'e', precision, 64), "e")
		if n, _ := strconv.Atoi(power); n >= -4 && n <= precision {
			style, precision = 'f', precision-n
		}
	}
	digits, power, scientific := strings.Cut(strconv.FormatFloat(size, style, precision, 64), "e")
	switch {
	case v.has("#") && precision == 0:
		digits += "."
	case general && !v.has("#") && precision > 0:
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if scientific {
		digits += "e" + power
	}
	return v.padded(v.sign(math.Signbit(x)), digits, true)
}
