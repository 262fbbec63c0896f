package triage

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// Compare judges one case, with one set of options, on several devices. Where
// the reference could not judge, the families vote. Where it could, they cannot
// overrule it, but they can dispute it.
func (r *Rules) Compare(runs []Run) []Result {
	results := make([]Result, len(runs))
	for i, run := range runs {
		results[i] = r.Judge(run)
	}
	r.vote(runs, results)
	dispute(runs, results)
	return results
}

// votes reports whether a run has an answer of one compiler's own. A pipeline's is partly its runner's.
func votes(run Run) bool {
	return run.Outcome.Status == drivers.Ran && run.Outcome.Stage != drivers.StageRunner
}

// header is the voter that stands for a file's own arg_out lines.
const header = "\x00header"

// A camp is the voters who agree with one device.
type camp struct {
	outputs           [][]corpus.Output
	families, vendors map[string]bool
	dissent           map[string]bool
	addressBits       int
}

func (r *Rules) vote(runs []Run, results []Result) {
	var voters []int
	for i, run := range runs {
		if undecided(run, results[i]) {
			voters = append(voters, i)
		}
	}
	var best camp
	for _, i := range voters {
		if c := campOf(runs[i], runs, voters); len(c.families) > len(best.families) {
			best = c
		}
	}
	// Two compilers of one vendor share too much to outvote anybody.
	if len(best.vendors) < 2 || len(best.families) <= len(best.dissent) {
		for _, i := range voters {
			if wrong := mismatches(best.outputs, runs[i].Outcome.Buffers); len(wrong) > 0 {
				results[i].Message = "differs from another device, and there is no majority: " + wrong[0].String()
			}
		}
		return
	}
	// Where right compilers may differ, only a vote without dissent says anything.
	free := slices.ContainsFunc(voters, func(i int) bool {
		return runs[i].Judgement.MayDiffer || deviceWord.MatchString(runs[i].Case.Body())
	})
	for _, i := range voters {
		wrong := mismatches(best.outputs, runs[i].Outcome.Buffers)
		switch {
		case len(wrong) == 0 && free && len(best.dissent) > 0:
			results[i].Message = agreesWithMost
		case len(wrong) == 0:
			results[i] = Result{Verdict: corpus.OK, Message: agreesWithMost, Voted: true, Majority: best.outputs}
		case free || mayDiffer(runs[i], best):
			results[i].Message = "differs from the majority, as it may: " + wrong[0].String()
		default:
			results[i] = r.outvoted(runs[i], best.outputs, wrong, "by a vote")
		}
	}
}

const agreesWithMost = "agrees with the majority"

// undecided reports whether a run has an answer that the reference could not judge.
func undecided(run Run, result Result) bool {
	return votes(run) && result.Verdict == corpus.Unsupported && run.Judgement.Verdict == corpus.Unsupported && !run.Judgement.Unsuited
}

func (r *Rules) outvoted(run Run, majority [][]corpus.Output, wrong []corpus.Mismatch, how string) Result {
	return Result{
		Verdict: corpus.WrongCode, Identity: r.Sign(run.Evidence(corpus.WrongCode)),
		Message: wrong[0].String() + ", " + how, Mismatches: wrong, Voted: true, Majority: majority,
	}
}

// NeedsLevels reports whether a run that neither the reference nor other devices could judge is worth a CompareLevels.
func NeedsLevels(run Run, result Result) bool {
	return undecided(run, result) && run.Device.TakesOptions() && !slices.Contains(run.Case.Options, corpus.OptDisable)
}

// levelWord finds what may have another value without optimisation, or in another run.
var levelWord = regexp.MustCompile(`__OPTIMIZE|__NO_INLINE|__builtin_constant_p|sub_group|\batom(ic)?_|clock`)

// CompareLevels judges a run by the same device's run with corpus.OptDisable.
// A compiler that agrees with itself is not thereby right, so the verdict is never OK.
func (r *Rules) CompareLevels(run Run, unoptimised drivers.Outcome) Result {
	result := r.Judge(run)
	if !undecided(run, result) || unoptimised.Status != drivers.Ran {
		return result
	}
	plain, body := run, run.Case.Body()
	plain.Outcome = unoptimised
	outputs := answers(plain)
	switch wrong := mismatches(outputs, run.Outcome.Buffers); {
	case len(wrong) == 0:
		result.Message = "gives the same with " + corpus.OptDisable
	case run.Judgement.MayDiffer && floatWord.MatchString(body), levelWord.MatchString(body),
		mayDiffer(run, camp{addressBits: run.Device.Target.AddressBits}):
		result.Message = "differs with " + corpus.OptDisable + ", as it may: " + wrong[0].String()
	default:
		result = r.outvoted(run, outputs, wrong, "against its own answer with "+corpus.OptDisable)
	}
	return result
}

func campOf(leader Run, runs []Run, voters []int) camp {
	c := camp{answers(leader), map[string]bool{}, map[string]bool{}, map[string]bool{}, leader.Device.Target.AddressBits}
	count := func(agrees bool, family, vendor string) {
		if agrees {
			c.families[family], c.vendors[vendor] = true, true
		} else {
			c.dissent[family] = true
		}
	}
	for _, i := range voters {
		count(len(mismatches(c.outputs, runs[i].Outcome.Buffers)) == 0, runs[i].Device.Family, runs[i].Device.Vendor)
	}
	if claims := claimsOf(leader.Case); claims != nil {
		count(meets(claims, c.outputs), header, header)
	}
	return c
}

// claimsOf returns what the header expects of each test, or nil if it expects nothing.
func claimsOf(c *corpus.Case) [][]corpus.Output {
	claims, some := make([][]corpus.Output, len(c.Tests)), false
	for i, t := range c.Tests {
		if !t.ExpectFail && len(t.Want) > 0 {
			claims[i], some = t.Want, true
		}
	}
	if !some {
		return nil
	}
	return claims
}

func meets(claims, outputs [][]corpus.Output) bool {
	for test := range min(len(claims), len(outputs)) {
		for _, claim := range claims[test] {
			i := slices.IndexFunc(outputs[test], func(o corpus.Output) bool { return o.Arg == claim.Arg })
			if i < 0 || len(claim.Misses(outputs[test][i])) > 0 {
				return false
			}
		}
	}
	return true
}

var (
	loopWord  = regexp.MustCompile(`\b(for|while|goto)\b`)
	floatWord = regexp.MustCompile(`\b(float|double|half)\d*\b|imagef`)
	// deviceWord finds what has a value of its own on each device.
	deviceWord = regexp.MustCompile(`sub_group|__OPENCL_(C_)?VERSION__|#\s*(el)?if.*\b(cl_|__opencl_c_)`)
)

// mayDiffer reports whether a device has a right to another answer than the majority's.
func mayDiffer(run Run, majority camp) bool {
	t := run.Device.Target
	return t.AddressBits != majority.addressBits || t.MaxIterations > 0 && loopWord.MatchString(run.Case.Source)
}

// answers turns a device's buffers into what another device must give to agree.
// Nobody has bounded the error of floating point, so the tolerance is generous.
func answers(run Run) [][]corpus.Output {
	inexact := floatWord.MatchString(run.Case.Body())
	outputs := make([][]corpus.Output, min(len(run.Case.Tests), len(run.Outcome.Buffers)))
	for test := range outputs {
		t := run.Case.Tests[test]
		for arg, data := range run.Outcome.Buffers[test] {
			if data == nil || arg >= len(t.Args) {
				continue
			}
			o := corpus.Output{Arg: arg, Type: t.Args[arg].Type, Data: data}
			if i := slices.IndexFunc(t.Want, func(w corpus.Output) bool { return w.Arg == arg }); i >= 0 {
				o.Type, o.Free, o.Tolerance = t.Want[i].Type, t.Want[i].Free, t.Want[i].Tolerance
				o.Tolerance.Amount *= 2
			}
			switch {
			case o.Tolerance.Amount > 0:
			case o.Type.Scalar.IsFloat():
				o.Tolerance = corpus.Tolerance{Amount: max(magnitude(o), 1) / 128}
			case inexact:
				o.Tolerance = corpus.Tolerance{Amount: 1}
			}
			outputs[test] = append(outputs[test], o)
		}
	}
	return outputs
}

// magnitude is the size of the largest finite value in a floating-point buffer.
func magnitude(o corpus.Output) float64 {
	largest := 0.0
	for _, word := range o.Type.Format(o.Data) {
		if f, err := strconv.ParseFloat(word, 64); err == nil && math.Abs(f) > largest && !math.IsInf(f, 0) {
			largest = math.Abs(f)
		}
	}
	return largest
}

// dispute marks the results whose every wrong value three families share, with no device siding with the reference.
func dispute(runs []Run, results []Result) {
	const quorum = 3
	type place struct{ test, arg, element, lane int }
	placeOf := func(m corpus.Mismatch) place { return place{m.Test, m.Arg, m.Element, m.Lane} }
	families := map[corpus.Mismatch]map[string]bool{}
	wrongAt, compared := map[place]int{}, 0
	for i, result := range results {
		if !votes(runs[i]) || result.Voted || result.Verdict != corpus.OK && result.Verdict != corpus.WrongCode {
			continue
		}
		compared++
		for _, m := range result.Mismatches {
			if families[m] == nil {
				families[m] = map[string]bool{}
			}
			families[m][runs[i].Device.Family] = true
			wrongAt[placeOf(m)]++
		}
	}
	for i, result := range results {
		results[i].Disputed = len(result.Mismatches) > 0 && !slices.ContainsFunc(result.Mismatches, func(m corpus.Mismatch) bool {
			return len(families[m]) < quorum || wrongAt[placeOf(m)] < compared
		})
	}
}
