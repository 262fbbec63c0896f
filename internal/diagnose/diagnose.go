package diagnose

import (
	"context"
	"regexp"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/workaround"
)

// An analysis adds to a diagnosis's finding.
type analysis func(*Diagnosis, context.Context) error

// analyses lists, in order, what is done with a reduced case. The first says
// which bug it is. The rest are for a report, and so run once for each bug, and
// again for a smaller reproducer.
var analyses = []analysis{
	(*Diagnosis).identify,
	(*Diagnosis).citeRule,
	(*Diagnosis).tryVariants,
	(*Diagnosis).measureRate,
	(*Diagnosis).tryOptDisable,
	(*Diagnosis).retestElsewhere,
	(*Diagnosis).findCulprit,
	(*Diagnosis).attachEmitted,
	(*Diagnosis).attachIRTest,
}

// Options adjust a diagnosis. The zero value holds on to the failure's signature, and stores nothing.
type Options struct {
	// Filer, if set, takes the finding once it is reduced.
	Filer *Filer
	// Stored is the hit in the store that the failure repeats, if there is one.
	Stored *finding.Finding
	// ForReport asks for every analysis, even of a known or suppressed bug or an unfinished reduction.
	ForReport bool
	// Hurried looks inside a compiler only if its build is current, or the user named it, and not for a built-in's special case.
	// It also spares the fresh processes that would tell nothing new.
	Hurried bool

	// ReduceFor bounds the reduction, and leaves the other analyses their time. Zero is no bound.
	ReduceFor time.Duration
	// Match, if set, is held on to in place of the signature. The trial may then be any refusal.
	Match     *regexp.Regexp
	KeepNames bool
	// Resume is an earlier reduction's best case. It is ignored unless it fails alike.
	Resume *corpus.Case
	// Progress is called after every test, one call at a time.
	Progress func(best *corpus.Case, tests int)
	// Stray is called, one call at a time, for each other crash or invalid output met on the way.
	Stray func(Trial)
	// AfterReduction is called when the reduction has ended. An error ends the diagnosis.
	AfterReduction func(*Diagnosis) error
}

// A Diagnosis is a finding, and what the analyses need to add to it.
type Diagnosis struct {
	finding.Finding
	// Tests counts the compiler runs spent on reducing.
	Tests int
	Filed Filed

	lab     *Lab
	options Options
	// original is the failure as it came, and trial is that of the finding's case.
	original, trial Trial
	// cure is that of the finding's workaround.
	cure workaround.Cure
}

// Failed is false if no fresh process showed the failure.
func (d *Diagnosis) Failed() bool { return d.trial.Failed() }

// Diagnose is the way from a confirmed failure to the store: it reduces
// the case, runs the analyses, and files the finding if the reduction finished. When ctx
// ends, it does that with what it has.
// If only the filing fails, the diagnosis comes with the error.
func (l *Lab) Diagnose(ctx context.Context, t Trial, o Options) (*Diagnosis, error) {
	d := &Diagnosis{lab: l, options: o, original: t}
	if err := d.reduce(ctx); err != nil {
		return nil, err
	}
	if o.AfterReduction != nil {
		if err := o.AfterReduction(d); err != nil {
			return nil, err
		}
	}
	if err := d.analyse(ctx); err != nil && ctx.Err() == nil {
		return nil, err
	}
	// A stored hit gains nothing from a reduction that was not named.
	if o.Filer == nil || !d.Reduced || !d.trial.Failed() || o.Stored != nil && !d.Workaround.Searched {
		return d, nil
	}
	var err error
	d.Filed, err = o.Filer.File(ctx, d.Finding, o.Stored)
	return d, err
}

func (d *Diagnosis) analyse(ctx context.Context) error {
	o := d.options
	if !d.trial.Failed() || !d.Reduced && !o.ForReport {
		return nil
	}
	for i, analyse := range analyses {
		if i == 1 && o.Filer != nil && !o.ForReport {
			if wanted, err := o.Filer.wantsReproducer(ctx, d.Finding); err != nil || !wanted {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := analyse(d, ctx); err != nil {
			return err
		}
	}
	return nil
}
