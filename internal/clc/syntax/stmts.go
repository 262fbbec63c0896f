package syntax

// A Stmt is a statement or a declaration.
type Stmt interface {
	Node
	isStmt()
}

type stmt struct{ Span }

func (*stmt) isStmt() {}

// A Block is { List }. An empty statement is an empty Block.
type Block struct {
	stmt
	List []Stmt
}

// An ExprStmt is X;.
type ExprStmt struct {
	stmt
	X Expr
}

// An If is if (Cond) Then else Else; Else may be nil.
type If struct {
	stmt
	Cond       Expr
	Then, Else Stmt
}

// A For is for (Init; Cond; Post) Body. Init is a *Decl or *ExprStmt.
// All but Body may be nil.
type For struct {
	stmt
	Init       Stmt
	Cond, Post Expr
	Body       Stmt
	Hints      []Node // the *Pragma and *Attr that ask for unrolling
}

// A While is while (Cond) Body, or do Body while (Cond);.
type While struct {
	stmt
	Do    bool
	Cond  Expr
	Body  Stmt
	Hints []Node // as in For
}

// A Switch is switch (Tag) Body.
type Switch struct {
	stmt
	Tag   Expr
	Body  Stmt
	Cases []*Case // checked
}

// A Case is case Value: Body, or default: Body if Value is nil.
// With Last, it is GNU C's case Value ... Last: Body.
type Case struct {
	stmt
	Value, Last Expr
	Body        Stmt
	Const       uint64 // checked: Value in the tag's promoted type, as Lane.Bits
	Count       uint64 // checked: how many values it has, from Const upward
}

// A Labeled is Label: Body.
type Labeled struct {
	stmt
	Label string
	Body  Stmt
}

// A Goto is goto Label;.
type Goto struct {
	stmt
	Label  string
	Target *Labeled // checked
}

// A Break is break;.
type Break struct{ stmt }

// A Continue is continue;.
type Continue struct{ stmt }

// A Return is return X;, where X may be nil.
type Return struct {
	stmt
	X Expr
}

// A Pragma is a #pragma line that outlives preprocessing, such as
// "OPENCL FP_CONTRACT OFF". Its words are joined by single spaces.
type Pragma struct {
	stmt
	Text string
}

// A Broken stands for what did not parse. Only the Partial tree of an Error has any.
type Broken struct {
	stmt
	Declares []string // the names that it may have declared
}
