// Package workaround finds the smallest change that makes a compiler's failure
// go away and keeps the kernel's meaning. It knows no device: the caller says
// whether a candidate still fails.
//
// A cure has a key, which is the identity of a wrong-code bug, and by which
// the same change can be made to any other kernel.
package workaround

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/rewrite"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// A kernel is a case with its checked tree.
type kernel struct {
	*corpus.Case
	target corpus.Target
	file   *syntax.File // nil unless it is well typed
}

var referenceOptions = reference.Options{IgnoreWant: true}

func load(c *corpus.Case, t corpus.Target) *kernel {
	return loaded(c, t, reference.Load(c, t, referenceOptions))
}

func loaded(c *corpus.Case, t corpus.Target, p *reference.Program) *kernel {
	k := &kernel{Case: c, target: t}
	if p.WellTyped {
		k.file = p.File
	}
	return k
}

func (k *kernel) sites(keys ...string) []*rewrite.Site {
	if k.file == nil {
		return nil
	}
	return rewrite.Sites(k.file, k.dialect(), keys...)
}

func (k *kernel) dialect() builtins.Dialect {
	return builtins.Dialect{Version: corpus.LanguageVersion(k.Options), AddressBits: k.target.AddressBits, Has: k.target.Has}
}

// flattened returns a kernel with the same tree, and all of it in one file.
func (k *kernel) flattened() *kernel {
	if k.file == nil || len(k.file.Sources.Files()) == 1 {
		return k
	}
	c := *k.Case
	c.Source = syntax.Print(k.file)
	return load(&c, k.target)
}

func (k *kernel) hasMacros() bool {
	return strings.Contains(k.Source, "define") || slices.ContainsFunc(k.Options, func(o string) bool { return strings.HasPrefix(o, "-D") })
}

// with returns the case with the sites rewritten, or nil if that cannot be
// done in its own file.
func (k *kernel) with(sites []*rewrite.Site) *corpus.Case {
	if len(sites) == 0 {
		return nil
	}
	texts, _ := rewrite.Apply(k.file, sites)
	text, ok := texts[k.file.Sources.Files()[0]]
	if !ok || len(texts) > 1 {
		return nil
	}
	c := k.Clone()
	c.Source = text
	// One of the user's macros may capture a name in the new text.
	if k.hasMacros() && load(c, k.target).file == nil {
		return nil
	}
	return c
}

func splitKeys(keys []string) []string {
	var parts []string
	for _, key := range keys {
		parts = slices.AppendSeq(parts, strings.SplitSeq(key, keyJoint))
	}
	return parts
}

// Apply makes the changes that keys name wherever they can be made. It returns
// c itself and false if there is nothing to change. The reference is not run.
func Apply(c *corpus.Case, t corpus.Target, keys ...string) (*corpus.Case, bool) {
	keys = splitKeys(keys)
	changed := c
	if slices.ContainsFunc(keys, rewrite.IsKey) {
		k := load(c, t).flattened()
		changed = cmp.Or(k.with(k.sites(keys...)), c)
	}
	for _, change := range optionChanges(c.Options) {
		if slices.Contains(keys, change.key) {
			changed = change.applied(changed)
		}
	}
	return changed, changed != c
}

// ApplyEach returns, for each key that has something to change in c, the case
// with that cure alone.
func ApplyEach(c *corpus.Case, t corpus.Target, keys []string) map[string]*corpus.Case {
	cases := map[string]*corpus.Case{}
	if len(keys) == 0 {
		return cases
	}
	k := load(c, t).flattened()
	all := k.sites(splitKeys(keys)...)
	for _, key := range keys {
		if changed := k.with(withKeys(all, strings.Split(key, keyJoint))); changed != nil {
			cases[key] = changed
		}
	}
	return cases
}

// Mutate makes a few rewrites at random. It reports false if none can be made.
func Mutate(c *corpus.Case, t corpus.Target, r *rand.Rand) (*corpus.Case, bool) {
	k := load(c, t).flattened()
	byRule := groups(k.sites(), ruleOf)
	var chosen []*rewrite.Site
	for range min(len(byRule), 1+r.IntN(4)) {
		sites := byRule[r.IntN(len(byRule))]
		if s := sites[r.IntN(len(sites))]; !slices.ContainsFunc(chosen, func(other *rewrite.Site) bool { return other.Node == s.Node }) {
			chosen = append(chosen, s)
		}
	}
	changed := k.with(chosen)
	return cmp.Or(changed, c), changed != nil
}

func withKeys(sites []*rewrite.Site, keys []string) []*rewrite.Site {
	return slices.DeleteFunc(slices.Clone(sites), func(s *rewrite.Site) bool { return !slices.Contains(keys, s.Key) })
}

func keyOf(s *rewrite.Site) string  { return s.Key }
func ruleOf(s *rewrite.Site) string { return s.Rule.Name }

// groups cuts sites into runs that have the same name.
func groups(sites []*rewrite.Site, name func(*rewrite.Site) string) (runs [][]*rewrite.Site) {
	for i, s := range sites {
		if i == 0 || name(s) != name(sites[i-1]) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], s)
	}
	return runs
}
