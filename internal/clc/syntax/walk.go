package syntax

import "slices"

// Inspect calls visit on n and then, if it returns true, on what lies under n,
// in source order.
func Inspect(n Node, visit func(Node) bool) {
	var w walker
	w.read = func(n Node) {
		if visit(n) {
			w.children(n)
		}
	}
	w.read(n)
}

// Children calls visit on each node directly under n, in source order.
func Children(n Node, visit func(Node)) {
	w := walker{read: visit}
	w.children(n)
}

// Rewrite walks the tree under root, calling pre before and post after each
// node's children; either may be nil. If pre returns false, the children and
// post are skipped; if post does, the walk ends. The root cannot be replaced.
func Rewrite(root Node, pre, post func(*Cursor) bool) {
	w := walker{pre: pre, post: post}
	w.edit(&Cursor{node: root})
}

// A Cursor is a node's place in the tree during Rewrite.
type Cursor struct {
	node, parent Node
	slot         slot
	index        int // in a list, else -1
	optional     bool
	deleted      bool
}

// Node is the node at the cursor.
func (c *Cursor) Node() Node { return c.node }

// Parent is the node that holds it, and nil for the root.
func (c *Cursor) Parent() Node { return c.parent }

// Replace puts n, which must fit there, in the node's place.
func (c *Cursor) Replace(n Node) {
	c.slot.set(c.index, n)
	c.node = n
}

// Delete takes the node out of its list, clears an optional part, or empties a
// required statement. It reports false if the node cannot be done without.
func (c *Cursor) Delete() bool {
	if _, isStmt := c.node.(Stmt); c.slot == nil || !c.optional && !isStmt {
		return false
	}
	if c.optional {
		c.slot.remove(c.index)
	} else {
		c.Replace(&Block{})
	}
	c.deleted = true
	return true
}

// InsertBefore puts s before the statement at the cursor; s is not walked.
// A statement that stands in no list is first wrapped in a block.
func (c *Cursor) InsertBefore(s Stmt) {
	if c.index < 0 {
		block := &Block{List: []Stmt{c.node.(Stmt)}}
		c.slot.set(c.index, block)
		c.parent, c.slot, c.index, c.optional = block, listSlot[Stmt]{&block.List}, 0, true
	}
	list := c.slot.(listSlot[Stmt]).list
	*list = slices.Insert(*list, c.index, s)
	c.index++
}

type slot interface {
	set(index int, n Node)
	remove(index int)
}

type fieldSlot[N Node] struct{ field *N }

func (s fieldSlot[N]) set(_ int, n Node) { *s.field = n.(N) }
func (s fieldSlot[N]) remove(int)        { *s.field = *new(N) }

type listSlot[N Node] struct{ list *[]N }

func (s listSlot[N]) set(i int, n Node) { (*s.list)[i] = n.(N) }
func (s listSlot[N]) remove(i int)      { *s.list = slices.Delete(*s.list, i, i+1) }

// A walker reads children if read is set, copies them if copy is, and otherwise edits them.
type walker struct {
	read      func(Node)
	copy      func(Node) Node
	pre, post func(*Cursor) bool
	stopped   bool
}

func (w *walker) edit(c *Cursor) {
	if w.stopped || w.pre != nil && !w.pre(c) || c.deleted {
		return
	}
	w.children(c.node)
	if !w.stopped && w.post != nil && !w.post(c) {
		w.stopped = true
	}
}

type comparableNode interface {
	Node
	comparable
}

func walkField[N comparableNode](w *walker, parent Node, field *N, optional bool) {
	var none N
	switch {
	case *field == none:
	case w.read != nil:
		w.read(*field)
	case w.copy != nil:
		*field = w.copy(*field).(N)
	default:
		w.edit(&Cursor{node: *field, parent: parent, slot: fieldSlot[N]{field}, index: -1, optional: optional})
	}
}

func one[N comparableNode](w *walker, parent Node, field *N)   { walkField(w, parent, field, false) }
func maybe[N comparableNode](w *walker, parent Node, field *N) { walkField(w, parent, field, true) }

func many[N Node](w *walker, parent Node, list *[]N) {
	switch {
	case w.read != nil:
		for _, n := range *list {
			w.read(n)
		}
	case w.copy != nil:
		*list = slices.Clone(*list)
		for i, n := range *list {
			(*list)[i] = w.copy(n).(N)
		}
	default:
		for i := 0; i < len(*list); {
			c := &Cursor{node: (*list)[i], parent: parent, slot: listSlot[N]{list}, index: i, optional: true}
			w.edit(c)
			if i = c.index; !c.deleted {
				i++
			}
		}
	}
}

func (w *walker) children(n Node) {
	switch n := n.(type) {
	case Expr:
		w.exprChildren(n)
	case Stmt:
		w.stmtChildren(n)
	case *File:
		many(w, n, &n.Decls)
	case *Spec:
		many(w, n, &n.Attrs)
		one(w, n, &n.Record)
		one(w, n, &n.Enum)
		one(w, n, &n.TypeOf)
		one(w, n, &n.Assert)
	case *Assert:
		one(w, n, &n.Cond)
	case *Arm:
		one(w, n, &n.For)
		one(w, n, &n.X)
	case *RecordSpec:
		many(w, n, &n.Fields)
		many(w, n, &n.Attrs)
	case *EnumSpec:
		many(w, n, &n.Items)
		many(w, n, &n.Attrs)
	case *Enumerator:
		maybe(w, n, &n.Value)
	case *Attr:
		many(w, n, &n.Args)
	case *Declarator:
		many(w, n, &n.Derived)
		many(w, n, &n.Attrs)
		maybe(w, n, &n.Init)
	case *Derived:
		maybe(w, n, &n.Len)
		many(w, n, &n.Params)
	case *TypeName:
		one(w, n, &n.Spec)
		one(w, n, &n.Decl)
	case *InitItem:
		many(w, n, &n.Path)
		one(w, n, &n.Value)
	case *Designator:
		one(w, n, &n.Index)
	}
}

func (w *walker) exprChildren(e Expr) {
	switch n := e.(type) {
	case *Unary:
		one(w, n, &n.X)
	case *Binary:
		one(w, n, &n.X)
		one(w, n, &n.Y)
	case *Assign:
		one(w, n, &n.X)
		one(w, n, &n.Y)
	case *Cond:
		one(w, n, &n.If)
		one(w, n, &n.Then)
		one(w, n, &n.Else)
	case *Fallback:
		one(w, n, &n.X)
		one(w, n, &n.Else)
	case *Generic:
		one(w, n, &n.Tag)
		many(w, n, &n.Arms)
	case *Call:
		many(w, n, &n.Args)
	case *Index:
		one(w, n, &n.X)
		one(w, n, &n.Index)
	case *Member:
		one(w, n, &n.X)
	case *Cast:
		one(w, n, &n.To)
		one(w, n, &n.X)
	case *VectorLit:
		one(w, n, &n.To)
		many(w, n, &n.Elems)
	case *CompoundLit:
		one(w, n, &n.To)
		one(w, n, &n.Init)
	case *InitList:
		many(w, n, &n.Items)
	case *Query:
		one(w, n, &n.Of)
	case *StmtExpr:
		one(w, n, &n.Body)
	}
}

func (w *walker) stmtChildren(s Stmt) {
	switch n := s.(type) {
	case *Decl:
		one(w, n, &n.Spec)
		many(w, n, &n.Decls)
	case *Func:
		one(w, n, &n.Spec)
		one(w, n, &n.Decl)
		one(w, n, &n.Body)
	case *Block:
		many(w, n, &n.List)
	case *ExprStmt:
		one(w, n, &n.X)
	case *If:
		one(w, n, &n.Cond)
		one(w, n, &n.Then)
		maybe(w, n, &n.Else)
	case *For:
		many(w, n, &n.Hints)
		maybe(w, n, &n.Init)
		maybe(w, n, &n.Cond)
		maybe(w, n, &n.Post)
		one(w, n, &n.Body)
	case *While:
		many(w, n, &n.Hints)
		if n.Do {
			one(w, n, &n.Body)
			one(w, n, &n.Cond)
		} else {
			one(w, n, &n.Cond)
			one(w, n, &n.Body)
		}
	case *Switch:
		one(w, n, &n.Tag)
		one(w, n, &n.Body)
	case *Case:
		one(w, n, &n.Value)
		maybe(w, n, &n.Last)
		one(w, n, &n.Body)
	case *Labeled:
		one(w, n, &n.Body)
	case *Return:
		maybe(w, n, &n.X)
	}
}
