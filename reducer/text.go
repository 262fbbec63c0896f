package reducer

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

var (
	linePass    = &pass{doing: "dropping lines", edits: runEdits(1), manner: cutting}
	clausePass  = &pass{doing: "dropping statements", edits: clauseEdits, manner: cutting}
	bracketPass = &pass{doing: "emptying brackets", edits: bracketEdits, manner: hoisting}
	macroPass   = &pass{doing: "expanding macros", edits: macroEdits, manner: rewriting, risk: 0.2}
	tokenPass   = &pass{doing: "dropping tokens", edits: runEdits(1), manner: makingConstants}
	phrasePass  = &pass{doing: "dropping phrases", edits: runEdits(2, 3, 4), manner: makingArguments}
	wordPass    = &pass{doing: "shortening words", edits: wordEdits, manner: rewriting, risk: 0.2}
	bytePass    = &pass{doing: "dropping characters", edits: runEdits(1), manner: cutting}
)

// reduceText shrinks the best version as text, until nothing more can go or done says so.
func (r *reduction) reduceText(done func() bool) {
	r.searchText(splitTokens, done, false, clausePass)
	for size := -1; size != len(r.best.c.Source) && !r.stopped() && !done(); {
		size = len(r.best.c.Source)
		r.searchText(splitLines, done, true, linePass)
		r.searchText(splitTokens, done, true, clausePass, bracketPass, macroPass, tokenPass, phrasePass, wordPass)
		if r.raw && !r.best.parses && hasLongPiece(r.best.c.Source) {
			r.searchText(splitBytes, done, true, bytePass)
		}
	}
}

// longPiece is the length beyond which a token is worth taking apart.
const longPiece = 8

func hasLongPiece(text string) bool {
	return slices.ContainsFunc(splitTokens(text), func(p string) bool { return len(p) > longPiece })
}

func (r *reduction) searchText(split func(string) []string, done func() bool, thorough bool, passes ...*pass) {
	if r.stopped() || done() {
		return
	}
	v := *r.best
	v.tree, v.pieces, v.cost = nil, split(v.c.Source), cost{size: len(v.c.Source)}
	v.atoms = make([]atom, len(v.pieces))
	for i := range v.atoms {
		v.atoms[i] = r.newAtom()
	}
	r.best = &v
	r.newSearch(stage{passes: passes, build: r.buildText, done: done, thorough: thorough}).run()
}

func (r *reduction) buildText(_ *pass, edits []edit) *version {
	base := r.best
	pieces := slices.Clone(base.pieces)
	for _, e := range edits {
		for _, part := range e.parts() {
			clear(pieces[part.from:part.to])
		}
		if e.retext != nil {
			e.retext(pieces)
		}
	}
	c := *base.c
	v := &version{c: &c}
	for i, piece := range pieces {
		if piece == "" {
			continue
		}
		a := base.atoms[i]
		if piece != base.pieces[i] {
			a = r.newAtom()
		}
		v.pieces, v.atoms = append(v.pieces, piece), append(v.atoms, a)
	}
	c.Source = strings.Join(v.pieces, "")
	v.cost = cost{size: len(c.Source)}
	if r.Strictness != Anything && !r.vet(v) {
		return nil
	}
	return v
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

func splitBytes(text string) []string { return strings.Split(text, "") }

// splitTokens cuts text into tokens, each with the blanks before it, and ends of lines.
func splitTokens(text string) []string {
	var pieces []string
	start := 0
	upTo := func(end, token int) {
		for start < token {
			i := strings.IndexByte(text[start:token], '\n')
			if i < 0 {
				break
			}
			pieces, start = append(pieces, text[start:start+i+1]), start+i+1
		}
		if start < end {
			pieces, start = append(pieces, text[start:end]), end
		}
	}
	for _, t := range syntax.Tokenize(text) {
		upTo(t.End, t.Start)
	}
	upTo(len(text), len(text))
	return pieces
}

func word(piece string) string { return strings.TrimLeft(piece, " \t") }

func isLineEnd(piece string) bool { return strings.HasSuffix(piece, "\n") }

func (v *version) deletion(from, to, variant int) edit {
	return edit{at: v.atoms[from], variant: variant, gone: extent{from, to}}
}

// runEdits delete every run of pieces of the given lengths, the last first, since what
// comes later depends on what comes before.
func runEdits(lengths ...int) func(*reduction, *version) []edit {
	return func(_ *reduction, v *version) []edit {
		var edits []edit
		for _, n := range lengths {
			for i := len(v.pieces) - n; i >= 0; i-- {
				edits = append(edits, v.deletion(i, i+n, n))
			}
		}
		return edits
	}
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// partners gives the position of the bracket that closes each one that opens, and 0 elsewhere.
func partners(pieces []string) []int {
	ends := make([]int, len(pieces))
	var open []int
	for i, piece := range pieces {
		w := word(piece)
		if closers[w] != "" {
			open = append(open, i)
		} else if n := len(open); n > 0 && closers[word(pieces[open[n-1]])] == w {
			ends[open[n-1]], open = i, open[:n-1]
		} else if n > 1 && w == "}" && word(pieces[open[n-2]]) == "{" {
			ends[open[n-2]], open = i, open[:n-2] // a parenthesis was left open
		}
	}
	return ends
}

// clauseEdits delete clauses, the last first.
func clauseEdits(_ *reduction, v *version) []edit {
	var edits []edit
	for clause := range clauses(v.pieces) {
		edits = append(edits, v.deletion(clause.from, clause.to, 0))
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return b.gone.to - a.gone.to })
	return edits
}

// clauses yields what looks like a declaration, a statement, a directive, a comment or
// an item of a list, at every depth of brackets, and whether it is an item of a list.
func clauses(pieces []string) iter.Seq2[extent, bool] {
	return func(yield func(extent, bool) bool) {
		ends := partners(pieces)
		for work := []extent{{0, len(pieces)}}; len(work) > 0; {
			span := work[len(work)-1]
			work = work[:len(work)-1]
			list := span.from > 0 && word(pieces[span.from-1]) != "{"
			for from := span.from; from < span.to; {
				to := clauseEnd(pieces[:span.to], from, ends, list)
				if !yield(extent{from, to}, list) {
					return
				}
				for ; from < to; from++ {
					if ends[from] > 0 && ends[from] < to {
						work, from = append(work, extent{from + 1, ends[from]}), ends[from]
					}
				}
			}
		}
	}
}

// clauseEnd returns where the clause that starts at from ends, the rest of an empty line included.
func clauseEnd(pieces []string, from int, ends []int, list bool) int {
	first, limit := word(pieces[from]), len(pieces)
	i := from
	for over := false; i < limit && !over; i++ {
		w := word(pieces[i])
		switch {
		case first == "#":
			over = isLineEnd(w) && word(pieces[i-1]) != `\`
		case isLineEnd(first), strings.HasPrefix(first, "//"), strings.HasPrefix(first, "/*"):
			over = true
		case ends[i] > 0 && ends[i] < limit:
			i = ends[i]
			over = w == "{" && (i+1 == limit || isLineEnd(pieces[i+1]))
		default:
			over = w == ";" || list && w == ","
		}
	}
	if i < limit && isLineEnd(pieces[i]) {
		i++
	}
	return i
}

// bracketEdits delete what stands in brackets, the brackets, or both.
func bracketEdits(_ *reduction, v *version) []edit {
	var edits []edit
	for from, to := range partners(v.pieces) {
		if to == 0 {
			continue
		}
		inner := extent{from + 1, to}
		edits = append(edits, v.deletion(from, to+1, 0))
		if inner.len() == 0 {
			continue
		}
		keepsDeadCode := v.deletion(from, to+1, 1)
		keepsDeadCode.kept = inner
		edits = append(edits, edit{at: v.atoms[from], variant: 2, gone: inner}, keepsDeadCode)
		if from > 0 && identifier.MatchString(word(v.pieces[from-1])) {
			uncalled := v.deletion(from-1, to+1, 3)
			uncalled.kept = inner
			edits = append(edits, uncalled)
		}
	}
	return edits
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// replacing returns a change of every piece that is the given word.
func replacing(old, with string) func([]string) {
	return func(pieces []string) {
		for i, piece := range pieces {
			if word(piece) == old {
				pieces[i] = strings.TrimSuffix(piece, old) + with
			}
		}
	}
}

// maxWordEdits bounds the edits that each take a walk of the whole text.
const maxWordEdits = 64

// macroEdits expand the macros that take no arguments.
func macroEdits(_ *reduction, v *version) []edit {
	var edits []edit
	for i := 0; i+3 < len(v.pieces) && len(edits) < maxWordEdits; i++ {
		if word(v.pieces[i]) != "#" || word(v.pieces[i+1]) != "define" || v.pieces[i+3] == "(" {
			continue
		}
		if n := slices.IndexFunc(v.pieces[i+3:], isLineEnd); n >= 0 {
			e := v.deletion(i, i+3+n+1, 0)
			e.retext = replacing(word(v.pieces[i+2]), word(strings.Join(v.pieces[i+3:i+3+n], "")))
			edits = append(edits, e)
		}
	}
	return edits
}

// wordEdits give identifiers names of one letter, and make numbers 0.
func wordEdits(r *reduction, v *version) []edit {
	seen := map[string]bool{}
	for _, piece := range v.pieces {
		seen[word(piece)] = true
	}
	letters := slices.DeleteFunc(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), func(l string) bool { return seen[l] })
	var edits []edit
	for i, piece := range v.pieces {
		w, with := word(piece), "0"
		if len(w) < 2 || !seen[w] || len(edits) == maxWordEdits {
			continue
		}
		seen[w] = false
		if identifier.MatchString(w) && !r.KeepNames && len(letters) > 0 && !isReserved(w) {
			with, letters = letters[0], letters[1:]
		} else if w[0] < '0' || w[0] > '9' {
			continue
		}
		edits = append(edits, edit{at: v.atoms[i], retext: replacing(w, with)})
	}
	return edits
}

// keywordLike matches the words that may well be keywords.
var keywordLike = regexp.MustCompile(`^[a-z]{2,8}$`)

func isReserved(w string) bool {
	return keywordLike.MatchString(w) || syntax.IsBuiltinType(w) || syntax.IsForeign(w) || syntax.Predefined(w) != nil || builtins.Known(w)
}
