package dashboard

import (
	"fmt"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

const nights = 8

// nightly is a vendor's build of one night. All have one version.
func nightly(night int) drivers.Info {
	return drivers.Info{ID: "acme-7.2", Vendor: "Acme", Family: "acme-gpu", Version: "7.2-pre", Build: fmt.Sprint("night", night)}
}

var (
	mesa = drivers.Info{ID: "rusticl-22.3", Vendor: "Mesa", Family: "rusticl", Version: "22.3.6", Build: "m"}
	// shouting is the same vendor, as another machine's configuration spells it.
	shouting = drivers.Info{ID: "clover-22.3", Vendor: "MESA", Family: "clover", Version: "22.3.6", Build: "c"}
	// retired was fuzzed only on the first night.
	retired = drivers.Info{ID: "clang-19-r600", Vendor: "LLVM", Family: "clang-r600", Version: "19.1.7", Build: "r"}
)

func crashID(d drivers.Info, title string) string { return store.BugID(d.Family, "crash: "+title) }

func plainHit(d drivers.Info, kind corpus.Verdict, title string) finding.Finding {
	h := hit(d, kind, title)
	h.Identity.Advice, h.Identity.Link = "", ""
	return h
}

// analysed is a finding with a variant, a guilty pass and attachments.
func analysed(f finding.Finding) finding.Finding {
	f.Device.Axes = []drivers.Axis{
		{Name: "processor", Choices: []drivers.Choice{{Name: "a100"}, {Name: "a200"}, {Name: "a300"}}},
		{Name: "level", Choices: []drivers.Choice{{Name: "O2"}, {Name: "O3"}}},
	}
	f.Case.Variant, f.Variants = "a200", []finding.Spread{{Axis: "processor", Fails: []string{"a200", "a300"}, Passes: []string{"a100"}}}
	f.Culprit = finding.Culprit{Pass: "InstCombine", Stage: "the optimiser", Proof: "It passes with -opt-bisect-limit=41."}
	f.Attach("reduced.ll", []byte("define void @k() {\n  ret void\n}\n"))
	f.IRTest.Command = "llc reduced.ll"
	f.Attach("out.spv", []byte{3, 2, 0x23, 7, 0, 0, 1, 0})
	return f
}

// nightsStore has been filled by a campaign on each of several nights, the last of which began so long ago.
func nightsStore(t *testing.T, ago time.Duration) *store.Store {
	path, last := filepath.Join(t.TempDir(), "nights.db"), time.Now().Add(-ago)
	synctest.Test(t, func(t *testing.T) {
		st := must(store.Open(t.Context(), path))
		defer st.Close()
		for night := range nights {
			time.Sleep(time.Until(last.AddDate(0, 0, night+1-nights)))
			runNight(t, st, night)
		}
		check(st.HearAgent(t.Context(), store.Agent{
			Name: "rack-1-with-a-long-name", Host: "rack-1.lab.example", Version: "1.0", Devices: []string{"acme-7.2", "rusticl-22.3"}, Heard: time.Now(), State: store.Stopped,
		}))
	})
	st := must(store.OpenExisting(t.Context(), path))
	t.Cleanup(func() { st.Close() })
	return st
}

func runNight(t *testing.T, st *store.Store, night int) {
	ctx, acme := t.Context(), nightly(night)
	c := must(st.Begin(ctx, store.Plan{Host: "rack-1", Seed: uint64(night)}))
	record := func(f finding.Finding) string {
		time.Sleep(5 * time.Minute)
		return must(c.Record(ctx, f)).Bug
	}
	crash := func(d drivers.Info, title string) string { return record(plainHit(d, corpus.Crash, title)) }
	pass := func(title string) {
		check(st.RecordRetest(ctx, crashID(acme, title), finding.Retest{Device: acme, Result: finding.Passes}))
	}
	dispute := func(title string) {
		h := plainHit(acme, corpus.WrongCode, title)
		h.Disputed = true
		record(h)
	}
	crash(acme, "there every night")
	for i := range 4 {
		crash(acme, fmt.Sprintf("Cannot select: i32 = op%d_%d", night, i))
	}
	for i := range 3 {
		record(plainHit(acme, corpus.WrongCode, fmt.Sprintf("Wrong result from f%d_%d", night, i)))
	}
	switch night {
	case 0:
		for _, title := range []string{"returns", "mended long ago", "mended last night", "regressed"} {
			crash(acme, title)
		}
		crash(retired, "SIGSEGV in the back end")
		dispute("disputed long ago")
	case 2:
		pass("returns")
		pass("mended long ago")
		must(st.Update(ctx, crashID(acme, "Cannot select: i32 = op1_0"), store.Change{Status: new(store.Reported)}))
		must(st.Update(ctx, crashID(acme, "Cannot select: i32 = op1_1"), store.Change{Status: new(store.WontFix)}))
	case nights - 2:
		crash(acme, "mended last night")
		pass("regressed")
	case nights - 1:
		crash(acme, "returns")
		crash(acme, "regressed")
		pass("mended last night")
		dispute("disputed last night")
		check(st.Attach(ctx, crashID(acme, "regressed"), analysed(plainHit(acme, corpus.Crash, "regressed"))))
		crash(shouting, "SIGABRT in nir_lower_io")
		record(plainHit(mesa, corpus.RejectsValid, "unknown type name"))
		waiting := plainHit(mesa, corpus.WrongCode, "waiting")
		waiting.Identity.Signature = triage.Unsorted
		c.CountHits(record(waiting), mesa, 4)
		c.SetHealth(mesa, store.Sick, "it fails a kernel that it passed before")
	}
	c.CountCases(1000)
	c.CountRuns(acme, corpus.OK, 4000)
	c.CountRuns(acme, corpus.Crash, 30-2*night)
	c.CountRuns(mesa, corpus.OK, 2000)
	check(c.End(ctx))
	if night == nights-1 {
		must(st.Update(ctx, crashID(acme, "Cannot select: i32 = op7_3"), store.Change{DuplicateOf: new(crashID(acme, "there every night"))}))
	}
}
