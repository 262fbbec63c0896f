package diagnose

import (
	"cmp"
	"context"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// Import stores a confirmed failure of a user's kernel. If its bug has no
// reproducer, it spends up to budget on making one. A hang is never reduced
// here, since each step costs a time-out.
func (l *Lab) Import(ctx context.Context, st *store.Store, t Trial, budget time.Duration) (store.Recorded, error) {
	if budget <= 0 || t.Result.Verdict == corpus.Hang {
		return st.Record(ctx, t.Hit())
	}
	if t.Result.Verdict == corpus.WrongCode {
		return l.importWrongCode(ctx, st, t, budget)
	}
	recorded, err := st.Record(ctx, t.Hit())
	if err != nil {
		return recorded, err
	}
	if bug, err := st.Bug(ctx, recorded.Bug); err != nil || bug.Reduced {
		return recorded, err
	}
	d, err := l.dossierWithin(ctx, t, budget)
	if d == nil {
		return recorded, err
	}
	return recorded, d.Attach(ctx, st, recorded.Bug)
}

// importWrongCode reduces first, since only the cure says which bug it is.
func (l *Lab) importWrongCode(ctx context.Context, st *store.Store, t Trial, budget time.Duration) (store.Recorded, error) {
	hit := t.Hit()
	d, failure := l.dossierWithin(ctx, t, budget)
	if d != nil {
		hit.Identity, hit.Evidence.Cure = d.Identity, d.Cure.Key
	}
	recorded, err := st.Record(context.WithoutCancel(ctx), hit)
	if err != nil || d == nil {
		return recorded, cmp.Or(err, failure)
	}
	return recorded, d.Attach(ctx, st, recorded.Bug)
}

// dossierWithin returns nil if the reduction does not finish in time.
func (l *Lab) dossierWithin(ctx context.Context, t Trial, budget time.Duration) (*Dossier, error) {
	bounded, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	r, err := l.Reduce(bounded, t, ReduceOptions{})
	if err != nil && bounded.Err() == nil {
		return nil, err
	}
	if err != nil || !r.Finished {
		return nil, ctx.Err()
	}
	d, err := l.Describe(ctx, t, r)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return d, nil
}
