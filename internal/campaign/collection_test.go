package campaign

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

// A witness keeps the notes of the cases that a device is given, those in packs too.
type witness struct {
	drivers.Device
	notes map[string][]string
}

func (w *witness) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	for key, value := range job.Case.Notes {
		key = key[strings.IndexByte(key, '_')+1:]
		w.notes[key] = append(w.notes[key], value)
	}
	return w.Device.Run(ctx, job)
}

// steer runs so many cases of a steered campaign, and returns their notes by key.
func steer(t *testing.T, conf Config, cases uint64) map[string][]string {
	t.Helper()
	w, next := &witness{conf.Lab.Devices[0], map[string][]string{}}, uint64(0)
	lab := *conf.Lab
	lab.Devices, conf.Lab = []drivers.Device{w}, &lab
	conf.Next = func(context.Context) (uint64, bool) { next++; return next, next <= cases }
	run(t, conf)
	return w.notes
}

// A lenient compiler takes anything.
type lenient struct{}

func (lenient) Info() drivers.Info { return new(stalling).Info() }

func (lenient) Run(context.Context, drivers.Job) (drivers.Outcome, error) {
	return drivers.Outcome{Status: drivers.Built, Phase: drivers.PhaseBuild}, nil
}

func TestTonightBeginsWithLastNightsCorpus(t *testing.T) {
	if testing.Short() {
		t.Skip("it generates some hundreds of cases")
	}
	first, second := configure(t, lenient{}), configure(t, lenient{})
	first.Samples = []Sample{{Case: &corpus.Case{Source: "kernel void k(global uint *o) { o[0] = (o[1] ^ 12345) >> 7; }"}}}
	if notes := steer(t, first, 20); len(notes["choices"]) > 0 {
		t.Errorf("an empty store gave %d relatives", len(notes["choices"]))
	}
	if err := second.Store.Inherit(t.Context(), first.Store.Path()); err != nil {
		t.Fatal(err)
	}
	second.Seed++
	notes := steer(t, second, 200)
	if len(notes["choices"]) == 0 || !strings.Contains(strings.Join(notes["pieces"], " "), "12345") {
		t.Errorf("the second night had %d relatives, and the pieces %q", len(notes["choices"]), notes["pieces"])
	}
}

func TestAPieceThatHasFailedIsRetired(t *testing.T) {
	f := newFamily("cc")
	f.devices = []*device{{info: lenient{}.Info(), coverage: newCoverage()}}
	reproducer := &corpus.Case{Source: "kernel void k(global int *o, int a) { o[0] = min(a, 1) == 1; o[1] = ~a >> 3; }"}
	f.study(reproducer, corpus.WrongCode)
	pieces := f.corpus.somePieces(true)
	if len(pieces) != 2 {
		t.Fatalf("the pieces are %q", pieces)
	}
	f.corpus.strike(pieces[:1])
	f.study(reproducer, corpus.WrongCode)
	if left := f.corpus.somePieces(true); slices.Contains(left, pieces[0]) || !slices.Contains(left, pieces[1]) {
		t.Errorf("%q are left of %q", left, pieces)
	}
}

func TestABuildIsSweptOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs two campaigns on a real device")
	}
	oclgrind := devicetest.Open(t, "oclgrind")
	conf := configure(t, oclgrind)
	cursor := (&device{info: oclgrind.Info()}).sweepCursor()
	if err := conf.Store.SetCursor(t.Context(), cursor, int64(generator.SweepLength(true)-3)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []int{3, 0} {
		if swept := slices.Compact(slices.Sorted(slices.Values(steer(t, conf, 3)["sweep"]))); len(swept) != want {
			t.Errorf("swept %q, want %d cases", swept, want)
		}
	}
}
