package types

// Op is a unary or binary operator.
type Op uint8

// The operators: binary up to Comma, unary after it.
const (
	NoOp Op = iota
	Mul
	Div
	Rem
	Add
	Sub
	Shl
	Shr
	Lt
	Gt
	Le
	Ge
	Eq
	Ne
	And
	Xor
	Or
	LogAnd
	LogOr
	Comma
	Plus
	Neg
	Not
	Compl
	Deref
	Addr
	PreInc
	PreDec
	PostInc
	PostDec
)

var opText = [...]string{
	Mul: "*", Div: "/", Rem: "%", Add: "+", Sub: "-", Shl: "<<", Shr: ">>",
	Lt: "<", Gt: ">", Le: "<=", Ge: ">=", Eq: "==", Ne: "!=",
	And: "&", Xor: "^", Or: "|", LogAnd: "&&", LogOr: "||", Comma: ",",
	Plus: "+", Neg: "-", Not: "!", Compl: "~", Deref: "*", Addr: "&",
	PreInc: "++", PreDec: "--", PostInc: "++", PostDec: "--",
}

// String spells the operator.
func (op Op) String() string { return opText[op] }

// IsComparison reports whether op is one of < > <= >= == !=.
func (op Op) IsComparison() bool { return op >= Lt && op <= Ne }
