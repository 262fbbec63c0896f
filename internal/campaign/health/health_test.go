package health_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/campaign/health"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}

func open(t *testing.T, opts health.Options) *health.Monitor {
	t.Helper()
	m, err := health.Open(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

func job(source string) drivers.Job {
	test := corpus.Test{Kernel: "k", Launch: corpus.Launch{Dims: 1, Global: [3]int{1, 1, 1}}}
	return drivers.Job{Case: &corpus.Case{Source: source, Tests: []corpus.Test{test}}}
}

func fakeRuntime(t *testing.T, env ...string) drivers.Device {
	source := pool.Source{ICD: devicetest.FakeICD(t), Env: env}
	return devicetest.Pool(t, pool.Options{Sources: []pool.Source{source}}).Devices()[0]
}

func TestRealDevicesAreHealthy(t *testing.T) {
	for _, id := range []string{"oclgrind", "clang-15-r600"} {
		t.Run(id, func(t *testing.T) {
			d := open(t, health.Options{Dir: t.TempDir()}).Watch(devicetest.Open(t, id))
			if o, err := d.Run(t.Context(), job("not OpenCL")); err != nil || o.Status != drivers.Refused {
				t.Errorf("got %v, %v; want the refusal", o.Status, err)
			}
		})
	}
}

func TestSickDeviceIsSetAsideAndRetried(t *testing.T) {
	for _, sickness := range []string{"FAKE_SEGV", "FAKE_WRONG", "FAKE_BROKEN"} {
		t.Run(sickness, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "words")
			d := open(t, health.Options{Dir: t.TempDir(), Retry: 20 * time.Millisecond}).Watch(fakeRuntime(t, "FAKE_ICD_FILE="+file))
			confirm := job("FAKE_ABORT")
			confirm.Fresh = true
			if o, err := d.Run(t.Context(), confirm); err != nil || o.Status != drivers.Died {
				t.Fatalf("a healthy device's crash: got %v, %v", o.Status, err)
			}
			if err := os.WriteFile(file, []byte(sickness), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := d.Run(t.Context(), job("FAKE_ABORT")); err != nil { // uses up the warm worker
				t.Log(err)
			}
			if _, err := d.Run(t.Context(), confirm); !errors.Is(err, health.ErrSick) || d.State().Reason == "" {
				t.Fatalf("a sick device's crash: got %v, state %+v", err, d.State())
			}
			os.Remove(file)
			time.Sleep(time.Until(d.State().Retry))
			if o, err := d.Run(t.Context(), job("")); err != nil || o.Status != drivers.Ran || d.State().Reason != "" {
				t.Errorf("after recovery: got %v, %v, state %+v", o.Status, err, d.State())
			}
		})
	}
}

func TestFaultsAreCappedAcrossRestarts(t *testing.T) {
	gpu, opts := fakeRuntime(t, "FAKE_ICD_GPU=1"), health.Options{Dir: t.TempDir(), MaxFaults: 2}
	for range 2 {
		if o, err := open(t, opts).Watch(gpu).Run(t.Context(), job("FAKE_FAULT")); err != nil || !o.Fault {
			t.Fatalf("got %+v, %v; want a fault", o, err)
		}
	}
	m := open(t, opts)
	d := m.Watch(gpu)
	if _, err := d.Run(t.Context(), job("")); !errors.Is(err, health.ErrSick) || d.State().Faults != 2 {
		t.Errorf("got %v, state %+v; want the card set aside", err, d.State())
	}
	if s := m.Suspects(); len(s) != 0 {
		t.Errorf("faults that the card survived made suspects: %v", s)
	}
}

// A scriptedGPU passes the health kernel until it is wedged, and calls launch for other cases.
type scriptedGPU struct {
	launch func(source string) (drivers.Outcome, error)
	wedged atomic.Bool
}

func (*scriptedGPU) Info() drivers.Info {
	return drivers.Info{ID: "gpu", Instance: "host/0", GPU: true}
}

func (g *scriptedGPU) Run(_ context.Context, job drivers.Job) (drivers.Outcome, error) {
	switch {
	case g.wedged.Load():
		return drivers.Outcome{Status: drivers.TimedOut}, nil
	case job.BuildOnly:
		return drivers.Outcome{Status: drivers.Built}, nil
	case strings.Contains(job.Case.Source, "clfuzz_health"):
		return drivers.Outcome{Status: drivers.Ran, Buffers: [][][]byte{{{42, 0, 0, 0, 0, 1, 0, 0}}}}, nil
	}
	if err := job.BeforeLaunch(); err != nil {
		return drivers.Outcome{}, err
	}
	return g.launch(job.Case.Source)
}

var (
	ran   = drivers.Outcome{Status: drivers.Ran}
	fault = drivers.Outcome{Status: drivers.Refused, Fault: true}
)

func TestWedgeMakesASuspect(t *testing.T) {
	for name, failure := range map[string]error{"unkillable": drivers.ErrStuck, "sick after a fault": nil} {
		t.Run(name, func(t *testing.T) {
			gpu, opts := &scriptedGPU{}, health.Options{Dir: t.TempDir(), Retry: time.Hour}
			gpu.launch = func(string) (drivers.Outcome, error) {
				gpu.wedged.Store(true)
				return fault, failure
			}
			d := open(t, opts).Watch(gpu)
			if _, err := d.Run(t.Context(), job("killer")); !errors.Is(err, health.ErrSick) || !d.State().Sick {
				t.Fatalf("got %v, state %+v", err, d.State())
			}
			gpu.wedged.Store(false)
			wantSuspect(t, open(t, opts), gpu, "killer")
		})
	}
}

func wantSuspect(t *testing.T, m *health.Monitor, gpu drivers.Device, source string) {
	t.Helper()
	if s := m.Suspects(); len(s) != 1 || s[0].Case.Source != source || s[0].Device.ID != "gpu" {
		t.Fatalf("suspects: %+v", s)
	}
	j := job(source)
	if _, err := m.Watch(gpu).Run(t.Context(), j); !errors.Is(err, health.ErrSuspect) {
		t.Errorf("running the suspect: %v", err)
	}
	j.BuildOnly = true
	if _, err := m.Watch(gpu).Run(t.Context(), j); err != nil {
		t.Errorf("building the suspect: %v", err)
	}
}

func TestLaunchCutShortByARebootIsASuspect(t *testing.T) {
	live, afterReboot := health.Options{Dir: t.TempDir()}, health.Options{Dir: filepath.Join(t.TempDir(), "copy")}
	gpu := &scriptedGPU{launch: func(source string) (drivers.Outcome, error) {
		if source != "killer" {
			return ran, nil
		}
		if s := open(t, live).Suspects(); len(s) != 0 {
			t.Errorf("a living process's launch is a suspect: %v", s)
		}
		return ran, os.CopyFS(afterReboot.Dir, os.DirFS(live.Dir))
	}}
	d := open(t, live).Watch(gpu)
	for _, source := range []string{"a harmless case, and a longer one", "killer"} {
		if _, err := d.Run(t.Context(), job(source)); err != nil {
			t.Fatal(err)
		}
	}
	wantSuspect(t, open(t, afterReboot), gpu, "killer")
	wantSuspect(t, open(t, afterReboot), gpu, "killer")

	other := open(t, health.Options{Dir: t.TempDir()})
	other.Ban(health.Key(job("killer").Case))
	if _, err := other.Watch(gpu).Run(t.Context(), job("killer")); !errors.Is(err, health.ErrSuspect) {
		t.Errorf("on another machine: %v", err)
	}
}

func TestNoLaunchWithoutAJournal(t *testing.T) {
	gpu := &scriptedGPU{launch: func(string) (drivers.Outcome, error) { return ran, nil }}
	_, err := open(t, health.Options{Dir: "/dev/null/health"}).Watch(gpu).Run(t.Context(), job(""))
	if err == nil || !strings.Contains(err.Error(), "noting a GPU launch") {
		t.Errorf("got %v", err)
	}
}

func TestBystandersOfAFaultRunAgainAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inFlight, most, killers atomic.Int32
		gpu := &scriptedGPU{launch: func(source string) (drivers.Outcome, error) {
			most.Store(max(most.Load(), inFlight.Add(1)))
			defer inFlight.Add(-1)
			if source == "killer" {
				killers.Add(1)
				defer killers.Add(-1)
				time.Sleep(2 * time.Second)
				return fault, nil
			}
			time.Sleep(time.Second)
			if killers.Load() > 0 {
				return fault, nil
			}
			return ran, nil
		}}
		d := open(t, health.Options{Dir: t.TempDir(), Workers: 3}).Watch(gpu)
		var jobs sync.WaitGroup
		for _, source := range []string{"killer", "a", "b", "c", "d"} {
			jobs.Go(func() {
				if o, err := d.Run(t.Context(), job(source)); err != nil || o.Fault != (source == "killer") {
					t.Errorf("%s: got %+v, %v", source, o, err)
				}
			})
			synctest.Wait()
		}
		jobs.Wait()
		if most.Load() != 3 || d.State().Faults != 1 {
			t.Errorf("%d launches at once and %d faults; want 3 and 1", most.Load(), d.State().Faults)
		}
	})
}

func TestAFaultDoesNotStallTheCard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var harmless atomic.Int32
		gpu := &scriptedGPU{launch: func(source string) (drivers.Outcome, error) {
			if source == "killer" {
				time.Sleep(2 * time.Second)
				return fault, nil
			}
			harmless.Add(1)
			time.Sleep(3 * time.Second)
			return ran, nil
		}}
		d := open(t, health.Options{Dir: t.TempDir()}).Watch(gpu)
		var jobs sync.WaitGroup
		for _, source := range []string{"killer", "harmless"} {
			jobs.Go(func() { _, _ = d.Run(t.Context(), job(source)) })
		}
		time.Sleep(4 * time.Second) // the killer now runs alone
		build, began := job("harmless"), time.Now()
		build.BuildOnly = true
		if _, err := d.Run(t.Context(), build); err != nil || time.Since(began) > 0 {
			t.Errorf("a build waited %v: %v", time.Since(began), err)
		}
		jobs.Wait()
		if n := harmless.Load(); n != 1 {
			t.Errorf("a job that ran cleanly was launched %d times", n)
		}
	})
}

func TestAHangThatOthersOvertookIsNotRunAgainAlone(t *testing.T) {
	for others, want := range map[int]int32{20: 1, 1: 2} {
		synctest.Test(t, func(t *testing.T) {
			var spins atomic.Int32
			gpu := &scriptedGPU{launch: func(source string) (drivers.Outcome, error) {
				if source != "spinner" {
					return ran, nil
				}
				spins.Add(1)
				time.Sleep(time.Minute)
				return drivers.Outcome{Status: drivers.TimedOut, Fault: true}, nil
			}}
			d := open(t, health.Options{Dir: t.TempDir(), Workers: 3}).Watch(gpu)
			var spinner sync.WaitGroup
			spinner.Go(func() { _, _ = d.Run(t.Context(), job("spinner")) })
			synctest.Wait()
			for range others {
				if _, err := d.Run(t.Context(), job("harmless")); err != nil {
					t.Error(err)
				}
			}
			if spinner.Wait(); spins.Load() != want {
				t.Errorf("beside %d others it was launched %d times, want %d", others, spins.Load(), want)
			}
		})
	}
}
