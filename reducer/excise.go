package reducer

import (
	"errors"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// What the front end refuses, such as a vendor's extension, seldom has a part in the
// failure. Cutting it out costs one test, and opens the way for the better passes.

// maxExcised bounds the errors that are cut out of one candidate.
const maxExcised = 64

// config is the front end's for the best version, or nil if its options make no sense.
func (r *reduction) config() *syntax.Config {
	config, _ := reference.Config(r.best.c, r.Target, reference.Options{})
	return config
}

// exciseSyntax tries the best text without the statements that do not parse.
func (r *reduction) exciseSyntax() {
	c, config := r.best.c, r.config()
	text := c.Source
	for i := 0; i < maxExcised && config != nil && !r.stopped(); i++ {
		_, err := syntax.Parse(c.Path, text, config)
		var fault *syntax.Error
		if !errors.As(err, &fault) {
			r.tryText(text, c.Options)
			return
		}
		at, ok := fault.Sources.Range(&fault.Span)
		if !ok || at.File != fault.Sources.Files()[0] {
			return
		}
		text = withoutClauseAt(text, at.Start)
	}
}

// withoutClauseAt deletes the innermost statement or declaration around a byte.
func withoutClauseAt(text string, offset int) string {
	pieces := splitTokens(text)
	at := slices.IndexFunc(pieces, func(piece string) bool {
		offset -= len(piece)
		return offset < 0
	})
	if at < 0 {
		at = len(pieces) - 1
	}
	found := extent{0, len(pieces)}
	for clause, inList := range clauses(pieces) {
		if !inList && clause.from <= at && at < clause.to && clause.len() < found.len() {
			found = clause
		}
	}
	return strings.Join(slices.Delete(pieces, found.from, found.to), "")
}

// withoutTypeErrors returns base without what does not check, or nil.
func (r *reduction) withoutTypeErrors(base *version) *version {
	config := r.config()
	if base.tree.typed() || config == nil {
		return nil
	}
	d := r.newDraft(base)
	for i := 0; i < maxExcised && !d.typed() && !r.stopped(); i++ {
		_, err := check.File(d.file, config)
		resolve(d.file)
		var fault *syntax.Error
		if !errors.As(err, &fault) {
			return nil
		}
		at, ok := d.places[atom(fault.Start)]
		if !ok {
			return nil
		}
		n := d.nodes[at]
		if !is[syntax.Stmt](n) {
			n = enclosing[syntax.Stmt](d.tree, n)
		}
		d.remove(n)
		d.commit(nil)
	}
	if !d.typed() || base.tree.hasKernel() && !d.hasKernel() {
		return nil
	}
	return d.finish(0, noCleanups)
}
