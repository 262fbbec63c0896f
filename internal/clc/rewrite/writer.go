package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Apply makes the edits of any of a file's sites, and returns the new text of
// each source file that they change. Where two sites replace one node, the
// earlier wins. It reports false if an edit cannot be put into the text.
func Apply(file *syntax.File, sites []*Site) (map[string]string, bool) {
	w := &writer{sources: file.Sources, edits: map[syntax.Node][]edit{}, helpers: map[string]string{}, taken: map[string]bool{}}
	for _, s := range sites {
		for _, e := range s.edits {
			w.add(e)
		}
	}
	changes := map[string][]syntax.Change{}
	for _, decl := range file.Decls {
		nodes := w.outermostEdited(decl, nil)
		if len(nodes) == 0 {
			continue
		}
		where, ok := w.sources.Range(decl)
		if !ok {
			return nil, false
		}
		list := make([]syntax.Change, 1, 1+len(nodes))
		for _, n := range nodes {
			list = append(list, syntax.Change{At: *n.Where(), Text: w.apart(n)})
		}
		start := decl.Where().Start
		list[0] = syntax.Change{At: syntax.Span{Start: start, End: start}, Text: w.preamble}
		if w.preamble == "" {
			list = list[1:]
		}
		changes[where.File], w.preamble = append(changes[where.File], list...), ""
	}
	texts := map[string]string{}
	for path, list := range changes {
		text, ok := w.sources.Apply(path, list)
		if !ok || w.failed {
			return nil, false
		}
		texts[path] = withLineEndsOf(w.sources.Text(path), text)
	}
	return texts, true
}

func withLineEndsOf(old, text string) string {
	if n := strings.Count(old, "\r\n"); n == 0 || n != strings.Count(old, "\n") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}

// A writer spells nodes with their edits made.
type writer struct {
	sources *syntax.Sources
	edits   map[syntax.Node][]edit
	// preamble is the helpers to go before the declaration at hand.
	preamble string
	helpers  map[string]string // names, by definition
	taken    map[string]bool
	failed   bool
}

func (w *writer) add(e edit) {
	list := w.edits[e.node]
	switch {
	case !w.replaces(e.node):
		w.edits[e.node] = append(list, e)
	case !e.replaces:
		w.edits[e.node] = slices.Insert(list, len(list)-1, e)
	}
}

// replaces reports whether an edit gives n a wholly new text.
func (w *writer) replaces(n syntax.Node) bool {
	list := w.edits[n]
	return len(list) > 0 && list[len(list)-1].replaces
}

// outermostEdited lists the nodes in root, other than except, that have an edit
// and lie in no such node.
func (w *writer) outermostEdited(root, except syntax.Node) (nodes []syntax.Node) {
	syntax.Inspect(root, func(n syntax.Node) bool {
		if n == except || w.edits[n] == nil {
			return true
		}
		if except == nil || !slices.Contains(hintsOf(except), n) { // hints lie before their loop
			nodes = append(nodes, n)
		}
		return false
	})
	return nodes
}

// text spells n.
func (w *writer) text(n syntax.Node) string { return w.edited(n, w.edits[n]) }

func (w *writer) edited(n syntax.Node, edits []edit) string {
	if len(edits) > 0 {
		return edits[0].text(w, func() string { return w.edited(n, edits[1:]) })
	}
	var b strings.Builder
	at := n.Where().Start
	for _, inner := range w.outermostEdited(n, n) {
		b.WriteString(w.between(at, inner.Where().Start))
		b.WriteString(w.apart(inner))
		at = inner.Where().End
	}
	return strings.TrimSpace(b.String() + w.between(at, n.Where().End))
}

func (w *writer) between(start, end syntax.Pos) string {
	text, ok := w.sources.Between(start, end)
	w.failed = w.failed || !ok
	return text
}

// lineBefore returns what precedes n on its line.
func (w *writer) lineBefore(n syntax.Node) string {
	r, _ := w.sources.Range(n)
	before := w.sources.Text(r.File)[max(r.Start-200, 0):r.Start]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// apart spells n so that it cannot join the word before it, as in "return(a)+b".
func (w *writer) apart(n syntax.Node) string {
	before := w.lineBefore(n)
	if before != "" && before[len(before)-1] >= 'a' && before[len(before)-1] <= 'z' {
		return " " + w.text(n)
	}
	return w.text(n)
}

// newline starts a line that is indented like n's.
func (w *writer) newline(n syntax.Node) string {
	before := w.lineBefore(n)
	return "\n" + before[:len(before)-len(strings.TrimLeft(before, " \t"))]
}

// item spells e as an argument, or as the right side of an assignment.
func (w *writer) item(e syntax.Expr) string { return asItem(e, w.text(e)) }

func asItem(e syntax.Expr, text string) string {
	if isComma(e) {
		return "(" + text + ")"
	}
	return text
}

func isComma(e syntax.Expr) bool {
	b, ok := e.(*syntax.Binary)
	return ok && b.Op == types.Comma
}

// operand spells e so that any operator may be applied to it.
func (w *writer) operand(e syntax.Expr) string {
	switch e.(type) {
	case *syntax.Name, *syntax.Literal, *syntax.Call, *syntax.Index, *syntax.Member:
		return w.text(e)
	default:
		return "(" + w.text(e) + ")"
	}
}

func (w *writer) call(name string, args ...syntax.Expr) string {
	return name + "(" + joined(len(args), ", ", func(i int) string { return w.item(args[i]) }) + ")"
}

// fresh returns a name like base that the program does not use.
func (w *writer) fresh(base string) string {
	name := base
	for n := 2; w.taken[name] || w.occurs(name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	w.taken[name] = true
	return name
}

func (w *writer) occurs(name string) bool {
	return slices.ContainsFunc(w.sources.Files(), func(path string) bool { return strings.Contains(w.sources.Text(path), name) })
}

// A helper is a function that a rewrite adds. Its parameters are a, b and c.
type helper struct {
	name       string
	attributes string
	result     *types.Type
	params     []*types.Type
	body       string
}

// define adds h, unless it is there already, and returns the name that it got.
func (w *writer) define(h helper) string {
	params := joined(len(h.params), ", ", func(i int) string { return declaration(h.params[i].Unqualified(), parameter(i)) })
	rest := "(" + params + ") { " + h.body + " }\n"
	if strings.Contains(h.body, "\n") {
		rest = "(" + params + ") {\n  " + strings.ReplaceAll(h.body, "\n", "\n  ") + "\n}\n"
	}
	return w.declare(h.name, rest, func(name string) string { return h.attributes + declaration(h.result.Unqualified(), name) + rest })
}

// declare adds text to the preamble under a name like base, once for each
// base and identity, and returns that name.
func (w *writer) declare(base, identity string, text func(name string) string) string {
	name, ok := w.helpers[base+identity]
	if !ok {
		name = w.fresh(base)
		w.helpers[base+identity] = name
		w.preamble += text(name)
	}
	return name
}

func parameter(i int) string { return string(rune('a' + i)) }

func declaration(t *types.Type, name string) string { return syntax.Print(syntax.TypeNameOf(t, name)) }

func joined(n int, separator string, part func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, separator)
}

// lane spells lane i of a variable of type t. A scalar stands for all lanes.
func lane(name string, t *types.Type, i int) string {
	if t.Kind != types.Vector {
		return name
	}
	return name + ".s" + strconv.FormatInt(int64(i), 16)
}

// vectorOf spells a literal of type t from its lanes.
func vectorOf(t *types.Type, part func(i int) string) string {
	return "(" + t.Unqualified().String() + ")(" + joined(t.Lanes(), ", ", part) + ")"
}
