package dashboard

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

const hostile = `"'></title></code><script>alert(1)</script>/../?#%` + "\x1b[2J\a"

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func emptyStore(t *testing.T) *store.Store {
	st := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "test.db")))
	t.Cleanup(func() { st.Close() })
	return st
}

func hit(d drivers.Info, kind corpus.Verdict, text string) finding.Finding {
	return finding.Finding{
		Device: d, Case: &corpus.Case{Source: "kernel void k(global int *o) { *o = 1; } // " + text + "\n"},
		Identity:   triage.Identity{Signature: string(kind) + ": " + text, Title: text, Advice: text, Link: text},
		Evidence:   triage.Evidence{Kind: kind, Outcome: drivers.Outcome{Log: text, Backtrace: []drivers.Frame{{Module: text, Symbol: text}}}},
		Mismatches: []corpus.Mismatch{{Type: corpus.Type{Scalar: corpus.Int, Lanes: 1}, Want: "1", Got: text}},
	}
}

// filledStore has one bug, whose id it returns, in which every text is hostile, and so many plain ones.
func filledStore(t *testing.T, plain int) (*store.Store, string) {
	ctx, st := t.Context(), emptyStore(t)
	c := must(st.Begin(ctx, store.Plan{Host: hostile, Generator: hostile}))
	t.Cleanup(func() { runtime.KeepAlive(c) }) // a campaign that is collected looks interrupted
	pocl := drivers.Info{ID: "pocl-3.1", Vendor: "PoCL", Family: "pocl-cpu", Build: "a", Version: "3.1"}
	for i := range plain {
		must(c.Record(ctx, hit(pocl, corpus.Crash, fmt.Sprint("plain ", i))))
	}
	c.CountRuns(pocl, corpus.OK, 1950)
	c.CountRuns(pocl, corpus.Crash, 50)

	d := drivers.Info{ID: hostile, Vendor: hostile, Family: hostile, Build: hostile, Version: hostile, Label: hostile, Name: hostile}
	h := hit(d, corpus.WrongCode, hostile)
	id := must(c.Record(ctx, h)).Bug
	c.SetHealth(d, store.Sick, hostile)
	check(errors.Join(
		c.Flush(ctx),
		st.Attach(ctx, id, withWorkaround(h, hostile)),
		st.RecordRetest(ctx, id, finding.Retest{Device: pocl, Result: finding.Passes, Detail: hostile}),
		st.HearAgent(ctx, store.Agent{Name: hostile, Host: hostile, Version: hostile, Devices: []string{hostile}, Heard: time.Now()}),
		st.AddSuspect(ctx, store.Suspect{Key: hostile, Device: d, Reason: hostile, Time: time.Now()}),
	))
	must(st.Update(ctx, id, store.Change{Note: new(hostile), URL: new(`https://tracker.example/"><script>alert(1)</script>`)}))
	return st, id
}

// request sends a request, with headers given as "Name: value".
func request(h http.Handler, method, path, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "http://localhost:8080"+path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if r.Header.Set(name, value); name == "Host" {
			r.Host = value
		}
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func expect(t *testing.T, w *httptest.ResponseRecorder, status int, texts ...string) {
	t.Helper()
	if w.Code != status {
		t.Errorf("status %d, want %d: %.300s", w.Code, status, w.Body)
	}
	for _, text := range texts {
		if !strings.Contains(w.Body.String(), text) {
			t.Errorf("no %q in %.3000s", text, w.Body)
		}
	}
}

var links = regexp.MustCompile(`(?:href|src)="([^"#][^"]*)"`)

func TestEveryLinkWorksAndTextStaysText(t *testing.T) {
	st, _ := filledStore(t, 1)
	h := New(st, Options{})
	seen, pages := map[string]bool{"/": true}, 0
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		w := request(h, "GET", path, "")
		if strings.ContainsAny(w.Body.String(), "\x1b\a") && w.Header().Get("Content-Disposition") == "" {
			t.Errorf("%s holds a control character", path)
		}
		if expect(t, w, http.StatusOK); !strings.HasPrefix(w.Header().Get("Content-Type"), "text/html") {
			continue
		}
		if pages++; strings.Contains(w.Body.String(), "<script>") {
			t.Errorf("%s holds a script", path)
		}
		if twin := request(h, "GET", "/api"+path, ""); path != "/" && path[1] != '?' && (twin.Code != http.StatusOK || !json.Valid(twin.Body.Bytes())) {
			t.Errorf("/api%s: %d %s", path, twin.Code, twin.Body)
		}
		for _, m := range links.FindAllStringSubmatch(w.Body.String(), -1) {
			link := html.UnescapeString(m[1])
			if !seen[link] && !strings.HasPrefix(link, "https://tracker.example/") && (!strings.Contains(path, "?") || !strings.Contains(link, "?")) {
				seen[link], queue = true, append(queue, link)
			}
		}
	}
	if pages < 11 {
		t.Errorf("only %d pages were reached", pages)
	}
}

func TestAnEmptyStoreSaysWhatToType(t *testing.T) {
	h := New(emptyStore(t), Options{})
	for _, path := range []string{"/", "/bugs", "/campaigns"} {
		expect(t, request(h, "GET", path, ""), http.StatusOK, "clfuzz fuzz")
	}
	expect(t, request(h, "GET", "/farm", ""), http.StatusOK, "clfuzz agent")
	expect(t, request(h, "GET", "/api/bugs", ""), http.StatusOK, `"bugs":[]`)
}

func TestFigures(t *testing.T) {
	st, _ := filledStore(t, pageSize+2)
	h := New(st, Options{})
	must(st.Update(t.Context(), store.BugID("pocl-cpu", "crash: plain 0"), store.Change{Status: new(store.Fixed)}))
	expect(t, request(h, "GET", "/api/vendors/PoCL", ""), http.StatusOK, `"open":51,"new":51,"came_back":0,"fixed":1`, `"runs":2000`)
	expect(t, request(h, "GET", "/", ""), http.StatusOK, `per thousand">25<`)
	expect(t, request(h, "GET", "/metrics", ""), http.StatusOK,
		`clfuzz_bugs{device="pocl-cpu",kind="crash",status="new",vendor="PoCL"} 51`,
		`clfuzz_failures_total{device="pocl-cpu",kind="crash",vendor="PoCL"} 50`,
		"clfuzz_campaigns_running 1", "clfuzz_devices_unwell 1")

	for query, want := range map[string]int{
		"": pageSize, "page=2": 3, "vendor=PoCL&status=open&page=2": 1, "q=plain+51": 1, "kind=hang": 0,
		"vendor=pocl&since=7d&page=2": 2, "family=none": 0,
	} {
		if got := strings.Count(request(h, "GET", "/bugs?"+query, "").Body.String(), `<td class="title">`); got != want {
			t.Errorf("%s: %d rows, want %d", query, got, want)
		}
	}
	expect(t, request(h, "GET", "/bugs?vendor=PoCL&sort=hits", ""), http.StatusOK, `href="/bugs?page=2&amp;sort=hits&amp;vendor=PoCL"`)
	for _, query := range []string{"page=0", "page=99999999999999999999", "sort=x", "show=x", "news=x", "build=x", "status=x", "since=x"} {
		expect(t, request(h, "GET", "/api/bugs?"+query, ""), http.StatusBadRequest, `"error"`)
	}
	for _, path := range []string{"/x", "/bugs/zz", "/vendors/x", "/campaigns/x", "/static/", "/static/..%2ftemplates%2fbug.html"} {
		if w := request(h, "GET", path, ""); w.Code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, w.Code)
		}
	}
}

func TestChanges(t *testing.T) {
	st, id := filledStore(t, 0)
	h := New(st, Options{})
	expect(t, request(h, "POST", "/bugs/"+id, "status=reported&note=two%0D%0Alines"), http.StatusSeeOther)
	expect(t, request(h, "GET", "/api/bugs/"+id, ""), http.StatusOK, `"status":"reported"`, `"two\nlines"`)
	expect(t, request(h, "POST", "/api/bugs/"+id, `{"status": "fixed"}`), http.StatusOK, `"status":"fixed"`)
	for _, body := range []string{`{"staus": "new"}`, `{"url": "javascript:alert(1)"}`, `{"note": "` + strings.Repeat("x", maxBody) + `"}`, "{"} {
		expect(t, request(h, "POST", "/api/bugs/"+id, body), http.StatusBadRequest)
	}
	expect(t, request(h, "GET", "/bugs/"+id, ""), http.StatusOK, `id="attachments"`, `href="/bugs/`+id+`/reduced.ll"`)
	expect(t, request(h, "DELETE", "/api/bugs/"+id, ""), http.StatusMethodNotAllowed, `{"error":"`)
}

func TestGuard(t *testing.T) {
	st, id := filledStore(t, 0)
	const bearer, basic = "Authorization: Bearer secret", "Authorization: Basic eDpzZWNyZXQ="
	locked, open := Options{Token: "secret"}, Options{Token: "secret", OpenReading: true, Hosts: []string{"wall.example"}}
	for _, test := range []struct {
		name    string
		options Options
		method  string
		headers []string
		want    int
	}{
		{"loopback", Options{}, "GET", []string{"Host: [::1]:80"}, 200},
		{"a rebound name", Options{}, "GET", []string{"Host: evil.example:8080"}, 403},
		{"a name like ours", Options{}, "GET", []string{"Host: localhost.evil.example"}, 403},
		{"an empty token", Options{}, "GET", []string{"Host: evil.example", "Authorization: Bearer "}, 403},
		{"another site's form", Options{}, "POST", []string{"Sec-Fetch-Site: cross-site"}, 403},
		{"another port's form", Options{}, "POST", []string{"Origin: http://localhost:9"}, 403},
		{"another site's form with the token", locked, "POST", []string{basic, "Origin: https://evil.example"}, 403},
		{"no token", locked, "GET", nil, 401},
		{"a wrong token", locked, "GET", []string{bearer + "x"}, 401},
		{"the token", locked, "GET", []string{bearer, "Host: hub.example"}, 200},
		{"the token as a password", locked, "POST", []string{basic}, 303},
		{"open reading", open, "GET", []string{"Host: wall.example"}, 200},
		{"open reading by address", open, "GET", []string{"Host: 192.0.2.1:8080"}, 200},
		{"open reading under a rebound name", open, "GET", []string{"Host: evil.example"}, 403},
		{"open reading, and a change", open, "POST", nil, 401},
		{"read-only", Options{ReadOnly: true}, "POST", nil, 403},
	} {
		before := len(must(st.Detail(t.Context(), id)).History)
		w := request(New(st, test.options), test.method, "/bugs/"+id, "note=x", test.headers...)
		changed := len(must(st.Detail(t.Context(), id)).History) > before
		if w.Code != test.want || changed != (test.want == 303) || test.want > 400 && strings.Contains(w.Body.String(), id) {
			t.Errorf("%s: status %d, want %d; changed %v", test.name, w.Code, test.want, changed)
		}
		if test.want > 400 {
			expect(t, request(New(st, test.options), test.method, "/api/bugs/"+id, "{}", test.headers...), test.want, `{"error":"`)
		}
	}
	for addr, allowed := range map[string]bool{"127.0.0.1:1": true, "localhost:1": true, "[::1]:1": true, ":1": false, "0.0.0.0:1": false, "hub.example:1": false} {
		if (Options{}.Check(addr) == nil) != allowed || locked.Check(addr) != nil {
			t.Errorf("%s: want it allowed with a token, and %v without", addr, allowed)
		}
	}
}

func TestExport(t *testing.T) {
	st, id := filledStore(t, 2)
	dir := t.TempDir()
	check(Export(t.Context(), st, dir))
	for _, name := range []string{"index.html", "bugs-" + id + ".html", "bugs-" + id + "-repro.cl", "bugs-" + id + "-reduced.ll", "bugs-" + id + "-page.html.txt", "static-style.css"} {
		must(os.Stat(filepath.Join(dir, name)))
	}
	for _, page := range must(filepath.Glob(dir + "/*.html")) {
		text := string(must(os.ReadFile(page)))
		if strings.Contains(text, "<form") || strings.Contains(text, "<script>") || strings.Contains(text, "no such page") || strings.Contains(text, "\x1b") {
			t.Errorf("%s holds a form, a script, an error or an escape byte", page)
		}
		for _, m := range links.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(dir, m[1])); err != nil && !strings.HasPrefix(m[1], "https://tracker.example/") {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestHighlightingKeepsTheText(t *testing.T) {
	for _, source := range []string{"kernel void k(uint4 x) { x.s0 = f(0x1p+3f) < 'a'; }", "/* open", `"open`, "é\\"} {
		var text, classes strings.Builder
		for _, s := range must(highlight("opencl", source)) {
			text.WriteString(s.Text)
			classes.WriteString(s.Class + " ")
		}
		got := strings.Join(strings.Fields(classes.String()), " ")
		if text.String() != source || source[0] == 'k' && got != "k kt nf kt nf m s" {
			t.Errorf("%q became %q, with the classes %q", source, text.String(), got)
		}
	}
}

func withWorkaround(f finding.Finding, text string) finding.Finding {
	f.Workaround = finding.Workaround{Summary: text, Diff: "+" + text}
	f.Attach("reduced.ll", []byte("; "+text))
	f.Attach("page.html", []byte(text))
	return f
}
