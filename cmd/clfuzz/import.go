package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

func init() { register(importCommand) }

type importer struct {
	cli.Settings
	noReduce bool
	budget   time.Duration

	cmd      *cobra.Command
	store    *store.Store
	filer    *diagnose.Filer
	lab      *diagnose.Lab // opened for the first kernel
	closeLab func()
	imported []importJSON
}

type importJSON struct {
	File string `json:"file"`
	New  bool   `json:"new"`
	store.Bug
}

func importCommand() *cobra.Command {
	im := importer{closeLab: func() {}, imported: []importJSON{}}
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Put kernels and pasted compiler logs into the store",
		Long: `Import says of each file whether its bug is already known, and stores it.

A log, or a saved forum post, is only read; --vendor says whose it is if the text
does not. A kernel is run on every device, and a failure that has no reproducer
yet is reduced. Importing a file again counts nothing twice.`,
		Example: `  clfuzz import build.log thread.txt
  clfuzz import crash.cl --device pocl`,
		Args: cobra.MinimumNArgs(1),
		RunE: im.run,
	}
	cmd.Flags().BoolVar(&im.noReduce, "no-reduce", false, "store kernels as they are; a wrong answer then waits unsorted")
	cli.DurationFlag(cmd, &im.budget, "for", time.Minute, "the most `time` to spend on reducing one failure")
	im.StoreFlags(cmd)
	im.DeviceFlags(cmd)
	im.CaseFlags(cmd)
	im.JSONFlag(cmd)
	return cmd
}

func (im *importer) run(cmd *cobra.Command, paths []string) (err error) {
	ctx := cmd.Context()
	if im.store, err = im.OpenStore(ctx); err != nil {
		return err
	}
	defer im.store.Close()
	if im.filer, err = im.Filer(im.store); err != nil {
		return err
	}
	defer func() { im.closeLab() }()
	im.cmd = cmd
	var failures []error
	for _, path := range paths {
		if failures = append(failures, im.importFile(ctx, path)); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if im.JSON {
		failures = append(failures, cli.PrintJSON(cmd.OutOrStdout(), im.imported))
	}
	return errors.Join(failures...)
}

func (im *importer) importFile(ctx context.Context, path string) error {
	text, err := corpus.ReadText(path)
	switch {
	case err != nil:
		return err
	// A log may hold the NUL that ends a C string, but no other such byte.
	case strings.ContainsRune(text, 0) && strings.ContainsAny(text, "\x01\x02\x03\x04"):
		return fmt.Errorf("%s is not text; import takes kernels and logs, and merge takes stores", path)
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("%s is empty", path)
	case strings.HasSuffix(path, ".cl") || triage.LooksLikeKernel(text):
		return im.importKernel(ctx, path)
	}
	return im.importLog(ctx, path, text)
}

func (im *importer) importLog(ctx context.Context, path, text string) error {
	found := im.filer.Rules.ParseLog(text)
	if len(found) == 0 {
		im.say(path, "no failure found")
	}
	var bugs []diagnose.Filed
	for _, f := range found {
		device := drivers.Info{Vendor: f.Vendor, Family: f.Family}
		if vendor := given(im.cmd, "vendor"); vendor != nil && !strings.EqualFold(*vendor, f.Vendor) {
			device = drivers.Info{Vendor: *vendor, Family: strings.ToLower(*vendor)}
		}
		filed, err := im.filer.File(ctx, finding.Finding{Device: device, Identity: f.Identity, Evidence: f.Evidence}, nil)
		if err == nil && !filed.Suppressed && f.Renames && len(bugs) > 0 && !bugs[len(bugs)-1].Suppressed {
			err = im.store.Alias(ctx, filed.Bug, bugs[len(bugs)-1].Bug)
		} else {
			bugs = append(bugs, filed)
		}
		if err != nil {
			return err
		}
	}
	return im.announce(ctx, path, bugs)
}

func (im *importer) importKernel(ctx context.Context, path string) error {
	if im.lab == nil {
		lab, closeLab, err := im.OpenLab(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		im.lab, im.closeLab = lab, closeLab
	}
	plan, err := im.LoadCase(ctx, path, im.lab)
	if err != nil {
		return err
	}
	exam, err := im.lab.Examine(ctx, plan.Case)
	if err != nil {
		return err
	}
	if len(exam.Failures()) == 0 {
		reason, _, _ := strings.Cut(exam.Message, "\n")
		im.say(path, fmt.Sprintf("nothing stored, as no compiler is at fault (%s): %s", exam.Verdict, reason))
	}
	var bugs []diagnose.Filed
	for _, t := range exam.Failures() {
		r, err := im.lab.Import(ctx, im.filer, t, im.reductionTime())
		if err != nil {
			return err
		}
		bugs = append(bugs, r)
	}
	return im.announce(ctx, path, bugs)
}

func (im *importer) reductionTime() time.Duration {
	if im.noReduce {
		return 0
	}
	return im.budget
}

func (im *importer) say(path, text string) {
	fmt.Fprintf(im.Out(im.cmd), "%s: %s\n", line(path), line(text))
}

// announce tells of each of a file's bugs, once.
func (im *importer) announce(ctx context.Context, path string, filed []diagnose.Filed) error {
	told := map[string]bool{}
	for _, r := range filed {
		if r.Suppressed {
			im.say(path, "suppressed by the configuration: "+r.Title)
			continue
		}
		bug, err := im.store.Bug(ctx, r.Bug)
		if err != nil {
			return err
		}
		if !told[bug.ID] {
			told[bug.ID] = true
			im.tell(importJSON{path, r.New && bug.ID == r.Bug, bug})
		}
	}
	return nil
}

func (im *importer) tell(x importJSON) {
	im.imported = append(im.imported, x)
	news := fmt.Sprintf("already known as %s (%s)", x.ID, describeStatus(x.Bug))
	switch {
	case x.Unsorted:
		news = "waits to be sorted in " + x.ID
	case x.New:
		news = "new bug " + x.ID
	}
	im.say(x.File, fmt.Sprintf("%s: %s %s, %s: %s", news, x.Vendor, x.Family, x.Kind, x.Title))
	for _, more := range []string{x.URL, x.Advice} {
		if more != "" {
			fmt.Fprintf(im.Out(im.cmd), "  %s\n", line(more))
		}
	}
}
