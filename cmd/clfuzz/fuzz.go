package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/campaign"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(fuzzCommand) }

type fuzzFlags struct {
	cli.Settings
	conf                 campaign.Config
	duration             time.Duration
	shard, corpus, known string
	failOnNew            threshold
	verbose              bool
}

func fuzzCommand() *cobra.Command {
	var flags fuzzFlags
	cmd := &cobra.Command{
		Use:   "fuzz",
		Short: "Look for bugs in every installed compiler",
		Long: `Fuzz generates kernels, runs them on every device, and shrinks and stores each new
bug. With neither --for nor --cases it runs until Ctrl-C or SIGTERM, which lose nothing.`,
		Example: `  clfuzz fuzz --for 10m
  clfuzz fuzz --for 8h --icd build/lib/libdriver.so --label nightly --fail-on-new`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	f := cmd.Flags()
	cli.DurationFlag(cmd, &flags.duration, "for", 0, "stop after this long, reductions included, as in 10m")
	f.Uint64Var(&flags.conf.Cases, "cases", 0, "run exactly `N` cases on every device")
	f.Uint64Var(&flags.conf.Seed, "seed", 0, "make the cases from seed `N` (default: a fresh one, recorded)")
	f.StringVar(&flags.shard, "shard", "", "take part `I/N` of the seed's cases, with I from 0 (default: from Slurm's array variables)")
	f.BoolVar(&flags.conf.NoReduce, "no-reduce", false, "store failures without shrinking them")
	f.BoolVar(&flags.conf.ReduceGPUFaults, "reduce-gpu-hangs", false, "also shrink kernels that hang or fault a GPU, which they then do many times")
	f.BoolVar(&flags.conf.Invalid, "invalid", false, "also try invalid kernels, which a compiler must refuse")
	f.StringVar(&flags.corpus, "corpus", "", "also vary the kernels and go-fuzz inputs in `dir`, and the stored reproducers")
	f.StringVar(&flags.known, "known", "", "start from the bugs in another store's `file`, without counting their hits again")
	f.VarPF(&flags.failOnNew, "fail-on-new", "", "exit with status 1 if a new bug is found; with =medium or =high, only one of that `severity` or worse").NoOptDefVal = string(finding.Low)
	f.BoolVarP(&flags.verbose, "verbose", "v", false, "log each build and each reduction, with its cost, on stderr")
	flags.DeviceFlags(cmd)
	flags.StoreFlags(cmd)
	flags.JSONFlag(cmd)
	return cmd
}

func (f *fuzzFlags) run(cmd *cobra.Command) error {
	if err := f.settle(cmd); err != nil {
		return err
	}
	ctx, start := cmd.Context(), time.Now()
	st, err := f.OpenStore(ctx)
	if err != nil {
		return err
	}
	defer st.Close()
	if err := f.prime(cmd, st); err != nil {
		return err
	}
	lab, stop, err := f.OpenLab(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if f.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, start.Add(f.duration))
		defer cancel()
	}
	f.conf.Lab, f.conf.Store = lab, st
	summary, err := cli.RunCampaign(ctx, f.Out(cmd), f.conf)
	if err != nil {
		return err
	}
	return f.conclude(cmd, st, summary)
}

// settle checks the flags, and fills in those not given.
func (f *fuzzFlags) settle(cmd *cobra.Command) error {
	file, err := f.Config()
	if err != nil {
		return err
	}
	given := cmd.Flags().Changed
	if given("for") && f.duration <= 0 || given("cases") && f.conf.Cases == 0 {
		return errors.New("--for and --cases must be above zero")
	}
	if !given("for") && !given("cases") {
		f.duration, f.conf.Cases = file.Budget.For.Duration, uint64(file.Budget.Cases)
	}
	cli.ApplyBudgets(&f.conf, file)
	if f.verbose {
		f.conf.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	}
	if !given("seed") {
		// The tasks of a job array agree on a seed.
		if f.conf.Seed, err = strconv.ParseUint(os.Getenv("SLURM_ARRAY_JOB_ID"), 10, 64); err != nil {
			f.conf.Seed = rand.Uint64N(1 << 48)
		}
	}
	f.conf.Shard, f.conf.Shards, err = parseShard(cmp.Or(f.shard, slurmShard(os.Getenv)))
	return err
}

// slurmShard is the shard of a job array's task, or "0/1" outside one. An
// array's ids may have gaps, so its shards are counted by their range.
func slurmShard(getenv func(string) string) string {
	var task [3]int
	for i, name := range []string{"ID", "MIN", "MAX"} {
		var err error
		if task[i], err = strconv.Atoi(getenv("SLURM_ARRAY_TASK_" + name)); err != nil {
			count := getenv("SLURM_ARRAY_TASK_COUNT")
			if i == 0 || count == "" {
				return "0/1"
			}
			return fmt.Sprintf("%d/%s", task[0]-task[1], count)
		}
	}
	return fmt.Sprintf("%d/%d", task[0]-task[1], task[2]-task[1]+1)
}

func parseShard(text string) (shard, shards int, err error) {
	i, n, _ := strings.Cut(text, "/")
	shard, shardErr := strconv.Atoi(i)
	shards, shardsErr := strconv.Atoi(n)
	if shardErr != nil || shardsErr != nil || shard < 0 || shard >= shards {
		return 0, 0, fmt.Errorf("--shard %s: write I/N, with I from 0 to N-1", text)
	}
	return shard, shards, nil
}

// prime reads what the campaign starts from: known bugs, and samples to vary.
func (f *fuzzFlags) prime(cmd *cobra.Command, st *store.Store) error {
	ctx := cmd.Context()
	if f.known != "" {
		if err := st.Inherit(ctx, f.known); err != nil {
			return fmt.Errorf("--known: %w", err)
		}
	}
	if f.corpus == "" {
		return nil
	}
	load := func(path string) (*corpus.Case, error) {
		plan, err := f.LoadCase(ctx, path, &diagnose.Lab{})
		if err != nil {
			return nil, err
		}
		if j := diagnose.Judge(ctx, plan.Case, corpus.DefaultTarget()); j.Verdict != corpus.OK {
			return nil, fmt.Errorf("%s is %s; see clfuzz check", path, j.Verdict)
		}
		return plan.Case, nil
	}
	skip := func(err error) { fmt.Fprintln(cmd.ErrOrStderr(), "left out of the corpus:", cli.Plain(err.Error())) }
	samples, err := campaign.ReadSamples(f.corpus, load, skip)
	if err != nil {
		return fmt.Errorf("--corpus: %w", err)
	}
	stored, err := campaign.StoredSamples(ctx, st)
	f.conf.Samples = slices.Concat(samples, stored)
	return err
}

type fuzzJSON struct {
	Cases        int     `json:"cases"`
	MedianTokens int     `json:"median_tokens"`
	Runs         int     `json:"runs"`
	Pairs        int     `json:"pairs"`
	Triples      int     `json:"triples"`
	Seconds      float64 `json:"seconds"`
	NewBugs      int     `json:"new_bugs"`
	Seed         uint64  `json:"seed,string"` // a number would lose digits in many readers
}

func (f *fuzzFlags) conclude(cmd *cobra.Command, st *store.Store, s campaign.Summary) error {
	bugs, disputed, err := campaign.NewBugs(context.WithoutCancel(cmd.Context()), st, s)
	if err != nil {
		return err
	}
	cli.PrintSummary(f.Out(cmd), s, bugs, disputed, f.DB)
	if f.JSON {
		out := fuzzJSON{
			Cases: s.Cases, MedianTokens: s.MedianTokens, Runs: s.Runs, Pairs: s.Pairs, Triples: s.Triples,
			Seconds: s.Elapsed.Seconds(), NewBugs: len(bugs), Seed: f.conf.Seed,
		}
		if err := cli.PrintJSON(cmd.OutOrStdout(), out); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(bugs, f.failOnNew.isMetBy) {
		return cli.Exit(1)
	}
	return nil
}
