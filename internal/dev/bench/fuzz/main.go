// Command fuzz runs CLsmith and clfuzz for the same time on the same devices
// and cores, and compares the cases that they judge and the bugs that they find.
// It uses every core that it may run on: start it under taskset.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
)

// runLimit bounds one run of one kernel, for both tools.
const runLimit = 10 * time.Second

// A setup is what both tools are given.
type setup struct {
	Duration time.Duration
	Cores    int
	Devices  []string
}

// A score is what one tool did.
type score struct {
	Judged  int
	Seconds float64
	// Bugs holds the distinct bugs' titles, by device.
	Bugs map[string][]string
}

func (s score) rate() float64 { return float64(s.Judged) / s.Seconds }

func (s score) bugs() int { return len(slices.Concat(slices.Collect(maps.Values(s.Bugs))...)) }

type bench struct {
	setup
	clsmith, record, clfuzz, db string
	keep, skip                  []string
	seed                        uint64
	recordOnly, noReduce        bool
}

func main() {
	pool.Main()
	var b bench
	pflag.StringVar(&b.clsmith, "clsmith", "", "a checkout of CLSmith, with CLSmith and cl_launcher built somewhere inside")
	pflag.StringVar(&b.record, "record", "", "keep CLsmith's side in this file, or reuse it if it is there")
	pflag.BoolVar(&b.recordOnly, "record-only", false, "stop after CLsmith's side")
	pflag.BoolVar(&b.noReduce, "no-reduce", false, "let clfuzz, like CLsmith, reduce nothing")
	pflag.StringVar(&b.clfuzz, "clfuzz", "bin/clfuzz", "the program to compare")
	pflag.StringVar(&b.db, "db", "", "keep clfuzz's store in this file, which must be new")
	pflag.DurationVar(&b.Duration, "for", 15*time.Minute, "how long each tool runs")
	pflag.Uint64Var(&b.seed, "seed", 1, "the first seed of both tools")
	pflag.StringArrayVar(&b.keep, "device", nil, "use only the devices whose id contains this")
	pflag.StringArrayVar(&b.skip, "skip-device", nil, "drop the devices whose id contains this")
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench-fuzz:", err)
		os.Exit(2)
	}
}

func (b *bench) run(ctx context.Context) error {
	if _, err := os.Stat(b.db); err == nil {
		return fmt.Errorf("%s exists, and its bugs would be counted", b.db)
	}
	scratch, err := os.MkdirTemp("", "bench-fuzz")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	theirs, err := b.theirSide(ctx, scratch)
	if err != nil {
		return err
	}
	fmt.Printf("CLsmith judged %d of %d kernels in %.0f s\n", theirs.Judged, theirs.Generated, theirs.Seconds)
	if b.recordOnly {
		return nil
	}
	ours, err := b.ourSide(ctx, scratch)
	if err != nil {
		return err
	}
	return compare(os.Stdout, b.setup, theirs.score(), ours)
}

// theirSide reuses the record if there is one, and otherwise runs CLsmith.
func (b *bench) theirSide(ctx context.Context, scratch string) (*record, error) {
	b.Cores = runtime.NumCPU()
	devices, err := pool.Open(ctx, pool.Options{Keep: b.keep, Skip: b.skip, Jobs: b.Cores})
	if err != nil {
		return nil, err
	}
	defer devices.Close()
	if err := devices.ErrIfEmpty(); err != nil {
		return nil, err
	}
	for _, d := range devices.Devices() {
		b.Devices = append(b.Devices, d.Info().ID)
	}
	if r, err := readRecord(b.record, b.setup); !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	return b.recordCLsmith(ctx, scratch, devices.Devices())
}

func readRecord(path string, want setup) (*record, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if !reflect.DeepEqual(r.Setup, want) {
		return nil, fmt.Errorf("%s was recorded with %+v, and this run has %+v", path, r.Setup, want)
	}
	return &r, nil
}

func (b *bench) recordCLsmith(ctx context.Context, scratch string, devices []drivers.Device) (*record, error) {
	c, err := findCLsmith(b.clsmith, scratch)
	if err != nil {
		return nil, err
	}
	r, err := c.campaign(ctx, b.setup, b.seed, devices)
	if err != nil || b.record == "" {
		return r, err
	}
	data, err := json.MarshalIndent(r, "", "\t")
	if err != nil {
		return nil, err
	}
	return r, os.WriteFile(b.record, data, 0o644)
}

// ourSide runs a campaign as a user would.
func (b *bench) ourSide(ctx context.Context, scratch string) (score, error) {
	if b.db == "" {
		b.db = filepath.Join(scratch, "clfuzz.db")
	}
	args := []string{
		"fuzz", "--for", b.Duration.String(), "--timeout", runLimit.String(),
		"--jobs", strconv.Itoa(b.Cores), "--seed", strconv.FormatUint(b.seed, 10), "--no-reduce=" + strconv.FormatBool(b.noReduce),
	}
	for _, text := range b.keep {
		args = append(args, "--device", text)
	}
	for _, text := range b.skip {
		args = append(args, "--skip-device", text)
	}
	summary, err := ask[struct {
		Cases        int
		Seconds      float64
		MedianTokens float64 `json:"median_tokens"`
	}](ctx, b, args...)
	if err != nil {
		return score{}, err
	}
	fmt.Printf("clfuzz judged %d cases, with a median of %.0f tokens, in %.0f s\n", summary.Cases, summary.MedianTokens, summary.Seconds)
	bugs, err := ask[[]struct{ Device, Kind, Title string }](ctx, b, "bugs")
	s := score{Judged: summary.Cases, Seconds: summary.Seconds, Bugs: map[string][]string{}}
	for _, bug := range bugs {
		s.Bugs[bug.Device] = append(s.Bugs[bug.Device], bug.Kind+": "+bug.Title)
	}
	return s, err
}

func ask[T any](ctx context.Context, b *bench, args ...string) (answer T, err error) {
	cmd := exec.CommandContext(ctx, b.clfuzz, append(args, "--db", b.db, "--json")...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return answer, fmt.Errorf("clfuzz %s: %w", args[0], err)
	}
	return answer, json.Unmarshal(out, &answer)
}

func compare(out io.Writer, s setup, theirs, ours score) error {
	for i, side := range []score{theirs, ours} {
		fmt.Fprintf(out, "\n%s's bugs\n", []string{"CLsmith", "clfuzz"}[i])
		for _, device := range slices.Sorted(maps.Keys(side.Bugs)) {
			for _, title := range side.Bugs[device] {
				fmt.Fprintf(out, "  %s: %s\n", device, title)
			}
		}
	}
	fmt.Fprintf(out, "\n%s each, on %d cores and %d devices\n", s.Duration, s.Cores, len(s.Devices))
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\tCLsmith\tclfuzz\tratio")
	fmt.Fprintf(w, "distinct bugs\t%d\t%d\t%s\n", theirs.bugs(), ours.bugs(), ratio(float64(ours.bugs()), float64(theirs.bugs())))
	fmt.Fprintf(w, "cases judged a second\t%.3f\t%.3f\t%s\n", theirs.rate(), ours.rate(), ratio(ours.rate(), theirs.rate()))
	return w.Flush()
}

func ratio(a, b float64) string {
	if b == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f", a/b)
}
