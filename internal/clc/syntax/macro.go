package syntax

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A macro is what #define made, or a predefined one.
type macro struct {
	body     []bodyToken
	params   int
	function bool
	variadic bool
	busy     bool // it is being expanded
	special  special
	// unread is a predefined macro's definition, after its name, until its first use.
	unread string
}

// special marks the macros that have no body.
type special uint8

const (
	standardMacro special = iota + 1 // stays as it is, for the checker
	queryMacro                       // __has_include and its kin, for #if
	opaqueMacro                      // the compiler has it, with a value that we could not learn
	lineMacro
	fileMacro
	counterMacro
	pragmaMacro
)

type bodyToken struct {
	token
	param     int32 // one more than its index, or 0
	stringify bool
	paste     bool // ## joins it to what comes before
}

var specialMacros = map[string]special{
	"__LINE__": lineMacro, "__FILE__": fileMacro, "__COUNTER__": counterMacro, "_Pragma": pragmaMacro,
	"__has_include": queryMacro, "__has_builtin": queryMacro, "__has_attribute": queryMacro,
	"__has_feature": queryMacro, "__has_extension": queryMacro, "__has_warning": queryMacro,
}

const kernelExec = "(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(typen)))"

var fixedMacros = map[string]string{
	"CL_VERSION_1_0": " 100", "CL_VERSION_1_1": " 110", "CL_VERSION_1_2": " 120",
	"CL_VERSION_2_0": " 200", "CL_VERSION_3_0": " 300", "CL_VERSION_3_1": " 310", "__ENDIAN_LITTLE__": " 1", "__STDC__": " 1",
	"NULL": " ((void *)0)", "ATOMIC_VAR_INIT": "(x) (x)", "__kernel_exec": kernelExec, "kernel_exec": kernelExec,
}

var standardMarker = &macro{special: standardMacro}

// predefinedMacro returns what name is before any #define, or nil.
func (p *preprocessor) predefinedMacro(name string) *macro {
	c := p.config
	if s, ok := standards[name]; ok && c.LanguageVersion() >= s.Since && (s.Needs == "" || c.Has(s.Needs)) {
		return standardMarker
	}
	if len(name) < len("NULL") || !strings.ContainsRune("_ACFNPck", rune(name[0])) {
		return nil
	}
	answer, known := c.answer(name)
	switch s := specialMacros[name]; {
	case known && !answer.Defined:
		return nil
	case s != 0:
		return &macro{special: s}
	case known && answer.Opaque:
		return &macro{special: opaqueMacro}
	case known:
		return &macro{unread: " " + answer.Value}
	}
	if text := cmp.Or(fixedMacros[name], c.deviceMacro(name)); text != "" {
		return &macro{unread: text}
	}
	return nil
}

// deviceMacro returns the definition of a macro that depends on the device or the options, or "".
func (c *Config) deviceMacro(name string) string {
	var set bool
	switch name {
	case "__OPENCL_C_VERSION__":
		return " " + strconv.Itoa(c.LanguageVersion())
	case "__OPENCL_VERSION__":
		return " " + strconv.Itoa(cmp.Or(c.DeviceVersion, c.LanguageVersion()))
	case "__IMAGE_SUPPORT__":
		set = c.Images
	case "__EMBEDDED_PROFILE__":
		set = c.Embedded
	case "__FAST_RELAXED_MATH__":
		set = c.FastRelaxedMath
	default:
		set = c.Has(name) && (c.LanguageVersion() >= 200 || !strings.HasPrefix(name, "__opencl_c_"))
	}
	if set {
		return " 1"
	}
	return ""
}

func (p *preprocessor) builtinMeaning(name string) meaning {
	switch t := p.config.BuiltinType(name); {
	case t == nil:
		return undeclared
	case t.Kind == types.Vector:
		return vectorTypeName
	default:
		return typeName
	}
}

// macroName reads the name that a directive is about.
func (p *preprocessor) macroName(l *lexer) token {
	t := p.lineToken(l)
	if t.kind != WordToken {
		p.unexpected(t, "a macro's name")
	}
	return t
}

func (p *preprocessor) define(l *lexer) {
	name := p.macroName(l)
	if name.text == "defined" {
		p.refuse(name.span(), "'defined' cannot be a macro's name")
	}
	m := p.definition(l)
	if old := name.macro; old != nil && !sameMacro(old, m) {
		p.extension(name.span(), "the macro '"+name.text+"' is defined again")
	}
	name.macro = m
}

func sameMacro(a, b *macro) bool {
	return a.params == b.params && a.function == b.function &&
		slices.EqualFunc(a.body, b.body, func(x, y bodyToken) bool { return x.word == y.word })
}

// definition reads what follows a macro's name.
func (p *preprocessor) definition(l *lexer) *macro {
	m := &macro{function: strings.HasPrefix(l.text[l.i:], "(")}
	if m.function {
		l.i++
		params := p.parameters(l, m)
		defer func() {
			for _, w := range params {
				w.param = 0
			}
		}()
	}
	var b bodyToken
	for p.skipSpace(l, true) {
		t := p.lex(l)
		if t.key == keyPaste {
			if len(m.body) == 0 || !p.skipSpace(l, true) {
				p.fail(t.span(), "'##' cannot stand at either end of a macro")
			}
			b.paste = true
			continue
		}
		if t.key == '#' && m.function {
			operand := p.lineToken(l)
			if operand.param == 0 {
				p.fail(t.span(), "'#' must be followed by a parameter of the macro")
			}
			operand.flags = t.flags
			t, b.stringify = operand, true
		}
		b.token, b.param = t, t.param
		m.body, b = append(m.body, b), bodyToken{}
	}
	return m
}

// parameters reads a macro's parameters, and marks and returns their words.
func (p *preprocessor) parameters(l *lexer, m *macro) []*word {
	var params []*word
	t := p.lineToken(l)
	for more := t.key != ')'; more; {
		w := t.word
		if t.key == keyEllipsis {
			w = p.intern(WordToken, "__VA_ARGS__")
		} else if t.kind != WordToken {
			p.unexpected(t, "a parameter's name")
		} else if t = p.lineToken(l); w.param != 0 {
			p.fail(t.span(), "the macro has two parameters named '%s'", w.text)
		}
		params = append(params, w)
		w.param = int32(len(params))
		if m.variadic = t.key == keyEllipsis; m.variadic {
			p.extension(t.span(), "variadic macros are an extension")
			t = p.lineToken(l)
		}
		if more = t.key == ',' && !m.variadic; more {
			t = p.lineToken(l)
		} else if t.key != ')' {
			p.unexpected(t, "')'")
		}
	}
	m.params = len(params)
	return params
}
