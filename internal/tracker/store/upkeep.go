package store

import (
	"cmp"
	"context"
	"time"

	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/triage"
)

// Retention says which hits Prune removes: those older than MaxAge, except the
// Keep smallest of each bug.
type Retention struct {
	Keep   int           // 0 for 1
	MaxAge time.Duration // 0 for 90 days
}

// Prune removes old hits and returns how many. The curves of campaigns and the
// agents that have been silent for as long go too. Reproducers, counts and
// decisions are never removed.
func (s *Store) Prune(ctx context.Context, r Retention) (removed int64, err error) {
	err = s.write(ctx, func(t *tx) error {
		limit := micros(t.now.Add(-cmp.Or(r.MaxAge, 90*24*time.Hour)))
		removed, err = t.change(`DELETE FROM hits WHERE at < ? AND id NOT IN (
			SELECT id FROM hits AS h WHERE h.bug = hits.bug ORDER BY size, id LIMIT +?)`, limit, max(r.Keep, 1))
		if err != nil {
			return err
		}
		return t.exec(`
			DELETE FROM sorted WHERE at < ?;
			DELETE FROM agents WHERE heard < ?;
			DELETE FROM progress WHERE campaign IN (SELECT id FROM campaigns WHERE heard < ?);
			DELETE FROM blobs WHERE id NOT IN blob_uses`, limit, limit, limit)
	})
	return removed, err
}

// A Rename returns a finding with the identity that it would get today.
type Rename func(finding.Finding) finding.Finding

// Resign works out again, from their evidence, the signatures that an older
// version of triage made, and returns how many came out differently. A new
// signature becomes an alias, so a bug keeps its id and its history.
func (s *Store) Resign(ctx context.Context, rename Rename) (changed int, err error) {
	return s.resign(ctx, triage.Version, rename)
}

func (s *Store) resign(ctx context.Context, version int, rename Rename) (changed int, err error) {
	stale, err := list(ctx, s, single[string], "SELECT bug FROM signatures WHERE version < ?", version)
	for _, id := range stale {
		var differs bool
		err := s.write(ctx, func(t *tx) (err error) {
			differs, err = t.resign(id, version, rename)
			return err
		})
		if err != nil {
			return changed, err
		}
		if differs {
			changed++
		}
	}
	return changed, err
}

func (t *tx) resign(id string, version int, rename Rename) (differs bool, err error) {
	bug, err := t.bug(id)
	if err != nil {
		return false, err
	}
	r, _, err := t.reproducer(bug.ID)
	if err != nil {
		return false, err
	}
	// The version is this file's own note of work done, so it does not go through put.
	if err := t.exec("UPDATE signatures SET version = ? WHERE bug = ?", version, id); err != nil || r.ID == "" || bug.Unsorted {
		return false, err
	}
	h := rename(r)
	if h.Unsorted() || h.Identity.Signature == "" {
		return false, nil
	}
	if r.Reduced && h.Identity != r.Identity {
		if err := t.retitle(r.ID, h); err != nil {
			return false, err
		}
	}
	if t.dirty[id] = true; bugOf(h) == id {
		return false, nil
	}
	h.Device.Build = "" // nothing was run
	if err := t.introduce(h, version); err != nil {
		return false, err
	}
	return true, t.alias(bugOf(h), id)
}

// retitle replaces the evidence of a reproducer, which holds the title of its bug.
func (t *tx) retitle(reproducerID string, r finding.Finding) error {
	var bug string
	if err := t.scan("SELECT bug FROM reproducers WHERE id = ?", args{reproducerID}, &bug); err != nil {
		return err
	}
	source, evidence, err := packHit(r)
	if err != nil {
		return err
	}
	return t.put(reproducers.fact(bug, reproducerID, stamp(t.now), num(sizeOf(r)), r.Evidence.Cure, flag(r.CureAll), source.id, evidence.id).with(source, evidence))
}
