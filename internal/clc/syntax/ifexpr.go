package syntax

import (
	"cmp"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An ifValue is a number in an #if: 64 bits, signed or not.
type ifValue struct {
	bits     uint64
	unsigned bool
}

func truth(b bool) ifValue {
	if b {
		return ifValue{bits: 1}
	}
	return ifValue{}
}

// An ifParser evaluates the expression of an #if as it reads it.
type ifParser struct {
	*preprocessor
	tok     token
	at      Span
	nesting int
	dead    int // above 0 in an operand that is not evaluated
}

func (p *preprocessor) evaluate(tokens []token, at Span) bool {
	p.contexts = append(p.contexts, context{tokens: tokens})
	e := ifParser{preprocessor: p, at: at}
	e.advance()
	v := e.binary(precComma)
	if e.tok.kind != endToken {
		p.unexpected(e.tok, "an operator")
	}
	p.contexts = p.contexts[:len(p.contexts)-1]
	return v.bits != 0
}

func (e *ifParser) advance() { e.tok = e.takeExpanded() }

func (e *ifParser) expect(k key) {
	if e.tok.key != k {
		e.unexpected(e.tok, "'"+string(rune(k))+"'")
	}
	e.advance()
}

func (e *ifParser) enter() {
	if e.nesting++; e.nesting > maxNesting {
		e.limit(e.at, "the expression nests deeper than the limit of %d", maxNesting)
	}
}

// operand reads an operand that is evaluated only if live.
func (e *ifParser) operand(least int, live bool) ifValue {
	e.enter()
	if !live {
		e.dead++
		defer func() { e.dead-- }()
	}
	v := e.binary(least)
	e.nesting--
	return v
}

func (e *ifParser) binary(least int) ifValue {
	x := e.unary()
	for {
		op := e.tok.op
		switch {
		case e.tok.key == '?' && least <= precCond:
			e.advance()
			then := e.operand(precComma, x.bits != 0)
			e.expect(':')
			other := e.operand(precCond, x.bits == 0)
			if x.bits != 0 {
				other.bits = then.bits
			}
			x = ifValue{other.bits, then.unsigned || other.unsigned}
		case e.tok.key == ',' && least == precComma:
			e.advance()
			x = e.operand(precCond, true)
		case e.tok.key != keyAssign && binaryPrec[op] >= least:
			e.advance()
			decided := op == types.LogAnd && x.bits == 0 || op == types.LogOr && x.bits != 0
			x = e.apply(op, x, e.operand(binaryPrec[op]+1, !decided))
		default:
			return x
		}
	}
}

func (e *ifParser) apply(op types.Op, x, y ifValue) ifValue {
	a, b := x.bits, y.bits
	v := ifValue{unsigned: x.unsigned || y.unsigned}
	switch op {
	case types.Mul:
		v.bits = a * b
	case types.Div, types.Rem:
		v.bits = e.divide(op, a, b, v.unsigned)
	case types.Add:
		v.bits = a + b
	case types.Sub:
		v.bits = a - b
	case types.And:
		v.bits = a & b
	case types.Xor:
		v.bits = a ^ b
	case types.Or:
		v.bits = a | b
	case types.Shl:
		return ifValue{a << b, x.unsigned}
	case types.Shr:
		if x.unsigned {
			return ifValue{a >> b, true}
		}
		return ifValue{bits: uint64(int64(a) >> b)}
	case types.LogAnd:
		return truth(a != 0 && b != 0)
	case types.LogOr:
		return truth(a != 0 || b != 0)
	default:
		order := cmp.Compare(int64(a), int64(b))
		if v.unsigned {
			order = cmp.Compare(a, b)
		}
		return truth(comparisons[op][order+1])
	}
	return v
}

// comparisons gives each one's result for a left operand that is less, equal and greater.
var comparisons = map[types.Op][3]bool{
	types.Lt: {true, false, false}, types.Gt: {false, false, true}, types.Le: {true, true, false},
	types.Ge: {false, true, true}, types.Eq: {false, true, false}, types.Ne: {true, false, true},
}

func (e *ifParser) divide(op types.Op, a, b uint64, unsigned bool) uint64 {
	if b == 0 {
		if e.dead == 0 {
			e.fail(e.at, "division by zero in a preprocessor condition")
		}
		return 0
	}
	quotient := uint64(int64(a) / int64(b))
	if unsigned {
		quotient = a / b
	}
	if op == types.Rem {
		return a - quotient*b
	}
	return quotient
}

func (e *ifParser) unary() ifValue {
	k := e.tok.key
	if k != '(' && k != '+' && k != '-' && k != '~' && k != '!' {
		v := e.primary()
		e.advance()
		return v
	}
	e.advance()
	if k == '(' {
		v := e.operand(precComma, true)
		e.expect(')')
		return v
	}
	v := e.operand(precUnary, true)
	switch k {
	case '-':
		v.bits = -v.bits
	case '~':
		v.bits = ^v.bits
	case '!':
		v = truth(v.bits == 0)
	}
	return v
}

func (e *ifParser) primary() ifValue {
	t := e.tok
	s := standards[t.text]
	switch {
	case t.kind == NumberToken:
		n, err := ParseInteger(t.text)
		if err != nil {
			e.refuse(t.span(), "%v", err)
		}
		return ifValue{n.Value, n.Unsigned || int64(n.Value) < 0}
	case t.kind == CharToken:
		v, _, err := ParseChar(t.text)
		if err != nil {
			e.fail(t.span(), "%v", err)
		}
		return ifValue{bits: uint64(v)}
	case t.kind != WordToken || t.flags&standard != 0 && s.Kind.IsFloat():
		e.unexpected(t, "an integer expression")
	case t.flags&standard != 0:
		return ifValue{s.Bits, !s.Kind.IsSigned()}
	case t.text == "defined":
		return truth(e.defined())
	case t.macro != nil && t.macro.special == queryMacro:
		return truth(e.query(t))
	}
	if e.isDefined(t) && t.macro.special == opaqueMacro {
		e.dependsOnCompiler(t)
	}
	return truth(t.text == "true")
}

func (e *ifParser) defined() bool {
	name := e.take()
	parenthesised := name.key == '('
	if parenthesised {
		name = e.take()
	}
	if name.kind != WordToken {
		e.unexpected(name, "a macro's name")
	}
	if parenthesised {
		if t := e.take(); t.key != ')' {
			e.unexpected(t, "')'")
		}
	}
	return e.isDefined(name)
}

// query answers __has_include, and the questions about the compiler.
func (e *ifParser) query(name token) bool {
	if t := e.take(); t.key != '(' {
		e.unexpected(t, "'('")
	}
	var operand []token
	for t := e.take(); t.key != ')'; t = e.take() {
		if t.kind == endToken {
			e.unexpected(t, "')'")
		}
		operand = append(operand, t)
	}
	if name.text != "__has_include" {
		answer, known := e.ask(name.text + "(" + spelling(operand) + ")")
		if !known {
			e.dependsOnCompiler(name)
		}
		return answer.Defined
	}
	e.extension(name.span(), "__has_include is an extension")
	file, quoted := e.headerName(operand, name.span())
	return e.findInclude(file, quoted, name.span()) != nil
}
