package dashboard

import (
	"cmp"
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

// A bugPage is a bug, as one of a list.
type bugPage struct {
	*report.Document

	Filter  filter      `json:"-"`
	Place   store.Place `json:"-"`
	Receipt receipt     `json:"-"`
	Draft   draft       `json:"-"`
}

func (s *site) document(r *http.Request) (*report.Document, error) {
	d, err := s.store.Detail(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return report.NewDocument(d), nil
}

func (s *site) bug(r *http.Request) (p *bugPage, err error) {
	p = &bugPage{Filter: newFilter(r.URL.Query())}
	if p.Document, err = s.document(r); err != nil || isAPI(r) || s.export != nil {
		return p, err
	}
	q, err := p.Filter.query()
	if err != nil {
		return nil, err
	}
	if p.Place, err = s.store.Place(r.Context(), q, p.ID); err != nil {
		return nil, err
	}
	// A change may have moved the bug in its list. The reader goes on from where it stood.
	p.Place.Next = cmp.Or(r.URL.Query().Get("next"), p.Place.Next)
	p.Receipt, err = s.receipt(r)
	return p, err
}

// Number is the bug's place in its list, from 1.
func (p *bugPage) Number() int { return p.Place.Before + 1 }

// Overruled reports whether the bug's severity is a person's choice.
func (p *bugPage) Overruled() bool {
	for _, e := range slices.Backward(p.History) {
		if e.Field == store.FieldSeverity {
			return e.Value != ""
		}
	}
	return false
}

// List is the address of the list's page that holds the bug, or would.
func (p *bugPage) List() string {
	return p.Filter.List("page", pageNumber(max(min(p.Place.Before, p.Place.Total-1), 0)/pageSize+1))
}

// shownAttachment bounds the bytes of an attachment that its bug's page shows.
const shownAttachment = 32 << 10

// preview is an attachment's text, or "" if it is binary or long.
func preview(a finding.Attachment) string {
	if len(a.Data) > shownAttachment || !isText(a) {
		return ""
	}
	return string(a.Data)
}

func isText(a finding.Attachment) bool {
	return strings.HasPrefix(http.DetectContentType(a.Data), "text/")
}

var launchLine = regexp.MustCompile(`(?m)^(kernel_name|global_size|local_size|global_offset|arg_in): .*`)

// launch is the lines of a case's header that say how it is run.
func launch(c *corpus.Case) string {
	header := strings.TrimSuffix(string(c.Marshal()), c.Body())
	return strings.Join(launchLine.FindAllString(header, -1), "\n")
}

// Builds lists what each build did with the bug, newest first and the bug's own family before the others. It gives
// those that tell about the bug, or else the rest: other families' passes, and nightly builds that are like both their neighbours.
func (p *bugPage) Builds(telling bool) []finding.Retest {
	same := func(i, j int) bool {
		if j < 0 || j == len(p.Retests) {
			return false
		}
		a, b := p.Retests[i], p.Retests[j]
		return a.Device.Family == b.Device.Family && a.Device.Version == b.Device.Version && (a.Result == b.Result || a.Result.HasBug() && b.Result.HasBug())
	}
	var own, others []finding.Retest
	for i, r := range slices.Backward(p.Retests) {
		isOwn, repeated := r.Device.Family == p.Family, same(i, i-1) && same(i, i+1)
		if tells := !repeated && (isOwn || r.Result.HasBug() || r.Result == finding.Differs); tells != telling {
			continue
		}
		if isOwn {
			own = append(own, r)
		} else {
			others = append(others, r)
		}
	}
	return append(own, others...)
}

func (s *site) download(w http.ResponseWriter, r *http.Request) {
	p, err := s.document(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	i := slices.IndexFunc(p.Files, func(f finding.Attachment) bool { return f.Name == r.PathValue("file") })
	if i < 0 {
		s.fail(w, r, errNoPage)
		return
	}
	if w.Header().Set("Content-Type", "text/plain; charset=utf-8"); !isText(p.Files[i]) {
		w.Header().Set("Content-Type", "application/octet-stream")
	}
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": p.Files[i].Name}))
	_, _ = w.Write(p.Files[i].Data) // the client has gone
}
