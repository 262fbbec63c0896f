package farm

import (
	"bytes"
	"context"
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func newStore(t *testing.T) *store.Store {
	st := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "test.db")))
	t.Cleanup(func() { st.Close() })
	return st
}

// A journal is a log that a test can read while it grows.
type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) has(s string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Contains(j.text.String(), s)
}

type testHub struct {
	*Hub
	log  *journal
	stop func()
}

func hubOptions(t *testing.T) HubOptions {
	return HubOptions{Settings: Settings{Token: "secret", Version: "1"}, Store: newStore(t), Listen: "127.0.0.1:0", Dir: t.TempDir(), Range: 3}
}

func startHub(t *testing.T, o HubOptions) *testHub {
	h := &testHub{log: &journal{}}
	o.Log = slog.New(slog.NewTextHandler(h.log, nil))
	h.Hub = must(OpenHub(t.Context(), o))
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- h.Run(ctx) }()
	h.stop = sync.OnceFunc(func() {
		cancel()
		check(<-ended)
		h.Close()
	})
	t.Cleanup(h.stop)
	return h
}

func (h *testHub) settings() Settings {
	return Settings{URL: h.URL(), Token: h.o.Token, Version: "1", Log: slog.New(slog.DiscardHandler)}
}

func join(t *testing.T, s Settings, name string) *Agent {
	a := must(OpenAgent(t.Context(), AgentOptions{Settings: s, Store: newStore(t), Self: store.Agent{Name: name}}))
	t.Cleanup(func() { a.Close(t.Context()) })
	return a
}

// find records a crash, as a campaign would.
func (a *Agent) find(t *testing.T, message string) string {
	hit := finding.Finding{
		Device:   drivers.Info{ID: "d", Family: "f", Vendor: "v", Build: "b"},
		Identity: triage.Identity{Signature: "crash: " + message, Title: message},
		Evidence: triage.Evidence{Kind: corpus.Crash, Family: "f"},
		Case:     &corpus.Case{Source: "// " + a.o.Self.Name},
	}
	return must(a.o.Store.Record(t.Context(), hit)).Bug
}

// await has the agent report until a store has a bug with so many hits.
func (a *Agent) await(t *testing.T, st *store.Store, id string, hits int64) {
	t.Helper()
	eventually(t, fmt.Sprintf("bug %s has %d hits", id, hits), func() bool {
		check(a.report(t.Context()))
		bug, err := st.Bug(t.Context(), id)
		return err == nil && bug.Hits == hits
	})
}

func TestFindingsGoUpAndKnowledgeComesDown(t *testing.T) {
	t.Parallel()
	h, ctx := startHub(t, hubOptions(t)), t.Context()
	a, b := join(t, h.settings(), "a"), join(t, h.settings(), "b")
	id := a.find(t, "boom")
	check(a.o.Store.AddSuspect(ctx, store.Suspect{Key: "ab12", Case: &corpus.Case{}, Time: time.Now()}))
	a.await(t, h.o.Store, id, 1)
	b.await(t, b.o.Store, id, 0)
	if keys := must(b.o.Store.SuspectKeys(ctx)); len(keys) != 1 {
		t.Errorf("the other agent knows the suspects %v", keys)
	}
	if b.Claim(ctx, id) {
		t.Error("an agent with no case of the bug claimed it")
	}
	b.find(t, "boom")
	b.await(t, h.o.Store, id, 2)
	if first, second, again := a.Claim(ctx, id), b.Claim(ctx, id), a.Claim(ctx, id); !first || second || !again {
		t.Errorf("claims: %t, then the other agent %t, then the first again %t", first, second, again)
	}
	if agents := must(h.o.Store.Agents(ctx)); len(agents) != 2 {
		t.Errorf("the hub has heard of %v", agents)
	}
	eventually(t, "the hub knows which agent has stopped", func() bool {
		a.Close(ctx)
		agents := must(h.o.Store.Agents(ctx))
		return agents[0].State == store.Stopped && agents[1].State == store.Running
	})
}

func TestWhatIsKnownOfABugReachesTheHub(t *testing.T) {
	t.Parallel()
	h, ctx := startHub(t, hubOptions(t)), t.Context()
	a := join(t, h.settings(), "a")
	id := a.find(t, "boom")
	f, _, err := a.o.Store.Reproducer(ctx, id)
	check(err)
	f.Device.Axes = []drivers.Axis{{Name: "level", Choices: []drivers.Choice{{Name: "O2"}, {Name: "O3"}}}}
	f.Case.Variant, f.Culprit.Pass = "O3", "GVN"
	f.Attach("out.spv", []byte{3, 2, 0x23, 7, 0, 0xff})
	check(a.o.Store.Attach(ctx, id, f))
	must(a.o.Store.Update(ctx, id, store.Change{Severity: new(finding.High)}))
	a.await(t, h.o.Store, id, 1)
	d := must(h.o.Store.Detail(ctx, id))
	if got, want := fmt.Sprintln(d.Severity, d.Current, d.Pass, d.Variant, d.Attachments, d.Example.Attachments), fmt.Sprintln("high true GVN O3 [out.spv]", f.Attachments); got != want {
		t.Errorf("the hub has %s, want %s", got, want)
	}

	must(h.o.Store.Update(ctx, id, store.Change{Severity: new(finding.Low)}))
	eventually(t, "the agent learns of the new severity", func() bool {
		check(a.report(ctx))
		return must(a.o.Store.Bug(ctx, id)).Severity == finding.Low
	})
}

func TestAnAgentWorksOnAndCatchesUp(t *testing.T) {
	t.Parallel()
	o := hubOptions(t)
	h := startHub(t, o)
	s := h.settings()
	o.Listen = strings.TrimPrefix(s.URL, "nats://")
	early := join(t, s, "early")
	before := early.find(t, "before")
	early.await(t, o.Store, before, 1)
	h.stop()

	late := join(t, s, "late")
	during := late.find(t, "during")
	if n, ok := late.Next(t.Context()); !ok || n < privateNumbers || !late.Claim(t.Context(), during) {
		t.Errorf("without the hub the agent stalls: case %d, %t", n, ok)
	}
	// The hub comes back with an empty store, so it needs what was sent before, too.
	o.Store = newStore(t)
	startHub(t, o)
	late.await(t, o.Store, during, 1)
	early.await(t, o.Store, before, 1)
	early.await(t, early.o.Store, during, 0)
}

func TestARangeIsLeasedUntilItIsDone(t *testing.T) {
	t.Parallel()
	o, ctx := hubOptions(t), t.Context()
	o.Lease = time.Second
	h := startHub(t, o)
	take := func(a *Agent) Range {
		var n uint64
		eventually(t, "a range is leased", func() bool {
			check(a.report(ctx))
			n, _ = a.Next(ctx)
			return n < privateNumbers
		})
		a.Next(ctx)
		a.Next(ctx)
		return Range{n, 3}
	}
	silent, other := join(t, h.settings(), "silent"), join(t, h.settings(), "other")
	lost := take(silent)
	eventually(t, "the silent agent's range goes to the other", func() bool {
		r := take(other)
		for n := range r.Count {
			other.Done(r.First + n)
		}
		return r == lost
	})
	eventually(t, "the finished range leaves the queue", func() bool {
		check(other.report(ctx))
		return must(h.js.Stream(ctx, rangesStream)).CachedInfo().State.FirstSeq > 1
	})
}

func TestOnlyTheTokenAndTheSameVersionGetIn(t *testing.T) {
	t.Parallel()
	h := startHub(t, hubOptions(t))
	for want, change := range map[string]func(*Settings){
		"token is wrong or":   func(s *Settings) { s.Token = "guess" },
		"or missing":          func(s *Settings) { s.Token = "" },
		`this agent is "2, p`: func(s *Settings) { s.Version = "2" },
		"does not offer TLS":  func(s *Settings) { s.URL = strings.Replace(s.URL, "nats:", "tls:", 1) },
		"write the address":   func(s *Settings) { s.URL = strings.Replace(s.URL, "nats:", "http:", 1) },
	} {
		s := h.settings()
		change(&s)
		if _, err := OpenAgent(t.Context(), AgentOptions{Settings: s, Store: h.o.Store}); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	open := hubOptions(t)
	open.Token, open.Listen = "", ":0"
	if _, err := serverOptions(open); err == nil || !strings.Contains(err.Error(), "needs a token") {
		t.Errorf("no token beyond loopback: %v", err)
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	// The standard library's test server has a certificate for 127.0.0.1.
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	save := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	o := hubOptions(t)
	o.Cert, o.Key = save("CERTIFICATE", donor.Certificate().Raw), save("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)))
	s := startHub(t, o).settings()
	if _, err := Dial(t.Context(), s, "a"); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "--ca") {
		t.Errorf("an unknown authority: %v", err)
	}
	s.CA = o.Cert
	a := join(t, s, "a")
	a.await(t, o.Store, a.find(t, "boom"), 1)
	if _, err := a.link.Load().conn.TLSConnectionState(); err != nil {
		t.Error(err)
	}
}

func TestBadMessagesHarmNothing(t *testing.T) {
	t.Parallel()
	h, ctx := startHub(t, hubOptions(t)), t.Context()
	a := join(t, h.settings(), "a")
	a.await(t, h.o.Store, a.find(t, "first"), 1)
	link := a.link.Load()
	if err := link.Send(ctx, h.first.farm, make([]byte, maxMessage+1)); !errors.Is(err, nats.ErrMaxPayload) {
		t.Errorf("an oversized message: %v", err)
	}
	for _, junk := range []string{"\xff", `[["bugs"]]`, strings.Repeat("[", 100000)} {
		check(link.Send(ctx, h.first.farm, []byte(junk)))
		must(h.js.Publish(ctx, knowledgeSubject, []byte(junk)))
	}
	a.await(t, h.o.Store, a.find(t, "second"), 1)
	eventually(t, "the backlog is gone", func() bool { return must(link.Backlog(ctx)) == 0 })
	if !h.log.has("refused malformed findings") {
		t.Error("the hub did not mention the malformed findings")
	}

	check(link.conn.Publish("$JS.API.STREAM.DELETE."+findingsStream, nil))
	eventually(t, "the agent is told that it may not", func() bool { return errors.Is(link.conn.LastError(), nats.ErrPermissionViolation) })
	must(link.Backlog(ctx))
}

func TestFindingsWaitForALockedStore(t *testing.T) {
	if testing.Short() {
		t.Skip("it outwaits the store's patience")
	}
	t.Parallel()
	h, ctx := startHub(t, hubOptions(t)), t.Context()
	a := join(t, h.settings(), "a")
	db := must(sql.Open("sqlite3", h.o.Store.Path()+"?_txlock=immediate&_busy_timeout=60000"))
	defer db.Close()
	lock := must(db.BeginTx(ctx, nil))
	id := a.find(t, "boom")
	eventually(t, "the hub says that its store is locked", func() bool { return a.report(ctx) == nil && h.log.has("locked") })
	check(lock.Rollback())
	a.await(t, h.o.Store, id, 1)
}

func TestAnAgentWorksOnWhenItsReportGoesUnanswered(t *testing.T) {
	if testing.Short() {
		t.Skip("it outwaits the agent's patience")
	}
	t.Parallel()
	o := hubOptions(t)
	o.Log = slog.New(slog.DiscardHandler)
	h := &testHub{Hub: must(OpenHub(t.Context(), o))}
	defer h.Close()
	check(h.js.DeleteStream(t.Context(), findingsStream))
	must(h.conn.SubscribeSync(findingsSubject))
	check(h.conn.Flush())

	night, cancel := context.WithTimeout(t.Context(), 8*patience)
	defer cancel()
	s, log := h.settings(), &journal{}
	s.Log = slog.New(slog.NewTextHandler(log, nil))
	a := must(OpenAgent(night, AgentOptions{Settings: s, Store: newStore(t)}))
	defer a.Close(night)
	if _, ok := a.Next(night); !ok || !log.has("working on") {
		t.Errorf("it has a case to run: %t; it has warned: %t", ok, log.has("working on"))
	}
}
