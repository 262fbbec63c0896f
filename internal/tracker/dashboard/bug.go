package dashboard

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func (s *site) bug(r *http.Request) (*report.Document, error) {
	d, err := s.store.Detail(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return report.NewDocument(d), nil
}

var launchLine = regexp.MustCompile(`(?m)^(kernel_name|global_size|local_size|global_offset|arg_in): .*`)

// launch is the lines of a case's header that say how it is run.
func launch(c *corpus.Case) string {
	header := strings.TrimSuffix(string(c.Marshal()), c.Body())
	return strings.Join(launchLine.FindAllString(header, -1), "\n")
}

// trials returns those that tell about a bug, which are its own family's and any that fail, or else the rest.
func trials(d *store.Detail, telling bool) []store.Trial {
	var own, others []store.Trial
	for _, t := range d.Trials {
		if t.Device.Family == d.Family && telling {
			own = append(own, t)
		} else if t.Device.Family != d.Family && telling == (t.Result.HasBug() || t.Result == store.Differs) {
			others = append(others, t)
		}
	}
	return append(own, others...)
}

func (s *site) download(w http.ResponseWriter, r *http.Request) {
	p, err := s.bug(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	i := slices.IndexFunc(p.Files, func(f finding.Attachment) bool { return f.Name == r.PathValue("file") })
	if i < 0 {
		s.fail(w, r, errNoPage)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": p.Files[i].Name}))
	_, _ = w.Write(p.Files[i].Data) // the client has gone
}

// submit takes one of the forms on a bug's page.
func (s *site) submit(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		s.fail(w, r, fmt.Errorf("%w: %w", store.ErrBadValue, err))
		return
	}
	field := func(name string) *string {
		if !r.PostForm.Has(name) {
			return nil
		}
		return new(strings.TrimSpace(strings.ReplaceAll(r.PostForm.Get(name), "\r\n", "\n")))
	}
	bug, err := s.store.Update(r.Context(), r.PathValue("id"), store.Change{
		Status: (*store.Status)(field("status")), URL: field("url"), Note: field("note"), DuplicateOf: field("duplicate_of"),
	})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	http.Redirect(w, r, address("/bugs", bug.ID), http.StatusSeeOther)
}

// update is submit for the API.
func (s *site) update(w http.ResponseWriter, r *http.Request) {
	var change store.Change
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&change); err != nil {
		s.fail(w, r, fmt.Errorf("%w: %w", store.ErrBadValue, err))
		return
	}
	bug, err := s.store.Update(r.Context(), r.PathValue("id"), change)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	respond(s, w, r, http.StatusOK, "", bug)
}
