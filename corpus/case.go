// Package corpus defines a test case, its file format, the target that it is
// judged for, and what a judgement says. Everything here is plain data: the
// package starts no device and does not parse OpenCL C.
package corpus

import (
	"maps"
	"slices"
)

// A Case is one OpenCL C program with the launches that exercise it.
type Case struct {
	// Path names the file in messages and anchors its quoted includes.
	// It is empty for a case that was never on disk.
	Path string
	// Source is the text given to compilers. For a case read from a file it is
	// the whole file, header included, so that line numbers are the user's own.
	Source string
	// Options are the build options, one word each.
	Options []string
	// Variant names the choices with which a compiler is to build it, as
	// "gfx942 O3". A device passes over the names that are not its own.
	Variant string
	// Tests is empty for a file with no header.
	Tests    []Test
	Requires Requirements
	// ExpectBuildFail marks a program that is meant to be refused.
	ExpectBuildFail bool
	// Notes are the header's "# clfuzz:" lines that describe no argument,
	// such as the seed and the generator's version.
	Notes map[string]string
}

// Requirements say which devices a case is meant for. The zero value admits all.
type Requirements struct {
	MinVersion, MaxVersion int // of OpenCL C, as 120 for 1.2; 0 for no bound
	Extensions             []string
	Images                 bool
	Platform, Device       string // regular expressions
}

// A Test is one launch of one kernel.
type Test struct {
	Name   string
	Kernel string
	Launch Launch
	Args   []Arg // one per parameter, in order
	// Want holds the outputs that the file claims. The reference never needs them.
	Want []Output
	// ExpectFail marks a test whose Want is meant not to be met.
	ExpectFail bool
}

// A Launch is an index space. Beyond Dims, sizes are 1 and offsets 0.
type Launch struct {
	Dims   int
	Global [3]int
	Local  [3]int // all zero leaves the choice to the driver
	Offset [3]int
}

// ArgKind says how an argument is passed.
type ArgKind uint8

// The ways to pass an argument.
const (
	Value   ArgKind = iota // Data is the value itself
	Buffer                 // Data is the first content of a global or constant buffer
	Local                  // Size bytes of local memory
	Null                   // a null pointer
	Image                  // Data is the first content of an image, described by Attrs
	Sampler                // described by Attrs
)

// An Arg is one argument of a kernel.
type Arg struct {
	Kind ArgKind
	// Type is the element type. A struct is a run of UChar.
	Type Type
	// Data is little-endian and laid out as on the device: a 3-vector takes the room of four.
	Data []byte
	// Unset marks a buffer whose first content is unspecified; Data gives only its size.
	Unset bool
	Size  int
	// Attrs holds piglit's properties of an image or sampler, such as "image_width".
	Attrs map[string]string
	// Shared is 0 for a buffer of its own. The buffers of a test that have the same
	// other value are one buffer, whose first content is that of the first of them.
	Shared int
}

// Owner returns the first argument that is the same buffer as argument i. That is usually i.
func (t Test) Owner(i int) int {
	if a := t.Args[i]; a.Kind == Buffer && a.Shared != 0 {
		return slices.IndexFunc(t.Args, func(b Arg) bool { return b.Kind == Buffer && b.Shared == a.Shared })
	}
	return i
}

// Clone returns a copy that shares nothing that can be changed.
func (c *Case) Clone() *Case {
	d := *c
	d.Options = slices.Clone(c.Options)
	d.Requires.Extensions = slices.Clone(c.Requires.Extensions)
	d.Notes = maps.Clone(c.Notes)
	d.Tests = slices.Clone(c.Tests)
	for i := range d.Tests {
		t := &d.Tests[i]
		t.Args = slices.Clone(t.Args)
		for j := range t.Args {
			t.Args[j].Data = slices.Clone(t.Args[j].Data)
			t.Args[j].Attrs = maps.Clone(t.Args[j].Attrs)
		}
		t.Want = slices.Clone(t.Want)
		for j := range t.Want {
			t.Want[j] = t.Want[j].clone()
		}
	}
	return &d
}
