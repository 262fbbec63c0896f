package report

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

func TestAFindingComesOutOfTheStoreAsItWentIn(t *testing.T) {
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "s.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	f := finding.Finding{
		Device: drivers.Info{ID: "cc-2", Family: "cc", Build: "b2"}, Case: load(t, "abs-min-compare"),
		Identity: triage.Identity{Signature: "crash: boom", Title: "first message"}, Evidence: triage.Evidence{Kind: corpus.Crash},
	}
	recorded, err := st.Record(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	f.Identity.Title, f.OptDisable = "the reproducer's message", corpus.OK
	f.Elsewhere = []finding.Retest{{Device: drivers.Info{ID: "cc-1", Family: "cc", Build: "b1", Version: "1"}, Result: finding.Passes}}
	f.Attach("before.ll", []byte("define void @k()"))
	f.Attach("../outside", []byte("from a store that is not ours"))
	if err := st.Attach(t.Context(), recorded.Bug, f); err != nil {
		t.Fatal(err)
	}
	detail, err := st.Detail(t.Context(), recorded.Bug)
	if err != nil {
		t.Fatal(err)
	}
	doc := NewDocument(detail)
	for _, want := range []string{"# the reproducer's message", "`-cl-opt-disable` it passes", "| cc-1 | 1 | passes |"} {
		if !strings.Contains(doc.Markdown, want) {
			t.Errorf("no %q in\n%s", want, doc.Markdown)
		}
	}
	var names []string
	for _, file := range doc.Files {
		names = append(names, file.Name)
	}
	if want := []string{"report.md", "repro.cl", "repro.c", "before.ll"}; !slices.Equal(names, want) {
		t.Errorf("the files are %q, want %q", names, want)
	}
}
