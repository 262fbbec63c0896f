package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/cmd/internal/census"
	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
)

func init() { register(genCommand) }

type genFlags struct {
	cli.Settings
	options         generator.Options
	seed            uint64
	count           int
	out, again      string
	off, with       []string
	versions        []string
	stats, features bool
}

const statsCount = 10_000

func genCommand() *cobra.Command {
	var flags genFlags
	cmd := &cobra.Command{
		Use:   "gen",
		Short: "Write generated cases",
		Long: `Gen writes the case that a seed stands for, with its inputs and expected outputs in a
header that piglit's runner takes. With --count K it writes those of seeds N to N+K-1.`,
		Example: `  clfuzz gen --seed 7
  clfuzz gen --seed 1 --count 2000 --out cases
  clfuzz gen --stats`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	f := cmd.Flags()
	f.Uint64Var(&flags.seed, "seed", 1, "the first case's seed `N`")
	f.IntVar(&flags.count, "count", 1, "make `K` cases (with --stats, 10000 by default)")
	f.StringVar(&flags.out, "out", "", "write the cases to `dir`, as SEED.cl")
	f.BoolVar(&flags.stats, "stats", false, "report what the cases contain, and how much of it runs")
	f.BoolVar(&flags.options.Invalid, "invalid", false, "make kernels with one mistake, which a compiler must refuse")
	f.StringSliceVar(&flags.versions, "std", []string{"CL1.2"}, "the `versions` to draw from: CL1.1, CL1.2, CL2.0, CL3.0 (with --stats, all by default)")
	f.StringSliceVar(&flags.off, "without", nil, "never use these `features`")
	f.StringSliceVar(&flags.with, "with", nil, "let every case draw on these `features`, such as dense or large")
	f.BoolVar(&flags.features, "features", false, "list the features")
	f.StringVar(&flags.again, "again", "", "make the case that the header of `file` records")
	f.IntVar(&flags.Jobs, "jobs", 0, "use `N` cores (default: all); the cases do not depend on it")
	flags.JSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("stats", "invalid")
	cmd.MarkFlagsMutuallyExclusive("again", "seed")
	cmd.MarkFlagsMutuallyExclusive("again", "count")
	cmd.MarkFlagsMutuallyExclusive("again", "out")
	return cmd
}

func (g *genFlags) run(cmd *cobra.Command) error {
	out := cmd.OutOrStdout()
	if g.stats && !cmd.Flags().Changed("count") {
		g.count = statsCount
	}
	if g.stats && !cmd.Flags().Changed("std") {
		g.versions = []string{"CL1.2", "CL2.0", "CL3.0"}
	}
	if err := g.settle(); err != nil {
		return err
	}
	switch {
	case g.features:
		for _, name := range generator.Features() {
			fmt.Fprintln(out, name)
		}
		return nil
	case g.stats || g.out != "":
		return g.many(cmd.Context(), out)
	default:
		return g.one(out)
	}
}

// settle checks the flags, and describes a device that any real one is at least as good as.
func (g *genFlags) settle() error {
	switch {
	case g.count < 1 || g.Jobs < 0:
		return errors.New("--count must be at least 1, and --jobs cannot be negative")
	case g.count > 1 && g.out == "" && !g.stats:
		return errors.New("--count needs --out DIR: a file holds one case")
	case g.JSON && !g.stats:
		return errors.New("--json needs --stats")
	}
	t := corpus.DefaultTarget()
	t.Denormals, t.HalfDenormals, t.ExactDivide, t.Versions = false, false, false, nil
	for _, name := range g.versions {
		version := corpus.LanguageVersion([]string{"-cl-std=CL" + strings.TrimPrefix(name, "CL")})
		if version < 110 {
			return fmt.Errorf("--std %s: the versions are CL1.1, CL1.2, CL2.0 and CL3.0", name)
		}
		t.Versions = append(t.Versions, version)
	}
	g.options.Target = t
	with, withErr := featuresNamed("--with", g.with)
	off, offErr := featuresNamed("--without", g.off)
	g.options.Off, g.options.Weights = off, map[generator.Feature]float64{}
	for _, f := range with {
		g.options.Weights[f] = math.Inf(1)
	}
	return cmp.Or(withErr, offErr)
}

func featuresNamed(flag string, names []string) ([]generator.Feature, error) {
	var features []generator.Feature
	for _, name := range names {
		if !slices.Contains(generator.Features(), generator.Feature(name)) {
			return nil, fmt.Errorf("%s %s: there is no such feature; clfuzz gen --features lists them", flag, name)
		}
		features = append(features, generator.Feature(name))
	}
	return features, nil
}

func (g *genFlags) one(out io.Writer) error {
	result, err := g.single()
	if err != nil {
		return err
	}
	_, err = out.Write(result.Case.Marshal())
	return err
}

func (g *genFlags) single() (*generator.Result, error) {
	if g.again == "" {
		return generator.Generate(g.seed, g.options)
	}
	c, err := corpus.Load(g.again)
	if err != nil {
		return nil, err
	}
	return generator.Again(c.Notes)
}

func (g *genFlags) many(ctx context.Context, out io.Writer) error {
	if g.out != "" {
		if err := os.MkdirAll(g.out, 0o777); err != nil {
			return err
		}
	}
	var stats *genStats
	if g.stats {
		stats = &genStats{Counts: census.New(g.options.Target), Features: map[generator.Feature]int{}}
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(g.Jobs, runtime.GOMAXPROCS(0)))
	for i := 0; i < g.count && running.Err() == nil; i++ {
		group.Go(func() error { return g.produce(running, g.seed+uint64(i), stats) })
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil || stats == nil {
		return err
	}
	stats.MedianTokens = slices.Sorted(slices.Values(stats.tokens))[g.count/2]
	if g.JSON {
		return cli.PrintJSON(out, stats)
	}
	return stats.print(out)
}

func (g *genFlags) produce(ctx context.Context, seed uint64, stats *genStats) error {
	result, err := generator.Generate(seed, g.options)
	if err != nil {
		return err
	}
	if g.out != "" {
		if err := os.WriteFile(filepath.Join(g.out, fmt.Sprintf("%d.cl", seed)), result.Case.Marshal(), 0o666); err != nil {
			return err
		}
	}
	if stats == nil {
		return nil
	}
	counts, err := census.Take(ctx, result.Case, g.options.Target)
	if err != nil {
		return fmt.Errorf("seed %d: %w", seed, err)
	}
	stats.add(result, counts)
	return nil
}

type genStats struct {
	Cases        int                       `json:"cases"`
	Redrafts     int                       `json:"redrafts"`
	MedianTokens int                       `json:"median_tokens"`
	Counts       census.Census             `json:"counts"`
	Features     map[generator.Feature]int `json:"features"`
	Feeds        census.Feeds              `json:"feeds"`

	mu     sync.Mutex
	tokens []int
}

func (s *genStats) add(result *generator.Result, counts census.Census) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Cases++
	s.Redrafts += result.Attempts - 1
	s.tokens = append(s.tokens, result.Tokens)
	s.Counts.Add(counts)
	s.Feeds.Add(result.Feeds)
	for _, f := range result.Features {
		s.Features[f]++
	}
}

func (s *genStats) print(out io.Writer) error {
	fmt.Fprintf(out, "%d cases, all valid and defined; the reference turned down %d drafts\n", s.Cases, s.Redrafts)
	fmt.Fprintf(out, "tokens: least %d, median %d, most %d\n", slices.Min(s.tokens), s.MedianTokens, slices.Max(s.tokens))
	statements := s.Counts.Total(census.Statements)
	fmt.Fprintf(out, "%.1f%% of %d statements ran\n\n", 100*float64(statements.Executed)/float64(statements.Generated), statements.Generated)
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\tknown\tgenerated and executed\tmissing")
	for _, group := range census.Groups {
		known, missing := len(s.Counts[group]), s.Counts.Unexecuted(group)
		fmt.Fprintf(w, "%s\t%d\t%d\t%s\n", group, known, known-len(missing), firstFew(missing))
	}
	fmt.Fprintln(w, "\noperations that feed one another\tstraight\tthrough a branch\tround a loop")
	for i, n := range []census.Paths{s.Feeds.Pairs, s.Feeds.Triples} {
		fmt.Fprintf(w, "different %s\t%d\t%d\t%d\n", [...]string{"pairs", "triples"}[i], n.Straight, n.Branch, n.Loop)
	}
	return w.Flush()
}

func firstFew(names []string) string {
	const few = 12
	if len(names) > few {
		return fmt.Sprintf("%s and %d more (--json has all)", strings.Join(names[:few], ", "), len(names)-few)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
