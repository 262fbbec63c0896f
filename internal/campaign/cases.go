package campaign

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// numbers hands out the case numbers that all the devices of a steered campaign draw on.
type numbers struct {
	conf *Config
	mu   sync.Mutex
	next uint64
	// returned holds numbers that a device took and could not run.
	returned []uint64
}

func (n *numbers) take(ctx context.Context, count int) []uint64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	reused := min(count, len(n.returned))
	taken := append([]uint64(nil), n.returned[:reused]...)
	n.returned = n.returned[reused:]
	for len(taken) < count {
		number, ok := n.next, true
		if n.next++; n.conf.Next != nil {
			number, ok = n.conf.Next(ctx)
		}
		if !ok {
			break
		}
		taken = append(taken, number)
	}
	return taken
}

func (n *numbers) giveBack(taken []uint64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.returned = append(n.returned, taken...)
}

// Streams of choices that are drawn from a case's number.
const (
	seedStream = iota
	shapeStream
	kindStream
	variantStream
)

// draw is a random number that depends only on the campaign's seed, the case and the stream.
// Shards never share a case, whatever their number.
func (c *Campaign) draw(number, stream uint64) uint64 {
	global := number*uint64(c.conf.Shards) + uint64(c.conf.Shard)
	return rand.NewPCG(c.conf.Seed, global<<2|stream).Uint64()
}

// A member is one case of a batch.
type member struct {
	*generator.Result
	number uint64
}

// Of every originSlots cases of a steered campaign, so many are made from the corpus.
const (
	originSlots   = 16
	relativeSlots = 2 // relatives of a kept case
	nearBugSlots  = 1 // with pieces of reproducers
	pieceSlots    = 2 // with pieces of real kernels
)

// generate makes the case with a number. k is nil in a fixed campaign.
func (c *Campaign) generate(number uint64, o generator.Options, k *collection) (member, error) {
	seed, kind := c.draw(number, seedStream), c.draw(number, kindStream)
	m := member{number: number}
	var err error
	if samples := c.conf.Samples; len(samples) > 0 && kind%2 == 0 {
		// A sample that does not suit this device gives way to a fresh case.
		if m.Result, err = samples[kind/2%uint64(len(samples))].vary(seed, o); err == nil {
			return m, nil
		}
	}
	o.Invalid = c.conf.Invalid && kind%8 == 1
	switch slot := kind >> 8 % originSlots; {
	case k == nil:
	case slot < relativeSlots:
		// A kept case that does not suit this device, or this pack, gives way to a fresh one.
		if m.Result, err = generator.Vary(k.recipe(kind>>16), seed, o); err == nil {
			return m, nil
		}
	case slot < relativeSlots+nearBugSlots+pieceSlots:
		o.Pieces = k.somePieces(slot < relativeSlots+nearBugSlots)
	}
	m.Result, err = generator.Generate(seed, o)
	return m, err
}

// A Sample is something to vary: a case, or a stream of choices from go-fuzz.
type Sample struct {
	Case    *corpus.Case
	Choices []byte
	// stored marks a reproducer.
	stored bool
}

func (s Sample) vary(seed uint64, o generator.Options) (*generator.Result, error) {
	o.Shape, o.Weights = 0, nil
	if s.Case != nil {
		return generator.Mutate(s.Case, seed, o)
	}
	// Half of the time the stream is used as it is, and otherwise with one choice changed.
	choices := append([]byte(nil), s.Choices...)
	if seed%2 == 1 && len(choices) > 0 {
		choices[seed>>16%uint64(len(choices))] = byte(seed >> 8)
	}
	return generator.FromBytes(choices, o)
}

// maxChoices bounds a stream of choices; go-fuzz's own inputs are at most this large.
const maxChoices = 1 << 20

// ReadSamples reads a directory tree: .cl files through load, and files with no
// extension, which is how go-fuzz names its own, as streams of choices.
// It reports the files that it cannot use to skip.
func ReadSamples(dir string, load func(path string) (*corpus.Case, error), skip func(error)) ([]Sample, error) {
	var samples []Sample
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return filepath.SkipDir
		case entry.IsDir():
			return nil
		}
		var sample Sample
		switch filepath.Ext(path) {
		case ".cl":
			sample.Case, err = load(path)
		case "":
			sample.Choices, err = readChoices(path)
		default:
			return nil
		}
		if err != nil {
			skip(err)
		} else {
			samples = append(samples, sample)
		}
		return nil
	})
	if err == nil && len(samples) == 0 {
		err = errors.New(dir + " holds no usable .cl file and no go-fuzz input")
	}
	return samples, err
}

func readChoices(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxChoices {
		return nil, fmt.Errorf("%s: a stream of choices is a plain file of at most 1 MiB", path)
	}
	return os.ReadFile(path)
}

// StoredSamples returns a store's reproducers as samples.
func StoredSamples(ctx context.Context, st *store.Store) ([]Sample, error) {
	bugs, err := st.Bugs(ctx, store.Query{})
	if err != nil {
		return nil, err
	}
	var samples []Sample
	for _, bug := range bugs {
		r, reduced, err := st.Reproducer(ctx, bug.ID)
		if err != nil {
			return nil, err
		}
		if reduced && r.Reference == corpus.OK && r.Case.CheckSealed() == nil {
			samples = append(samples, Sample{Case: r.Case, stored: true})
		}
	}
	return samples, nil
}
