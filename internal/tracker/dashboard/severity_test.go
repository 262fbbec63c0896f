package dashboard

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func TestTheWorstCurrentBugComesFirst(t *testing.T) {
	st := nightsStore(t, 10*time.Hour)
	h := New(st, Options{})
	ids, _ := listed(t, h, "/bugs?status=open&show=undisputed")
	var order []string
	for _, id := range ids {
		b := must(st.Bug(t.Context(), id))
		order = append(order, map[bool]string{true: "current ", false: "old "}[b.Current]+string(b.Severity))
	}
	if got := strings.Join(slices.Compact(order), ", "); got != "current high, current medium, old medium" {
		t.Errorf("the list goes %s", got)
	}
	for _, path := range []string{"/", "/vendors/Acme", "/bugs"} {
		if _, rest, _ := strings.Cut(page(t, h, path), `<a href="/bugs/`); !strings.HasPrefix(rest, ids[0]) {
			t.Errorf("%s starts with %.10s, and the worst bug is %s", path, rest, ids[0])
		}
	}
	expect(t, request(h, "GET", "/api/vendors/Acme", ""), http.StatusOK, `"current_by_severity":{"high":24,"medium":33}`)
	expect(t, request(h, "GET", "/metrics", ""), http.StatusOK,
		`clfuzz_open_bugs{current="true",device="acme-gpu",severity="high",vendor="Acme"} 24`,
		`clfuzz_open_bugs{current="false",device="clang-r600",severity="medium",vendor="LLVM"} 1`)

	regressed := crashID(nightly(0), "regressed")
	for query, option := range map[string]string{"pass=instcombine": "InstCombine", "variant=a300": "a300", "attachment=out.spv": "out.spv", "attachment=any": "any"} {
		if ids, _ := listed(t, h, "/bugs?"+query); !slices.Equal(ids, []string{regressed}) {
			t.Errorf("%s lists %v", query, ids)
		}
		expect(t, request(h, "GET", "/bugs?"+query, ""), http.StatusOK, `<option value="`+option+`" selected>`, "pass InstCombine", "variant a200", "<span>reduced.ll")
	}
	expect(t, request(h, "GET", "/api/bugs?current=no&severity=medium", ""), http.StatusOK, `"total":3,`)
	expect(t, request(h, "GET", "/api/bugs?current=perhaps", ""), http.StatusBadRequest, "neither yes nor no")
	expect(t, request(h, "GET", "/bugs/"+regressed, ""), http.StatusOK, "opt-bisect-limit", `href="/bugs?pass=InstCombine"`, `href="/bugs?variant=a200"`, "define void", "run <code>llc reduced.ll")
}

func TestOverrulingASeverity(t *testing.T) {
	st, _ := filledStore(t, 3)
	h, list := New(st, Options{}), "?vendor=PoCL"
	ids, _ := listed(t, h, "/bugs"+list)
	first := "/bugs/" + ids[0]
	if strings.Contains(page(t, h, first), automatic) {
		t.Error("there is an offer to take back what nobody has said")
	}

	// The bug goes to the end of the list, and the reader on to the one that came after it.
	after := request(h, "POST", first+list, "action=stay&severity=low").Header().Get("Location")
	expect(t, request(h, "GET", after, ""), http.StatusOK, "Bug 3 of 3", `rel="next" href="/bugs/`+ids[1], "low, set by a person", "Severity set to low")

	expect(t, request(h, "POST", "/bugs", "id="+ids[0]+"&severity="+automatic), http.StatusSeeOther)
	expect(t, request(h, "GET", first, ""), http.StatusOK, "<dd>medium</dd>", "Severity left to clfuzz")
	expect(t, request(h, "POST", first, "severity=dire&status=fixed"), http.StatusBadRequest, `role="alert">the severity`)
	if b := must(st.Bug(t.Context(), ids[0])); b.Status != store.New {
		t.Errorf("a refused form made it %s", b.Status)
	}
}
