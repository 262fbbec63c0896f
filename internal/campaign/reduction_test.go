package campaign

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/diagnose"
)

const fatalNumber = "987654321"

// A stalling compiler crashes on fatalNumber. Once it has crashed on a case
// with no popcount left in it, it stalls for the rest of the reduction's turn.
type stalling struct {
	mu              sync.Mutex
	shrunk, stalled bool
	// later has the sources of the jobs that came after the stall and crashed.
	later []string
}

func (*stalling) Info() drivers.Info {
	return drivers.Info{ID: "cc", Family: "cc", Build: "1", Kind: drivers.Offline, Target: corpus.DefaultTarget()}
}

func (s *stalling) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	source := job.Case.Source
	switch {
	case s.stalled && strings.Contains(source, fatalNumber):
		s.later = append(s.later, source)
	case s.shrunk && strings.Contains(source, fatalNumber):
		s.stalled = true
		<-ctx.Done()
		return drivers.Outcome{}, ctx.Err()
	}
	if !strings.Contains(source, fatalNumber) {
		return drivers.Outcome{Status: drivers.Built, Phase: drivers.PhaseBuild}, nil
	}
	s.shrunk = s.shrunk || !strings.Contains(source, "popcount")
	return drivers.Outcome{Status: drivers.Died, Phase: drivers.PhaseBuild, Signal: "SIGABRT", Log: "LLVM ERROR: out of ideas\n"}, nil
}

func TestAPausedReductionGoesOnFromItsBest(t *testing.T) {
	filler := strings.Repeat("o[2] = popcount(o[0]) + hadd(o[1], 5u); o[0] = clz(o[2]);\n", 8)
	c, err := corpus.Parse("k.cl", []byte("/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 buffer uint[4] 1 2 3 4\n!*/\n"+
		"kernel void k(global uint *o) {\n"+filler+"o[1] = "+fatalNumber+";\n"+filler+"}\n"))
	if err != nil {
		t.Fatal(err)
	}
	compiler := new(stalling)
	conf := configure(t, compiler)
	trial, err := conf.Lab.Try(t.Context(), compiler, c)
	if err != nil {
		t.Fatal(err)
	}
	filed, err := (&diagnose.Filer{Store: conf.Store}).File(t.Context(), trial.Finding(), nil)
	if err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(time.Minute, cancel).Stop()
	conf.NoReduce = false
	conf.Announce = func(Event) { cancel() }
	campaign, err := New(conf)
	if err != nil {
		t.Fatal(err)
	}
	campaign.firstTurn = 200 * time.Millisecond
	if _, err := campaign.Run(ctx); err != nil {
		t.Fatal(err)
	}

	reproducer, reduced, err := conf.Store.Reproducer(t.Context(), filed.Bug)
	if err != nil || !reduced || !compiler.stalled || strings.Contains(reproducer.Case.Source, "popcount") {
		t.Fatalf("stalled: %v, reduced: %v, %v, with\n%s", compiler.stalled, reduced, err, reproducer.Case.Source)
	}
	for _, source := range compiler.later {
		if isOriginal := strings.HasSuffix(source, c.Body()); !isOriginal && strings.Contains(source, "popcount") {
			t.Fatalf("it began again, and tried\n%s", source)
		}
	}
}
