// Package farm joins always-on machines through NATS JetStream.
//
// An agent's own store is its spool. It sends the store's changes to the hub,
// and takes from the hub ranges of case numbers and what is known of bugs.
// Changes can be applied in any order and any number of times, so delivering
// each at least once stores each exactly once. No message names a command, a
// library or a file.
package farm

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// protocol changes with the meaning of any stream or message.
const protocol = 2

// What the farm keeps in JetStream.
const (
	// findingsStream is a work queue of the agents' changes, for the hub.
	findingsStream  = "CLFUZZ_FINDINGS"
	findingsSubject = "clfuzz.findings"
	// knowledgeStream is a log of the hub's changes, which every agent reads.
	knowledgeStream  = "CLFUZZ_KNOWLEDGE"
	knowledgeSubject = "clfuzz.knowledge"
	// rangesStream is a work queue of Ranges. A lease is a delivery that has not been acknowledged.
	rangesStream   = "CLFUZZ_RANGES"
	rangesSubject  = "clfuzz.ranges"
	rangesConsumer = "agents"
	// hubBucket holds the manifest, and claimsBucket who reduces which bug.
	hubBucket    = "CLFUZZ_HUB"
	manifestKey  = "manifest"
	claimsBucket = "CLFUZZ_CLAIMS"
)

const (
	maxMessage = store.MaxDelta + 4<<10
	// patience bounds one request.
	patience = 5 * time.Second
	// retryAfter is the wait after a failure.
	retryAfter = time.Second
)

// A manifest is what an agent must know of the hub.
type manifest struct {
	// Farm changes whenever the hub may have lost something: with its store, its
	// streams, its version, a reboot, or a failed write. The agents then send everything again.
	Farm    string        `json:"farm"`
	Version string        `json:"version"`
	Lease   time.Duration `json:"lease"`
}

// A Range is the case numbers from First up to First+Count.
type Range struct {
	First uint64 `json:"first,string"`
	Count uint64 `json:"count"`
}

const (
	// The hub's ranges lie below privateNumbers. An agent without a lease draws from as many above it.
	privateNumbers = 1 << 61
	maxRange       = 1 << 20
)

func (r Range) valid() bool { return r.Count > 0 && r.Count <= maxRange && r.First < privateNumbers }

// Settings are what a hub and an agent have in common.
type Settings struct {
	// URL is a NATS server, or several separated by commas. A hub without one runs its own.
	URL   string
	Token string
	// Cert and Key are a hub's own server's certificate, or else a client's. CA vouches for the server.
	Cert, Key, CA string
	// Version must be the same all over the farm.
	Version string
	Log     *slog.Logger
}

func (s Settings) version() string { return fmt.Sprintf("%s, protocol %d", s.Version, protocol) }

// ErrRefused marks the errors that trying again cannot mend: credentials, certificates and versions.
var ErrRefused = errors.New("cannot join the farm")

func (s Settings) connect(ctx context.Context, name string, more ...nats.Option) (*nats.Conn, error) {
	options := []nats.Option{
		nats.Name(name), nats.Timeout(patience), nats.PingInterval(4 * patience),
		// The store is the buffer, so nothing waits in memory for the link to come back.
		nats.MaxReconnects(-1), nats.ReconnectWait(retryAfter / 2), nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { s.Log.Warn("NATS", "error", err) }),
	}
	if s.Token != "" {
		options = append(options, nats.Token(s.Token))
	}
	if s.CA != "" {
		options = append(options, nats.RootCAs(s.CA))
	}
	if s.Cert != "" || s.Key != "" {
		options = append(options, nats.ClientCert(s.Cert, s.Key))
	}
	options = append(options, more...)
	if err := s.check(options); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	// Connect takes no context, and a silent server must not hold up Ctrl-C.
	var conn *nats.Conn
	connected := make(chan error)
	go func() {
		var err error
		conn, err = nats.Connect(s.URL, options...)
		select {
		case connected <- err:
		case <-ctx.Done():
			conn.Close()
		}
	}()
	select {
	case err := <-connected:
		return conn, classify(err)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// check finds the mistakes that need no network to show.
func (s Settings) check(options []nats.Option) error {
	for _, option := range options {
		if err := option(&nats.Options{}); err != nil {
			return err
		}
	}
	_, err := s.servers()
	return err
}

func (s Settings) servers() ([]*url.URL, error) {
	var servers []*url.URL
	for text := range strings.SplitSeq(s.URL, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		// The text may hold a password, so the message leaves it out.
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || u.Scheme != "nats" && u.Scheme != "tls" {
			return nil, errors.New("write the address as nats://HOST:PORT or tls://HOST:PORT")
		}
		servers = append(servers, u)
	}
	return servers, nil
}

func classify(err error) error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w: %w; give the hub's authority with --ca", ErrRefused, err)
	}
	switch {
	case errors.Is(err, nats.ErrAuthorization) || strings.Contains(strings.ToLower(err.Error()), "authorization violation"):
		return fmt.Errorf("%w: the token is wrong or missing; give it with --token-file or CLFUZZ_TOKEN", ErrRefused)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return fmt.Errorf("%w: the server does not offer TLS", ErrRefused)
	}
	return err
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// A trouble logs a failure that keeps coming back once, and then its end.
type trouble struct {
	log            *slog.Logger
	failing, ended string
	failed         bool
}

func (t *trouble) note(err error) {
	switch {
	case err != nil && !t.failed:
		t.log.Warn(t.failing, "error", err)
	case err == nil && t.failed:
		t.log.Info(t.ended)
	}
	t.failed = err != nil
}
