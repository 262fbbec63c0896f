package diagnose

import (
	"path/filepath"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

func TestAStoredFindingIsNamedWithoutItsDevice(t *testing.T) {
	c, err := corpus.Parse("k.cl", []byte("/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 buffer int[4] 0 0 0 0\narg_in: 1 int 7\n!*/\n"+
		"kernel void k(global int *o, int a) { vstore4(a / 3, 0, o); }\n"))
	if err != nil {
		t.Fatal(err)
	}
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "s.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	recorded, err := st.Record(t.Context(), finding.Finding{
		Device: drivers.Info{Family: "acme", Target: corpus.DefaultTarget()}, Case: c,
		Identity: triage.Identity{Signature: "wrong-code: vstore"}, Evidence: triage.Evidence{Kind: corpus.WrongCode, Cure: "uses vstore"},
		Mismatches: []corpus.Mismatch{{Want: "2", Got: "3"}}, Workaround: finding.Workaround{Searched: true},
	})
	if err != nil {
		t.Fatal(err)
	}
	stored, _, err := st.Reproducer(t.Context(), recorded.Bug)
	if got := Named(stored, nil).Identity.Title; err != nil || got != "Wrong result from division (integer): 3 instead of 2" {
		t.Errorf("the title is %q: %v", got, err)
	}
}
