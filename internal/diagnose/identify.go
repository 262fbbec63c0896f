package diagnose

import (
	"cmp"
	"context"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/oracle/spec"
	"github.com/clfuzz/clfuzz/internal/workaround"
	"github.com/clfuzz/clfuzz/triage"
)

const (
	// hangWorkaroundTests is small because each test that fails costs a time-out.
	hangWorkaroundTests = 12
	// unlikelyWorkaroundTests is for a file whose reduced kernel nothing cured.
	unlikelyWorkaroundTests = 8
)

// identify finds the reduced case's workaround, and names the bug by what that blames.
func (d *Diagnosis) identify(ctx context.Context) error {
	if d.Workaround.Searched {
		return nil
	}
	t, target := d.trial, d.Device.Target
	// Lines are counted as the report shows them, without the header.
	t.Case = t.Case.Clone()
	t.Case.Source = t.Case.Body()
	found, err := d.lab.searchWorkaround(ctx, t, workaround.Options{})
	cure := workaround.Identity(t.Case, target, found)
	if err == nil && d.Kind() == corpus.WrongCode {
		cure, err = workaround.Origin(ctx, t.Case, target, cure, d.lab.gone(t))
	}
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	d.Evidence.Cure, d.CureAll = cure.Key, cure.CureAll
	if d.Workaround.Searched = true; found != nil {
		d.Workaround, d.cure = workaroundOf(found), found.Cure
		d.Workaround.Diff = d.Workaround.Patch(0)
	}
	d.Finding = Named(d.Finding, d.lab.Triage)
	return nil
}

// Named returns a finding with the identity that its evidence gives it today. For a
// wrong answer whose cure was searched for, it first follows the value back through the kernel.
func Named(f finding.Finding, rules *triage.Rules) finding.Finding {
	if f.Kind() == corpus.WrongCode && f.Workaround.Searched && f.Case != nil && len(f.Mismatches) > 0 {
		e := &f.Evidence
		e.Wrong = &f.Mismatches[0]
		e.Blamed, e.Setting = workaround.Blame(f.Case, e.Cure, *e.Wrong)
		// A cure that works on a neighbour of the fault, or in one setting, must not sort other hits.
		f.CureAll = f.CureAll || e.Blamed != "" || e.Setting != ""
	}
	f.Identity = rules.Sign(f.Evidence)
	return f
}

// citeRule finds what the specification requires of the built-in or conversion that is blamed.
func (d *Diagnosis) citeRule(ctx context.Context) error {
	if e := d.Evidence; e.Wrong != nil && !d.Voted {
		d.Rule, d.SpecialCase = spec.Cite(ctx, d.Case, d.Device.Target, cmp.Or(e.Blamed, e.Cure), *e.Wrong)
	}
	return nil
}

func workaroundOf(found *workaround.Workaround) finding.Workaround {
	return finding.Workaround{Searched: true, Summary: found.Description, Diff: found.Diff, Checked: found.Checked}
}

// WorkAroundOriginal searches for the smallest change to the text or options
// that the failure came in, beginning with what cured the reduced case.
func (d *Diagnosis) WorkAroundOriginal(ctx context.Context) (finding.Workaround, error) {
	o := workaround.Options{Likely: d.cure}
	if d.cure.Key == "" {
		o.Budget = unlikelyWorkaroundTests
	}
	found, err := d.lab.searchWorkaround(ctx, d.original, o)
	if found == nil {
		return finding.Workaround{Searched: err == nil && ctx.Err() == nil}, err
	}
	return workaroundOf(found), err
}

func (l *Lab) searchWorkaround(ctx context.Context, t Trial, o workaround.Options) (*workaround.Workaround, error) {
	if t.Result.Verdict == corpus.Hang && o.Budget == 0 {
		o.Budget = hangWorkaroundTests
	}
	// A test that is not needed may cost a GPU a fault.
	if !t.Outcome.Fault {
		o.Jobs = l.Jobs
	}
	return workaround.Find(ctx, t.Case, t.Device.Info().Target, l.gone(t), o)
}

// gone tells whether a changed case is rid of t's failure.
func (l *Lab) gone(t Trial) workaround.Gone {
	return func(ctx context.Context, c *corpus.Case) (bool, error) {
		j := Judge(ctx, c, t.Device.Info().Target).Judgement
		again, err := repeat(t.Tries(),
			func() (Trial, error) { return l.rerun(ctx, t, j, drivers.Job{Case: c, Timeout: quickLimit(t)}) },
			func(again Trial) bool { return !passes(again, t) })
		return err == nil && again.Repeats == 0, err
	}
}

// passes reports whether t got cleanly past the point at which failure failed.
func passes(t, failure Trial) bool {
	status := t.Outcome.Status
	return !t.Failed() && (status == drivers.Ran || status == drivers.Built && failure.Outcome.Phase == drivers.PhaseBuild)
}
