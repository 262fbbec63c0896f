package inputs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// privateBytes is the room given to what a helper's private pointer points at.
const privateBytes = 1024

// callHelpers appends to a file with no kernel one kernel for each function
// that nothing calls, so that compilers generate code for all of it.
func (p *Plan) callHelpers(program *reference.Program, target corpus.Target) *reference.Program {
	called := map[string]bool{}
	syntax.Inspect(program.File, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok {
			called[call.Name] = true
		}
		return true
	})
	var text strings.Builder
	var names []string
	for _, d := range program.File.Decls {
		fn, ok := d.(*syntax.Func)
		if !ok || called[fn.Decl.Name] {
			continue
		}
		if kernel, ok := callerOf(fn); ok {
			text.WriteString(kernel)
			names = append(names, fn.Decl.Name)
		}
	}
	extended := p.Case.Clone()
	extended.Source += "\n" + text.String()
	with := reference.Load(extended, target, reference.Options{MaxSteps: guessSteps, Trace: true})
	if len(names) == 0 || !with.WellTyped {
		p.remark("The file has no kernel, so it is only built.")
		return program
	}
	p.Case = extended
	p.remark("The file has no kernel, so clfuzz added one to call each of: " + strings.Join(names, ", ") + ".")
	return with
}

// A caller is a kernel that feeds a helper from buffers and keeps what it writes.
type caller struct {
	params, args  []string
	before, after strings.Builder
}

func callerOf(fn *syntax.Func) (string, bool) {
	var c caller
	for i, param := range fn.Decl.Derived[0].Params {
		if !c.pass(param.Decl.Type, fmt.Sprintf("arg%d", i)) {
			return "", false
		}
	}
	call := fmt.Sprintf("%s(%s)", fn.Decl.Name, strings.Join(c.args, ", "))
	if result := fn.Decl.Type.Elem; result.Kind != types.Void && storable(result) {
		c.buffer(result, "result")
		call = "*result = " + call
	}
	return fmt.Sprintf("kernel void call_%s(%s) {\n%s  %s;\n%s}\n",
		fn.Decl.Name, strings.Join(c.params, ", "), &c.before, call, &c.after), true
}

func (c *caller) pass(t *types.Type, name string) bool {
	isPointer := t.Kind == types.Pointer
	switch {
	case t.Kind == types.Opaque, isPointer && t.Elem.Space != types.Private && t.Elem.Space != types.Generic:
		c.params = append(c.params, declare(t, name))
		c.args = append(c.args, name)
	case isPointer:
		return c.passPrivate(t.Elem, name)
	case storable(t):
		c.buffer(t, name)
		c.args = append(c.args, "*"+name)
	default:
		return false
	}
	return true
}

func (c *caller) passPrivate(elem *types.Type, name string) bool {
	if elem.Kind == types.Void {
		elem = types.Of(types.UInt)
	}
	if !storable(elem) {
		return false
	}
	n := max(2, privateBytes/elem.Size())
	c.buffer(elem, name)
	c.args = append(c.args, name+"_copy")
	fmt.Fprintf(&c.before, "  %s;\n", declare(types.ArrayOf(elem.Unqualified(), n), name+"_copy"))
	fmt.Fprintf(&c.before, "  for (int i = 0; i < %d; i++) %s_copy[i] = %[2]s[i];\n", n, name)
	fmt.Fprintf(&c.after, "  for (int i = 0; i < %d; i++) %s[i] = %[2]s_copy[i];\n", n, name)
	return true
}

func (c *caller) buffer(elem *types.Type, name string) {
	if elem.Kind == types.Bool {
		elem = types.Of(types.Int)
	}
	c.params = append(c.params, declare(types.PointerTo(elem.Unqualified().Qualified(0, types.Global), 8), name))
}

func declare(t *types.Type, name string) string { return syntax.Print(syntax.TypeNameOf(t, name)) }

// storable reports whether a value of type t can be assigned from a buffer.
func storable(t *types.Type) bool {
	return t.IsNumeric() || t.IsRecord() && t.Size() > 0 && !holdsPointer(t)
}

func holdsPointer(t *types.Type) bool {
	switch {
	case t.Kind == types.Array:
		return holdsPointer(t.Elem)
	case t.IsRecord():
		return slices.ContainsFunc(t.Record.Fields, func(f types.Field) bool { return holdsPointer(f.Type) })
	}
	return t.Kind == types.Pointer
}
