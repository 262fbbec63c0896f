package generator

import (
	"errors"
	"slices"
)

// Vary returns a relative of the case that Generate or Vary gave these notes. It
// makes the same choices, but for a few. Relatives of one case can share a Pack
// if that case could. Of the options, only Target, Off and Worth count.
func Vary(notes map[string]string, seed uint64, o Options) (*Result, error) {
	r, err := parseRecipe(notes)
	if err != nil {
		return nil, err
	}
	if r.invalid || r.sweep > 0 {
		return nil, errors.New("the case has no relatives")
	}
	g := newGen(&r, r.draft)
	g.kernel()
	made := g.made[:min(len(g.made), maxChoices)]
	c := newChoices(seed, mutationStream, nil)
	result, err := best(o, func(int) (*recipe, int) {
		relative := r
		relative.data = changed(c, made)
		return &relative, r.draft
	})
	if err == nil && slices.ContainsFunc(o.Off, func(f Feature) bool { return slices.Contains(result.Features, f) }) {
		return nil, errors.New("the case has a feature that is off")
	}
	return result, err
}

// changed returns recorded choices with a few of them replaced, dropped or repeated.
func changed(c *choices, made []byte) []byte {
	data := slices.Clone(made)
	for range c.between(1, 4) {
		from := c.below(len(data))
		to := min(from+c.between(1, 24), len(data))
		switch c.below(4) {
		case 0:
			data = slices.Delete(data, from+1, to)
		case 1:
			data = slices.Insert(data, c.below(len(data)), slices.Clone(data[from:to])...)
		default:
			data[from] = byte(c.word())
		}
	}
	return data[:min(len(data), maxChoices)]
}
