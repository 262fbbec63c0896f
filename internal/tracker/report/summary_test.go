package report

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

func TestANight(t *testing.T) {
	ctx := t.Context()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	st, err := store.Open(ctx, filepath.Join(t.TempDir(), "test.db"))
	check(err)
	defer st.Close()
	build := func(version string) drivers.Info {
		return drivers.Info{ID: "cc-" + version, Family: "cc", Vendor: "v", Version: version, Build: version}
	}
	hit := func(title, version string) string {
		r, err := st.Record(ctx, finding.Finding{
			Device: build(version), Case: &corpus.Case{Source: version}, Identity: triage.Identity{Signature: "crash: " + title, Title: title},
			Evidence: triage.Evidence{Kind: corpus.Crash, Family: "cc"},
		})
		check(err)
		return r.Bug
	}
	fix := func(id string) {
		check(st.RecordRetest(ctx, id, finding.Retest{Device: build("2"), Result: finding.Passes, Verdict: corpus.OK}))
	}
	hit("old", "1")
	mended := hit("mended", "1")
	fix(hit("back", "1"))
	time.Sleep(5 * time.Millisecond)
	evening := time.Now()
	time.Sleep(5 * time.Millisecond)
	hit("old", "3")
	hit("back", "3")
	hit("a <b> | @c\x1b[2J", "3")
	fix(mended)
	_, err = st.Update(ctx, hit("worse", "3"), store.Change{Severity: new(finding.High)})
	check(err)
	hit("latest", "3")

	s, err := Summarise(ctx, st, evening)
	check(err)
	if text := s.Text(); !strings.Contains(text, "3 new, 1 came back, 1 fixed") || strings.Contains(text, "old") || strings.Contains(text, "\x1b") {
		t.Errorf("text:\n%s", text)
	}
	if !regexp.MustCompile(`\nNew\n  \w+ +high +cc +crash +worse\n`).MatchString(s.Text()) {
		t.Errorf("the worst bug is not first:\n%s", s.Text())
	}
	if text := s.Markdown(); !strings.Contains(text, `| crash | a &lt;b> \| @&#8203;c |`) {
		t.Errorf("Markdown:\n%s", text)
	}
}

func TestPost(t *testing.T) {
	var got struct {
		Text string
		New  []store.Bug
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		} else if err := json.NewDecoder(r.Body).Decode(&got); err != nil {
			t.Error(err)
		}
	}))
	s := &Summary{New: []store.Bug{{ID: "ab", Title: "<!channel>"}}}
	if err := s.Post(t.Context(), server.URL, ""); err != nil || len(got.New) != 1 || !strings.Contains(got.Text, "&lt;!channel&gt;") {
		t.Errorf("%v: %+v", err, got)
	}
	if err := s.Post(t.Context(), server.URL+"/moved", "text"); err == nil || !strings.Contains(err.Error(), "307") {
		t.Errorf("a redirection: %v", err)
	}
	server.Close()
	if err := s.Post(t.Context(), server.URL+"/secret", "markdown"); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("no server: %v", err)
	}
}
