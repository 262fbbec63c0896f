package interp

import (
	"cmp"
	"fmt"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// Kind classifies a Fault.
type Kind string

// The faults of a kernel.
const (
	Uninitialised Kind = "uninitialised"
	OutOfBounds   Kind = "out-of-bounds"
	NullAccess    Kind = "null"
	Misaligned    Kind = "misaligned"
	Dangling      Kind = "dangling"
	Aliasing      Kind = "aliasing"
	Restrict      Kind = "restrict"
	ConstWrite    Kind = "const-write"
	Arithmetic    Kind = "arithmetic"
	Unsequenced   Kind = "unsequenced"
	Race          Kind = "race"
	Divergence    Kind = "divergence"
	Recursion     Kind = "recursion"
	MissingReturn Kind = "missing-return"
	Ambiguous     Kind = "ambiguous"
	ImageMisuse   Kind = "image"
)

// The reasons why a kernel cannot be judged.
const (
	Inexact     Kind = "inexact"
	NotModelled Kind = "not-modelled"
	Budget      Kind = "budget"
	Canceled    Kind = "canceled"
)

// A Note is a remark about one place in the source.
type Note struct {
	Node syntax.Node // may be nil
	Text string
}

// A Fault is what ended a run.
type Fault struct {
	Kind Kind
	Note
	// Related points at the other places involved.
	Related []Note
	// Arg is the kernel argument whose memory was overrun, or -1.
	Arg int
	// Reach is the size that Arg would need, or the negative offset that was reached.
	// For an image it counts pixels, in the given Dimension.
	Reach     int64
	Dimension int
	// Limit is the one of a Launch that was passed, if any.
	Limit Limit

	stalled bool // a work-item waits for one that does not run
}

// A Limit names a bound that a Launch sets.
type Limit uint8

// The limits.
const (
	StepLimit Limit = iota + 1
	MemoryLimit
)

func overLimit(limit Limit, at syntax.Node, format string, args ...any) *Fault {
	f := Faultf(Budget, at, format, args...)
	f.Limit = limit
	return f
}

// Faultf returns a fault with a formatted message.
func Faultf(kind Kind, at syntax.Node, format string, args ...any) *Fault {
	return &Fault{Kind: kind, Note: Note{at, fmt.Sprintf(format, args...)}, Arg: -1}
}

// fail unwinds to the catch in Compile or Run.
func fail(kind Kind, at syntax.Node, format string, args ...any) {
	panic(Faultf(kind, at, format, args...))
}

func catch(fault **Fault) {
	switch r := recover().(type) {
	case nil:
	case *Fault:
		*fault = r
	default:
		panic(r)
	}
}

func (f *Fault) with(at syntax.Node, text string) *Fault {
	if at != nil {
		f.Related = append(f.Related, Note{at, text})
	}
	return f
}

// operationFault is the fault of an operator, conversion or built-in.
func operationFault(f builtins.Fault, at syntax.Node, what string) *Fault {
	kind := NotModelled
	if f.Undefined() {
		kind = Arithmetic
	} else if f == builtins.Inexact {
		kind = Inexact
	}
	return Faultf(kind, at, "%s in %s", f, what)
}

func failOperation(f builtins.Fault, at syntax.Node, what string) { panic(operationFault(f, at, what)) }

// undefinedUse is the fault of using, as opposed to copying, undefined bits.
func (m *machine) undefinedUse(at, origin syntax.Node, use string) *Fault {
	if m.unsettled != nil {
		return Faultf(Inexact, at, "a value that the specification does not settle %s", use).with(m.unsettled, "such a value was first made here")
	}
	if f := m.divisions[origin]; f != nil {
		return Faultf(Arithmetic, origin, "%s", f.Text).with(at, "its value is unspecified, and "+use)
	}
	if origin == nil && m.exposure != nil {
		return Faultf(Ambiguous, at, "the numeric value of an address, which differs between devices, %s", use).
			with(m.exposure, "an address was first turned into a number here")
	}
	return Faultf(Uninitialised, at, "an uninitialised value %s", use).
		with(origin, "uninitialised data was first read here")
}

func (it *item) failUndefined(at syntax.Node, use string) {
	panic(it.undefinedUse(at, it.origin(), use))
}

// origin is the likeliest source of the undefined bits that the work-item holds.
func (it *item) origin() syntax.Node {
	if it.undefinedRead != nil {
		return it.undefinedRead
	}
	return it.firstUndefined
}

// sawUndefined notes a read of undefined bits, which is no fault by itself.
func (it *item) sawUndefined(at syntax.Node) {
	if it.undefinedRead != nil || it.exposure != nil || it.unsettled != nil {
		return
	}
	it.undefinedRead = at
	if it.firstUndefined == nil {
		it.firstUndefined = at
		it.warn(at, "this reads an uninitialised value, though nothing depends on it")
	}
}

// unspecifiedQuotient notes a division that has no right value. That is a fault only if something depends on it.
func (it *item) unspecifiedQuotient(f *Fault) {
	if it.execution == nil { // it is not folded to a constant
		panic(f)
	}
	if it.divisions == nil {
		it.divisions = map[syntax.Node]*Fault{}
	}
	it.divisions[f.Node], it.undefinedRead, it.firstUndefined = f, f.Node, cmp.Or(it.firstUndefined, f.Node)
	it.warn(f.Node, "this division has an unspecified value, though nothing depends on it; LLVM takes it for undefined behaviour")
}

// warn keeps the first place at which each warning arises.
func (m *machine) warn(at syntax.Node, text string) {
	for _, w := range m.warnings {
		if w.Text == text {
			return
		}
	}
	m.warnings = append(m.warnings, Note{at, text})
}
