package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// The defaults of HubOptions.
const (
	DefaultRange = 4096
	// DefaultLease gives a machine that a kernel took down the time to come back
	// and name that kernel, before its range goes to another.
	DefaultLease = 30 * time.Minute
)

// HubOptions describe a hub.
type HubOptions struct {
	Settings
	Store *store.Store
	// Listen is the address of the hub's own server. Dir holds its files, and the lock that keeps out a second hub.
	Listen, Dir string
	// Range is the cases in one lease, and Lease how long a silent agent keeps it.
	Range     uint64
	Lease     time.Duration
	Retention store.Retention
}

// A Hub keeps a farm's store.
type Hub struct {
	o      HubOptions
	lock   *os.File
	server *embedded
	conn   *nats.Conn
	js     jetstream.JetStream
	first  *session
	pruned time.Time
}

// OpenHub starts the hub's server, or connects to the one at the URL, and sets up the streams.
func OpenHub(ctx context.Context, o HubOptions) (_ *Hub, err error) {
	o.Range, o.Lease = cmp.Or(o.Range, DefaultRange), cmp.Or(o.Lease, DefaultLease)
	if o.Range > maxRange || o.Lease < time.Second {
		return nil, fmt.Errorf("a range has at most %d cases, and a lease lasts at least a second", maxRange)
	}
	h := &Hub{o: o}
	if h.lock, err = o.lock(); err != nil {
		return nil, err
	}
	if err = h.connect(ctx); err == nil {
		err = h.setUp(ctx)
	}
	if err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// lock holds Dir until the file is closed, or the process ends in any way.
func (o HubOptions) lock() (*os.File, error) {
	if err := os.MkdirAll(o.Dir, 0o750); err != nil {
		return nil, fmt.Errorf("making the hub's directory: %w", err)
	}
	file, err := os.OpenFile(filepath.Join(o.Dir, "lock"), os.O_RDWR|os.O_CREATE, 0o640)
	if err != nil {
		return nil, fmt.Errorf("locking the hub's directory: %w", err)
	}
	// Any other error means a file system without locks, where the hub must do without.
	if errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		_ = file.Close()
		return nil, fmt.Errorf("another hub is serving %s; stop it, or name another store with --db", o.Store.Path())
	}
	return file, nil
}

// setUp begins the first session. It waits out a server that is only slow or restarting.
func (h *Hub) setUp(ctx context.Context) (err error) {
	for {
		h.first, err = h.begin(ctx)
		_, refused := errors.AsType[*jetstream.APIError](err)
		switch {
		case errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled):
			return errors.New("the NATS server has no JetStream; start it with -js")
		case err == nil || refused || ctx.Err() != nil || h.conn.IsClosed():
			return err
		}
		h.o.Log.Warn("cannot set up JetStream yet", "error", err)
		sleep(ctx, retryAfter)
	}
}

func (h *Hub) connect(ctx context.Context) (err error) {
	if h.o.URL == "" {
		err = h.startOwn(ctx)
	} else {
		err = h.joinOther(ctx)
	}
	if err == nil {
		h.js, err = jetstream.New(h.conn, jetstream.WithDefaultTimeout(patience))
	}
	return err
}

func (h *Hub) startOwn(ctx context.Context) error {
	own, err := startServer(h.o)
	if err != nil {
		return err
	}
	inner := Settings{Token: own.token, Log: h.o.Log}
	conn, err := inner.connect(ctx, "clfuzz hub", nats.InProcessServer(own), nats.CustomInboxPrefix(hubInbox))
	if err != nil {
		own.stop()
		return err
	}
	// A restart must take the same port, even if the system chose it.
	host, _, _ := net.SplitHostPort(h.o.Listen)
	_, port, _ := net.SplitHostPort(own.Addr().String())
	h.server, h.conn, h.o.Listen = own, conn, net.JoinHostPort(host, port)
	return nil
}

// restartsCursor counts the restarts of the hub's own server. It is part of the farm's id,
// so the agents send again whatever a broken stream may have lost.
const restartsCursor = "restarts of the hub's server"

// mend restarts the hub's own server if it has given up, once the store shows that the disk takes writes again.
func (h *Hub) mend(ctx context.Context) error {
	if h.serverHealth() == nil {
		return nil
	}
	restarts, err := h.o.Store.Cursor(ctx, restartsCursor)
	if err != nil {
		return err
	}
	if err := h.o.Store.SetCursor(ctx, restartsCursor, restarts+1); err != nil {
		return err
	}
	h.disconnect()
	return h.connect(ctx)
}

func (h *Hub) joinOther(ctx context.Context) error {
	servers, err := h.o.servers()
	if err != nil {
		return err
	}
	for _, u := range servers {
		if !isLoopback(u.Hostname()) && u.User == nil && h.o.Token == "" && h.o.Cert == "" {
			return fmt.Errorf("%s is not loopback, so the hub needs credentials for it; give a token with --token-file or CLFUZZ_TOKEN", u.Host)
		}
	}
	problems := trouble{log: h.o.Log, failing: "waiting for the NATS server", ended: "connected to the NATS server"}
	for h.conn == nil {
		if h.conn, err = h.o.connect(ctx, "clfuzz hub"); errors.Is(err, ErrRefused) || err != nil && ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if problems.note(err); err != nil {
			sleep(ctx, retryAfter)
		}
	}
	if h.conn.MaxPayload() < maxMessage {
		return fmt.Errorf("the NATS server's max_payload is %d, and the farm needs %d", h.conn.MaxPayload(), maxMessage)
	}
	return nil
}

// URL is where agents find the hub.
func (h *Hub) URL() string {
	if h.server == nil {
		return h.conn.ConnectedUrlRedacted()
	}
	u, _ := url.Parse(h.server.ClientURL())
	if name, err := os.Hostname(); err == nil && net.ParseIP(u.Hostname()).IsUnspecified() {
		u.Host = net.JoinHostPort(name, u.Port())
	}
	return u.String()
}

// Close ends the connection and the hub's own server.
func (h *Hub) Close() {
	h.disconnect()
	_ = h.lock.Close()
}

func (h *Hub) disconnect() {
	if h.conn != nil {
		h.conn.Close()
	}
	if h.server != nil {
		h.server.stop()
	}
}

// Run serves the agents until ctx ends. It waits out a lost server, a full
// disk and a locked store: what it cannot store stays in the stream, or on the agents.
func (h *Hub) Run(ctx context.Context) error {
	problems := trouble{log: h.o.Log, failing: "cannot serve the agents; their findings wait", ended: "serving the agents again"}
	last := h.first
	for err := last.run(ctx, &problems); ; {
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // being stopped is how a hub ends
		case h.server == nil && h.conn.IsClosed():
			return fmt.Errorf("the connection to NATS is closed: %w", classify(cmp.Or(h.conn.LastError(), err)))
		case errors.Is(err, store.ErrDamaged):
			return err
		}
		problems.note(err)
		sleep(ctx, retryAfter)
		if err = h.mend(ctx); err != nil {
			continue
		}
		var s *session
		if s, err = h.begin(ctx); err == nil {
			// If only the store failed, the agents need not be told everything again.
			if s.farm == last.farm && s.reconnects == last.reconnects {
				s.cursor, s.limit = last.cursor, last.limit
			}
			last, err = s, s.run(ctx, &problems)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
