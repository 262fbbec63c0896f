package reducer

// An extent is a run of atoms, statements or iterations, by position.
type extent struct{ from, to int }

func (e extent) len() int { return e.to - e.from }

func (e extent) holds(i int) bool { return e.from <= i && i < e.to }

// An edit is one small change to a version. Edits of one pass that touch different
// atoms can be made together.
type edit struct {
	// at and variant tell the edit from the others of its pass, in every version.
	at      atom
	variant int
	// The edit touches the atoms of gone, apart from those of kept, which lie among them.
	gone, kept extent
	// apply makes the change in a tree. In a text the atoms touched are deleted, and
	// then retext, if set, changes other pieces.
	apply  func(*draft)
	retext func(pieces []string)
}

// parts returns the extents that the edit touches.
func (e edit) parts() [2]extent {
	if e.kept.len() == 0 {
		return [2]extent{e.gone}
	}
	return [2]extent{{e.gone.from, e.kept.from}, {e.kept.to, e.gone.to}}
}

func (e edit) size() int { return e.gone.len() - e.kept.len() }

// A manner is a set of ways to take code away. That the failure needs some code when
// it is taken away in one manner need not mean that it does in another: a variable
// that cannot become a constant may well become an argument.
type manner uint8

const (
	cutting manner = 1 << iota
	cuttingOnly
	hoisting
	exposing
	makingArguments
	makingConstants
	rewriting
)

// A pass is one kind of edit.
type pass struct {
	doing string // for the progress display
	edits func(*reduction, *version) []edit
	// manner is how the pass takes code away; learnsFrom has the manners whose misses predict its own.
	manner, learnsFrom manner
	// risk is set for a pass that reshapes code and takes none away. It is the chance,
	// before anything is known, that one of its edits loses the failure.
	risk          float64
	keepsDeadCode bool
	// maxMisses, if not 0, is how many misses in a row make the pass give up.
	maxMisses int
}

// A stage is one way to look at a case, with its passes, the most profitable first.
type stage struct {
	passes []*pass
	// build makes the best version's successor, or nil if the reference refuses it.
	build func(*pass, []edit) *version
	// thorough distrusts inference: every single edit is tested in the end.
	thorough bool
	// done, if set, ends the stage early.
	done func() bool
}
