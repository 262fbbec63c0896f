package syntax

import (
	"bytes"
	"slices"
)

const (
	lineWidth = 100
	// maxIndent keeps the text of a deeply nested tree in proportion to the tree.
	maxIndent = 32
)

// Print returns n as source text, which parses to the same tree. A file or a
// statement ends in a newline; anything else is not wrapped and does not.
func Print(n Node) string {
	p := printer{buf: make([]byte, 0, 128)}
	switch n := n.(type) {
	case *File:
		p.wrap = true
		p.lines(n.Decls)
	case Stmt:
		p.wrap = true
		p.lines([]Stmt{n})
	default:
		p.node(n)
	}
	return string(p.buf)
}

type printer struct {
	buf    []byte
	indent int
	wrap   bool
	line   int // where the last line starts in buf
	gap    int // the last space at which that line may be broken, if after line
	// trying is set while text is printed only to see whether it fits on the line.
	trying, unfit bool
}

const spaces = "                                                                        "

func (p *printer) text(s string) {
	if p.line == len(p.buf) {
		p.buf = append(p.buf, spaces[:2*min(p.indent, maxIndent)]...)
	}
	p.buf = append(p.buf, s...)
	if len(p.buf)-p.line > lineWidth && p.wrap {
		p.breakLine()
	}
}

func (p *printer) breakLine() {
	if p.trying {
		p.unfit = true
	} else if p.gap > p.line {
		p.buf[p.gap] = '\n'
		p.line = p.gap + 1
		p.buf = slices.Insert(p.buf, p.line, []byte(spaces[:2*min(p.indent, maxIndent)+4])...)
	}
}

// soft writes s and then a space at which the line may be broken.
func (p *printer) soft(s string) {
	p.text(s)
	p.gap = len(p.buf)
	p.buf = append(p.buf, ' ')
}

func (p *printer) endLine() {
	if p.line < len(p.buf) {
		p.buf = append(bytes.TrimRight(p.buf, " "), '\n')
		p.line = len(p.buf)
	}
}

// fits keeps what write prints if that fits on the line.
func (p *printer) fits(write func()) bool {
	size, gap := len(p.buf), p.gap
	p.trying, p.unfit = true, false
	write()
	p.trying = false
	if p.unfit {
		p.buf, p.gap = p.buf[:size], gap
	}
	return !p.unfit
}

func (p *printer) lines(list []Stmt) {
	for _, s := range list {
		p.stmt(s)
		p.endLine()
	}
}

// braces prints a list on lines of its own, or on this one if it has at most
// brief statements, all simple, and they fit.
func (p *printer) braces(list []Stmt, brief int) {
	if len(list) == 0 {
		p.text("{}")
		return
	}
	if p.trying {
		p.unfit = true
		return
	}
	if len(list) <= brief && !slices.ContainsFunc(list, isCompound) && p.fits(func() {
		p.text("{ ")
		for _, s := range list {
			p.stmt(s)
			p.text(" ")
		}
		p.text("}")
	}) {
		return
	}
	p.text("{")
	p.endLine()
	p.indent++
	p.lines(list)
	p.indent--
	p.text("}")
}

func isCompound(s Stmt) bool {
	switch s.(type) {
	case *ExprStmt, *Decl, *Return, *Break, *Continue, *Goto:
		return false
	default:
		return true
	}
}

// body prints what a loop or an if controls, and reports whether that ended
// in a brace on a line of its own.
func (p *printer) body(s Stmt) bool {
	line := p.line
	if b, ok := s.(*Block); ok {
		p.text(" ")
		p.braces(b.List, 2)
		return p.line != line
	}
	if isCompound(s) || !p.fits(func() { p.text(" "); p.stmt(s) }) {
		p.endLine()
		p.indent++
		p.stmt(s)
		p.indent--
	}
	return false
}

func (p *printer) stmt(s Stmt) {
	switch s := s.(type) {
	case *Decl:
		p.decl(s)
	case *Func:
		p.function(s)
	case *Block:
		p.braces(s.List, 2)
	case *ExprStmt:
		p.expr(s.X, precComma)
		p.text(";")
	case *If:
		p.ifStmt(s)
	case *For:
		p.forStmt(s)
	case *While:
		p.whileStmt(s)
	case *Switch:
		p.head("switch", s.Tag)
		p.body(s.Body)
	case *Case:
		p.caseStmt(s)
	case *Labeled:
		p.label(func() { p.text(s.Label) }, s.Body)
	case *Goto:
		p.text("goto " + s.Label + ";")
	case *Break:
		p.text("break;")
	case *Continue:
		p.text("continue;")
	case *Return:
		p.text("return")
		p.optional(s.X)
		p.text(";")
	case *Pragma:
		p.endLine()
		p.buf = append(append(p.buf, "#pragma "...), s.Text...)
		p.endLine()
	}
}

func (p *printer) optional(x Expr) {
	if x != nil {
		p.text(" ")
		p.expr(x, precComma)
	}
}

func (p *printer) head(keyword string, x Expr) {
	p.text(keyword)
	p.text(" (")
	p.condition(x)
	p.text(")")
}

func (p *printer) condition(x Expr) {
	if _, ok := x.(*Assign); ok {
		p.expr(x, precCond)
	} else {
		p.expr(x, precComma)
	}
}

func (p *printer) ifStmt(s *If) {
	p.head("if", s.Cond)
	then := s.Then
	if s.Else != nil && takesElse(then) {
		then = &Block{List: []Stmt{then}}
	}
	closed := p.body(then)
	if s.Else == nil {
		return
	}
	p.after(closed)
	p.text("else")
	if next, ok := s.Else.(*If); ok {
		p.text(" ")
		p.ifStmt(next)
	} else {
		p.body(s.Else)
	}
}

// after readies the line for the keyword that follows a body.
func (p *printer) after(closed bool) {
	if closed {
		p.text(" ")
	} else {
		p.endLine()
	}
}

// takesElse reports whether s ends in an if that would claim a following else.
func takesElse(s Stmt) bool {
	switch s := s.(type) {
	case *If:
		return s.Else == nil || takesElse(s.Else)
	case *For:
		return takesElse(s.Body)
	case *While:
		return !s.Do && takesElse(s.Body)
	case *Switch:
		return takesElse(s.Body)
	case *Case:
		return takesElse(s.Body)
	case *Labeled:
		return takesElse(s.Body)
	default:
		return false
	}
}

func (p *printer) hints(list []Node) {
	for _, h := range list {
		if a, ok := h.(*Attr); ok {
			p.attrs([]*Attr{a})
			p.endLine()
		} else {
			p.stmt(h.(Stmt))
		}
	}
}

func (p *printer) forStmt(s *For) {
	p.hints(s.Hints)
	p.text("for (")
	if b, ok := s.Init.(*Block); s.Init == nil || ok && len(b.List) == 0 {
		p.text(";")
	} else {
		p.stmt(s.Init)
	}
	if s.Cond != nil {
		p.soft("")
		p.condition(s.Cond)
	}
	p.text(";")
	p.optional(s.Post)
	p.text(")")
	p.body(s.Body)
}

func (p *printer) whileStmt(s *While) {
	p.hints(s.Hints)
	if !s.Do {
		p.head("while", s.Cond)
		p.body(s.Body)
		return
	}
	p.text("do")
	p.body(s.Body)
	_, braced := s.Body.(*Block)
	p.after(braced)
	p.head("while", s.Cond)
	p.text(";")
}

func (p *printer) caseStmt(s *Case) {
	p.label(func() {
		if s.Value == nil {
			p.text("default")
			return
		}
		p.text("case ")
		p.expr(s.Value, precCond)
		if s.Last != nil {
			p.text(" ... ")
			p.expr(s.Last, precCond)
		}
	}, s.Body)
}

// label prints a label one step to the left of its statement.
func (p *printer) label(write func(), body Stmt) {
	indent := p.indent
	p.indent = max(indent-1, 0)
	write()
	p.text(":")
	if b, ok := body.(*Block); ok {
		p.body(b)
		p.indent = indent
		return
	}
	p.indent = indent
	p.endLine()
	p.stmt(body)
}
