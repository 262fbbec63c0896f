package dashboard

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Options say who may do what.
type Options struct {
	// Token must come with every request, as a bearer token or as the password
	// of basic authentication. Without one, the dashboard is for loopback only.
	Token string
	// OpenReading lets requests that change nothing do without the token.
	OpenReading bool
	// Hosts are the names, besides localhost, under which a request without the token may come.
	Hosts []string
	// ReadOnly refuses every change.
	ReadOnly bool
}

// ErrNeedsToken is why Check refuses options that make no sense without a token.
var ErrNeedsToken = errors.New("the dashboard needs a token")

// Check refuses to listen beyond this machine, or to set visitors apart, without a token.
func (o Options) Check(addr string) error {
	host, _, err := net.SplitHostPort(addr)
	if err != nil {
		return fmt.Errorf("%q is no address to listen on; give HOST:PORT, such as 127.0.0.1:8080", addr)
	}
	if o.Token == "" && !loopback(host) {
		return fmt.Errorf("%s can be reached from other machines, and unreported driver bugs are sensitive: %w", addr, ErrNeedsToken)
	}
	if o.Token == "" && o.OpenReading && !o.ReadOnly {
		return fmt.Errorf("--open-reading keeps changes to those who have the token: %w", ErrNeedsToken)
	}
	return nil
}

// signIn is the one page that asks a visitor for the token. A browser then sends it with every request.
const signIn = "/sign-in"

func (o Options) role(r *http.Request) role {
	switch {
	case o.ReadOnly:
		return reader
	case o.Token != "" && !o.hasToken(r):
		return visitor
	}
	return editor
}

func loopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback()
}

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"X-Content-Type-Options": "nosniff",
	"Referrer-Policy":        "same-origin",
	"Cache-Control":          "private, no-cache",
}

const maxBody = 256 << 10

func (o Options) guard(next http.Handler) http.Handler {
	next = http.MaxBytesHandler(next, maxBody)
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		reading, trusted := r.Method == http.MethodGet || r.Method == http.MethodHead, o.hasToken(r)
		switch {
		case o.Token != "" && !trusted && (!reading || !o.OpenReading || r.URL.Path == signIn):
			w.Header().Set("WWW-Authenticate", `Basic realm="clfuzz", charset="UTF-8"`)
			refuse(w, r, http.StatusUnauthorized, "This dashboard needs its token: as the password, with any user name, or as a bearer token.")
		case !trusted && !o.knows(r.Host):
			refuse(w, r, http.StatusForbidden, "This dashboard does not answer to that host name; --allow-host adds one.")
		case o.ReadOnly && !reading:
			refuse(w, r, http.StatusForbidden, "This dashboard is read-only.")
		case origins.Check(r) != nil:
			refuse(w, r, http.StatusForbidden, "This dashboard takes no changes from another site.")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// refuse answers without a page, since a page's style sheet may be refused too.
func refuse(w http.ResponseWriter, r *http.Request, status int, why string) {
	if !isAPI(r) {
		http.Error(w, why, status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(problem{Error: why}) // the client has gone
}

func (o Options) hasToken(r *http.Request) bool {
	given, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !found {
		_, given, _ = r.BasicAuth()
	}
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(o.Token))
	return o.Token != "" && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// knows checks the Host header, since a page on any site can point a name of
// its own at this machine. It cannot do so with an address.
func (o Options) knows(header string) bool {
	host := (&url.URL{Host: header}).Hostname()
	if _, err := netip.ParseAddr(host); err == nil && o.Token != "" {
		return true
	}
	return loopback(host) || slices.ContainsFunc(o.Hosts, func(name string) bool { return strings.EqualFold(name, host) })
}
