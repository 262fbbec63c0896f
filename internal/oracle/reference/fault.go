package reference

import (
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// FaultKind classifies a Fault.
type FaultKind = interp.Kind

// The faults that make a case undefined.
const (
	Uninitialised = interp.Uninitialised
	OutOfBounds   = interp.OutOfBounds
	NullAccess    = interp.NullAccess
	Misaligned    = interp.Misaligned
	Dangling      = interp.Dangling
	Aliasing      = interp.Aliasing
	Restrict      = interp.Restrict
	ConstWrite    = interp.ConstWrite
	Arithmetic    = interp.Arithmetic
	Unsequenced   = interp.Unsequenced
	Race          = interp.Race
	Divergence    = interp.Divergence
	Recursion     = interp.Recursion
	MissingReturn = interp.MissingReturn
	Ambiguous     = interp.Ambiguous
	ImageMisuse   = interp.ImageMisuse
)

// The faults that make a case unsupported.
const (
	Inexact               = interp.Inexact
	NotModelled           = interp.NotModelled
	Budget                = interp.Budget
	Canceled              = interp.Canceled
	DeviceLimit FaultKind = "device-limit"
	Internal    FaultKind = "internal"
)

// The faults of a test's description, which make a case invalid.
const (
	BadArgument FaultKind = "bad-argument"
	BadLaunch   FaultKind = "bad-launch"
	WrongWant   FaultKind = "wrong-want"
)

func verdictOf(kind FaultKind) corpus.Verdict {
	switch kind {
	case Inexact, NotModelled, Budget, Canceled, DeviceLimit, Internal:
		return corpus.Unsupported
	case BadArgument, BadLaunch, WrongWant:
		return corpus.Invalid
	}
	return corpus.Undefined
}

// A Fault says what ended a run, for programs; Judgement.Message says it for people.
type Fault struct {
	Kind FaultKind
	Test int
	Node syntax.Node // in Program.File; may be nil
	// Related lists the other places involved, such as the other side of a race.
	Related []syntax.Node
	// Arg is the argument that was overrun or does not fit its parameter, or -1.
	Arg int
	// Reach is the size in bytes that an overrun argument would need, or the negative offset that was reached.
	// For an image it counts pixels, in the given Dimension.
	Reach     int64
	Dimension int
}

// IsKernels reports whether the fault is the kernel's or its test's.
func (f *Fault) IsKernels() bool { return verdictOf(f.Kind).BlamesKernel() }

func relatedNodes(f *interp.Fault) (nodes []syntax.Node) {
	for _, note := range f.Related {
		if note.Node != nil {
			nodes = append(nodes, note.Node)
		}
	}
	return nodes
}

func (p *Program) describe(n interp.Note) string {
	if n.Node == nil {
		return n.Text
	}
	return p.File.Sources.Describe(*n.Node.Where(), n.Text)
}

func (p *Program) message(f *interp.Fault) string {
	text := p.describe(f.Note)
	for _, n := range f.Related {
		n.Text = "note: " + n.Text
		text += "\n" + p.describe(n)
	}
	if flag := limitFlags[f.Limit]; flag != "" {
		text += "\nnote: " + flag + " raises this limit"
	}
	return text
}

var limitFlags = map[interp.Limit]string{interp.StepLimit: "check's --max-steps", interp.MemoryLimit: "check's --max-memory"}
