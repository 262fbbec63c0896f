// Package syntax preprocesses, parses and prints OpenCL C, and defines the one
// tree that the checker, interpreter, generator, reducer and rewrites share.
//
// The tree has no nodes for parentheses or implicit conversions, and no node
// stands in it twice. The checker never changes its shape: it only fills in
// the fields marked "checked", and may be run again after an edit.
package syntax

import "github.com/clfuzz/clfuzz/internal/clc/types"

// A Pos is a place in a file or in a macro's expansion; Sources resolves it.
// Zero is nowhere, as in a node that was built and not parsed.
type Pos uint32

// A Span runs from the start of a node's first token to the end of its last.
type Span struct{ Start, End Pos }

// Where returns the span itself, so that a node can embed it.
func (s *Span) Where() *Span { return s }

// A Node is any part of the tree.
type Node interface{ Where() *Span }

// A File is a translation unit.
type File struct {
	Span
	Decls   []Stmt   // *Decl, *Func and *Pragma
	Sources *Sources // nil if the tree was built and not parsed
	// Unportable is the first extension that the text used and the tree does not show, or nil.
	Unportable *Error
	// Unmodelled is the first reason, or nil, why a device may have compiled another
	// program than this tree, such as a test of a macro that only some compilers define.
	Unmodelled *Error
	// VendorExtension is the first that the program enables and that we do not know, or "".
	VendorExtension string
}

// A Symbol is what a name stands for. The checker makes one for all the
// declarations of an entity.
type Symbol struct {
	Name string
	Kind SymbolKind
	Type *types.Type // of an object, with its address space
	// Decl is the defining *Declarator, *Func or *Enumerator, else the first declaration.
	Decl Node
	// Static is set for objects that live as long as the program.
	Static bool
	// Value is an enumerator's.
	Value int64
}

// SymbolKind is the kind of entity that a name stands for.
type SymbolKind uint8

// The kinds of symbol.
const (
	VarSymbol SymbolKind = iota
	ParamSymbol
	FuncSymbol
	TypeSymbol
	EnumSymbol
)

// Storage is a set of storage classes and function specifiers.
type Storage uint8

// The storage classes and function specifiers.
const (
	Typedef Storage = 1 << iota
	Extern
	Static
	Inline
	Kernel
)

// A Spec is the part of a declaration that its declarators share.
// Exactly one of Name, Record, Enum, TypeOf and Assert is set.
type Spec struct {
	Span
	Storage Storage
	Qual    types.Qual
	Space   types.Space
	// Name is a typedef's, or a built-in type's short spelling: "uint" for "unsigned int".
	Name   string
	Record *RecordSpec
	Enum   *EnumSpec
	TypeOf Node // an Expr or a *TypeName
	Assert *Assert
	Attrs  []*Attr
}

// An Assert is _Static_assert(Cond, Message), which is all of its declaration.
type Assert struct {
	Span
	Cond    Expr
	Message string // as it was spelt; may be empty
}

// A RecordSpec names or defines a struct or union.
type RecordSpec struct {
	Span
	Union   bool
	Tag     string
	Defines bool // it has a body
	Fields  []*Decl
	Attrs   []*Attr
	Type    *types.Type // checked
}

// An EnumSpec names or defines an enum.
type EnumSpec struct {
	Span
	Tag     string
	Defines bool
	Items   []*Enumerator
	Attrs   []*Attr
}

// An Enumerator is one constant of an enum.
type Enumerator struct {
	Span
	Name   string
	Value  Expr    // may be nil
	Symbol *Symbol // checked
}

// An Attr is one item of an __attribute__ list; Name has no surrounding underscores.
type Attr struct {
	Span
	Name string
	Args []Node // each an Expr or a *TypeName
}

// A Declarator declares one name, or none in a type name or unnamed parameter.
type Declarator struct {
	Span
	Name string
	// Derived reads outward from the name: in *a[3], the array and then the pointer.
	Derived []*Derived
	Attrs   []*Attr
	Init    Expr        // may be nil
	Type    *types.Type // checked
	Symbol  *Symbol     // checked; nil for a field
}

// A Derived is one pointer, array or function part of a declarator.
type Derived struct {
	Span
	Kind     types.Kind // Pointer, Array or Func
	Qual     types.Qual
	Space    types.Space // of the pointer itself
	Len      Expr        // may be nil
	Params   []*TypeName // empty for both () and (void)
	Variadic bool
}

// A TypeName is a specifier with one declarator: a parameter, or a cast's type.
type TypeName struct {
	Span
	Spec *Spec
	Decl *Declarator // never nil
}

// A Decl declares variables, typedefs, prototypes or fields, or just a tag.
type Decl struct {
	stmt
	Spec  *Spec
	Decls []*Declarator
}

// A Func defines a function. Decl.Derived[0] holds its parameters.
type Func struct {
	stmt
	Spec *Spec
	Decl *Declarator
	Body *Block
}
