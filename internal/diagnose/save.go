package diagnose

import (
	"context"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

// Hit is the reduced case as the store keeps it, named by its cure.
func (d *Dossier) Hit() store.Hit {
	hit := d.Trial.Hit()
	hit.Identity, hit.Evidence = d.Identity, d.evidence()
	return hit
}

// Save stores a reduction made outside a campaign. One that was cut short is only a hit.
func (d *Dossier) Save(ctx context.Context, st *store.Store) (store.Recorded, error) {
	recorded, err := st.Record(ctx, d.Hit())
	if err != nil || !d.Finished || d.Identity.Signature == triage.Unsorted {
		return recorded, err
	}
	return recorded, d.Attach(ctx, st, recorded.Bug)
}

// Attach makes the reduction a stored bug's reproducer, with its results on other devices.
func (d *Dossier) Attach(ctx context.Context, st *store.Store, bugID string) error {
	reduction := store.Reduction{Hit: d.Hit(), CureAll: d.Cure.CureAll, OptDisable: d.optDisable(), Workaround: d.workaround()}
	if err := st.Attach(ctx, bugID, reduction); err != nil {
		return err
	}
	for _, t := range append([]Trial{d.Trial}, d.Others...) {
		trial := store.Trial{
			Device: t.Device.Info(), Result: d.resultOf(t), Verdict: t.Result.Verdict, Detail: t.Result.Message,
			Repeats: t.Repeats, Attempts: t.Attempts,
		}
		if err := st.RecordTrial(ctx, bugID, trial); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dossier) resultOf(t Trial) store.Result {
	switch {
	case sameFailure(d.Trial, t):
		return store.Fails
	case t.Failed():
		return store.Differs
	case t.Result.Verdict == corpus.OK:
		return store.Passes
	}
	return store.Skipped
}
