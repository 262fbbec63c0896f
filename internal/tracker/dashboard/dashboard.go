// Package dashboard shows a store as web pages, a JSON API and Prometheus metrics.
//
// Pages are made on the server and need no JavaScript, and nothing is fetched
// from outside. Each page has a twin under /api that gives its data as JSON.
// Whatever comes from the store reaches a page only as text.
package dashboard

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

var (
	//go:embed templates
	templates embed.FS
	//go:embed static
	static embed.FS
)

// A role is who reads a site's pages.
type role int

const (
	editor  role = iota // is offered the forms for triage
	visitor             // may sign in to become an editor
	reader
)

type site struct {
	store *store.Store
	mux   *http.ServeMux
	role  role
	// export is set while the pages are written to files.
	export    *export
	templates func() *template.Template
}

// New returns the dashboard, to be served at the root of its address.
func New(st *store.Store, o Options) http.Handler {
	sites := map[role]*site{editor: newSite(st, editor, nil), visitor: newSite(st, visitor, nil), reader: newSite(st, reader, nil)}
	return o.guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { sites[o.role(r)].mux.ServeHTTP(w, r) }))
}

func newSite(st *store.Store, role role, e *export) *site {
	s := &site{store: st, mux: http.NewServeMux(), role: role, export: e}
	s.templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(s.functions()).ParseFS(templates, "templates/*.html"))
	})
	route(s, "/{$}", "/api/overview", "overview", s.overview)
	route(s, "/vendors/{vendor}", "/api/vendors/{vendor}", "vendor", s.vendor)
	route(s, "/devices/{family}", "/api/devices/{family}", "vendor", s.vendor)
	route(s, "/bugs", "/api/bugs", "bugs", s.bugs)
	route(s, "/bugs/{id}", "/api/bugs/{id}", "bug", s.bug)
	route(s, "/compare", "/api/compare", "compare", s.compare)
	route(s, "/campaigns", "/api/campaigns", "campaigns", s.campaigns)
	route(s, "/campaigns/{id}", "/api/campaigns/{id}", "campaign", s.campaign)
	route(s, "/farm", "/api/farm", "farm", s.farm)
	s.mux.HandleFunc("GET /bugs/{id}/{file}", s.download)
	s.mux.HandleFunc("POST /bugs/{id}", s.submit)
	s.mux.HandleFunc("POST /bugs", s.submitMany)
	s.mux.HandleFunc("POST /undo", s.submitUndo)
	command(s, "/api/bugs/{id}", s.update)
	command(s, "/api/bugs", s.updateMany)
	command(s, "/api/undo", s.undo)
	s.mux.Handle("GET "+signIn, http.RedirectHandler("/", http.StatusSeeOther))
	s.mux.HandleFunc("GET /metrics", s.metrics)
	s.mux.Handle("GET /static/{file}", http.FileServerFS(static))
	s.mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) { s.fail(w, r, errNoPage) })
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Allow", "GET, HEAD")
		refuse(w, r, http.StatusMethodNotAllowed, "Only bugs can be changed, and only by POST.")
	})
	return s
}

// route serves what load returns, as a page and as JSON.
func route[T any](s *site, page, api, name string, load func(*http.Request) (T, error)) {
	handler := func(w http.ResponseWriter, r *http.Request) {
		data, err := load(r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		respond(s, w, r, http.StatusOK, name, data)
	}
	s.mux.HandleFunc("GET "+page, handler)
	s.mux.HandleFunc("GET "+api, handler)
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

func respond[T any](s *site, w http.ResponseWriter, r *http.Request, status int, name string, data T) {
	var body bytes.Buffer
	var err error
	if isAPI(r) {
		w.Header().Set("Content-Type", "application/json")
		err = json.NewEncoder(&body).Encode(data)
	} else {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		// Back must not show a list as it was before its bugs were changed.
		w.Header().Set("Cache-Control", "no-store")
		err = s.templates().ExecuteTemplate(&body, name, data)
		// Templates escape markup, but not the bytes that act on a terminal or reorder text.
		body = *bytes.NewBufferString(report.Plain(body.String()))
	}
	if err != nil {
		s.note(err)
		refuse(w, r, http.StatusInternalServerError, err.Error())
		return
	}
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // the client has gone
}

var errNoPage = errors.New("no such page")

var statuses = map[error]int{
	errNoPage:           http.StatusNotFound,
	store.ErrNoBug:      http.StatusNotFound,
	store.ErrNoCampaign: http.StatusNotFound,
	store.ErrBadValue:   http.StatusBadRequest,
	store.ErrLocked:     http.StatusServiceUnavailable,
	store.ErrFull:       http.StatusInsufficientStorage,
}

type problem struct {
	Title string `json:"-"`
	Error string `json:"error"`
}

func statusOf(err error) int {
	for cause, code := range statuses {
		if errors.Is(err, cause) {
			return code
		}
	}
	return http.StatusInternalServerError
}

func (s *site) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := statusOf(err)
	if status != http.StatusNotFound {
		s.note(err)
	}
	respond(s, w, r, status, "problem", problem{http.StatusText(status), err.Error()})
}

// note stops an export, which has no reader to show an error to.
func (s *site) note(err error) {
	if s.export != nil {
		s.export.failure = err
	}
}

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, l net.Listener, h http.Handler) error {
	server := &http.Server{
		Handler:           h,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
