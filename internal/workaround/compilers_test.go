package workaround_test

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
	"github.com/clfuzz/clfuzz/internal/workaround"
	"github.com/clfuzz/clfuzz/triage"
)

var everyCompiler = flag.Bool("every-compiler", false, "find a workaround on each compiler that fails a case, not only on the first")

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}

var deviceIDs = map[string]string{
	"pocl3": "pocl-3", "pocl7": "pocl-7", "intel": "intel-cpu", "rusticl": "rusticl", "clover": "clover", "oclgrind": "oclgrind",
}

// compiler returns the device that cases.tsv names, or nil.
func compiler(t *testing.T, runtimes []drivers.Device, name string) drivers.Device {
	if id, ok := deviceIDs[name]; ok {
		for _, d := range runtimes {
			if strings.Contains(d.Info().ID, id) {
				return d
			}
		}
		return nil
	}
	command := strings.Fields(name)
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil
	}
	return devicetest.Pool(t, pool.Options{Sources: []pool.Source{{Command: command}}}).Devices()[0]
}

func verdictOn(ctx context.Context, d drivers.Device, c *corpus.Case) (corpus.Verdict, error) {
	judgement := reference.Judge(ctx, c, d.Info().Target, reference.Options{}).Judgement
	outcome, err := d.Run(ctx, drivers.Job{Case: c, Timeout: 5 * time.Second})
	var rules *triage.Rules
	return rules.Judge(triage.Run{Case: c, Judgement: judgement, Device: d.Info(), Outcome: outcome}).Verdict, err
}

// mostRuns is the figure in docs/benchmarks.md.
const mostRuns = 8

// Every valid kernel has a checked workaround on the first installed compiler that fails it.
func TestRealFailuresHaveWorkarounds(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs real compilers for many seconds")
	}
	runtimes := devicetest.Pool(t, pool.Options{Skip: []string{"clang", "ocloc"}}).Devices()
	tried := map[string]bool{}
	for _, known := range testfiles.Failures(t) {
		name, valid := known.File, known.Valid == "yes"
		if !*everyCompiler && (!valid || tried[name]) {
			continue
		}
		d := compiler(t, runtimes, known.Compiler)
		c, err := corpus.Load(known.Path)
		if err != nil {
			t.Fatal(err)
		}
		if d == nil {
			continue
		}
		if verdict, err := verdictOn(t.Context(), d, c); err != nil || !verdict.BlamesCompiler() {
			t.Logf("%s does not fail on %s: %v, %v", name, d.Info().ID, verdict, err)
			continue
		}
		budget := 0
		if known.Verdict == "hang" { // every try that fails takes the whole time limit
			budget = 2
		}
		found, err := workaround.Find(t.Context(), c, d.Info().Target, func(ctx context.Context, c *corpus.Case) (bool, error) {
			verdict, err := verdictOn(ctx, d, c)
			return verdict == corpus.OK, err
		}, workaround.Options{Budget: budget})
		if err != nil {
			t.Fatal(err)
		}
		first := valid && !tried[name]
		if first {
			tried[name] = true
		}
		if found != nil {
			t.Logf("%s on %s: %q in %d runs. %s\n%s", name, d.Info().ID, found.Cure.Key, found.Tests, found.Description, found.Diff)
		} else {
			t.Logf("%s on %s: no workaround", name, d.Info().ID)
		}
		if first && (found == nil || !found.Checked || found.Tests > mostRuns) {
			t.Errorf("%s on %s has no checked workaround within %d runs", name, d.Info().ID, mostRuns)
		}
	}
	if len(tried) == 0 {
		t.Skip("no compiler that fails a case is installed")
	}
	t.Logf("tried %d valid kernels", len(tried))
}
