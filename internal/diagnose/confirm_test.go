package diagnose

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A miscounter is a real device that gets popcount wrong, and counts its fresh processes.
type miscounter struct {
	drivers.Device
	onlyWarm bool
	fresh    int
}

func (m *miscounter) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	if job.Fresh {
		m.fresh++
	}
	if !job.Fresh || !m.onlyWarm {
		wrong := *job.Case
		wrong.Source = strings.ReplaceAll(wrong.Source, " popcount(", " 1 + popcount(")
		job.Case = &wrong
	}
	return m.Device.Run(ctx, job)
}

func newFiler(t *testing.T) *Filer {
	t.Helper()
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "s.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	return &Filer{Store: st}
}

func diagnoseWarm(t *testing.T, device drivers.Device, filer *Filer) *Diagnosis {
	t.Helper()
	c, err := corpus.Parse("k.cl", []byte("/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 buffer int[4] 1 2 3 4\n!*/\n"+
		"kernel void k(global int *o) { o[0] = clz(o[1]); o[2] = popcount(o[3]); }\n"))
	if err != nil {
		t.Fatal(err)
	}
	lab := &Lab{Devices: []drivers.Device{device}}
	trial, err := lab.Try(t.Context(), device, c)
	if err == nil {
		trial, err = lab.ConfirmWarm(t.Context(), trial)
	}
	if err != nil || trial.Result.Verdict != corpus.WrongCode {
		t.Fatalf("the input gives %+v, %v", trial.Result, err)
	}
	d, err := lab.Diagnose(t.Context(), trial, Options{Filer: filer, Hurried: true})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestOnlyANewWrongAnswerCostsAFreshProcess(t *testing.T) {
	device, filer := &miscounter{Device: devicetest.Open(t, "oclgrind")}, newFiler(t)
	first := diagnoseWarm(t, device, filer)
	if !first.Filed.New || device.fresh == 0 || first.Repeats != device.fresh {
		t.Fatalf("filed %+v after %d fresh processes, with the rate %+v", first.Filed, device.fresh, first.Rate)
	}
	device.fresh = 0
	if second := diagnoseWarm(t, device, filer); second.Filed.Bug != first.Filed.Bug || second.Filed.Reproducer || device.fresh != 0 {
		t.Errorf("filed %+v after %d fresh processes", second.Filed, device.fresh)
	}
}

func TestAWrongAnswerOfWarmWorkersAloneIsNoBug(t *testing.T) {
	d := diagnoseWarm(t, &miscounter{Device: devicetest.Open(t, "oclgrind"), onlyWarm: true}, newFiler(t))
	if d.Failed() || d.Filed != (Filed{}) {
		t.Errorf("failed: %t, filed %+v", d.Failed(), d.Filed)
	}
}
