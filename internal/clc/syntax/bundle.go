package syntax

import "slices"

// A bundle is a run of tokens that passes through macros as one, so that an argument
// is not copied once for each use that it is nested in. Its parentheses are balanced,
// and it has no comma outside them.
type bundle struct {
	tokens []token
	opens  bool // it starts with '('
	inert  bool // nothing in it can be expanded
}

// leastBundle is the fewest tokens that are worth a bundle.
const leastBundle = 32

func opens(t token) bool { return t.key == '(' || t.bundle != nil && t.bundle.opens }

// bundled replaces list[start:] with a bundle, if it is long enough and can be one.
func bundled(list []token, start int, onlyInert bool) []token {
	run := list[start:]
	if len(run) < leastBundle {
		return list
	}
	depth, inert := 0, true
	for _, t := range run {
		switch {
		case t.key == '(':
			depth++
		case depth == 0 && (t.key == ')' || t.key == ','):
			return list
		case t.key == ')':
			depth--
		case t.macro != nil && t.flags&(painted|standard) == 0, t.bundle != nil && !t.bundle.inert:
			inert = false
		}
	}
	if depth != 0 || onlyInert && !inert {
		return list
	}
	w := &word{kind: PunctToken, bundle: &bundle{slices.Clone(run), opens(run[0]), inert}}
	return append(list[:start], token{word: w, flags: run[0].flags & spaced})
}

// unpack pushes the tokens of t, and reports whether it is a bundle.
func (p *preprocessor) unpack(t token) bool {
	if t.bundle == nil {
		return false
	}
	p.spend(weight(t.bundle.tokens))
	tokens := append(p.buffer(), t.bundle.tokens...)
	tokens[0].flags = tokens[0].flags&^spaced | t.flags&spaced
	p.contexts = append(p.contexts, context{tokens: tokens, macro: &p.unpacking})
	return true
}

// take returns the next token, unexpanded.
func (p *preprocessor) take() token {
	t := p.takeBundled()
	for p.unpack(t) {
		t = p.takeBundled()
	}
	return t
}

// unbundled returns tokens as they were written.
func (p *preprocessor) unbundled(tokens []token) (out []token) {
	if !slices.ContainsFunc(tokens, func(t token) bool { return t.bundle != nil }) {
		return tokens
	}
	p.contexts = append(p.contexts, context{tokens: tokens})
	for t := p.take(); t.kind != endToken; t = p.take() {
		out = append(out, t)
	}
	p.contexts = p.contexts[:len(p.contexts)-1]
	return out
}
