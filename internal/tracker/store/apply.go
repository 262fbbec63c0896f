package store

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
)

// Apply joins a delta that Changes made, or refuses all of it with ErrBadDelta.
// What comes in as Knowledge is not sent on by Changes.
func (s *Store) Apply(ctx context.Context, scope Scope, delta []byte) error {
	refused, err := s.ApplyAll(ctx, scope, [][]byte{delta})
	return errors.Join(append(refused, err)...)
}

// ApplyAll is Apply for many deltas, which it checks on every core and joins in one
// transaction. It passes over the bad ones, and returns an ErrBadDelta for each.
func (s *Store) ApplyAll(ctx context.Context, scope Scope, deltas [][]byte) (refused []error, err error) {
	records, facts, refused := make([][]record, len(deltas)), make([][]fact, len(deltas)), make([]error, len(deltas))
	onEveryCore(len(deltas), func(i int) { records[i], refused[i] = parseDelta(deltas[i]) })
	surplus, err := view(ctx, s, func(t *tx) (map[hitRank]bool, error) { return t.surplus(slices.Concat(records...)) })
	if err != nil {
		return nil, err
	}
	onEveryCore(len(deltas), func(i int) {
		if refused[i] == nil {
			facts[i], refused[i] = checkDelta(scope, slices.DeleteFunc(records[i], func(r record) bool {
				rank, isHit := r.rank()
				return isHit && surplus[rank]
			}))
		}
	})
	var good [][]byte
	misranked := false
	for i, delta := range deltas {
		if refused[i] == nil {
			good = append(good, delta)
		} else if records[i] != nil && len(surplus) > 0 {
			misranked = true
		}
	}
	if misranked {
		// The hits of a refused delta may have taken the places of good ones.
		var more []error
		more, err = s.ApplyAll(ctx, scope, good)
		refused = append(refused, more...)
	} else if all := slices.Concat(facts...); len(all) > 0 {
		err = s.join(ctx, scope, all)
	}
	return slices.DeleteFunc(refused, func(err error) bool { return err == nil }), err
}

func onEveryCore(n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait()
}

// A hitRank is what decides a hit's place in its bug's sample.
type hitRank struct {
	bug, id string
	size    int
}

func (r record) rank() (rank hitRank, isHit bool) {
	if len(r) != 1+len(hits.columns) || r[0] != hits.name {
		return rank, false
	}
	f := fact{table: hits, cells: r[1:]}
	size, err := strconv.Atoi(f.cell("size"))
	return hitRank{f.cell("bug"), f.cell("id"), size}, err == nil
}

// surplus finds the hits for which their bug's sample has no room. On a farm that
// is most of them, and unpacking them would be most of a hub's work. They are still counted.
func (t *tx) surplus(records []record) (map[hitRank]bool, error) {
	offered, surplus := map[string][]hitRank{}, map[hitRank]bool{}
	for _, r := range records {
		if rank, isHit := r.rank(); isHit {
			offered[rank.bug] = append(offered[rank.bug], rank)
		}
	}
	for bug, ranks := range offered {
		var room int
		err := t.scan("SELECT iif(EXISTS (SELECT 1 FROM bugs WHERE id = ?1 AND class != 'unsorted'), ?2, ?3)", args{bug, sampleSize, maxWaiting}, &room)
		if err != nil {
			return nil, err
		}
		kept, err := collect(t, func(r *hitRank) args { return args{&r.bug, &r.id, &r.size} }, "SELECT bug, id, size FROM hits WHERE bug = ?", bug)
		if err != nil {
			return nil, err
		}
		ranks = append(ranks, kept...)
		slices.SortFunc(ranks, func(a, b hitRank) int { return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(a.id, b.id)) })
		ranks = slices.Compact(ranks)
		for _, rank := range ranks[min(room, len(ranks)):] {
			surplus[rank] = true
		}
	}
	return surplus, nil
}
