package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/tracker/farm"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

var farmFaults = flag.Int("faults", 3, "how many times TestFarmLosesNothing kills a process or cuts the link")

const testToken = "a token for tests"

// A farmTest runs a farm's processes on loopback, each with a directory of its own.
type farmTest struct {
	*testing.T
	dir string
	// nats and pages are the addresses of the NATS server and of the dashboard.
	nats, pages string
}

func newFarmTest(t *testing.T) *farmTest {
	if testing.Short() {
		t.Skip("it runs real campaigns; package farm has the quick tests")
	}
	if ok, _ := deviceCondition("device:oclgrind-21"); !ok {
		t.Skip("needs Oclgrind 21")
	}
	f := &farmTest{T: t, dir: t.TempDir()}
	for _, address := range []*string{&f.nats, &f.pages} {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		f.check(err)
		*address = l.Addr().String()
		defer l.Close()
	}
	return f
}

func (f *farmTest) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *farmTest) await(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (f *farmTest) settings() farm.Settings {
	return farm.Settings{URL: f.nats, Token: testToken, Version: farmVersion, Log: slog.New(slog.DiscardHandler)}
}

// A member is a process that can be killed and started again.
type member struct {
	f    *farmTest
	dir  string
	args []string
	cmd  *exec.Cmd
}

func (f *farmTest) start(name string, args ...string) *member {
	m := &member{f: f, dir: filepath.Join(f.dir, name), args: args}
	f.check(os.MkdirAll(m.dir, 0o755))
	m.start()
	f.Cleanup(func() {
		m.stop(syscall.SIGKILL)
		if log := m.log(); f.Failed() {
			f.Logf("%s:\n%s", name, log[max(len(log)-2000, 0):])
		}
	})
	return m
}

func (m *member) start() {
	log, err := os.OpenFile(filepath.Join(m.dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	m.f.check(err)
	defer log.Close()
	m.cmd = exec.Command(m.args[0], m.args[1:]...)
	m.cmd.Dir, m.cmd.Stdout, m.cmd.Stderr = m.dir, log, log
	m.cmd.Env = append(os.Environ(), "CLFUZZ_TOKEN="+testToken, "CLFUZZ_CONFIG=", "XDG_DATA_HOME="+m.dir, "XDG_STATE_HOME="+m.dir, "XDG_CONFIG_HOME="+m.dir, "TMPDIR="+m.dir)
	// A test that times out runs no clean-up.
	m.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	m.f.check(m.cmd.Start())
}

func (m *member) stop(signal syscall.Signal) {
	if m.cmd.ProcessState != nil {
		return
	}
	_ = m.cmd.Process.Signal(signal)
	if _ = m.cmd.Wait(); m.cmd.ProcessState.ExitCode() > 0 {
		m.f.Errorf("%v ended with %v", m.args, m.cmd.ProcessState)
	}
}

func (m *member) log() string {
	text, _ := os.ReadFile(filepath.Join(m.dir, "log"))
	return string(text)
}

func (m *member) db() string { return filepath.Join(m.dir, "clfuzz", "clfuzz.db") }

func (f *farmTest) open(path string) *store.Store {
	st, err := store.Open(f.Context(), path)
	f.check(err)
	f.Cleanup(func() { st.Close() })
	return st
}

func (f *farmTest) dial() (link *farm.Link) {
	f.await("the hub is up", func() bool {
		var err error
		link, err = farm.Dial(f.Context(), f.settings(), "test")
		return err == nil
	})
	f.Cleanup(link.Close)
	return link
}

// A relay carries the agents' connections, so that the test can cut them.
type relay struct {
	net.Listener
	mu    sync.Mutex
	conns []net.Conn
	cut   bool
}

func (f *farmTest) relay() *relay {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	f.check(err)
	r := &relay{Listener: l}
	f.Cleanup(func() { l.Close() })
	go func() {
		for {
			near, err := l.Accept()
			if err != nil {
				return
			}
			go r.carry(near, f.nats)
		}
	}()
	return r
}

func (r *relay) carry(near net.Conn, to string) {
	defer near.Close()
	far, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	defer far.Close()
	r.mu.Lock()
	r.conns = append(r.conns, far)
	cut := r.cut
	r.mu.Unlock()
	if !cut {
		go func() { _, _ = io.Copy(far, near); far.Close() }()
		_, _ = io.Copy(near, far)
	}
}

func (r *relay) setCut(cut bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.conns {
		c.Close()
	}
	r.conns, r.cut = nil, cut
}

func TestFarmLosesNothing(t *testing.T) {
	t.Run("embedded", func(t *testing.T) {
		f := newFarmTest(t)
		f.survive(f.start("hub", "clfuzz", "hub", "--listen", f.nats, "--dashboard", f.pages, "--range", "8", "--lease", "4s"))
	})
	t.Run("external", func(t *testing.T) {
		program, err := exec.LookPath("nats-server")
		if err != nil {
			if program, err = exec.LookPath("/usr/sbin/nats-server"); err != nil {
				t.Skip("nats-server is not installed")
			}
		}
		f := newFarmTest(t)
		host, port, _ := net.SplitHostPort(f.nats)
		server := f.start("nats", program, "--jetstream", "--store_dir", ".", "--addr", host, "--port", port, "--auth", testToken)
		f.survive(f.start("hub", "clfuzz", "hub", "--nats", f.nats, "--dashboard", f.pages, "--range", "8", "--lease", "4s"), server)
	})
}

// survive runs three agents against a hub, through faults, and checks that nothing was lost or doubled.
func (f *farmTest) survive(hub *member, others ...*member) {
	f.dial()
	wire := f.relay()
	agent := func(name string, args ...string) *member {
		return f.start(name, slices.Concat([]string{"clfuzz", "agent", "-v", "--jobs", "1", "--hub", wire.Addr().String()}, args)...)
	}
	devices := []string{"oclgrind", "oclgrind", "oclgrind"}
	if *farmFaults >= 10 {
		devices = []string{"oclgrind", "pocl", "rusticl"}
	}
	var agents []*member
	for i, device := range devices {
		agents = append(agents, agent("agent"+strconv.Itoa(i), "--device", device, "--device", "oclgrind", "--no-reduce="+strconv.FormatBool(i > 0)))
	}
	f.makeFaults(wire, slices.Concat([]*member{hub}, agents, others), func() {
		before := len(finishedRanges(agents))
		f.await("another range is finished", func() bool { return len(finishedRanges(agents)) > before })
	})

	// A GPU machine dies in the middle of a launch, and comes back.
	gpu := agent("gpu", "--icd", devicetest.FakeICD(f), "--env", "FAKE_ICD_GPU=1", "--env", "FAKE_ICD=FAKE_STALL", "--env", "FAKE_ICD_EVERY=2", "--no-reduce")
	f.await("a launch is stuck", gpu.isStuck)
	gpu.stop(syscall.SIGKILL)
	gpu.start()
	neighbour := f.open(agents[0].db())
	f.await("another machine is told to skip that case", func() bool {
		keys, _ := neighbour.SuspectKeys(f.Context())
		return len(keys) > 0
	})
	gpu.stop(syscall.SIGKILL)
	agents = append(agents, gpu)

	for _, a := range agents {
		a.stop(syscall.SIGTERM)
	}
	f.compareStores(hub, agents)
	f.accountForRanges(agents)
}

// makeFaults goes through the targets in random order, so that even a few faults are of different kinds.
// Before each, it lets the farm get some work done.
func (f *farmTest) makeFaults(wire *relay, members []*member, work func()) {
	random := rand.New(rand.NewPCG(1, uint64(*farmFaults)))
	pause := func() { time.Sleep(time.Duration(random.Int64N(int64(2 * time.Second)))) }
	targets := []int{0, len(members), 1}
	for len(targets) < *farmFaults {
		targets = append(targets, random.Perm(len(members)+1)...)
	}
	for _, target := range targets[:*farmFaults] {
		work()
		pause()
		if target == len(members) {
			wire.setCut(true)
			pause()
			wire.setCut(false)
			continue
		}
		members[target].stop(syscall.SIGKILL)
		pause()
		members[target].start()
	}
}

// isStuck reports whether the journal has held one launch for a while.
func (m *member) isStuck() bool {
	slots, _ := filepath.Glob(filepath.Join(m.dir, "clfuzz", "health", "launches", "*", "*.launch"))
	return slices.ContainsFunc(slots, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0 && time.Since(info.ModTime()) > time.Second
	})
}

// contents lists what a store counts: each bug's hits, each campaign's cases and runs, and the suspects.
func (f *farmTest) contents(st *store.Store) map[string]int64 {
	bugs, bugsErr := st.Bugs(f.Context(), store.Query{Unsorted: true})
	runs, runsErr := st.Runs(f.Context(), 0, 1000)
	suspects, suspectsErr := st.SuspectKeys(f.Context())
	f.check(errors.Join(bugsErr, runsErr, suspectsErr))
	all := map[string]int64{}
	for _, b := range bugs {
		all[fmt.Sprintf("hits of %s, reduced %t", b.ID, b.Reduced)] = b.Hits
		all["bugs"]++
		all["hits"] += b.Hits
	}
	for _, r := range runs {
		all["cases of "+r.ID], all["runs of "+r.ID] = r.Cases, r.Runs
		all["runs"] += r.Runs
	}
	for _, key := range suspects {
		all["suspect "+key] = 1
	}
	return all
}

func (f *farmTest) compareStores(hub *member, agents []*member) {
	merged := f.open(filepath.Join(f.dir, "merged.db"))
	for _, a := range agents {
		f.check(merged.Merge(f.Context(), a.db()))
	}
	want, central := f.contents(merged), f.open(hub.db())
	// An agent's next start sends what its last moments did not.
	for _, a := range agents {
		again, err := farm.OpenAgent(f.Context(), farm.AgentOptions{Settings: f.settings(), Store: f.open(a.db()), Self: store.Agent{Name: "again"}})
		f.check(err)
		again.Close(f.Context())
	}
	link := f.dial()
	f.await("the hub has stored its backlog", func() bool {
		n, err := link.Backlog(f.Context())
		return err == nil && n == 0
	})
	if got := f.contents(central); !maps.Equal(got, want) || want["bugs"] == 0 {
		f.Errorf("the hub has\n%v\nbut the agents recorded\n%v", got, want)
	}
	f.Logf("after %d faults the hub has, like the agents, %d bugs, %d hits and %d runs", *farmFaults, want["bugs"], want["hits"], want["runs"])
}

var finishedRange = regexp.MustCompile(`"finished a range" first=(\d+)`)

func finishedRanges(agents []*member) map[string]bool {
	finished := map[string]bool{}
	for _, a := range agents {
		for _, m := range finishedRange.FindAllStringSubmatch(a.log(), -1) {
			finished[m[1]] = true
		}
	}
	return finished
}

// accountForRanges checks that each range that the hub ever offered was finished or is still on offer.
func (f *farmTest) accountForRanges(agents []*member) {
	conn, err := nats.Connect(f.nats, nats.Token(testToken))
	f.check(err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	f.check(err)
	stream, err := js.Stream(f.Context(), "CLFUZZ_RANGES")
	f.check(err)
	known, offered := finishedRanges(agents), stream.CachedInfo().State.LastSeq
	finished := len(known)
	for seq := range offered {
		m, err := stream.GetMsg(f.Context(), seq+1)
		if !errors.Is(err, jetstream.ErrMsgNotFound) {
			var r farm.Range
			f.check(err)
			f.check(json.Unmarshal(m.Data, &r))
			known[strconv.FormatUint(r.First, 10)] = true
		}
	}
	if uint64(len(known)) != offered {
		f.Errorf("%d ranges were offered, but %d are finished or waiting", offered, len(known))
	}
	f.Logf("of %d ranges, %d were finished and the rest still wait", offered, finished)
}
