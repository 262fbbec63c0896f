package campaign

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const (
	// keepEvery is how often a family adds its most novel case to the corpus.
	keepEvery = 10 * time.Second
	// rereadEvery is how often the corpus is read for what other campaigns have added.
	rereadEvery = 5 * time.Minute
	// maxPieces bounds those that come from reproducers; the oldest give way.
	maxPieces = 512
)

// A collection is a family's corpus while a campaign runs: what new cases are made from.
type collection struct {
	mu sync.Mutex
	// recipes are the notes of cases that had untried pairs.
	recipes []map[string]string
	// pieces come from real kernels, and nearBugs from reproducers.
	pieces, nearBugs []generator.Piece
	// retired holds the pieces of cases that have failed. Such a piece mostly brings its own bug back.
	retired map[generator.Piece]bool
	// novel is the case with the most untried pairs since one was last kept.
	novel   map[string]string
	untried int

	// Only sync uses the rest.
	keptAt, readAt time.Time
	// studied holds the bugs whose reproducers have been read.
	studied map[string]bool
}

// offer is told of a case that passed, and that had so many untried pairs.
func (k *collection) offer(m member, untried int) {
	if !slices.Contains(m.Features, denseCode) {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if untried > k.untried {
		k.novel, k.untried = m.Case.Notes, untried
	}
}

// recipe returns the one that a random number stands for, or nil if there is none.
func (k *collection) recipe(draw uint64) map[string]string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.recipes) == 0 {
		return nil
	}
	return k.recipes[draw%uint64(len(k.recipes))]
}

// somePieces returns those from real kernels, or those from reproducers.
func (k *collection) somePieces(nearBugs bool) []generator.Piece {
	k.mu.Lock()
	defer k.mu.Unlock()
	if nearBugs {
		return k.nearBugs
	}
	return k.pieces
}

// strike notes that a case with these pieces has failed.
func (k *collection) strike(pieces []generator.Piece) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range pieces {
		if slices.Contains(k.nearBugs, p) || slices.Contains(k.pieces, p) {
			k.retired[p] = true
		}
	}
	k.retire()
}

// retire is called with the lock held. Batches may still be reading the old lists.
func (k *collection) retire() {
	out := func(p generator.Piece) bool { return k.retired[p] }
	k.nearBugs, k.pieces = slices.DeleteFunc(slices.Clone(k.nearBugs), out), slices.DeleteFunc(slices.Clone(k.pieces), out)
}

// syncCorpus stores a family's most novel case, and reads what is new in the store. The last call stores it however young it is.
func (f *family) syncCorpus(ctx context.Context, st *store.Store, last bool) error {
	k := &f.corpus
	if last || time.Since(k.keptAt) >= keepEvery {
		if err := k.keep(ctx, st, f.name); err != nil || last {
			return err
		}
	}
	if time.Since(k.readAt) >= rereadEvery {
		if err := k.read(ctx, st, f.name); err != nil {
			return err
		}
	}
	for _, bug := range f.known() {
		if bug.Reduced && !k.studied[bug.ID] {
			r, _, err := st.Reproducer(ctx, bug.ID)
			if err != nil {
				return err
			}
			k.studied[bug.ID] = true
			f.study(r.Case, bug.Kind)
		}
	}
	return nil
}

func (k *collection) keep(ctx context.Context, st *store.Store, family string) error {
	k.mu.Lock()
	notes := k.novel
	k.novel, k.untried, k.keptAt = nil, 0, time.Now()
	if notes != nil {
		k.recipes = append(k.recipes, notes)
	}
	k.mu.Unlock()
	if notes == nil {
		return nil
	}
	text, _ := json.Marshal(notes) // strings cannot fail
	return st.AddSpecimens(ctx, family, store.Specimen{Form: store.Recipe, Text: string(text)})
}

func (k *collection) read(ctx context.Context, st *store.Store, family string) error {
	specimens, err := st.Specimens(ctx, family)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.recipes, k.pieces, k.readAt = nil, nil, time.Now()
	for _, s := range specimens {
		var notes map[string]string
		if s.Form == store.Piece {
			k.pieces = append(k.pieces, generator.Piece(s.Text))
		} else if json.Unmarshal([]byte(s.Text), &notes) == nil {
			k.recipes = append(k.recipes, notes)
		}
	}
	k.retire()
	return nil
}

// study learns from a bug's reproducer what to avoid, and what to try with a change: bugs live near bugs.
func (f *family) study(c *corpus.Case, kind corpus.Verdict) {
	if c == nil || c.CheckSealed() != nil {
		return
	}
	target := f.devices[0].info.Target
	if kind == corpus.WrongCode {
		f.learnPattern(generator.FeedsOf(c, target))
	}
	pieces := generator.PiecesOf(c, target)
	k := &f.corpus
	k.mu.Lock()
	defer k.mu.Unlock()
	k.nearBugs = slices.Concat(k.nearBugs, pieces)
	k.nearBugs = k.nearBugs[max(len(k.nearBugs)-maxPieces, 0):]
	k.retire()
}

func (f *family) learnPattern(feeds []generator.Feed) {
	for _, d := range f.devices {
		d.coverage.learn(feeds)
	}
}

// storePieces adds the pieces of the user's kernels to each family's corpus.
func (c *Campaign) storePieces(ctx context.Context) error {
	var specimens []store.Specimen
	for _, s := range c.conf.Samples {
		if s.Case != nil && !s.stored {
			for _, p := range generator.PiecesOf(s.Case, corpus.DefaultTarget()) {
				specimens = append(specimens, store.Specimen{Form: store.Piece, Text: string(p)})
			}
		}
	}
	for _, d := range c.devices {
		if len(specimens) > 0 && d == d.family.devices[0] {
			if err := c.conf.Store.AddSpecimens(ctx, d.family.name, specimens...); err != nil {
				return err
			}
		}
	}
	return nil
}
