package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/clfuzz/clfuzz/cmd/internal/config"
	"github.com/clfuzz/clfuzz/internal/campaign"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// Away from a terminal, progress is a line after firstLine, and then at
// intervals that double up to lastLine.
const (
	firstLine = 10 * time.Second
	lastLine  = 5 * time.Minute
)

// ApplyBudgets gives a campaign the limits in the configuration file.
func ApplyBudgets(c *campaign.Config, file *config.Config) {
	c.ReduceFor = file.Budget.Reduce.Duration
	c.ReduceGPUFaults = c.ReduceGPUFaults || file.Budget.ReduceGPUHangs
	c.Health.Workers, c.Health.MaxFaults = file.Budget.GPUWorkers, file.Budget.GPUFaults
	c.Retention = store.Retention{Keep: file.Prune.KeepHits, MaxAge: file.Prune.MaxAge.Duration}
}

// RunCampaign runs a campaign and shows its progress: live on a terminal, else as plain lines.
func RunCampaign(ctx context.Context, w io.Writer, conf campaign.Config) (campaign.Summary, error) {
	source := fmt.Sprint("seed ", conf.Seed)
	if conf.Next != nil {
		source = "the hub's cases"
	}
	fmt.Fprintf(w, "Fuzzing %s with %s, from %s, into %s\n",
		counted(len(conf.Lab.Devices), "device"), counted(conf.Lab.Jobs, "job"), source, Plain(conf.Store.Path()))
	progress := plainProgress(w)
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		live := newLiveProgress(file, conf)
		defer live.stop()
		progress, w = live.observe, live.progress
	}
	troubles := map[string]string{}
	conf.Observe = func(s campaign.Status) {
		for _, d := range s.Devices {
			if d.Trouble != "" && d.Trouble != troubles[d.Info.ID] {
				troubles[d.Info.ID] = d.Trouble
				fmt.Fprintf(w, "%s is %s\n", Cell(d.Info.ID), Plain(d.Trouble))
			}
		}
		progress(s)
	}
	conf.Announce = func(e campaign.Event) {
		if e.New {
			fmt.Fprintf(w, "new bug %s  %s  %s  %s\n", e.BugID, Cell(e.Device), e.Kind, Cell(e.Title))
		} else {
			fmt.Fprintf(w, "reduced %s  to %s\n", e.BugID, counted(e.Lines, "line"))
		}
	}
	c, err := campaign.New(conf)
	if err != nil {
		return campaign.Summary{}, err
	}
	return c.Run(ctx)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func headline(s campaign.Summary, bugs int) string {
	return fmt.Sprintf("%s: %s (%.1f a second), %s, %s", s.Elapsed.Round(time.Second),
		counted(s.Cases, "case"), float64(s.Cases)/max(s.Elapsed.Seconds(), 1), counted(s.Runs, "run"), counted(bugs, "new bug"))
}

func plainProgress(w io.Writer) func(campaign.Status) {
	due := firstLine
	return func(s campaign.Status) {
		if s.Elapsed >= due {
			due += min(due, lastLine)
			fmt.Fprintln(w, headline(s.Summary, len(s.NewBugs)))
		}
	}
}

// liveProgress keeps a headline and a line for each family of devices at the foot of a terminal.
type liveProgress struct {
	progress *mpb.Progress
	bars     []*mpb.Bar
	status   atomic.Pointer[campaign.Status]
}

func newLiveProgress(w io.Writer, conf campaign.Config) *liveProgress {
	live := &liveProgress{progress: mpb.New(mpb.WithOutput(w), mpb.WithRefreshRate(250*time.Millisecond))}
	live.status.Store(&campaign.Status{})
	live.addLine(func(s *campaign.Status) string { return headline(s.Summary, len(s.NewBugs)) })
	var families []string
	for _, d := range conf.Lab.Devices {
		if family := d.Info().Family; !slices.Contains(families, family) {
			families = append(families, family)
			live.addLine(func(s *campaign.Status) string { return familyLine(s, family) })
		}
	}
	return live
}

func (p *liveProgress) addLine(text func(*campaign.Status) string) {
	line := decor.Any(func(decor.Statistics) string { return text(p.status.Load()) })
	p.bars = append(p.bars, p.progress.New(0, mpb.NopStyle(), mpb.PrependDecorators(line)))
}

func (p *liveProgress) observe(s campaign.Status) { p.status.Store(&s) }

func (p *liveProgress) stop() {
	for _, bar := range p.bars {
		bar.Abort(true)
	}
	p.progress.Wait()
}

func familyLine(s *campaign.Status, family string) string {
	var runs, failures int
	var states []string
	for _, d := range s.Devices {
		if d.Info.Family != family {
			continue
		}
		runs, failures = runs+d.Runs, failures+d.Failures
		if state := cmp.Or(d.Trouble, d.Activity); state != "" {
			states = append(states, d.Info.ID+": "+state)
		}
	}
	return Cell(fmt.Sprintf("  %-17s %7d runs %5d failed  %s", family, runs, failures, strings.Join(states, ", ")))
}

// PrintSummary ends a campaign with its new bugs, and what to type next.
func PrintSummary(w io.Writer, s campaign.Summary, bugs []store.Bug, disputed int, db string) {
	fmt.Fprintf(w, "\n%s\n", headline(s, len(bugs)))
	flag := ""
	if db != "" {
		flag = " --db " + Plain(shellquote.Join(db))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(bugs) > 0 {
		fmt.Fprintln(table, "\nID\tCOMPILER\tKIND\tHITS\tREDUCED\tSEVERITY\tCURRENT\tTITLE")
		bugs = slices.SortedFunc(slices.Values(bugs), store.WorstFirst)
		example := bugs[max(0, slices.IndexFunc(bugs, func(b store.Bug) bool { return b.Reduced }))]
		for _, bug := range bugs {
			reduced := map[bool]string{true: "yes", false: "not yet"}[bug.Reduced]
			fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t%s\t%s\t%s\n", bug.ID, Cell(bug.Family), bug.Kind, bug.Hits, reduced, bug.Severity, YesOrNo(bug.Current), Cell(bug.Title))
		}
		fmt.Fprintf(table, "\nclfuzz report %s%s\ta report, ready to file", example.ID, flag)
	}
	if disputed > 0 {
		fmt.Fprintf(table, "\nclfuzz bugs --disputed%s\t%d more, where several compilers agree against the reference", flag, disputed)
	}
	fmt.Fprintf(table, "\nclfuzz bugs%s\tall stored bugs\nclfuzz serve%[1]s\tthe dashboard\n", flag)
	_ = table.Flush()
}

// YesOrNo is a truth as a table shows it.
func YesOrNo(truth bool) string { return map[bool]string{true: "yes", false: "no"}[truth] }
