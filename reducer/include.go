package reducer

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

var includeLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include\b[ \t]*(?:["<]([^">\n]+)[">])?.*$`)

// gatherText makes a text that has no tree stand by itself, in one step if it can: by
// preprocessing it, or else by putting the included files in the place of their names.
func (r *reduction) gatherText() {
	c, config := r.best.c, r.config()
	if r.raw || config == nil {
		return
	}
	if text, err := syntax.Preprocess(c.Path, c.Source, config); err == nil {
		if r.tryText(text, r.withoutOptions(c.Options, isForPreprocessor)) {
			return
		}
	}
	g := &gatherer{dirs: config.IncludeDirs, seen: map[string]bool{}}
	r.tryText(g.gather(c.Path, c.Source), c.Options)
}

func (r *reduction) tryText(text string, options []string) bool {
	c := *r.best.c
	if text == c.Source && slices.Equal(options, c.Options) {
		return false
	}
	c.Source, c.Options = text, options
	return r.try(&version{c: &c}, "preprocessing")
}

// A gatherer splices in each included file where it is first named, and leaves the other directives.
type gatherer struct {
	dirs []string
	seen map[string]bool
}

func (g *gatherer) gather(path, text string) string {
	return includeLine.ReplaceAllStringFunc(text, func(line string) string {
		name := includeLine.FindStringSubmatch(line)[1]
		for _, dir := range slices.Concat([]string{filepath.Dir(path)}, g.dirs) {
			file := name
			if !filepath.IsAbs(name) {
				file = filepath.Join(dir, name)
			}
			if g.seen[file] {
				return ""
			}
			if data, err := syntax.ReadFile(file); err == nil {
				g.seen[file] = true
				return strings.TrimSuffix(g.gather(file, string(data)), "\n")
			}
		}
		return line
	})
}
