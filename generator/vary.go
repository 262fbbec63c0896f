package generator

import (
	"errors"
	"slices"
)

// Vary returns a relative of the dense case that Generate or Vary gave these notes. It
// makes the same choices, but for a few. Its launch, its build options and what it must do without
// are those that Generate would take from seed and o, so it can share a Pack with such cases.
// It fails unless those would be dense too.
func Vary(notes map[string]string, seed uint64, o Options) (*Result, error) {
	parent, err := parseRecipe(notes)
	if err != nil {
		return nil, err
	}
	o.Target, o.Pieces = o.target(), nil
	r, err := newRecipe(seed, nil, o)
	if err != nil {
		return nil, err
	}
	if !parent.isDense() || !r.isDense() {
		return nil, errors.New("only dense cases have relatives")
	}
	r.inherit(&parent)
	g := newGen(&parent, parent.draft)
	g.kernel()
	made := g.made[:min(len(g.made), maxChoices)]
	c := newChoices(seed, mutationStream, nil)
	return best(o, func(int) (*recipe, int) {
		relative := r
		relative.data = changed(c, made)
		return &relative, r.draft
	})
}

func (r *recipe) isDense() bool { return r.swarm.has(fDense) && !r.swarm.has(fLarge) }

// inherit keeps r's shape and bans, and takes all else from parent.
func (r *recipe) inherit(parent *recipe) {
	var swarm featureSet
	for i, info := range featureTable {
		if f := feature(i); when(info.theme == shapes, r, parent).swarm.has(f) && !r.banned.has(f) {
			swarm.add(f)
		}
	}
	r.swarm, r.seed, r.draft, r.pieces = swarm, parent.seed, parent.draft, parent.pieces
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
