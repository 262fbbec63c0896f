package campaign

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/campaign/health"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}

func configure(t *testing.T, devices ...drivers.Device) Config {
	t.Helper()
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "s.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	return Config{
		Lab: &diagnose.Lab{Devices: devices, Jobs: 1}, Store: st,
		Seed: 1, NoReduce: true, Health: health.Options{Dir: t.TempDir()},
	}
}

func run(t *testing.T, conf Config) (Summary, []store.Bug) {
	t.Helper()
	c, err := New(conf)
	if err != nil {
		t.Fatal(err)
	}
	summary, err := c.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	bugs, err := conf.Store.Bugs(t.Context(), store.Query{})
	if err != nil {
		t.Fatal(err)
	}
	return summary, bugs
}

func signatures(bugs []store.Bug) []string {
	var all []string
	for _, bug := range bugs {
		all = append(all, bug.Signature)
	}
	slices.Sort(all)
	return all
}

// A saboteur signals a real device's workers before some of its jobs.
type saboteur struct {
	drivers.Device
	signal     syscall.Signal
	jobs, sent int
}

func (s *saboteur) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	if s.jobs++; s.jobs > 2 && s.sent < 2 && !job.Fresh {
		for _, pid := range descendants(os.Getpid()) {
			name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
			if bytes.HasPrefix(name, []byte("clfuzz-worker")) && syscall.Kill(pid, s.signal) == nil {
				s.sent++
			}
		}
	}
	return s.Device.Run(ctx, job)
}

func descendants(parent int) []int {
	var pids []int
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); fields[1] == strconv.Itoa(parent) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(append(pids, pid), descendants(pid)...)
		}
	}
	return pids
}

func TestInterferenceMakesNoBug(t *testing.T) {
	const cases = 5
	var undisturbed []string
	for _, signal := range []syscall.Signal{0, syscall.SIGKILL, syscall.SIGSEGV, syscall.SIGSTOP} {
		t.Run(fmt.Sprint(signal), func(t *testing.T) {
			device := &saboteur{Device: devicetest.Open(t, "oclgrind"), signal: signal}
			conf := configure(t, device)
			conf.Cases, conf.Lab.Timeout = cases, 2*time.Second
			summary, bugs := run(t, conf)
			if signal == 0 {
				undisturbed = signatures(bugs)
			}
			if device.sent == 0 || summary.Runs < 2*cases-2 {
				t.Errorf("%d signals were sent, and the campaign made %d runs", device.sent, summary.Runs)
			}
			for _, signature := range signatures(bugs) {
				if !slices.Contains(undisturbed, signature) {
					t.Errorf("the signal gave the bug %q", signature)
				}
			}
		})
	}
}

func fake(t *testing.T, fault string) drivers.Device {
	t.Helper()
	source := pool.Source{ICD: devicetest.FakeICD(t), Env: []string{"FAKE_ICD=" + fault, "FAKE_ICD_EVERY=3"}}
	return devicetest.Pool(t, pool.Options{Sources: []pool.Source{source}, Memory: 200 << 20}).Devices()[0]
}

// The fake computes nothing, so its answers wait in the unsorted row, which is no bug.
func TestFloodsAndLimitsMakeNoBug(t *testing.T) {
	for _, fault := range []string{"FAKE_FLOOD", "FAKE_HOG", "FAKE_KILL"} {
		conf := configure(t, fake(t, fault))
		conf.Cases = 3
		if summary, bugs := run(t, conf); summary.Runs != 6 || len(bugs) != 0 {
			t.Errorf("%s: %d runs and the bugs %q; want 6 and none", fault, summary.Runs, signatures(bugs))
		}
	}
}

func TestRepeatedCrashIsOneBug(t *testing.T) {
	conf := configure(t, fake(t, "FAKE_ABORT"))
	conf.Cases = 20
	var announced []string
	conf.Announce = func(e Event) { announced = append(announced, e.BugID) }
	_, bugs := run(t, conf)
	if len(bugs) != 1 || bugs[0].Kind != corpus.Crash || bugs[0].Hits <= sampledHits || !slices.Equal(announced, []string{bugs[0].ID}) {
		t.Errorf("stored %+v, announced %v", bugs, announced)
	}
}

// A stuck device takes a job and never gives it back.
type stuck struct{ drivers.Device }

func (s stuck) Info() drivers.Info {
	info := s.Device.Info()
	info.ID, info.Family, info.Instance = "stuck", "stuck", "stuck"
	return info
}

func (stuck) Run(ctx context.Context, _ drivers.Job) (drivers.Outcome, error) {
	<-ctx.Done()
	return drivers.Outcome{}, ctx.Err()
}

func TestStuckDeviceHoldsUpNoOther(t *testing.T) {
	device := devicetest.Open(t, "oclgrind")
	conf := configure(t, stuck{device}, device)
	conf.Lab.Jobs = 2
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var mu sync.Mutex
	done := map[uint64]int{}
	conf.Done = func(number uint64) {
		mu.Lock()
		defer mu.Unlock()
		if done[number]++; len(done) == 10 {
			cancel()
		}
	}
	c, err := New(conf)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.Run(ctx); err != nil || len(done) < 10 {
		t.Fatalf("%d cases done, error %v", len(done), err)
	}
	for number, times := range done {
		if times != 1 {
			t.Errorf("case %d was done %d times", number, times)
		}
	}
}

// A card is a real device made out to be one of several identical GPUs. A bad one flips a bit of every answer.
type card struct {
	drivers.Device
	name string
	bad  bool
}

func (c card) Info() drivers.Info {
	info := c.Device.Info()
	info.ID, info.Instance, info.GPU = c.name, c.name, true
	return info
}

func (c card) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	o, err := c.Device.Run(ctx, job)
	if c.bad && len(o.Buffers) > 0 && !strings.Contains(job.Case.Source, "clfuzz_health") {
		for _, buffer := range o.Buffers[0] {
			for i := range buffer {
				buffer[i] ^= 0x40
			}
		}
	}
	return o, err
}

func TestOneBadCardAmongItsLikeIsDoubtfulHardware(t *testing.T) {
	device := devicetest.Open(t, "oclgrind")
	conf := configure(t, card{device, "good", false}, card{device, "bad", true})
	conf.Cases = 1
	run(t, conf)
	bugs, err := conf.Store.Bugs(t.Context(), store.Query{Unsorted: true})
	if err != nil || slices.ContainsFunc(bugs, func(b store.Bug) bool { return b.Kind == corpus.WrongCode }) {
		t.Errorf("stored %+v, %v", bugs, err)
	}
	runs, err := conf.Store.Runs(t.Context(), 0, 1)
	if err != nil {
		t.Fatal(err)
	}
	detail, err := conf.Store.RunDetail(t.Context(), runs[0].ID)
	if err != nil {
		t.Fatal(err)
	}
	health := map[string]store.Health{}
	for _, d := range detail.Devices {
		health[d.ID] = d.Health
	}
	if health["good"] != store.Healthy || health["bad"] != store.DoubtfulHardware {
		t.Errorf("got %v", health)
	}
}
