package dashboard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A draft is a form that was sent but not saved. It comes back with all that was typed.
type draft struct {
	url.Values
	// Problem is what is wrong with Field, or with the whole form if that is empty.
	Field   store.Field
	Problem string
	// Original is the bug that this one becomes a duplicate of, once the reader has seen it.
	Original *store.Bug
}

func readDraft(r *http.Request) (draft, error) {
	if err := r.ParseForm(); err != nil {
		return draft{}, fmt.Errorf("%w: %w", store.ErrBadValue, err)
	}
	for _, values := range r.PostForm {
		for i, value := range values {
			values[i] = strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n"))
		}
	}
	return draft{Values: r.PostForm}, nil
}

// Or is what was typed in a field, or else what the field holds at first.
func (d draft) Or(name, initial string) string {
	if d.Has(name) {
		return d.Get(name)
	}
	return initial
}

// Ticked reports whether a bug's box was ticked.
func (d draft) Ticked(id string) bool { return slices.Contains(d.Values["id"], id) }

// ProblemOf is what is wrong with one field.
func (d draft) ProblemOf(field store.Field) string {
	if field != d.Field {
		return ""
	}
	return d.Problem
}

// refuse notes why the form was not saved, and returns the status to answer with.
func (d *draft) refuse(err error) int {
	d.Problem = err.Error()
	if e, ok := errors.AsType[*store.FieldError](err); ok {
		d.Field, d.Problem = e.Field, e.Reason
	}
	return statusOf(err)
}

// change is what the form asks for. A field that was left alone changes nothing,
// even if someone else has changed the bug since the page was made.
func (d draft) change() store.Change {
	filled := func(name string) *string {
		if d.Get(name) == "" {
			return nil
		}
		return new(d.Get(name))
	}
	c := store.Change{Status: (*store.Status)(filled("status")), Note: filled("note")}
	if c.Severity = (*finding.Severity)(filled("severity")); d.Get("severity") == automatic {
		c.Severity = new(finding.Severity(""))
	}
	if d.Has("url") && (!d.Has("old_url") || d.Get("url") != d.Get("old_url")) {
		c.URL = new(d.Get("url"))
	}
	if d.Get("action") == "part" {
		c.DuplicateOf = new("")
	} else if original := d.Get("duplicate_of"); original != "" {
		c.DuplicateOf = new(bugID(original))
	}
	return c
}

// A radio is a group of a form's radio buttons.
type radio struct {
	Name, Legend, Problem string
	Choices               []choice
}

// A choice is one of them.
type choice struct {
	Value, Label, Class, Key string
	Checked                  bool
}

var statusKeys = map[store.Status]string{store.Confirmed: "c", store.Reported: "r", store.Fixed: "f", store.WontFix: "w"}

// radio offers some choices for a field. The present one gets the empty value, which
// changes nothing. If it is not among them, it comes first, under presentLabel.
func (d draft) radio(field store.Field, legend, present, presentLabel string, choices []choice) radio {
	if i := slices.IndexFunc(choices, func(c choice) bool { return c.Value == present }); i >= 0 {
		choices[i].Value = ""
	} else {
		choices = slices.Insert(choices, 0, choice{Label: presentLabel, Class: present})
	}
	for i, c := range choices {
		choices[i].Checked = c.Value == d.Get(string(field))
	}
	return radio{string(field), legend, d.ProblemOf(field), choices}
}

func statusChoices(d draft, present store.Status, presentLabel string) radio {
	var choices []choice
	for _, status := range store.Choices() {
		choices = append(choices, choice{Value: string(status), Label: statusName(status), Class: string(status), Key: statusKeys[status]})
	}
	return d.radio(store.FieldStatus, "Status", string(present), presentLabel, choices)
}

// automatic is the severity that gives the say back to clfuzz.
const automatic = "automatic"

// severityChoices offers the severities, and automatic where a person may have overruled clfuzz.
func severityChoices(d draft, present finding.Severity, overruled bool) radio {
	var choices []choice
	for i, severity := range finding.Severities() {
		choices = append(choices, choice{Value: string(severity), Label: string(severity), Class: string(severity), Key: strconv.Itoa(i + 1)})
	}
	if overruled {
		choices = append(choices, choice{Value: automatic, Label: automatic})
	}
	return d.radio(store.FieldSeverity, "Severity", string(present), "unchanged", choices)
}

var pastedAddress = regexp.MustCompile(`\bbugs[/-]([[:xdigit:]]+)\b`)

// bugID takes the id from the address of a bug's page. Any other text is taken for an id.
func bugID(text string) string {
	if m := pastedAddress.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return text
}

// submit takes the form on a bug's page.
func (s *site) submit(w http.ResponseWriter, r *http.Request) {
	d, err := readDraft(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	p, err := s.bug(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	var edit store.Edit
	status, change := http.StatusOK, d.change()
	if change.DuplicateOf != nil && *change.DuplicateOf != "" {
		d.Original, err = s.store.Original(r.Context(), p.ID, *change.DuplicateOf)
	}
	if seen := d.Original == nil || d.Original.ID == d.Get("seen_original"); err == nil && seen {
		if edit, err = s.store.UpdateAll(r.Context(), []string{r.PathValue("id")}, change); err == nil {
			http.Redirect(w, r, p.after(d, edit), http.StatusSeeOther)
			return
		}
	}
	if err != nil {
		status = d.refuse(err)
	}
	p.Draft = d
	respond(s, w, r, status, "bug", p)
}

// after is where a saved form leads: to the next bug, to the list if there is none, or back to this bug.
func (p *bugPage) after(d draft, edit store.Edit) string {
	switch saved := p.Filter.with("saved", edit.String()); {
	case d.Get("action") != "next":
		return saved.At(address("/bugs", p.ID), "next", p.Place.Next)
	case p.Place.Next != "":
		return saved.At(address("/bugs", p.Place.Next))
	default:
		return saved.List()
	}
}

// submitMany takes the form under the list.
func (s *site) submitMany(w http.ResponseWriter, r *http.Request) {
	d, err := readDraft(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	l, err := s.bugs(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	edit, err := s.store.UpdateAll(r.Context(), d.Values["id"], d.change())
	if err != nil {
		status := d.refuse(err)
		l.Draft = d
		respond(s, w, r, status, "bugs", l)
		return
	}
	http.Redirect(w, r, l.Filter.List("page", pageNumber(l.Page), "saved", edit.String()), http.StatusSeeOther)
}

// submitUndo takes back an edit, and leads to the bug that it was made to, or to the list if there were several.
func (s *site) submitUndo(w http.ResponseWriter, r *http.Request) {
	edit, err := store.ParseEdit(r.PostFormValue("edit"))
	var bugs []store.Bug
	if err == nil {
		bugs, err = s.store.Undo(r.Context(), edit)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	path := "/bugs"
	if len(bugs) == 1 {
		path = address(path, bugs[0].ID)
	}
	http.Redirect(w, r, newFilter(r.URL.Query()).At(path, "undone", edit.String()), http.StatusSeeOther)
}

// A receipt tells of the edit that led to a page.
type receipt struct {
	Filter filter
	Edit   store.Edit
	Bugs   []store.Bug
	Undone bool
}

func (s *site) receipt(r *http.Request) (x receipt, err error) {
	query := r.URL.Query()
	x.Filter, x.Undone = newFilter(query), query.Has("undone")
	if x.Edit, err = store.ParseEdit(cmp.Or(query.Get("undone"), query.Get("saved"))); err == nil {
		x.Bugs, err = s.store.Edited(r.Context(), x.Edit)
	}
	return x, err
}

// command serves a change through the API.
func command[In, Out any](s *site, path string, do func(*http.Request, In) (Out, error)) {
	s.mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		var in In
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil {
			s.fail(w, r, fmt.Errorf("%w: %w", store.ErrBadValue, err))
			return
		}
		out, err := do(r, in)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		respond(s, w, r, http.StatusOK, "", out)
	})
}

func (s *site) update(r *http.Request, c store.Change) (store.Bug, error) {
	return s.store.Update(r.Context(), r.PathValue("id"), c)
}

type changeToMany struct {
	IDs []string `json:"ids"`
	store.Change
}

type editJSON struct {
	Edit string `json:"edit"`
}

func (s *site) updateMany(r *http.Request, c changeToMany) (editJSON, error) {
	edit, err := s.store.UpdateAll(r.Context(), c.IDs, c.Change)
	return editJSON{edit.String()}, err
}

func (s *site) undo(r *http.Request, in editJSON) ([]store.Bug, error) {
	edit, err := store.ParseEdit(in.Edit)
	if err != nil {
		return nil, err
	}
	return s.store.Undo(r.Context(), edit)
}
