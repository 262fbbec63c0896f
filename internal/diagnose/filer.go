package diagnose

import (
	"context"
	"fmt"

	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

// A Filer is the one way for a finding into the store, and so the one place
// where the user's suppressions hold.
type Filer struct {
	Store *store.Store
	Rules *triage.Rules
	// Campaign, if set, is the one that the hits count under.
	Campaign *store.Campaign
}

// Filed says what became of a finding. It is zero if the finding was not filed.
type Filed struct {
	store.Recorded
	Title string
	// Suppressed is set if the configuration kept it out of the store.
	Suppressed bool
	// Reproducer is set if it has become its bug's reproducer.
	Reproducer bool
}

// A StoreError is the store's, where a device's might have been expected.
type StoreError struct{ error }

func (e StoreError) Unwrap() error { return e.error }

// Suppresses reports whether today's configuration hides a finding's bug.
func (fl *Filer) Suppresses(f finding.Finding) bool { return fl.Rules.Sign(f.Evidence).Suppressed }

// File stores a finding, even if ctx has ended. If the finding repeats a stored
// hit, no new hit is counted: one that waits unsorted moves to the finding's
// bug, which takes a Campaign, and any other's bug becomes one with it.
func (fl *Filer) File(ctx context.Context, f finding.Finding, stored *finding.Finding) (filed Filed, err error) {
	ctx, filed.Title = context.WithoutCancel(ctx), f.Identity.Title
	if filed.Suppressed = fl.Suppresses(f); filed.Suppressed {
		if stored != nil && stored.Unsorted() {
			err = fl.Campaign.Dismiss(ctx, stored.ID)
		}
	} else if filed.Recorded, err = fl.count(ctx, f, stored); err == nil && f.Reduced && !f.Unsorted() {
		if filed.Reproducer, err = fl.wantsReproducer(ctx, f); err == nil {
			err = fl.Store.Attach(ctx, filed.Bug, f)
		}
	}
	if err != nil {
		return filed, StoreError{err}
	}
	return filed, nil
}

func (fl *Filer) count(ctx context.Context, f finding.Finding, stored *finding.Finding) (store.Recorded, error) {
	switch {
	case stored != nil && stored.Unsorted():
		return fl.Campaign.Sort(ctx, stored.ID, f)
	case stored != nil:
		bug, err := fl.Store.Bug(ctx, store.BugID(stored.Device.Family, stored.Identity.Signature))
		return store.Recorded{Bug: bug.ID, Hit: stored.ID}, err
	case fl.Campaign != nil:
		return fl.Campaign.Record(ctx, f)
	}
	return fl.Store.Record(ctx, f)
}

// wantsReproducer reports whether the store would keep a finding as its bug's reproducer, once it is reduced.
func (fl *Filer) wantsReproducer(ctx context.Context, f finding.Finding) (bool, error) {
	if fl.Suppresses(f) {
		return false, nil
	}
	has, err := fl.Store.HasReproducer(ctx, f)
	if err != nil {
		return false, StoreError{fmt.Errorf("looking for a reproducer: %w", err)}
	}
	return !has, nil
}

// FileRetest stores what a build did with a bug's reproducer.
func (fl *Filer) FileRetest(ctx context.Context, bugID string, r finding.Retest) error {
	return fl.Store.RecordRetest(ctx, bugID, r)
}
