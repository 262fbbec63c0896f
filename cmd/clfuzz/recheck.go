package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(recheckCommand) }

// bisectSkip tells git bisect that a commit cannot be judged.
const bisectSkip = 125

type recheckFlags struct {
	cli.Settings
	bisect, ownFamily bool
	junit, failOn     string
}

func recheckCommand() *cobra.Command {
	var flags recheckFlags
	cmd := &cobra.Command{
		Use:   "recheck [ID...]",
		Short: "Run stored reproducers again",
		Long: `Recheck runs the reproducers of the bugs that are named, or of all, and stores
which builds have each. A bug is fixed once a build that is newer than all that
have it passes. A reproducer is run on every device of its own family, and on
each other build that has not met it.

With --bisect it takes one bug and stores nothing. It exits with 0 on a pass,
1 for this bug and 125 for anything else, as git bisect run expects.`,
		Example: `  clfuzz recheck --icd build/libpocl.so --junit results.xml --fail-on regression
  git bisect run clfuzz recheck 3f2a --bisect --cmd "build/bin/clang -target amdgcn -nogpulib -S {}"`,
		RunE: func(cmd *cobra.Command, ids []string) error {
			if flags.bisect {
				return flags.runBisect(cmd, ids)
			}
			return withStore(cmd.Context(), &flags.Settings, func(st *store.Store) error { return flags.run(cmd, st, ids) })
		},
	}
	f := cmd.Flags()
	f.BoolVar(&flags.bisect, "bisect", false, "serve git bisect run")
	f.BoolVar(&flags.ownFamily, "own-family", false, "run each reproducer only on its bug's family of devices")
	f.StringVar(&flags.junit, "junit", "", "write the results to this `file` as JUnit XML")
	f.StringVar(&flags.failOn, "fail-on", "never", "exit with 1 `when`: never, regression (a bug has come back) or any (a reproducer fails)")
	cli.Complete(cmd, "fail-on", "never", "regression", "any")
	cmd.MarkFlagsMutuallyExclusive("bisect", "junit")
	cmd.MarkFlagsMutuallyExclusive("bisect", "fail-on")
	flags.StoreFlags(cmd)
	flags.DeviceFlags(cmd)
	flags.JSONFlag(cmd)
	return cmd
}

var recheckFailures = map[string]func(diagnose.Rechecked) bool{
	"never": func(diagnose.Rechecked) bool { return false },
	"regression": func(r diagnose.Rechecked) bool {
		return r.Trial.Result == finding.Fails && r.Bug.Status == store.CameBack && r.Trial.Device.Family == r.Bug.Family
	},
	"any": func(r diagnose.Rechecked) bool {
		return (r.Trial.Result == finding.Fails || r.Trial.Result == finding.Differs) && r.Bug.Status != store.WontFix
	},
}

func (f *recheckFlags) run(cmd *cobra.Command, st *store.Store, ids []string) error {
	ctx, fails := cmd.Context(), recheckFailures[f.failOn]
	if fails == nil {
		return fmt.Errorf("--fail-on %s: choose never, regression or any", f.failOn)
	}
	if err := checkOutputPath(st, "--junit", f.junit); err != nil {
		return err
	}
	bugs, err := bugsToRecheck(ctx, st, ids)
	if err != nil {
		return err
	}
	lab, closeLab, err := f.OpenLab(ctx)
	if err != nil {
		return err
	}
	defer closeLab()
	filer, err := f.Filer(st)
	if err != nil {
		return err
	}
	var all []diagnose.Rechecked
	for _, id := range bugs {
		results, err := f.recheck(cmd, filer, lab, id, len(ids) > 0)
		if err != nil {
			return err
		}
		all = append(all, results...)
	}
	if err := f.conclude(cmd, all); err != nil || !slices.ContainsFunc(all, fails) {
		return err
	}
	return cli.Exit(1)
}

// bugsToRecheck checks every id before anything is run.
func bugsToRecheck(ctx context.Context, st *store.Store, ids []string) (whole []string, err error) {
	for _, id := range ids {
		bug, err := st.Bug(ctx, id)
		if err != nil {
			return nil, err
		}
		whole = append(whole, bug.ID)
	}
	if len(ids) > 0 {
		return whole, nil
	}
	bugs, err := st.Bugs(ctx, store.Query{Sort: "oldest"})
	for _, bug := range bugs {
		whole = append(whole, bug.ID)
	}
	return whole, err
}

// recheck runs one bug, and stores and prints the results. One that was named is run on every device.
func (f *recheckFlags) recheck(cmd *cobra.Command, filer *diagnose.Filer, lab *diagnose.Lab, id string, named bool) ([]diagnose.Rechecked, error) {
	ctx, st := cmd.Context(), filer.Store
	d, err := st.Detail(ctx, id)
	if err != nil {
		return nil, err
	}
	if filer.Suppresses(d.Example) {
		fmt.Fprintf(f.Out(cmd), "%s  is suppressed by the configuration: %s\n", d.ID, line(d.Title))
		return nil, nil
	}
	if d.Example.Case == nil {
		fmt.Fprintf(f.Out(cmd), "%s  has no kernel to run: %s\n", d.ID, line(d.Title))
		return nil, nil
	}
	devices := slices.DeleteFunc(slices.Clone(lab.Devices), func(device drivers.Device) bool {
		info := device.Info()
		met := slices.ContainsFunc(d.Retests, func(t finding.Retest) bool { return t.Device.Family == info.Family && t.Device.Build == info.Build })
		return info.Family != d.Family && (f.ownFamily || met && !named)
	})
	results, err := lab.RecheckOn(ctx, devices, d.Bug, d.Example)
	if err != nil || len(results) == 0 {
		return nil, err
	}
	for _, r := range results {
		if err := filer.FileRetest(ctx, d.ID, r.Trial); err != nil {
			return nil, err
		}
	}
	bug, err := st.Bug(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	status := describeStatus(bug)
	if bug.Status != d.Status {
		status = "now " + status
	}
	fmt.Fprintf(f.Out(cmd), "%s  %s: %s\n", bug.ID, status, line(bug.Title))
	for i := range results {
		results[i].Bug = bug
		fmt.Fprintf(f.Out(cmd), "  %-28s %s\n", line(results[i].Trial.Device.ID), describeTrial(results[i].Trial))
	}
	return results, nil
}

func describeTrial(t finding.Retest) string {
	switch t.Result {
	case finding.Fails:
		return fmt.Sprintf("fails, %d of %d times", t.Repeats, t.Attempts)
	case finding.Differs:
		return "fails in another way: " + line(t.Detail)
	case finding.Skipped:
		return "skipped: " + line(t.Detail)
	}
	return "passes"
}

type recheckJSON struct {
	ID     string       `json:"id"`
	Title  string       `json:"title"`
	Status store.Status `json:"status"`
	finding.Retest
}

func (f *recheckFlags) conclude(cmd *cobra.Command, all []diagnose.Rechecked) error {
	counts, results := map[finding.RetestResult]int{}, []recheckJSON{}
	for _, r := range all {
		counts[r.Trial.Result]++
		results = append(results, recheckJSON{r.Bug.ID, r.Bug.Title, r.Bug.Status, r.Trial})
	}
	fmt.Fprintf(f.Out(cmd), "Pass: %d. Fail: %d. Fail in another way: %d. Skipped: %d.\n",
		counts[finding.Passes], counts[finding.Fails], counts[finding.Differs], counts[finding.Skipped])
	var err error
	if f.junit != "" {
		err = writeJUnit(f.junit, all)
	}
	if f.JSON {
		err = errors.Join(err, cli.PrintJSON(cmd.OutOrStdout(), results))
	}
	return err
}

func (f *recheckFlags) runBisect(cmd *cobra.Command, ids []string) error {
	if len(ids) != 1 {
		return errors.New("--bisect takes exactly one bug's id")
	}
	ctx := cmd.Context()
	var results []diagnose.Rechecked
	err := withStore(ctx, &f.Settings, func(st *store.Store) error {
		d, err := st.Detail(ctx, ids[0])
		if err == nil {
			results, err = f.bisectStep(ctx, d)
		}
		return err
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		// Status 2 would tell git that this commit has the bug.
		fmt.Fprintln(cmd.ErrOrStderr(), "clfuzz:", cli.Plain(err.Error()))
		return cli.Exit(bisectSkip)
	}
	status := 0
	for _, r := range results {
		fmt.Fprintf(f.Out(cmd), "%s on %s: %s\n", r.Bug.ID, line(r.Trial.Device.ID), describeTrial(r.Trial))
		if r.Trial.Result == finding.Fails {
			status = 1
		} else if r.Trial.Result != finding.Passes && status == 0 {
			status = bisectSkip
		}
	}
	if f.JSON && f.conclude(cmd, results) != nil {
		status = bisectSkip
	}
	return cli.Exit(status)
}

// bisectStep uses the devices of the bug's family. A lone device is taken
// whatever its family, since a wrapper script hides that.
func (f *recheckFlags) bisectStep(ctx context.Context, d *store.Detail) ([]diagnose.Rechecked, error) {
	lab, closeLab, err := f.OpenLab(ctx)
	if err != nil {
		return nil, err
	}
	defer closeLab()
	devices := slices.DeleteFunc(slices.Clone(lab.Devices), func(device drivers.Device) bool {
		return len(lab.Devices) > 1 && device.Info().Family != d.Family
	})
	if len(devices) == 0 {
		return nil, fmt.Errorf("no device is of the family %s; name the one to test with --icd, --cmd or --device", d.Family)
	}
	return lab.RecheckOn(ctx, devices, d.Bug, d.Example)
}
