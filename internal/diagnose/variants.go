package diagnose

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// tryVariants gives the reproducer the default on every axis where it fails with that
// too, and then finds which choices show the failure, changing one axis at a time.
func (d *Diagnosis) tryVariants(ctx context.Context) error {
	if d.trial.Outcome.Elapsed >= slowRun || d.trial.Outcome.Fault {
		return nil
	}
	info := d.Device
	// Backwards, since a choice may depend on one of an earlier axis.
	for n, axis := range slices.Backward(info.Axes) {
		if t, result := d.tryVariant(ctx, info.With(d.Case.Variant, n, axis.Choices[0])); result == finding.Fails {
			d.trial, d.Case, d.Evidence.Outcome, d.Mismatches = t, withVariant(d.Case, t.Case.Variant), t.Outcome, t.Result.Mismatches
		}
	}
	for n, axis := range info.Axes {
		spread := finding.Spread{Axis: axis.Name}
		for _, choice := range axis.Choices {
			switch _, result := d.tryVariant(ctx, info.With(d.Case.Variant, n, choice)); result {
			case finding.Fails:
				spread.Fails = append(spread.Fails, choice.Name)
			case finding.Passes:
				spread.Passes = append(spread.Passes, choice.Name)
			default:
				spread.Unknown = append(spread.Unknown, choice.Name)
			}
		}
		// -cl-opt-disable overrules every level of optimisation.
		if !slices.Equal(d.commandFor(info.With("", n, axis.Choices[0])), d.commandFor(info.With("", n, axis.Choices[len(axis.Choices)-1]))) {
			d.Variants = append(d.Variants, spread)
		}
	}
	return ctx.Err()
}

func withVariant(c *corpus.Case, variant string) *corpus.Case {
	varied := *c
	varied.Variant = variant
	return &varied
}

// commandFor is all that a variant decides of how the case is built.
func (d *Diagnosis) commandFor(variant string) []string {
	if d.Device.Kind == drivers.Runtime {
		flags, env := d.Device.Settings(variant)
		return append(flags, env...)
	}
	return d.Device.CompileLine("", "", d.Case.Options, variant)
}

func (d *Diagnosis) tryVariant(ctx context.Context, variant string) (Trial, finding.RetestResult) {
	t, varied := d.trial, d.Finding
	varied.Case = withVariant(t.Case, variant)
	if cannotShow(d.Device, varied) != nil {
		return t, finding.Skipped
	}
	if slices.Equal(d.commandFor(variant), d.commandFor(t.Case.Variant)) {
		t.Case = varied.Case
		return t, finding.Fails
	}
	again, err := d.lab.rerun(ctx, t, t.Judgement, drivers.Job{Case: varied.Case, Timeout: quickLimit(t)})
	if err != nil {
		return t, finding.Skipped
	}
	again.Rate = t.Rate
	return again, d.resultOf(again)
}

// cannotShow says why a device would pass a finding's case even if it had the bug.
func cannotShow(info drivers.Info, f finding.Finding) error {
	stage, own := f.Evidence.Outcome.Stage, info.Family == f.Device.Family
	switch {
	case own && !info.Offers(f.Case.Variant):
		return fmt.Errorf("it lacks the variant %q", f.Case.Variant)
	case f.Kind() == corpus.WrongCode && !info.Runs(), stage == drivers.StageRunner && !info.RunsCase(f.Case):
		return errors.New("an offline compiler with no runner runs nothing, so it cannot show a wrong answer")
	case own && stage == drivers.StageVerifier && !slices.ContainsFunc(info.Verifiers, func(v drivers.Verifier) bool { return v.Name == f.Evidence.Outcome.Tool }):
		return fmt.Errorf("its output is not verified by %s", f.Evidence.Outcome.Tool)
	}
	return nil
}
