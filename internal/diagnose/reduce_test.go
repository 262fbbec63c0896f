package diagnose

import (
	"context"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// A puppet device has faults that no real one shows on demand.
type puppet func(drivers.Job) drivers.Outcome

func (puppet) Info() drivers.Info {
	return drivers.Info{ID: "puppet", Family: "puppet", Kind: drivers.Runtime, Target: corpus.DefaultTarget()}
}

func (s puppet) Run(_ context.Context, job drivers.Job) (drivers.Outcome, error) {
	return s(job), nil
}

var (
	built   = drivers.Outcome{Status: drivers.Built, Phase: drivers.PhaseBuild}
	aborted = drivers.Outcome{Status: drivers.Died, Phase: drivers.PhaseBuild, Signal: "SIGABRT", Log: "LLVM ERROR: out of ideas\n"}
)

func reduceOn(t *testing.T, device puppet) *Diagnosis {
	t.Helper()
	c, err := corpus.Parse("k.cl", []byte("/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 buffer int[4] 1 2 3 4\n!*/\n"+
		"kernel void k(global int *o) { o[0] = clz(o[1]); o[1] = rotate(o[2], o[3]); o[2] = popcount(o[0]) + hadd(o[1], 5); }\n"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, lab, stop := (&Lab{Devices: []drivers.Device{device}}).WithFaultLimit(t.Context(), 2)
	defer stop()
	trial, err := lab.Try(t.Context(), device, c)
	if err != nil || !trial.Failed() {
		t.Fatalf("the input gives %+v, %v", trial.Result, err)
	}
	r, err := lab.Diagnose(ctx, trial, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAFailureThatAWarmWorkerFeignsIsStillReduced(t *testing.T) {
	r := reduceOn(t, func(job drivers.Job) drivers.Outcome {
		if !job.Fresh || strings.Contains(job.Case.Source, "rotate") {
			return aborted
		}
		return built
	})
	if source := r.Case.Source; !r.Reduced || !strings.Contains(source, "rotate") || strings.Contains(source, "clz") || strings.Contains(source, "hadd") {
		t.Errorf("finished: %v, with\n%s", r.Reduced, source)
	}
}

func TestAReductionSparesTheGPUFurtherFaults(t *testing.T) {
	faults := 0
	r := reduceOn(t, func(job drivers.Job) drivers.Outcome {
		if strings.Contains(job.Case.Source, "o[2] = popcount(o[0]) + hadd(o[1], 5)") {
			return aborted
		}
		faults++
		return drivers.Outcome{Status: drivers.Refused, Phase: drivers.PhaseRun, Code: -36, Fault: true}
	})
	if r.Reduced || faults != 2 {
		t.Errorf("finished: %v, after %d faults", r.Reduced, faults)
	}
}
