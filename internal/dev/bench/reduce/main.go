// Command reduce measures bin/reduce beside C-Vise, or beside itself with more jobs.
// It serves make bench-reduce; docs/benchmarks.md has the method.
package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"text/tabwriter"

	"github.com/spf13/pflag"
)

type bench struct {
	bin  string // holds reduce and clfuzz
	jobs int
	// cap stops C-Vise once it has used that many times our CPU time; 0 lets it finish.
	cap     float64
	scaling bool
}

func main() {
	var b bench
	cases := pflag.String("cases", "", "the `directory` of cases.tsv and its kernels")
	only := pflag.String("only", "", "take only the kernels whose name holds `text`")
	pflag.StringVar(&b.bin, "bin", "bin", "the `directory` of reduce and clfuzz")
	pflag.IntVar(&b.jobs, "jobs", 1, "the jobs that each tool gets")
	pflag.Float64Var(&b.cap, "cap", 0, "stop C-Vise at this many `times` our CPU time")
	pflag.BoolVar(&b.scaling, "scaling", false, "compare --jobs with one job, in place of C-Vise")
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, *cases, *only)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench-reduce:", err)
		os.Exit(1)
	}
}

// A comparison is our run and a peer's on one case.
type comparison struct {
	name       string
	ours, peer measure
}

func (b *bench) run(ctx context.Context, dir, only string) error {
	cases, err := readCases(dir, only)
	if err != nil {
		return err
	}
	if b.bin, err = filepath.Abs(b.bin); err != nil {
		return err
	}
	var rows []comparison
	for _, c := range cases {
		row := comparison{name: filepath.Base(c.path)}
		if row.ours, err = b.reduce(ctx, c, b.jobs); err != nil {
			break
		}
		fmt.Fprintf(os.Stderr, "%s: reduce: %+v\n", row.name, row.ours)
		if b.scaling {
			row.peer, err = b.reduce(ctx, c, 1)
		} else {
			row.peer, err = b.cvise(ctx, c, row.ours)
		}
		if err != nil {
			break
		}
		fmt.Fprintf(os.Stderr, "%s: peer: %+v\n", row.name, row.peer)
		rows = append(rows, row)
	}
	b.print(rows)
	return err
}

func (b *bench) print(rows []comparison) {
	if len(rows) == 0 {
		return
	}
	peer, bound := "C-Vise", ""
	if b.scaling {
		peer = "reduce, one job"
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CASE\tTOOL\tTESTS\tTOKENS\tWALL\tCPU\t")
	line := func(name, tool string, m measure) {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%.1fs\t%.1fs\t", name, tool, m.tests, m.tokens, m.wall.Seconds(), m.cpu.Seconds())
		if m.stopped {
			fmt.Fprint(table, "stopped")
			bound = "; lower bounds, since it was stopped"
		}
		fmt.Fprintln(table)
	}
	for _, row := range rows {
		line(row.name, "reduce", row.ours)
		line("", peer, row.peer)
	}
	_ = table.Flush()
	ratio := func(of func(measure) float64) float64 {
		sum := 0.0
		for _, row := range rows {
			sum += math.Log(of(row.peer) / of(row.ours))
		}
		return math.Exp(sum / float64(len(rows)))
	}
	fmt.Printf("\n%s takes %.1f times the tests, %.2f times the wall time and %.2f times the CPU time (geometric means%s).\n", peer,
		ratio(func(m measure) float64 { return float64(m.tests) }),
		ratio(func(m measure) float64 { return m.wall.Seconds() }),
		ratio(func(m measure) float64 { return m.cpu.Seconds() }), bound)
}
