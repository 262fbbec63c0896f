// Command discovery runs a campaign of this build and one of an older release, at
// the same time on the same devices, and plots the bugs of each against time.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
)

type bench struct {
	clfuzz, release, dir string
	duration             time.Duration
	jobs                 int
	seed                 uint64
	// flags go to both campaigns.
	flags []string
}

// A side is what one program found.
type side struct {
	name, program string
	cases         int
	bugs          []bug
}

type bug struct {
	Device, Title      string
	FirstSeen          time.Time `json:"first_seen"`
	Unsorted, Disputed bool
	after              time.Duration
}

func main() {
	var b bench
	pflag.StringVar(&b.clfuzz, "clfuzz", "bin/clfuzz", "this build")
	pflag.StringVar(&b.release, "release", "", "the release's clfuzz")
	pflag.StringVar(&b.dir, "out", "", "keep the two stores in this directory")
	pflag.DurationVar(&b.duration, "for", 30*time.Minute, "how long the campaigns run")
	pflag.IntVar(&b.jobs, "jobs", max(runtime.NumCPU()/2, 1), "the jobs of each")
	pflag.Uint64Var(&b.seed, "seed", rand.Uint64N(1<<48), "the seed of both")
	pflag.Parse()
	b.flags = pflag.Args()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench-discovery:", err)
		os.Exit(2)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.release == "" || b.duration <= 0 {
		return errors.New("it needs --release, and a --for above zero")
	}
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "bench-discovery"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
	}
	sides := []*side{{name: "build", program: b.clfuzz}, {name: "release", program: b.release}}
	group, running := errgroup.WithContext(ctx)
	for _, s := range sides {
		group.Go(func() error { return b.campaign(running, s) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Printf("%s from seed %d; jobs for each: %d\n", b.duration, b.seed, b.jobs)
	report(os.Stdout, b.duration, sides[0], sides[1])
	return nil
}

func (b *bench) campaign(ctx context.Context, s *side) error {
	db, start := filepath.Join(b.dir, s.name+".db"), time.Now()
	if _, err := os.Stat(db); err == nil {
		return fmt.Errorf("%s exists, and its bugs would be counted", db)
	}
	args := []string{"fuzz", "--for", b.duration.String(), "--jobs", strconv.Itoa(b.jobs), "--seed", strconv.FormatUint(b.seed, 10)}
	summary, err := ask[struct{ Cases int }](ctx, s.program, db, append(args, b.flags...)...)
	if err != nil {
		return err
	}
	if s.bugs, err = ask[[]bug](ctx, b.clfuzz, db, "bugs"); err != nil {
		return err
	}
	s.cases, s.bugs = summary.Cases, slices.DeleteFunc(s.bugs, func(b bug) bool { return b.Unsorted || b.Disputed })
	for i := range s.bugs {
		s.bugs[i].after = min(s.bugs[i].FirstSeen.Sub(start), b.duration)
	}
	slices.SortFunc(s.bugs, func(a, b bug) int { return cmp.Compare(a.after, b.after) })
	return nil
}

func ask[T any](ctx context.Context, program, db string, args ...string) (answer T, err error) {
	var said strings.Builder
	cmd := exec.CommandContext(ctx, program, append(args, "--db", db, "--json")...)
	cmd.Stderr = &said
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.Output()
	if err != nil {
		return answer, fmt.Errorf("%s %s: %w\n%s", program, args[0], err, said.String())
	}
	return answer, json.Unmarshal(out, &answer)
}

// by counts the bugs that had been found at some time.
func (s *side) by(t time.Duration) int {
	if i := slices.IndexFunc(s.bugs, func(b bug) bool { return b.after > t }); i >= 0 {
		return i
	}
	return len(s.bugs)
}

func report(out io.Writer, duration time.Duration, build, release *side) {
	for _, s := range []*side{build, release} {
		fmt.Fprintf(out, "\nThe %s judged %d cases and found %d bugs, %d of them in the second half.\n", s.name, s.cases, len(s.bugs), len(s.bugs)-s.by(duration/2))
		for _, b := range s.bugs {
			fmt.Fprintf(out, "%8s  %s: %s\n", b.after.Round(time.Second), b.Device, b.Title)
		}
	}
	fmt.Fprintln(out, "\nbugs against time: # this build, o the release, * both")
	plot(out, duration, build, release)
}

const plotWidth, plotHeight = 60, 16

func plot(out io.Writer, duration time.Duration, build, release *side) {
	step := max(len(build.bugs), len(release.bugs))/plotHeight + 1
	for row := max(len(build.bugs), len(release.bugs)) / step; row >= 0; row-- {
		line := make([]byte, plotWidth)
		for x := range line {
			mark := 0
			for i, s := range []*side{build, release} {
				if s.by(duration*time.Duration(x+1)/plotWidth)/step == row {
					mark |= 1 << i
				}
			}
			line[x] = " #o*"[mark]
		}
		fmt.Fprintf(out, "%4d |%s\n", row*step, strings.TrimRight(string(line), " "))
	}
	fmt.Fprintf(out, "     +%s\n      0%*s\n", strings.Repeat("-", plotWidth), plotWidth-1, duration)
}
