// Package rewrite changes a kernel's form and keeps its meaning: for a defined
// kernel, every result of the new text is one that the old text allowed.
//
// Sites lists what can be done to a checked tree, and Apply does any choice of
// it as edits to the user's own text. The tree is never changed.
package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Rule is one way to rewrite.
type Rule struct {
	Name string // one word, the first of its sites' keys
	// CureAll marks a rule that hinders the optimiser at large, so that its
	// success says little about the cause.
	CureAll bool
	find    func(f *finder, n syntax.Node)
}

// rules are in order of how much a cure by them says about its cause.
var rules = []*Rule{
	{Name: "splat", find: (*finder).splatArguments},
	{Name: "expand", find: (*finder).expandCall},
	{Name: "unkernel", find: (*finder).unkernel},
	{Name: "drop", find: (*finder).dropRestrict},
	{Name: "split", find: (*finder).split},
	{Name: "scalarise", find: (*finder).scalarise},
	{Name: "hoist", find: (*finder).hoistBarrier},
	{Name: "repeat", find: (*finder).repeatBarrier},
	{Name: "hide", find: (*finder).hideRotation},
	{Name: "compute", find: (*finder).computeTable},
	{Name: "nounroll", find: (*finder).stopUnrolling},
	{Name: "select", find: (*finder).branchToSelect},
	{Name: "branch", find: (*finder).selectToBranch},
	{Name: "inline", find: (*finder).forceInline},
	{Name: "noinline", CureAll: true, find: (*finder).preventInline},
	{Name: "volatile", CureAll: true, find: (*finder).makeVolatile},
	{Name: "outline", CureAll: true, find: (*finder).outlineOperand},
}

// A Site is one place at which a rule applies.
type Site struct {
	Rule *Rule
	// Key is the rule's name, the construct, and the class of its operands. It is
	// the same for every width and for scalars and vectors.
	Key string
	// Action says what is done, as an imperative with no capital or full stop.
	Action string
	Node   syntax.Node

	order int // among the rule's keys; see precedence
	edits []edit
}

// An edit gives a node's new text. It calls old for the text that the node
// would otherwise have, with any edits within it.
type edit struct {
	node syntax.Node
	text func(w *writer, old func() string) string
	// replaces marks an edit that does not call old. It goes inside any that do.
	replaces bool
}

// Sites lists the sites in a checked file: by rule, then by key with the most
// telling first, then in source order. If keys are given, it lists only theirs.
func Sites(file *syntax.File, d builtins.Dialect, keys ...string) []*Site {
	f := &finder{file: file, dialect: d, keys: keys}
	var sites []*Site
	for _, f.rule = range rules {
		if len(keys) > 0 && !slices.ContainsFunc(keys, f.rule.owns) {
			continue
		}
		f.sites = nil
		for _, decl := range file.Decls {
			f.walk(decl)
		}
		slices.SortStableFunc(f.sites, func(a, b *Site) int {
			return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.Key, b.Key))
		})
		sites = append(sites, f.sites...)
	}
	return sites
}

// A finder walks the code that runs, for one rule at a time.
type finder struct {
	file    *syntax.File
	dialect builtins.Dialect
	keys    []string // those wanted; nil for all
	rule    *Rule
	path    []syntax.Node // the ancestors of the node at hand, outermost first
	sites   []*Site
	uses    map[*syntax.Symbol][]use // see usesOf
}

func (f *finder) walk(n syntax.Node) {
	f.rule.find(f, n)
	if mustStayConstant(n) {
		return
	}
	f.path = append(f.path, n)
	syntax.Children(n, func(child syntax.Node) {
		if c, ok := n.(*syntax.Case); !ok || child == c.Body {
			f.walk(child)
		}
	})
	f.path = f.path[:len(f.path)-1]
}

// mustStayConstant reports whether what lies under n is never run, or must keep its type.
func mustStayConstant(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Spec, *syntax.Attr, *syntax.Query, *syntax.Designator, *syntax.Generic:
		return true
	case *syntax.Derived:
		return n.Params == nil
	case *syntax.Declarator:
		return n.Init != nil && (n.Symbol == nil || n.Symbol.Static || n.Type.Kind == types.Opaque)
	}
	return false
}

// parent returns the ancestor so many levels up, or nil.
func (f *finder) parent(levels int) syntax.Node {
	if levels > len(f.path) {
		return nil
	}
	return f.path[len(f.path)-levels]
}

// wants reports whether sites are wanted whose key ends in what: the construct, and any class.
func (f *finder) wants(what string) bool {
	return len(f.keys) == 0 || slices.Contains(f.keys, f.rule.Name+" "+what)
}

func (f *finder) add(n syntax.Node, what, action string, edits ...edit) {
	if !f.wants(what) {
		return
	}
	construct, _, _ := strings.Cut(what, " ")
	f.sites = append(f.sites, &Site{
		Rule: f.rule, Key: f.rule.Name + " " + what, Action: action, Node: n, order: precedence(construct), edits: edits,
	})
}

// replace records a site whose one edit gives n a new text.
func (f *finder) replace(n syntax.Node, what, action string, text func(w *writer) string) {
	f.add(n, what, action, replacing(n, text))
}

func replacing(n syntax.Node, text func(w *writer) string) edit {
	return edit{node: n, text: func(w *writer, _ func() string) string { return text(w) }, replaces: true}
}

func surrounding(n syntax.Node, before, after string) edit {
	return edit{node: n, text: func(_ *writer, old func() string) string { return before + old() + after }}
}

// IsKey reports whether key may be that of a site.
func IsKey(key string) bool {
	return slices.ContainsFunc(rules, func(r *Rule) bool { return r.owns(key) })
}

func (r *Rule) owns(key string) bool { return strings.HasPrefix(key, r.Name+" ") }
