package syntax

import (
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A word is a token's spelling. Each translation unit has one word for each
// identifier, which holds what the name means at the moment. Punctuators are shared.
type word struct {
	text string
	kind TokenKind
	key  key
	op   types.Op // a binary operator's, or a compound assignment's
	// meaning is set for what the parser has seen declared.
	meaning meaning
	// param is one more than the name's place among the parameters of the macro being defined.
	param  int32
	macro  *macro
	bundle *bundle // set only for the word of a bundle
}

// A token is one occurrence of a word.
type token struct {
	*word
	pos   Pos
	flags uint8
	// removed counts the bytes that line splices and trigraphs took out of the token.
	removed uint16
}

const (
	spaced   = 1 << iota // white space comes before it
	lineHead             // it is the first on its line
	painted              // it names a macro that was being expanded, and never will be
	standard             // it names a standard constant
)

func (t token) span() Span {
	switch {
	case t.pos == 0:
		return Span{}
	case t.pos >= expandedBase:
		return Span{t.pos, t.pos + 1}
	case t.kind == pragmaToken:
		return Span{t.pos, t.pos + Pos(t.removed)}
	default:
		return Span{t.pos, t.pos + Pos(len(t.text)) + Pos(t.removed)}
	}
}

// A key tells apart the punctuators and keywords. A punctuator of one byte is that byte.
type key uint8

const (
	keyOperator key = 128 + iota // any other binary operator
	keyAssign                    // a compound assignment
	keyInc
	keyDec
	keyArrow
	keyEllipsis
	keyPaste
	keyIf
	keyElse
	keyFor
	keyWhile
	keyDo
	keySwitch
	keyCase
	keyDefault
	keyGoto
	keyBreak
	keyContinue
	keyReturn
	keyQuery
	keyBool
	keyExtension
	keyGeneric
	keyAssert
	keyForeign // a keyword of some compiler that we do not model
	// The keys from here on begin a declaration.
	keyStorage
	keyQual
	keySpace
	keyBasic // a word of a basic type's name
	keyStruct
	keyEnum
	keyTypeOf
	keyAttribute
)

var (
	endWord = &word{kind: endToken}

	singles     [128]*word
	punctuators = func() map[string]*word {
		m := map[string]*word{}
		add := func(text string, k key, op types.Op) { m[text] = &word{text: text, kind: PunctToken, key: k, op: op} }
		for op := types.Mul; op < types.Comma; op++ {
			add(op.String(), keyOperator, op)
			if !op.IsComparison() && op < types.LogAnd {
				add(op.String()+"=", keyAssign, op)
			}
		}
		for c := range byte(len(singles)) {
			if text := string(rune(c)); classes[c]&punct != 0 {
				if m[text] == nil {
					add(text, 0, types.NoOp)
				}
				m[text].key, singles[c] = key(c), m[text]
			}
		}
		for text, k := range map[string]key{
			"++": keyInc, "--": keyDec, "->": keyArrow, "...": keyEllipsis, "##": keyPaste,
			"<:": '[', ":>": ']', "<%": '{', "%>": '}', "%:": '#', "%:%:": keyPaste,
		} {
			add(text, k, types.NoOp)
		}
		return m
	}()
)

var keywords = func() map[string]key {
	m := map[string]key{}
	for k, list := range map[key]string{
		keyIf: "if", keyElse: "else", keyFor: "for", keyWhile: "while", keyDo: "do", keySwitch: "switch",
		keyCase: "case", keyDefault: "default", keyGoto: "goto", keyBreak: "break", keyContinue: "continue",
		keyReturn: "return", keyBool: "true false", keyExtension: "__extension__", keyGeneric: "_Generic", keyAssert: "_Static_assert",
		keyQuery: "sizeof vec_step __alignof__ __alignof _Alignof",
		keyForeign: `__asm__ __asm _Alignas _Atomic _Complex __complex__ _Imaginary _Noreturn
			_Thread_local __thread __int128 _Float16 __fp16 __bf16 _BitInt __auto_type __label__ __real__ __imag__
			__declspec __builtin_va_arg __builtin_offsetof __builtin_types_compatible_p __builtin_choose_expr
			__builtin_astype __builtin_convertvector __builtin_bit_cast`,
		keyStorage: "auto register", keySpace: "generic __generic",
		keyBasic:  "void bool _Bool char short int long half float double signed __signed __signed__ unsigned",
		keyStruct: "struct union", keyEnum: "enum", keyTypeOf: "__typeof__ __typeof",
		keyAttribute: "__attribute__ __attribute",
	} {
		for text := range strings.FieldsSeq(list) {
			m[text] = k
		}
	}
	for text := range storageWords {
		m[text] = keyStorage
	}
	for text := range qualWords {
		m[text] = keyQual
	}
	for text := range spaceWords {
		m[text] = keySpace
	}
	return m
}()

var storageWords = map[string]Storage{
	"typedef": Typedef, "extern": Extern, "static": Static, "kernel": Kernel, "__kernel": Kernel,
	"inline": Inline, "__inline": Inline, "__inline__": Inline,
}

var qualWords = map[string]types.Qual{
	"const": types.Const, "__const": types.Const, "__const__": types.Const,
	"volatile": types.Volatile, "__volatile": types.Volatile, "__volatile__": types.Volatile,
	"restrict": types.Restrict, "__restrict": types.Restrict, "__restrict__": types.Restrict,
	"read_only": types.ReadOnly, "__read_only": types.ReadOnly, "write_only": types.WriteOnly,
	"__write_only": types.WriteOnly, "read_write": types.ReadWrite, "__read_write": types.ReadWrite,
}

var spaceWords = map[string]types.Space{
	"private": types.Private, "__private": types.Private, "global": types.Global, "__global": types.Global,
	"constant": types.Constant, "__constant": types.Constant, "local": types.Local, "__local": types.Local,
	"generic": types.Generic, "__generic": types.Generic,
}

// meaning is what the parser needs to know of a declared name.
type meaning uint8

const (
	undeclared meaning = iota
	objectName
	typeName
	vectorTypeName
)

// spell joins tokens as they were spaced, and so that none runs into the next.
func spell(b *strings.Builder, tokens []token) {
	for i, t := range tokens {
		if i > 0 && (t.flags&spaced != 0 || wouldJoin(tokens[i-1], t)) {
			b.WriteByte(' ')
		}
		if t.kind == pragmaToken {
			b.WriteString("_Pragma(" + quote(t.text) + ")")
		} else {
			b.WriteString(t.text)
		}
	}
}

func wouldJoin(a, b token) bool {
	if a.kind == pragmaToken || b.kind == pragmaToken || a.key == '.' && b.key == '.' {
		return true
	}
	_, size := scan(a.text + b.text)
	return size != len(a.text)
}

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(s string) string { return `"` + quoter.Replace(s) + `"` }
