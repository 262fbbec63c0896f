package syntax

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// basicTypes maps the words of a basic type, in sorted order, to its short spelling.
var basicTypes = map[string]string{
	"void": "void", "bool": "bool", "_Bool": "bool", "half": "half", "float": "float", "double": "double",
	"char": "char", "char signed": "char", "char unsigned": "uchar",
	"short": "short", "int short": "short", "short signed": "short", "int short signed": "short",
	"short unsigned": "ushort", "int short unsigned": "ushort",
	"int": "int", "signed": "int", "int signed": "int", "unsigned": "uint", "int unsigned": "uint",
	"long": "long", "int long": "long", "long signed": "long", "int long signed": "long",
	"long unsigned": "ulong", "int long unsigned": "ulong",
	"long long": "long long", "int long long": "long long", "long long signed": "long long",
	"int long long signed": "long long",
	"long long unsigned":   "unsigned long long", "int long long unsigned": "unsigned long long",
	"double long": "long double",
}

func (s *Spec) typed() bool {
	return s.Name != "" || s.Record != nil || s.Enum != nil || s.TypeOf != nil
}

// spec reads the specifiers and qualifiers of a declaration.
func (p *parser) spec(attrs []*Attr) *Spec {
	p.enter()
	s := &Spec{Attrs: attrs}
	start := p.tok.pos
	basic := make([]string, 0, 4)
	for {
		if p.tok.key == keyBasic && !s.typed() {
			basic = append(basic, p.advance().text)
		} else if !p.specifier(s, s.typed() || len(basic) > 0) {
			break
		}
	}
	s.Span = p.since(start)
	if len(basic) > 0 {
		s.Name = p.basicType(basic, s.Span)
	} else if !s.typed() {
		p.implicitInt(s, p.tok.pos == start)
	}
	p.leave()
	return s
}

func (p *parser) basicType(words []string, at Span) string {
	if name := basicTypes[words[0]]; len(words) == 1 && name != "" {
		return name
	}
	for i, w := range words {
		words[i] = strings.Trim(w, "_")
	}
	written := strings.Join(words, " ")
	slices.Sort(words)
	name := basicTypes[strings.Join(words, " ")]
	if name == "" {
		words = slices.CompactFunc(words, func(a, b string) bool { return a == b && (a == "short" || strings.HasSuffix(a, "signed")) })
		p.extension(at, "a word of the type is repeated")
		name = basicTypes[strings.Join(words, " ")]
	}
	if name == "" {
		p.fail(at, "'%.60s' is not a type", written)
	}
	return name
}

// implicitInt gives a declaration that names no type the one that C89 would.
func (p *parser) implicitInt(s *Spec, empty bool) {
	if isIdentifier(p.tok) && (p.atUnknownType() || p.peek().key == '*' || p.peek().kind == WordToken && p.peek().key == 0) {
		p.unknownType(p.tok)
	}
	if empty && !isIdentifier(p.tok) && p.tok.key != '*' && p.tok.key != '(' {
		p.unexpected(p.tok, "a declaration")
	}
	if isIdentifier(p.tok) && p.tok.meaning == undeclared && IsForeign(p.tok.text) {
		p.unknownType(p.tok)
	}
	if empty {
		s.Span = Span{p.tok.pos, p.tok.pos}
	}
	p.extension(p.tok.span(), "the declaration names no type, and only older compilers assume int")
	s.Name = "int"
}

// hostTypes are names from host code that people bring into kernels.
var hostTypes = map[string]string{
	"int8_t": "char", "int16_t": "short", "int32_t": "int", "int64_t": "long",
	"uint8_t": "uchar", "uint16_t": "ushort", "uint32_t": "uint", "uint64_t": "ulong",
}

func (p *parser) unknownType(t token) {
	name := t.text
	e := &Error{Span: t.span(), Msg: "unknown type name '" + name + "'", MustReject: true}
	if own := strings.TrimPrefix(name, "cl_"); hostTypes[name] != "" || own != name && types.Lookup(own) != nil {
		if hostTypes[name] != "" {
			own = hostTypes[name]
		}
		e.Hint, e.MustReject = "That is the host's name; in a kernel write '"+own+"'.", false
	} else if IsBuiltinType(name) {
		e.Hint, e.MustReject = "It needs -cl-std=CL2.0 or later.", false
	} else if IsForeign(name) {
		p.ask(name)
		p.unsupported(e.Span, "'"+name+"'")
	} else {
		e.Excuse(name, p.vendorExtension)
	}
	p.raise(e)
}

// specifier reads anything but a word of a basic type, and reports whether there was something.
func (p *parser) specifier(s *Spec, typed bool) bool {
	t := p.tok
	switch {
	case p.qualifier(&s.Qual, &s.Space):
	case t.key == keyStorage:
		p.storage(s)
	case t.key == keyAttribute:
		s.Attrs = p.attributes(s.Attrs)
	case !beginsType(t) || typed && t.key == 0:
		return false
	case typed:
		p.fail(t.span(), "'%s' follows another type; is a ';' missing?", t.text)
	case t.key == keyStruct:
		s.Record = p.record()
	case t.key == keyEnum:
		s.Enum = p.enum()
	case t.key == keyTypeOf:
		s.TypeOf = p.typeOf()
	default:
		s.Name = p.advance().text
	}
	return true
}

func (p *parser) qualifier(q *types.Qual, s *types.Space) bool {
	switch t := p.tok; t.key {
	case keyQual:
		*q |= qualWords[t.text]
	case keySpace:
		space := spaceWords[t.text]
		if *s != types.NoSpace && *s != space {
			p.fail(t.span(), "a type cannot be in two address spaces")
		}
		*s = space
	default:
		return false
	}
	p.advance()
	return true
}

func (p *parser) storage(s *Spec) {
	const classes = Typedef | Extern | Static
	t := p.advance()
	class := storageWords[t.text]
	switch {
	case class == 0:
		p.raise(&Error{Span: t.span(), Msg: "OpenCL C has no '" + t.text + "' storage class", Hint: "Leave the word out."})
	case class&classes != 0 && s.Storage&classes&^class != 0:
		p.fail(t.span(), "a declaration can have only one storage class")
	case class&classes&s.Storage != 0:
		p.extension(t.span(), "a storage class is repeated")
	}
	s.Storage |= class
}

func (p *parser) typeOf() Node {
	if p.advance(); p.tok.key == '(' && beginsType(p.peek()) {
		return p.parenthesisedType()
	}
	p.expect('(')
	x := p.expression()
	p.expect(')')
	return x
}

// tag reads what stands between struct, union or enum and the body.
func (p *parser) tag() (tag string, attrs []*Attr, defines bool) {
	attrs = p.attributes(nil)
	if p.tok.key != '{' {
		tag = p.identifier().text
	}
	return tag, attrs, p.got('{')
}

func (p *parser) record() *RecordSpec {
	keyword := p.advance()
	r := &RecordSpec{Union: keyword.text == "union"}
	if r.Tag, r.Attrs, r.Defines = p.tag(); r.Defines {
		for p.tok.key != '}' {
			if p.got(';') {
				p.extension(Span{p.prevEnd - 1, p.prevEnd}, "an extra ';' stands among the members")
			} else {
				r.Fields = append(r.Fields, p.field())
			}
		}
		p.advance()
		r.Attrs = p.attributes(r.Attrs)
	}
	r.Span = p.since(keyword.pos)
	return r
}

func (p *parser) field() *Decl {
	start := p.tok.pos
	if p.tok.key == keyAssert {
		return p.assertion()
	}
	if !p.atDeclaration() {
		p.unexpected(p.tok, "a member's type")
	}
	d := &Decl{Spec: p.spec(nil)}
	for more := p.tok.key != ';' && p.tok.key != ':'; more; more = p.got(',') {
		d.Decls = append(d.Decls, p.declarator(named))
	}
	switch p.tok.key {
	case ':':
		p.raise(&Error{Span: p.tok.span(), Msg: "OpenCL C has no bit-fields", Hint: "Use shifts and masks on a whole integer."})
	case '}':
		p.extension(p.tok.span(), "the last member lacks its ';'")
	default:
		p.expect(';')
	}
	d.Span = p.since(start)
	return d
}

func (p *parser) enum() *EnumSpec {
	start := p.advance().pos
	e := &EnumSpec{}
	if p.tok.key == ':' || isIdentifier(p.tok) && p.peek().key == ':' {
		p.unsupported(p.tok.span(), "an enum with a type of its own")
	}
	if e.Tag, e.Attrs, e.Defines = p.tag(); e.Defines {
		for more := true; more; more = p.got(',') && p.tok.key != '}' {
			name := p.identifier()
			item := &Enumerator{Name: name.text}
			if p.got('=') {
				item.Value = p.operand(precCond)
			}
			item.Span = p.since(name.pos)
			p.declare(item.Name, objectName)
			e.Items = append(e.Items, item)
		}
		p.expect('}')
		e.Attrs = p.attributes(e.Attrs)
	}
	e.Span = p.since(start)
	return e
}
