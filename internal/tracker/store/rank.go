package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// rankOf is lower for a bug that is more worth a maintainer's time: an open one before the rest, then one
// that is surely a bug, then a current one, then the more severe, then one that came back, then a reduced one.
func rankOf(b Bug) (rank int) {
	preferring := func(preferred bool) {
		if rank *= 2; !preferred {
			rank++
		}
	}
	preferring(b.Status.IsOpen())
	preferring(!b.Disputed && !b.Unsorted)
	preferring(b.Current)
	for _, severity := range finding.Severities() {
		preferring(b.Severity == severity)
	}
	preferring(b.Status == CameBack)
	preferring(b.Reduced)
	return rank
}

// WorstFirst compares bugs in the order "worst".
func WorstFirst(a, b Bug) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), b.First.Compare(a.First), cmp.Compare(b.ID, a.ID))
}

// showsInCurrent reports whether one of a family's current builds has shown a bug.
func (t *tx) showsInCurrent(builds []Build, retests []finding.Retest) (bool, error) {
	var text string
	var upkeep []drivers.Upkeep
	if err := cmp.Or(t.scan("SELECT upkeep FROM self", nil, &text), json.Unmarshal([]byte(text), &upkeep)); err != nil {
		return false, err
	}
	// Many nightly builds share a version, and so a standing.
	var versions []drivers.Info
	for _, b := range builds {
		if !slices.ContainsFunc(versions, func(v drivers.Info) bool { return v.Version == b.Version }) {
			versions = append(versions, drivers.Info{Family: b.Family, Version: b.Version})
		}
	}
	for i, standing := range drivers.Standings(versions, upkeep) {
		if standing == drivers.Current && slices.ContainsFunc(retests, func(r finding.Retest) bool {
			return r.Result.HasBug() && r.Device.Family == versions[i].Family && r.Device.Version == versions[i].Version
		}) {
			return true, nil
		}
	}
	return false, nil
}

// SetUpkeep gives the store the configuration's word on which builds are current. It writes only if that has changed.
func (s *Store) SetUpkeep(ctx context.Context, upkeep []drivers.Upkeep) error {
	text, err := json.Marshal(upkeep)
	if err != nil {
		return err
	}
	stored, err := list(ctx, s, single[string], "SELECT upkeep FROM self")
	if err != nil || stored[0] == string(text) {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		return cmp.Or(t.exec("UPDATE self SET upkeep = ?", string(text)), t.unsettleAll())
	})
}
