package workaround

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/clfuzz/clfuzz/internal/clc/rewrite"
)

// rewritten describes the best sites, which are among all those of the
// flattened kernel, in terms of the user's own files.
func (s *search) rewritten(all []*rewrite.Site) *Workaround {
	// Both kernels have the same tree, and so the same sites in the same order.
	own, chosen := all, map[*rewrite.Site]bool{}
	if s.flat != s.original {
		own = s.original.sites()
	}
	for _, site := range s.best {
		chosen[site] = true
	}
	var sites []*rewrite.Site
	var keys []string
	for i, site := range all {
		if chosen[site] {
			sites, keys = append(sites, own[i]), append(keys, site.Key)
		}
	}
	return &Workaround{
		Case:        cmp.Or(s.original.with(sites), s.flat.with(s.best)),
		Diff:        s.original.diff(sites),
		Description: s.original.describe(sites),
		Cure:        Cure{Key: strings.Join(slices.Compact(keys), keyJoint), CureAll: sites[0].Rule.CureAll},
	}
}

func (k *kernel) diff(sites []*rewrite.Site) string {
	texts, _ := rewrite.Apply(k.file, sites)
	var b strings.Builder
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		name := cmp.Or(path, "kernel.cl")
		b.WriteString(udiff.Unified(name, name, k.file.Sources.Text(path), texts[path]))
	}
	return b.String()
}

func (k *kernel) describe(sites []*rewrite.Site) string {
	first := sites[0]
	at := k.file.Sources.Position(first.Node.Where().Start)
	text := fmt.Sprintf("On line %d", at.Line)
	if at.File != k.file.Sources.Files()[0] {
		text += " of " + at.File
	}
	text += ", " + first.Action
	switch others := len(sites) - 1; others {
	case 0:
		return text + "."
	case 1:
		return text + ", and make one more such change."
	default:
		return fmt.Sprintf("%s, and make %d more such changes.", text, others)
	}
}
