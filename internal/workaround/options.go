package workaround

import (
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
)

// An optionChange adds or removes one build option.
type optionChange struct {
	key    string
	option string
	remove bool
}

// removable are the options that only allow the compiler more, or ask it to
// do less, so that a kernel's results without them are among those with them.
var removable = []string{
	"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-no-signed-zeros",
	"-cl-mad-enable", "-cl-denorms-are-zero", "-cl-strict-aliasing", "-cl-uniform-work-group-size",
	"-cl-kernel-arg-info", "-g", corpus.OptDisable,
}

func optionChanges(options []string) []optionChange {
	var changes []optionChange
	for _, option := range removable {
		if slices.Contains(options, option) {
			changes = append(changes, optionChange{"without " + option, option, true})
		}
	}
	if !slices.Contains(options, corpus.OptDisable) {
		changes = append(changes, optionChange{"with " + corpus.OptDisable, corpus.OptDisable, false})
	}
	return changes
}

func (o optionChange) applied(c *corpus.Case) *corpus.Case {
	c = c.Clone()
	if o.remove {
		c.Options = corpus.WithoutOption(c.Options, o.option)
	} else {
		c.Options = corpus.WithOption(c.Options, o.option)
	}
	return c
}
