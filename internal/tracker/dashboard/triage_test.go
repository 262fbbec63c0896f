package dashboard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func plainID(n int) string { return store.BugID("pocl-cpu", fmt.Sprint("crash: plain ", n)) }

func TestARefusedFormKeepsWhatWasTyped(t *testing.T) {
	st, _ := filledStore(t, 2)
	h, id := New(st, Options{}), plainID(0)
	for fields, beside := range map[string]string{
		"url=tracker.example/1": `name="url" value="tracker.example/1"`,
		"duplicate_of=fffff":    `name="duplicate_of" value="fffff"`,
		"duplicate_of=" + id:    `name="duplicate_of" value="` + id,
	} {
		w := request(h, "POST", "/bugs/"+id, "status=reported&note=a+long+thought&"+fields)
		expect(t, w, http.StatusBadRequest, `value="reported" checked`, ">a long thought</textarea>")
		_, rest, _ := strings.Cut(w.Body.String(), beside)
		if label, _, _ := strings.Cut(rest, "</label>"); !strings.Contains(label, `role="alert"`) {
			t.Errorf("%s: no message beside the field: %.300s", fields, rest)
		}
	}
	expect(t, request(h, "POST", "/bugs", "id="+id+"&url=x&note=kept"), http.StatusBadRequest, `value="kept"`, `aria-label="Tick `+id+`" checked`, "not an http")
	if history := must(st.Detail(t.Context(), id)).History; len(history) > 0 {
		t.Errorf("something was saved: %v", history)
	}
}

func TestAMergeShowsItsTargetFirst(t *testing.T) {
	st, foreign := filledStore(t, 2)
	h, id, ctx := New(st, Options{}), plainID(0), t.Context()
	pasted := "duplicate_of=" + url.QueryEscape("https://hub.example/bugs/"+plainID(1)+"?status=new")
	expect(t, request(h, "POST", "/bugs/"+id, "duplicate_of="+foreign[:3]), http.StatusOK, "another vendor’s bug")
	expect(t, request(h, "POST", "/bugs/"+id, pasted+"&seen_original="+foreign), http.StatusOK, "Nothing is saved yet", ">plain 1<")
	if must(st.Bug(ctx, id)).DuplicateOf != "" {
		t.Fatal("it was merged unasked")
	}
	for _, step := range [][2]string{
		{pasted + "&seen_original=" + plainID(1), plainID(1)},
		{"action=stay&note=still+a+duplicate&url=&old_url=", plainID(1)},
		{"action=part", ""},
	} {
		expect(t, request(h, "POST", "/bugs/"+id, step[0]), http.StatusSeeOther)
		offered := strings.Contains(page(t, h, "/bugs/"+id), `value="part">Not a duplicate`)
		if got := must(st.Bug(ctx, id)).DuplicateOf; got != step[1] || offered != (got != "") {
			t.Errorf("after %s: a duplicate of %q; parting is offered: %t", step[0], got, offered)
		}
	}
}

func TestAStaleFormOverwritesNothing(t *testing.T) {
	st, _ := filledStore(t, 1)
	must(st.Update(t.Context(), plainID(0), store.Change{Status: new(store.Reported), URL: new("https://tracker.example/2")}))
	expect(t, request(New(st, Options{}), "POST", "/bugs/"+plainID(0), "status=&old_url=&url=&note=late&duplicate_of="), http.StatusSeeOther)
	if b := must(st.Bug(t.Context(), plainID(0))); b.Status != store.Reported || b.URL == "" {
		t.Errorf("got %+v", b)
	}
}

func TestChangingManyThroughTheAPI(t *testing.T) {
	st, _ := filledStore(t, 3)
	h := New(st, Options{})
	w := request(h, "POST", "/api/bugs", fmt.Sprintf(`{"ids": [%q, %q], "status": "fixed"}`, plainID(0), plainID(1)))
	if expect(t, w, http.StatusOK); !json.Valid(w.Body.Bytes()) {
		t.Fatal(w.Body)
	}
	expect(t, request(h, "GET", "/api/bugs?status=fixed", ""), http.StatusOK, `"total":2`)
	expect(t, request(h, "POST", "/api/undo", w.Body.String()), http.StatusOK, `"status":"new"`)
	expect(t, request(h, "GET", "/api/bugs?status=fixed", ""), http.StatusOK, `"total":0`)
	expect(t, request(h, "POST", "/api/bugs", `{"status": "fixed"}`), http.StatusBadRequest, "no bug is chosen")
}

func TestVisitorsSeeNoForms(t *testing.T) {
	st, id := filledStore(t, 1)
	open := Options{Token: "secret", OpenReading: true}
	h := New(st, open)
	for _, path := range []string{"/bugs", "/bugs/" + id} {
		if text := page(t, h, path); strings.Contains(text, `method="post"`) || !strings.Contains(text, signIn) {
			t.Errorf("%s offers a visitor a form, or no way to sign in", path)
		}
		expect(t, request(h, "GET", path, "", "Authorization: Bearer secret"), http.StatusOK, `method="post"`)
	}
	expect(t, request(h, "GET", signIn, ""), http.StatusUnauthorized)
	expect(t, request(h, "GET", signIn, "", "Authorization: Bearer secret"), http.StatusSeeOther)
	if open.Token = ""; open.Check("127.0.0.1:1") == nil {
		t.Error("open reading starts without a token")
	}
}
