package farm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A Link is an agent's side of the wire. It reconnects by itself, and its calls fail while it is down.
type Link struct {
	conn      *nats.Conn
	js        jetstream.JetStream
	version   string
	hub       jetstream.KeyValue
	claims    jetstream.KeyValue
	knowledge jetstream.Stream
	leases    jetstream.Consumer
}

// Dial connects to a farm whose hub has run at least once.
func Dial(ctx context.Context, s Settings, name string) (*Link, error) {
	conn, err := s.connect(ctx, name)
	if err != nil {
		return nil, err
	}
	l := &Link{conn: conn, version: s.version()}
	if err := l.bind(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return l, nil
}

func (l *Link) bind(ctx context.Context) (err error) {
	if l.js, err = jetstream.New(l.conn, jetstream.WithDefaultTimeout(patience)); err != nil {
		return err
	}
	if l.hub, err = l.js.KeyValue(ctx, hubBucket); err != nil {
		return fmt.Errorf("no hub uses this NATS server yet: %w", err)
	}
	if _, _, err = l.Farm(ctx); err != nil {
		return err
	}
	if l.claims, err = l.js.KeyValue(ctx, claimsBucket); err != nil {
		return err
	}
	if l.knowledge, err = l.js.Stream(ctx, knowledgeStream); err != nil {
		return err
	}
	l.leases, err = l.js.Consumer(ctx, rangesStream, rangesConsumer)
	return err
}

// Close ends the connection.
func (l *Link) Close() { l.conn.Close() }

var errDown = errors.New("the connection is down")

// Farm returns the farm's id and how long a lease lasts. It refuses a hub of another version.
func (l *Link) Farm(ctx context.Context) (id string, lease time.Duration, err error) {
	if !l.conn.IsConnected() {
		if l.conn.IsClosed() {
			return "", 0, classify(cmp.Or(l.conn.LastError(), errDown))
		}
		return "", 0, errDown
	}
	entry, err := l.hub.Get(ctx, manifestKey)
	if err != nil {
		return "", 0, err
	}
	var m manifest
	if err := json.Unmarshal(entry.Value(), &m); err != nil || m.Version != l.version {
		return "", 0, fmt.Errorf("%w: the hub is clfuzz %.80q and this agent is %q; install the same release on both", ErrRefused, m.Version, l.version)
	}
	if m.Farm == "" || len(m.Farm) > 64 || m.Lease < time.Second {
		return "", 0, errors.New("the hub's manifest is malformed")
	}
	return m.Farm, m.Lease, nil
}

// Send returns once JetStream has a delta. Sending it again soon after adds nothing.
func (l *Link) Send(ctx context.Context, farm string, delta []byte) error {
	_, err := l.js.Publish(ctx, findingsSubject, delta, jetstream.WithMsgID(fmt.Sprintf("%s-%x", farm, sha256.Sum256(delta))))
	return err
}

// Learn passes each delta of the hub's knowledge after a place in its log to take.
func (l *Link) Learn(ctx context.Context, after int64, take func(delta []byte, place int64) error) error {
	for {
		m, err := l.knowledge.GetMsg(ctx, uint64(after)+1, jetstream.WithGetMsgSubject(knowledgeSubject))
		switch {
		case errors.Is(err, jetstream.ErrMsgNotFound):
			return nil
		case err != nil:
			return err
		case int64(m.Sequence) <= after:
			return errors.New("the hub's log goes backwards")
		}
		after = int64(m.Sequence)
		if err := take(m.Data, after); err != nil {
			return err
		}
	}
}

// Backlog is the number of deltas that the hub has not yet stored.
func (l *Link) Backlog(ctx context.Context) (uint64, error) {
	stream, err := l.js.Stream(ctx, findingsStream)
	if err != nil {
		return 0, err
	}
	return stream.CachedInfo().State.Msgs, nil
}

// A lease is a range that is this agent's until it falls silent.
type lease struct {
	Range
	// message is nil for a range of the agent's own choosing.
	message     jetstream.Msg
	taken, done uint64
	// since is when the agent chose a range of its own.
	since time.Time
}

// spent reports whether it is time to ask the hub for a range.
func (l *lease) spent() bool {
	return l.taken == l.Count || l.message == nil && time.Since(l.since) > askAgain
}

func (l *Link) lease() (*lease, error) {
	m, err := l.leases.Next(jetstream.FetchMaxWait(retryAfter))
	if err != nil {
		return nil, err
	}
	held := &lease{message: m}
	if json.Unmarshal(m.Data(), &held.Range) != nil || !held.valid() {
		return nil, errors.Join(errors.New("the hub sent a malformed range"), m.Term())
	}
	return held, nil
}

// claim reports whether a bug is this agent's to reduce.
func (l *Link) claim(ctx context.Context, bugID, agent string) (bool, error) {
	_, err := l.claims.Create(ctx, bugID, []byte(agent))
	if !errors.Is(err, jetstream.ErrKeyExists) {
		return err == nil, err
	}
	entry, err := l.claims.Get(ctx, bugID)
	return err == nil && string(entry.Value()) == agent, err
}
