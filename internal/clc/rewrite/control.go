package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (f *finder) stopUnrolling(n syntax.Node) {
	const pragma, action = "#pragma unroll 1", "keep the loop from being unrolled"
	switch hints := hintsOf(n); {
	case loopBody(n) == nil || len(hints) > 1:
	case len(hints) == 0:
		f.add(n, "loop", action, edit{node: n, text: func(w *writer, old func() string) string {
			if strings.TrimSpace(w.lineBefore(n)) == "" && !w.inMacro(n) {
				return pragma + w.newline(n) + old()
			}
			return w.newline(n) + pragma + w.newline(n) + old()
		}})
	case is[*syntax.Attr](hints[0]):
		f.add(n, "loop", action, replacing(hints[0], func(*writer) string { return "opencl_unroll_hint(1)" }))
	case hints[0].(*syntax.Pragma).Text != "unroll 1" && hints[0].(*syntax.Pragma).Text != "nounroll":
		f.add(n, "loop", action, replacing(hints[0], func(*writer) string { return `_Pragma("unroll 1")` }))
	}
}

func (w *writer) inMacro(n syntax.Node) bool {
	start := n.Where().Start
	r, _ := w.sources.Range(&syntax.Span{Start: start, End: start})
	return r.InMacro
}

// branchToSelect turns an if that only assigns to one variable into ?:.
func (f *finder) branchToSelect(n syntax.Node) {
	s, ok := n.(*syntax.If)
	if !ok || !repeatable(s.Cond) || !s.Cond.Info().Used.Kind.IsInteger() {
		return
	}
	then, otherwise := assignmentOf(s.Then), assignmentOf(s.Else)
	if then == nil || s.Else != nil && (otherwise == nil || !syntax.Equal(then.X, otherwise.X)) {
		return
	}
	t := then.X.Info().Type
	if !is[*syntax.Name](then.X) || !isNumber(t) || t.Space != types.Private || t.Qual != 0 ||
		!repeatable(then.Y) || otherwise != nil && !repeatable(otherwise.Y) {
		return
	}
	f.replace(s, "branch", "write the if as ?:", func(w *writer) string {
		value := func(a *syntax.Assign) string {
			switch {
			case a == nil:
				return w.text(then.X)
			case a.Op == types.NoOp:
				return converted(t, a.Y.Info().Type, w.operand(a.Y))
			default:
				return converted(t, a.OpType, fmt.Sprintf("(%s %v %s)", w.text(a.X), a.Op, w.operand(a.Y)))
			}
		}
		return fmt.Sprintf("%s = %s ? %s : %s;", w.text(then.X), w.operand(s.Cond), value(then), value(otherwise))
	})
}

// converted casts an operand's text, unless it has the type already.
func converted(to, from *types.Type, operand string) string {
	switch to = to.Unqualified(); {
	case to == from.Unqualified():
		return operand
	case to.Kind == types.Vector:
		return fmt.Sprintf("(%v)(%s)", to, operand)
	default:
		return fmt.Sprintf("(%v)%s", to, operand)
	}
}

// selectToBranch turns an assignment of ?: into an if.
func (f *finder) selectToBranch(n syntax.Node) {
	a := f.plainAssignment(n)
	if a == nil {
		return
	}
	c, ok := a.Y.(*syntax.Cond)
	if !ok || c.If.Info().Used.Kind == types.Vector || !isNumber(c.Info().Type) || !repeatable(a.X) {
		return
	}
	f.replace(n, "conditional", "write the ?: as an if", func(w *writer) string {
		arm := func(e syntax.Expr) string {
			return w.operand(a.X) + " = " + converted(c.Info().Type, e.Info().Type, w.operand(e)) + ";"
		}
		return fmt.Sprintf("{ if (%s) %s else %s }", w.text(c.If), arm(c.Then), arm(c.Else))
	})
}

// isBarrier reports whether s is a barrier whose flags name no variable.
func isBarrier(s syntax.Stmt) bool {
	statement, ok := s.(*syntax.ExprStmt)
	if !ok {
		return false
	}
	call, ok := statement.X.(*syntax.Call)
	return ok && call.Symbol == nil && builtins.ClassOf(call.Name) == builtins.Barrier && !contains(call, is[*syntax.Name])
}

// soleBarrier returns the statements of body and the index of the first that
// is a barrier, or -1 if there is none or body can be entered or left midway.
func soleBarrier(body syntax.Stmt) ([]syntax.Stmt, int) {
	list := statementsOf(body)
	i := slices.IndexFunc(list, isBarrier)
	if i < 0 || contains(body, isJump) {
		return nil, -1
	}
	return list, i
}

// allArrive reports whether the work-items of a group all run the statement at
// hand, as often and in step.
func (f *finder) allArrive() bool {
	for i, ancestor := range slices.Backward(f.path) {
		switch ancestor := ancestor.(type) {
		case *syntax.Block:
			if _, at := soleBarrier(ancestor); at >= 0 {
				return true
			}
		case *syntax.Func:
			leaves := func(n syntax.Node) bool { return is[*syntax.Return](n) || is[*syntax.Goto](n) }
			return i == 0 && ancestor.Spec.Storage&syntax.Kernel != 0 && len(f.usesOf(ancestor.Decl.Symbol)) == 0 && !contains(ancestor, leaves)
		default:
			return false
		}
	}
	return false
}

// hoistBarrier takes a barrier out of an if: all work-items may as well wait.
func (f *finder) hoistBarrier(n syntax.Node) {
	s, ok := n.(*syntax.If)
	if !ok || s.Else != nil {
		return
	}
	list, at := soleBarrier(s.Then)
	if at < 0 || slices.ContainsFunc(list[:at], func(s syntax.Stmt) bool { return is[*syntax.Decl](s) }) ||
		contains(s.Then, is[*syntax.Pragma]) || !f.allArrive() {
		return
	}
	f.replace(s, "barrier", "move the barrier out of the if", func(w *writer) string {
		taken := w.fresh("taken")
		part := func(list []syntax.Stmt) string {
			if len(list) == 0 {
				return ""
			}
			return " if (" + taken + ") { " + joined(len(list), " ", func(i int) string { return w.text(list[i]) }) + " }"
		}
		return fmt.Sprintf("{ bool %s = %s;%s %s%s }", taken, w.item(s.Cond), part(list[:at]), w.text(list[at]), part(list[at+1:]))
	})
}

// repeatBarrier adds a barrier at the start and at the end of a loop's body
// that has one, which every work-item therefore runs in step.
func (f *finder) repeatBarrier(n syntax.Node) {
	body := loopBody(n)
	if body == nil {
		return
	}
	list, at := soleBarrier(body)
	if at < 0 {
		return
	}
	barrier := strings.TrimSpace(syntax.Print(list[at]))
	if first := list[0]; at > 0 && hintsOf(first) == nil {
		f.add(first, "barrier", "add a barrier at the start of the loop's body", edit{node: first, text: func(w *writer, old func() string) string {
			return barrier + w.newline(first) + old()
		}})
	}
	after := func(s syntax.Node, action string) {
		f.add(s, "barrier", action, edit{node: s, text: func(w *writer, old func() string) string { return old() + w.newline(s) + barrier }})
	}
	if last := list[len(list)-1]; !isBarrier(last) {
		after(last, "add a barrier at the end of the loop's body")
	}
	if f.allArrive() && is[*syntax.Block](f.parent(1)) {
		after(n, "add a barrier after the loop")
	}
}

// unkernel moves the body of a kernel that is called into a plain function.
func (f *finder) unkernel(n syntax.Node) {
	fn, ok := n.(*syntax.Func)
	if !ok || fn.Spec.Storage&syntax.Kernel == 0 {
		return
	}
	calls := f.usesOf(fn.Decl.Symbol)
	needsKernel := func(n syntax.Node) bool {
		d, ok := n.(*syntax.Declarator)
		return ok && d.Type != nil && (d.Type.Space == types.Local || d.Type.Space == types.Constant)
	}
	if len(calls) == 0 || contains(fn.Body, needsKernel) {
		return
	}
	params := fn.Decl.Derived[0].Params
	head := func(name string) string {
		return "void " + name + "(" + joined(len(params), ", ", func(i int) string { return syntax.Print(params[i]) }) + ")"
	}
	plain := func(w *writer) string {
		return w.declare(fn.Decl.Name+"_body", head("")+";", func(name string) string { return head(name) + ";\n" })
	}
	edits := []edit{{node: fn.Body, text: func(w *writer, old func() string) string {
		args := joined(len(params), ", ", func(i int) string { return params[i].Decl.Name })
		return fmt.Sprintf("{ %s(%s); }\n%s %s", plain(w), args, head(plain(w)), old())
	}}}
	for _, u := range calls {
		if call, ok := u.node.(*syntax.Call); ok {
			edits = append(edits, replacing(call, func(w *writer) string { return w.call(plain(w), call.Args...) }))
		}
	}
	f.add(fn, "call", "call a plain function in the place of the kernel "+fn.Decl.Name, edits...)
}
