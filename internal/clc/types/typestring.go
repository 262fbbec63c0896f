package types

import (
	"cmp"
	"strconv"
	"strings"
)

var kindNames = [...]string{
	Void: "void", Bool: "bool", Char: "char", UChar: "uchar", Short: "short", UShort: "ushort",
	Int: "int", UInt: "uint", Long: "long", ULong: "ulong", Half: "half", Float: "float", Double: "double",
	Vector: "vector", Pointer: "pointer", Array: "array", Struct: "struct", Union: "union",
	Func: "function", Opaque: "opaque",
}

// String spells a scalar kind as OpenCL C does, and names the others.
func (k Kind) String() string { return kindNames[k] }

var spaceNames = [...]string{Private: "private", Global: "global", Constant: "constant", Local: "local", Generic: "generic"}

// String is the space's keyword.
func (s Space) String() string { return spaceNames[s] }

var qualNames = [...]string{"const", "volatile", "restrict", "read_only", "write_only", "read_write"}

// String is the qualifiers' keywords, with spaces between.
func (q Qual) String() string {
	var words []string
	for i, name := range qualNames {
		if q&(1<<i) != 0 {
			words = append(words, name)
		}
	}
	return strings.Join(words, " ")
}

// String spells the type for a message. Only a pointee is said to be private.
func (t *Type) String() string { return t.spell("", false) }

// spell wraps inner, the declarator so far, in t.
func (t *Type) spell(inner string, pointee bool) string {
	quals := t.Qual.String()
	if pointee || t.Space != Private {
		quals = joinWords(t.Space.String(), quals)
	}
	if t.Name == "" && (t.Kind == Array || t.Kind == Func) && strings.HasPrefix(inner, "*") {
		inner = "(" + inner + ")"
	}
	switch {
	case t.Name == "" && t.Kind == Pointer:
		return t.Elem.spell("*"+joinWords(quals, inner), true)
	case t.Name == "" && t.Kind == Array && t.Len < 0:
		return t.Elem.spell(inner+"[]", pointee)
	case t.Name == "" && t.Kind == Array:
		return t.Elem.spell(inner+"["+strconv.Itoa(t.Len)+"]", pointee)
	case t.Name == "" && t.Kind == Func:
		params := make([]string, len(t.Params))
		for i, p := range t.Params {
			params[i] = p.String()
		}
		return t.Elem.spell(inner+"("+strings.Join(params, ", ")+")", false)
	case strings.HasPrefix(inner, "["):
		return joinWords(quals, t.baseName()) + inner
	default:
		return joinWords(joinWords(quals, t.baseName()), inner)
	}
}

func (t *Type) baseName() string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Kind == Vector:
		return t.Elem.Kind.String() + strconv.Itoa(t.Len)
	case t.Record != nil:
		return t.Kind.String() + " " + cmp.Or(t.Record.Tag, "{...}")
	default:
		return t.Kind.String()
	}
}

func joinWords(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + " " + b
}
