// Package builtins holds all arithmetic on OpenCL C values, and the one table
// of built-in functions that the checker, interpreter, generator and rewrites
// read.
//
// Every result is sound: it holds whatever a conforming device may compute.
// Where the specification allows several values, a floating-point lane has a
// Range; where no Lane can say what is allowed, there is a Fault. An operand
// with undefined bits causes no fault, only undefined bits in the result.
package builtins

// An Env says how loose a device's floating point may be. The zero value is
// the full profile, with denormals kept and no build options.
type Env struct {
	Flush       bool // float denormals may be flushed
	Embedded    bool
	ExactDivide bool // float division and sqrt are correctly rounded
	FlushHalf   bool // half denormals may be flushed
	HalfToZero  bool // halves may be rounded to zero by default
	ExcessHalf  bool // the result of an operator on halves may keep a float's precision

	flushDouble   bool
	noSignedZeros bool
	finiteOnly    bool
	looseSums     bool // any sum may be part of a mad of unknown accuracy
	unsafe        bool // operations may be reordered, so that no bound holds
}

// WithOptions returns e as changed by a program's build options.
func (e Env) WithOptions(options []string) Env {
	for _, option := range options {
		switch option {
		case "-cl-fp32-correctly-rounded-divide-sqrt":
			e.ExactDivide = true
		case "-cl-denorms-are-zero":
			e.Flush, e.flushDouble, e.FlushHalf = true, true, true
		case "-cl-no-signed-zeros":
			e.noSignedZeros = true
		case "-cl-finite-math-only":
			e.finiteOnly = true
		case "-cl-mad-enable":
			e.looseSums = true
		case "-cl-unsafe-math-optimizations":
			e = e.WithOptions([]string{"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-finite-math-only"}) // it may assume valid arguments
			e.unsafe = true
		case "-cl-fast-relaxed-math":
			e = e.WithOptions([]string{"-cl-unsafe-math-optimizations"})
		}
	}
	return e
}

// A Fault says why an operation has no result that can be judged.
type Fault uint8

// The faults. Those before Inexact are the kernel's. With the others, the result is the likeliest.
const (
	NoFault Fault = iota
	SignedOverflow
	DivideByZero
	DivideOverflow
	OutOfRange
	Domain
	FalseAssumption
	Inexact
	NotFinite
	Open
)

var faultText = [...]string{
	NoFault:         "no fault",
	SignedOverflow:  "signed integer overflow",
	DivideByZero:    "division by zero",
	DivideOverflow:  "signed integer overflow: the most negative value is divided by -1",
	OutOfRange:      "a floating-point value does not fit the integer type that it is converted to",
	Domain:          "an argument is outside the function's domain",
	NotFinite:       "an argument is infinite or NaN, for which only fmin and fmax are defined",
	FalseAssumption: "the condition is false",
	Inexact:         "an inexact floating-point value decides a condition, an integer or a bit pattern",
	Open:            "the specification does not settle the result for these arguments",
}

func (f Fault) String() string { return faultText[f] }

// Undefined reports whether the fault is the kernel's. Any other means that
// the kernel cannot be judged.
func (f Fault) Undefined() bool { return f != NoFault && f < Inexact }

func faultIf(cond bool, f Fault) Fault {
	if cond {
		return f
	}
	return NoFault
}
