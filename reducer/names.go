package reducer

import (
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The names for each part that a name can play, in the order in which they are given out.
const (
	kernelNames   = "k"
	functionNames = "f g h"
	outputNames   = "o"
	inputNames    = "in"
	pointerNames  = "p q r"
	counterNames  = "i j"
	paramNames    = "a b c d e"
	variableNames = "x y z u v w"
	fieldNames    = "m n"
	typeNames     = "S T U"
	labelNames    = "again"
)

// A namer gives out short names, none twice.
type namer struct {
	taken map[string]bool
	next  map[string]int
	given []string
}

func newNamer() *namer { return &namer{taken: map[string]bool{}, next: map[string]int{}} }

func (n *namer) name(choices string) string {
	list := strings.Fields(choices)
	for ; ; n.next[choices]++ {
		i := n.next[choices]
		name := list[i%len(list)]
		if i >= len(list) {
			name += strconv.Itoa(i/len(list) + 1)
		}
		if !n.taken[name] {
			n.taken[name] = true
			n.given = append(n.given, name)
			return name
		}
	}
}

// release takes back all names but the first few.
func (n *namer) release(keep int) {
	for _, name := range n.given[keep:] {
		delete(n.taken, name)
	}
	n.given = n.given[:keep]
	clear(n.next)
}

// rename gives everything that the program declares a short name.
func rename(d *draft) {
	t := d.base
	names := map[*syntax.Symbol]string{}
	n := newNamer()
	for _, node := range t.nodes {
		if name, slot := binding(node); is[syntax.Expr](node) && name != nil && *slot == nil {
			n.taken[*name] = true
		}
	}
	for _, global := range []bool{true, false} {
		keep := len(n.given)
		for _, node := range t.nodes {
			if !global && is[*syntax.Func](node) {
				n.release(keep)
			}
			if sym, choices := t.nameChoices(node); choices != "" && names[sym] == "" && t.isGlobal(node) == global {
				names[sym] = n.name(choices)
			}
		}
	}
	for fn := range t.kernels() {
		for i, test := range t.tests {
			if test.Kernel == fn.Decl.Name && names[fn.Decl.Symbol] != "" {
				d.c.Tests[i].Kernel = names[fn.Decl.Symbol]
			}
		}
	}
	for _, node := range d.nodes {
		if name, slot := binding(node); name != nil && names[*slot] != "" {
			*name = names[*slot]
		}
	}
	d.renameByText()
}

func (t *tree) isGlobal(n syntax.Node) bool {
	return is[*syntax.Func](n) || enclosing[*syntax.Func](t, n) == nil
}

// nameChoices returns the symbol that n declares and the names that suit it, if it is ours to rename.
func (t *tree) nameChoices(n syntax.Node) (*syntax.Symbol, string) {
	switch n := n.(type) {
	case *syntax.Func:
		if builtins.Known(n.Decl.Name) || n.Decl.Name == "main" {
			return nil, ""
		}
		if isKernel(n) {
			return n.Decl.Symbol, kernelNames
		}
		return n.Decl.Symbol, functionNames
	case *syntax.Enumerator:
		return n.Symbol, "A B C"
	case *syntax.Declarator:
		decl, _ := t.parent(n).(*syntax.Decl)
		if n.Symbol != nil && n.Name != "" && !isPrototype(n) && (decl == nil || decl.Spec.Storage&syntax.Typedef == 0) {
			return n.Symbol, t.variableChoices(n)
		}
	}
	return nil, ""
}

func (t *tree) variableChoices(x *syntax.Declarator) string {
	up := t.parent(x)
	p, isParam := up.(*syntax.TypeName)
	switch {
	case is[*syntax.For](t.parent(up)):
		return counterNames
	case !derives(x, types.Pointer) && isParam:
		return paramNames
	case !derives(x, types.Pointer):
		return variableNames
	case !isParam || !t.isEntry(enclosing[*syntax.Func](t, x)) || p.Spec.Space == types.Local:
		return pointerNames
	}
	for _, use := range t.uses[x.Symbol] {
		if element, ok := t.parent(use).(syntax.Expr); !ok || !is[*syntax.Index](element) || !t.isRead(element) {
			return outputNames
		}
	}
	return inputNames
}

// renameByText renames what has no symbol to go by: types, labels and fields.
func (d *draft) renameByText() {
	n := newNamer()
	names := map[[2]string]string{}
	declare := func(kind, name, choices string) {
		if name != "" && names[[2]string{kind, name}] == "" {
			names[[2]string{kind, name}] = n.name(choices)
		}
	}
	var spelt []func()
	spell := func(kind string, name *string) {
		spelt = append(spelt, func() {
			if short := names[[2]string{kind, *name}]; short != "" {
				*name = short
			}
		})
	}
	for _, node := range d.nodes {
		kind, name, declares := d.textName(node)
		if name == nil {
			continue
		}
		if declares {
			declare(kind, *name, map[string]string{"type": typeNames, "tag": typeNames, "label": labelNames, "field": fieldNames}[kind])
		}
		spell(kind, name)
	}
	for _, f := range spelt {
		f()
	}
}

// textName returns the name of a type, tag, label or field in n, if any, and whether n declares it.
func (t *tree) textName(n syntax.Node) (kind string, name *string, declares bool) {
	switch n := n.(type) {
	case *syntax.Spec:
		return "type", &n.Name, false
	case *syntax.RecordSpec:
		return "tag", &n.Tag, true
	case *syntax.EnumSpec:
		return "tag", &n.Tag, true
	case *syntax.Labeled:
		return "label", &n.Label, true
	case *syntax.Goto:
		return "label", &n.Label, false
	case *syntax.Designator:
		return "field", &n.Field, false
	case *syntax.Member:
		if fieldOf(n).record != nil {
			return "field", &n.Name, false
		}
	case *syntax.Declarator:
		if decl, ok := t.parent(n).(*syntax.Decl); ok && decl.Spec.Storage&syntax.Typedef != 0 {
			return "type", &n.Name, true
		} else if ok && t.typed() && is[*syntax.RecordSpec](t.parent(decl)) {
			return "field", &n.Name, true
		}
	}
	return "", nil, false
}
