// Package interp runs checked OpenCL C kernels and reports whatever the language
// leaves open. A run that ends without a Fault has the one right answer, up to
// the free bits and floating-point ranges of its buffers.
//
// A kernel is compiled once to closures. OpenCL C has no recursion, so every
// variable and temporary has a fixed slot in its work-item. Scalars, vectors and
// pointers whose address is never taken live in those slots. All else lives in
// objects, whose bytes know whether they are initialised and who touched them last.
package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Config holds what must be known when a kernel is compiled.
type Config struct {
	Env builtins.Env
	// AlwaysContract lets a*b+c fuse whatever FP_CONTRACT says.
	AlwaysContract bool
	// Trace compiles in the probes that fill a Trace.
	Trace bool
}

// A Kernel is a compiled entry point with all that it calls. Runs do not change it.
type Kernel struct {
	source *syntax.Func
	entry  func(*item)

	// What each work-item, group and run must allocate.
	lanes, pointers           int
	privates, locals, statics []*blueprint
	// startup initialises the statics, each after those that it names.
	startup []func(*item)

	restrictParams []int

	sites  []*site
	probes probes

	waits           bool // work-items wait for one another
	usesSubGroups   bool
	jumpsAroundWait bool // a backward goto leads round a call at which they wait
	usesGroups      bool // it can tell how the index space is cut into groups
	punning         bool // some object may be reached through another type than its own
}

// UsesGroups reports whether the kernel can tell one work-group size from another.
func (k *Kernel) UsesGroups() bool {
	return k.usesGroups || k.waits || k.usesSubGroups || len(k.locals) > 0
}

// UsesSubGroups reports whether the kernel can tell one size of sub-group from another.
func (k *Kernel) UsesSubGroups() bool { return k.usesSubGroups }

// KeepsState reports whether one launch can leave something behind for the next.
func (k *Kernel) KeepsState() bool {
	return slices.ContainsFunc(k.statics, func(b *blueprint) bool { return !b.readOnly })
}

// Footprint is the size in bytes of the variables that the kernel keeps in an
// address space: for one work-item if private, and for one group if local.
func (k *Kernel) Footprint(space types.Space) int {
	total := 0
	for _, b := range slices.Concat(k.privates, k.locals, k.statics) {
		if b.space == space && !b.temporary {
			total += b.size
		}
	}
	return total
}

// A compiler turns one kernel into closures.
type compiler struct {
	*Program
	kernel    *Kernel
	functions map[*syntax.Func]*function
	variables map[*syntax.Symbol]*variable
	nodes     int // compiled so far
	layouts   map[*types.Record]*layout
	paths     map[*types.Record]map[string][]types.Field
	// discarded holds the calls and increments whose value nobody reads.
	discarded map[syntax.Expr]bool
	// nearSum holds the products that reach a sum by a detour, such as ?:.
	nearSum map[syntax.Expr]bool
	// excess holds the operations on halves whose result may not be rounded.
	excess     map[syntax.Expr]bool
	nesting    int  // the depth of the calls that led to the present function
	imageBytes int  // of all initialisers
	folder     item // evaluates constant operations
	marks      int
	*body
}

// A Program is a checked one, with what the compiling of all its kernels shares.
type Program struct {
	Config
	program   *check.Program
	contracts map[*syntax.Func]bool
}

// NewProgram prepares p for compiling.
func NewProgram(p *check.Program, cfg Config) *Program { return &Program{cfg, p, contracting(p.File)} }

// Compile prepares a kernel of p for running. It fails on faults that need no
// run to show, such as recursion.
func (p *Program) Compile(kernel *syntax.Func) (k *Kernel, fault *Fault) {
	defer catch(&fault)
	c := &compiler{
		Program:   p,
		kernel:    &Kernel{source: kernel, sites: []*site{{}}, lanes: noSlot + 1, pointers: noSlot + 1},
		functions: map[*syntax.Func]*function{},
		variables: map[*syntax.Symbol]*variable{},
		layouts:   map[*types.Record]*layout{},
		paths:     map[*types.Record]map[string][]types.Field{},
		discarded: map[syntax.Expr]bool{},
		nearSum:   map[syntax.Expr]bool{},
		excess:    map[syntax.Expr]bool{},
		folder:    item{machine: &machine{}, lanes: []types.Lane{noSlot: {Undef: 1}}},
		body:      &body{scope: &scope{}},
	}
	if p.Trace {
		c.kernel.probes = probes{counterOf: map[syntax.Node]int{}, constants: map[syntax.Expr]types.Value{}}
	}
	c.kernel.entry = c.entry(kernel)
	return c.kernel, nil
}

func parameters(fn *syntax.Func) []*syntax.TypeName { return fn.Decl.Derived[0].Params }
