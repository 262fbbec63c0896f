package store

import "context"

// ApplyAll is Apply for many deltas, in one transaction. It passes over the
// bad ones, and returns an ErrBadDelta for each.
func (s *Store) ApplyAll(ctx context.Context, scope Scope, deltas [][]byte) (refused []error, err error) {
	var all []fact
	for _, delta := range deltas {
		facts, err := readDelta(scope, delta)
		if err != nil {
			refused = append(refused, err)
		}
		all = append(all, facts...)
	}
	if len(all) == 0 {
		return refused, nil
	}
	return refused, s.join(ctx, scope, all)
}
