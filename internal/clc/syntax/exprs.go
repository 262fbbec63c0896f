package syntax

import "github.com/clfuzz/clfuzz/internal/clc/types"

// An Expr is an expression or an initialiser.
type Expr interface {
	Node
	Info() *ExprInfo
}

// ExprInfo is what the checker knows of every expression.
type ExprInfo struct {
	// Type is the expression's own; an lvalue's has its qualifiers and address space.
	Type *types.Type
	// Used is the unqualified type that the context turns the value into, by
	// decay, promotion, conversion or splatting. It is nil where no value is
	// read: the target of an assignment, ++, & or ".", or under sizeof.
	Used   *types.Type
	LValue bool
}

type expr struct {
	Span
	info ExprInfo
}

func (e *expr) Info() *ExprInfo { return &e.info }

// A Name is an identifier.
type Name struct {
	expr
	Name   string
	Symbol *Symbol // checked
}

// LitKind is the kind of a literal.
type LitKind uint8

// The kinds of literal.
const (
	IntLit LitKind = iota
	FloatLit
	CharLit
	StringLit
	BoolLit
)

// A Literal is a constant as it was spelt. Adjacent strings are one literal.
// A standard constant such as INT_MAX is a literal whose Text is its name.
type Literal struct {
	expr
	Kind  LitKind
	Text  string
	Bits  uint64 // checked: the value, as Lane.Bits
	Bytes []byte // checked: a string's content, with its final zero
}

// A Unary is Op X, or X Op for PostInc and PostDec.
type Unary struct {
	expr
	Op types.Op
	X  Expr
}

// A Binary is X Op Y, the comma and the logical operators included.
type Binary struct {
	expr
	Op   types.Op
	X, Y Expr
}

// An Assign is X Op= Y, or X = Y if Op is NoOp.
type Assign struct {
	expr
	Op     types.Op
	X, Y   Expr
	OpType *types.Type // checked: the type in which Op is done
}

// A Cond is If ? Then : Else.
type Cond struct {
	expr
	If, Then, Else Expr
}

// A Fallback is GNU C's X ?: Else, which evaluates X once.
type Fallback struct {
	expr
	X, Else Expr
}

// A Generic is _Generic(Tag, Arms). Only the chosen arm is evaluated.
type Generic struct {
	expr
	Tag    Expr
	Arms   []*Arm
	Chosen int // checked: an index in Arms
}

// Value is the expression that a checked selection stands for.
func (g *Generic) Value() Expr { return g.Arms[g.Chosen].X }

// An Arm is For: X in a Generic, or default: X if For is nil.
type Arm struct {
	Span
	For *TypeName
	X   Expr
}

// A Call is Name(Args). Once checked it has a Symbol or is a built-in's.
type Call struct {
	expr
	Name   string
	Args   []Expr
	Symbol *Symbol // checked
}

// An Index is X[Index]. Either operand may be the pointer, and X may be a vector.
type Index struct {
	expr
	X, Index Expr
}

// A Member is X.Name or X->Name: a field or a swizzle.
type Member struct {
	expr
	X      Expr
	Arrow  bool
	Name   string
	Offset int   // checked: a field's, through any anonymous members
	Lanes  []int // checked: a swizzle's; 3 may stand for a 3-vector's padding
}

// A Cast is (To)X. With a vector type and a scalar, it is a splat.
type Cast struct {
	expr
	To *TypeName
	X  Expr
}

// A VectorLit is (To)(Elems), with two or more scalars and vectors.
type VectorLit struct {
	expr
	To    *TypeName
	Elems []Expr
}

// A CompoundLit is (To){...}.
type CompoundLit struct {
	expr
	To   *TypeName
	Init *InitList
}

// An InitList is { Items }. Whatever they leave out is zero.
type InitList struct {
	expr
	Items []*InitItem
}

// An InitItem is one initialiser, with its designators.
type InitItem struct {
	Span
	Path  []*Designator
	Value Expr
	// Offset (checked) is where Value goes, in bytes from the start of the
	// list's own object, with elided braces resolved. Its type is Value's Used,
	// or its Type if it is a list or a string that fills an array.
	Offset int
}

// A Designator is .Field, or [Index] if Field is empty.
type Designator struct {
	Span
	Field string
	Index Expr
}

// A Query is sizeof, __alignof__ or vec_step, which evaluate nothing.
type Query struct {
	expr
	Name  string
	Of    Node   // an Expr or a *TypeName
	Value uint64 // checked
}

// A StmtExpr is GNU C's ({ Body }).
type StmtExpr struct {
	expr
	Body *Block
}
