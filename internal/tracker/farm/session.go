package farm

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const (
	// spareRanges is how many ranges wait for an agent.
	spareRanges = 64
	// maxBacklog bounds the findings that wait for the hub. Past it, they wait on the agents.
	maxBacklog = 1 << 30
	// slack is how far the knowledge may grow past twice its first size before it is written afresh.
	slack        = 16 << 20
	tendEvery    = 250 * time.Millisecond
	pruneEvery   = 24 * time.Hour
	claimFor     = time.Hour
	fetchAtOnce  = 256
	hubConsumer  = "hub"
	fetchTimeout = 250 * time.Millisecond
)

// A session lasts from setting up the streams until something fails.
type session struct {
	*Hub
	farm              string
	reconnects        uint64
	findings          jetstream.Consumer
	ranges, knowledge jetstream.Stream
	leases            jetstream.Consumer
	// base is the first case number of the first range.
	base uint64
	// cursor is how far the store's knowledge has been published.
	cursor int64
	// limit is the size of the knowledge stream at which it is written afresh.
	limit uint64
}

func (h *Hub) begin(ctx context.Context) (*session, error) {
	s := &session{Hub: h, reconnects: h.conn.Stats().Reconnects}
	streams := []jetstream.StreamConfig{
		{Name: findingsStream, Subjects: []string{findingsSubject}, Retention: jetstream.WorkQueuePolicy, MaxMsgSize: maxMessage, MaxBytes: maxBacklog, Discard: jetstream.DiscardNew},
		{Name: rangesStream, Subjects: []string{rangesSubject}, Retention: jetstream.WorkQueuePolicy, MaxMsgSize: 1 << 10, AllowDirect: true},
		{Name: knowledgeStream, Subjects: []string{knowledgeSubject}, MaxMsgSize: maxMessage, AllowDirect: true},
	}
	identity := sha256.New()
	fmt.Fprintln(identity, h.o.Store.ID(), h.o.version())
	if h.server != nil {
		// The server does not wait for the disk, so a power cut can take findings that it had acknowledged.
		boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
		restarts, err := h.o.Store.Cursor(ctx, restartsCursor)
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(identity, string(boot), restarts)
	}
	var findings jetstream.Stream
	for i, into := range []*jetstream.Stream{&findings, &s.ranges, &s.knowledge} {
		stream, err := s.ensure(ctx, streams[i])
		if err != nil {
			return nil, err
		}
		*into = stream
		fmt.Fprintln(identity, stream.CachedInfo().Created.UnixNano())
	}
	sum := identity.Sum(nil)
	s.farm, s.base = fmt.Sprintf("%x", sum[:8]), binary.BigEndian.Uint64(sum[8:])%(privateNumbers/2)
	if err := s.openConsumers(ctx, findings); err != nil {
		return nil, err
	}
	return s, s.announce(ctx)
}

// ensure makes a stream that is missing. One that is there keeps its settings, such as its replicas.
func (s *session) ensure(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := s.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return s.js.CreateStream(ctx, config)
	}
	return stream, err
}

// openConsumers makes the hub's consumer afresh, so that what was in hand at a failure comes again at once.
func (s *session) openConsumers(ctx context.Context, findings jetstream.Stream) (err error) {
	if err := findings.DeleteConsumer(ctx, hubConsumer); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	if s.findings, err = findings.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: hubConsumer, AckWait: time.Minute}); err != nil {
		return err
	}
	s.leases, err = s.ranges.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: rangesConsumer, AckWait: s.o.Lease, MaxAckPending: -1})
	return err
}

func (s *session) bucket(ctx context.Context, config jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
	bucket, err := s.js.KeyValue(ctx, config.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return s.js.CreateKeyValue(ctx, config)
	}
	return bucket, err
}

// announce publishes the manifest, last, since agents take it to mean that all else is there.
func (s *session) announce(ctx context.Context) error {
	if _, err := s.bucket(ctx, jetstream.KeyValueConfig{Bucket: claimsBucket, TTL: claimFor, MaxValueSize: 1 << 10, MaxBytes: 16 << 20}); err != nil {
		return err
	}
	if err := s.offerRanges(ctx); err != nil {
		return err
	}
	bucket, err := s.bucket(ctx, jetstream.KeyValueConfig{Bucket: hubBucket})
	if err != nil {
		return err
	}
	text, _ := json.Marshal(manifest{s.farm, s.o.version(), s.o.Lease})
	_, err = bucket.Put(ctx, manifestKey, text)
	return err
}

func (s *session) run(ctx context.Context, problems *trouble) error {
	group, ctx := errgroup.WithContext(ctx)
	repeat := func(pause time.Duration, step func(context.Context) error) {
		group.Go(func() error {
			for ; ctx.Err() == nil; sleep(ctx, pause) {
				if err := step(ctx); err != nil {
					return err
				}
			}
			return nil
		})
	}
	repeat(0, func(ctx context.Context) error {
		stored, err := s.takeFindings(ctx)
		if err == nil && stored > 0 && s.serverHealth() == nil {
			problems.note(nil)
		}
		return err
	})
	repeat(tendEvery, s.offerRanges)
	repeat(tendEvery, s.shareKnowledge)
	repeat(tendEvery, s.tend)
	return group.Wait()
}

func (s *session) tend(ctx context.Context) error {
	if s.conn.Stats().Reconnects != s.reconnects {
		return errors.New("the NATS server went away")
	}
	if err := s.serverHealth(); err != nil {
		return err
	}
	if time.Since(s.pruned) < pruneEvery {
		return nil
	}
	s.pruned = time.Now()
	_, err := s.o.Store.Prune(ctx, s.o.Retention)
	return err
}

// takeFindings stores the findings that wait, and only then acknowledges them.
func (s *session) takeFindings(ctx context.Context) (stored int, err error) {
	batch, err := s.findings.Fetch(fetchAtOnce, jetstream.FetchMaxWait(fetchTimeout))
	if err != nil {
		return 0, err
	}
	var messages []jetstream.Msg
	var deltas [][]byte
	for m := range batch.Messages() {
		messages, deltas = append(messages, m), append(deltas, m.Data())
	}
	refused, err := s.o.Store.ApplyAll(ctx, store.Everything, deltas)
	if err != nil {
		return 0, err
	}
	if len(refused) > 0 {
		s.o.Log.Warn("refused malformed findings", "count", len(refused), "error", refused[0])
	}
	for _, m := range messages {
		if err := m.Ack(); err != nil {
			return 0, err
		}
	}
	return len(deltas), batch.Error()
}

// offerRanges keeps some ranges waiting. A range follows from its place in the
// stream, so there is no counter that a crash could put out of step.
func (s *session) offerRanges(ctx context.Context) error {
	leases, err := s.leases.Info(ctx)
	if err != nil || leases.NumPending >= spareRanges {
		return err
	}
	info, err := s.ranges.Info(ctx)
	if err != nil {
		return err
	}
	for n := range spareRanges - leases.NumPending {
		last := info.State.LastSeq + n
		text, _ := json.Marshal(Range{s.base + last*maxRange, s.o.Range})
		if _, err := s.js.Publish(ctx, rangesSubject, text, jetstream.WithExpectLastSequence(last)); err != nil {
			return err
		}
	}
	return nil
}

// shareKnowledge publishes what has changed. On a new connection, and when
// the log has grown long, it publishes everything and drops what went before.
func (s *session) shareKnowledge(ctx context.Context) error {
	before, err := s.knowledge.Info(ctx)
	if err != nil {
		return err
	}
	afresh := before.State.Bytes >= s.limit
	if afresh {
		s.cursor = 0
	}
	size := 0
	s.cursor, err = drain(ctx, s.o.Store, store.Knowledge, s.cursor, func(delta []byte, _ int64) error {
		size += len(delta)
		_, err := s.js.Publish(ctx, knowledgeSubject, delta)
		return err
	})
	if err != nil || !afresh {
		return err
	}
	s.limit = 2*uint64(size) + slack
	if before.State.Msgs == 0 {
		return nil
	}
	return s.knowledge.Purge(ctx, jetstream.WithPurgeSequence(before.State.LastSeq+1))
}

// drain passes a store's changes since cursor to send, and returns how far it got.
func drain(ctx context.Context, st *store.Store, scope store.Scope, cursor int64, send func(delta []byte, next int64) error) (int64, error) {
	for {
		delta, next, err := st.Changes(ctx, scope, cursor)
		if err != nil || delta == nil {
			return cursor, err
		}
		if err := send(delta, next); err != nil {
			return cursor, err
		}
		cursor = next
	}
}
