package dashboard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// An export gives each address that a page links to a file, and remembers to write it.
type export struct {
	names   map[string]string // by address
	waiting []string
	failure error // why the latest page could not be made
}

var (
	// plainAddress matches those that can be told apart with their slashes turned into dashes.
	plainAddress = regexp.MustCompile(`^(/[a-z0-9]{1,20}){1,3}(\.(css|js|svg))?$`)
	// bugFile matches a download, whose name is a plain one.
	bugFile   = regexp.MustCompile(`^/bugs/[0-9a-f]+/[a-z0-9._-]+$`)
	inertFile = regexp.MustCompile(`\.(md|cl|c|txt|diff|ll|bc|ptx|spv|spvasm|s)$`)
	oddRun    = regexp.MustCompile(`[^a-z0-9]+`)
)

// file names an address's file. All lie in one directory, so links are the same from every page.
func (e *export) file(address string) string {
	if name, known := e.names[address]; known {
		return name
	}
	name := strings.ReplaceAll(address[1:], "/", "-")
	switch {
	case address == "/":
		name = "index.html"
	case bugFile.MatchString(address):
		// An attachment from another store must not be published as a page.
		if !inertFile.MatchString(name) {
			name += ".txt"
		}
	case !plainAddress.MatchString(address) || strings.HasPrefix(address, "/vendors/") || strings.HasPrefix(address, "/devices/"):
		name = fmt.Sprintf("%.60s-%.4x.html", oddRun.ReplaceAllString(strings.ToLower(name), "-"), sha256.Sum256([]byte(address)))
	case filepath.Ext(name) == "":
		name += ".html"
	}
	e.names[address], e.waiting = name, append(e.waiting, address)
	return name
}

// Export writes the dashboard to a directory, as files that any web server can
// publish. It leaves out what needs a server: searching, sorting and changing.
func Export(ctx context.Context, st *store.Store, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	e := &export{names: map[string]string{}}
	s := newSite(st, reader, e)
	for e.file("/"); len(e.waiting) > 0; e.waiting = e.waiting[1:] {
		address, response := e.waiting[0], httptest.NewRecorder()
		s.mux.ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, address, nil))
		if err := ctx.Err(); err != nil {
			return err
		}
		if e.failure != nil {
			return fmt.Errorf("exporting %s: %w", address, e.failure)
		}
		if err := os.WriteFile(filepath.Join(dir, e.names[address]), response.Body.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}
