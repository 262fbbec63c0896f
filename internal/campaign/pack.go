package campaign

import (
	"context"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/diagnose"
)

// A packRun is one run of some members in one build.
type packRun struct {
	diagnose.Trial
	// right and wrong part the members, if the run ended without any other failure.
	right, wrong []member
}

func (b *batch) tryPack(ctx context.Context, members []member) (run packRun, err error) {
	results := make([]*generator.Result, len(members))
	for i, m := range members {
		results[i] = m.Result
	}
	pack, err := generator.NewPack(results)
	if err != nil {
		return run, err
	}
	run.Trial, err = b.try(ctx, pack.Case, pack.Judgement, b.packer.limit(len(members)))
	if verdict := run.Result.Verdict; err == nil && (verdict == corpus.OK || verdict == corpus.WrongCode) {
		run.right, run.wrong, err = b.split(pack, members, run.Trial)
	}
	return run, err
}

// runPack runs members in one build, and takes the pack apart if that fails.
// A failure that no member shows by itself is the pack's own.
func (b *batch) runPack(ctx context.Context, members []member) (failed bool, err error) {
	if len(members) < 2 {
		return b.runEach(ctx, members)
	}
	run, err := b.tryPack(ctx, members)
	if err != nil {
		return false, err
	}
	t := run.Trial
	switch t.Result.Verdict {
	case corpus.OK, corpus.WrongCode:
		for _, m := range run.right {
			b.count(m, corpus.OK, false)
		}
		if failed, err = b.runEach(ctx, run.wrong); err != nil || failed || len(run.wrong) == 0 {
			return failed, err
		}
		if t, err = b.thinOut(ctx, members, run.wrong[0], t); err != nil {
			return false, err
		}
		t.Result.Verdict = corpus.WrongCode
	case corpus.Crash, corpus.RejectsValid, corpus.InvalidOutput:
		if bugID, known := b.device.family.sampled(t.Result.Signature, b.device); known && b.isDearToTakeApart(t) {
			b.campaign.countHit(b.device, bugID)
			b.campaign.countRun(b.device, t.Result.Verdict)
			b.lost += len(members)
			return true, nil
		}
		apart := b.runHalves
		if t.Outcome.Fault {
			b.device.noteFault(t.Case, nil)
			apart = b.runEach // every half that failed would be one more fault
		}
		if failed, err = apart(ctx, members); err != nil || failed {
			return failed, err
		}
		// A fault that no member shows names no feature to avoid.
		if t.Outcome.Fault && !b.unoptimised {
			b.packer.bar(len(members))
		}
	default:
		return b.runEach(ctx, members)
	}
	verdict, err := b.handleFailure(ctx, failure{trial: t})
	if err == nil && verdict.BlamesCompiler() {
		b.campaign.countRun(b.device, verdict)
	}
	return true, err
}

// thinOut halves the company of a member that is wrong only in a pack, for as long as it stays wrong, and
// returns the last such trial. The reducer would take minutes over what costs a few builds here.
func (b *batch) thinOut(ctx context.Context, members []member, victim member, t diagnose.Trial) (diagnose.Trial, error) {
	others := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m == victim })
	if len(others) < 2 {
		return t, nil
	}
	for half := range slices.Chunk(others, (len(others)+1)/2) {
		fewer := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m != victim && !slices.Contains(half, m) })
		run, err := b.tryPack(ctx, fewer)
		if err != nil || run.Outcome.Fault {
			return t, err
		}
		if slices.Contains(run.wrong, victim) {
			return b.thinOut(ctx, fewer, victim, run.Trial)
		}
	}
	return t, nil
}

// isDearToTakeApart reports whether each part that fails like a pack would cost a runtime its worker. A fixed campaign judges every case all the same.
func (b *batch) isDearToTakeApart(t diagnose.Trial) bool {
	return b.campaign.conf.Cases == 0 && b.device.info.Kind == drivers.Runtime && t.Outcome.Status == drivers.Died && len(b.numbers) > 0
}

func (b *batch) split(pack *generator.Pack, members []member, t diagnose.Trial) (right, wrong []member, err error) {
	var buffers [][][][]byte
	if t.Outcome.Status == drivers.Ran {
		if buffers, err = pack.Split(t.Outcome.Buffers); err != nil {
			return nil, nil, err
		}
	}
	run := t.Run()
	for i, m := range members {
		alone := *m.Case
		alone.Variant = b.variant // which decides whether it should have been run
		if run.Case, run.Judgement = &alone, m.Judgement; buffers != nil {
			run.Outcome.Buffers = buffers[i]
		}
		if b.campaign.lab.Triage.Judge(run).Verdict == corpus.OK {
			right = append(right, m)
		} else {
			wrong = append(wrong, m)
		}
	}
	return right, wrong, nil
}

func (b *batch) runEach(ctx context.Context, members []member) (failed bool, err error) {
	return b.runParts(ctx, members, 1)
}

func (b *batch) runHalves(ctx context.Context, members []member) (failed bool, err error) {
	return b.runParts(ctx, members, (len(members)+1)/2)
}

func (b *batch) runParts(ctx context.Context, members []member, size int) (failed bool, err error) {
	for part := range slices.Chunk(members, size) {
		var partFailed bool
		if len(part) == 1 {
			partFailed, err = b.runOne(ctx, part[0])
		} else {
			partFailed, err = b.runPack(ctx, part)
		}
		if failed = failed || partFailed; err != nil {
			break
		}
	}
	return failed, err
}
