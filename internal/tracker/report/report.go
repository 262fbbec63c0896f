// Package report turns a bug into what a maintainer needs: a report in
// Markdown, and a C program or a command line that shows the bug without clfuzz.
// Whatever text comes from a kernel, a log or a device stays text in each.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// A Report is a finding as a maintainer reads it. Whatever is zero in the finding is left out.
type Report struct {
	finding.Finding
	// BugID is empty if the finding is in no store.
	BugID string
	// Kept is set if the store has this very finding, with its attachments.
	Kept bool
}

const (
	maxRows     = 16
	maxLogLines = 40
	maxLogWidth = 300
	maxFrames   = 24
	// maxInline is the largest source that a report repeats inside its host program.
	maxInline = 16 << 10
	fileName  = finding.KernelFile
	buildHost = "cc repro.c -lOpenCL -o repro"
)

// A page is Markdown, built of blocks.
type page struct{ strings.Builder }

func (p *page) add(blocks ...string) {
	for _, b := range blocks {
		if b != "" {
			p.WriteString(b + "\n\n")
		}
	}
}

// section adds a heading, unless there is nothing to put under it.
func (p *page) section(heading string, blocks ...string) {
	if strings.Join(blocks, "") != "" {
		p.add("## " + heading)
		p.add(blocks...)
	}
}

func table(heading []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	lines := []string{"| " + strings.Join(heading, " | ") + " |", "|" + strings.Repeat("---|", len(heading))}
	for _, row := range rows {
		for i := range row {
			row[i] = Escape(row[i])
		}
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	return strings.Join(lines, "\n")
}

// Markdown returns the report.
func (b *Report) Markdown() string {
	var p page
	p.add("# "+Escape(cmp.Or(b.Identity.Title, string(b.Kind()))), b.summary())
	if b.Case != nil {
		p.section("Kernel", block("c", b.Case.Body()), b.launches())
	}
	p.section("Expected and actual", b.values())
	p.section("The rule that is broken", b.rule()...)
	p.section("The part at fault", b.culprit()...)
	p.section("A test in LLVM IR", b.irTest()...)
	p.section("Log", b.log())
	p.section("Backtrace", b.backtrace())
	p.section("Where", b.environment())
	p.section("What is known", b.facts(), b.variants(), b.others())
	p.section("Workaround", b.workaround()...)
	p.section("To reproduce", b.instructions()...)
	p.section("Attachments", b.attachments()...)
	return strings.TrimSuffix(p.String(), "\n")
}

var symptoms = map[corpus.Verdict]string{
	corpus.WrongCode:      "%s computes a wrong result for this kernel.",
	corpus.Crash:          "%s crashes on this kernel.",
	corpus.Hang:           "%s hangs on this kernel.",
	corpus.RejectsValid:   "%s refuses this valid kernel.",
	corpus.AcceptsInvalid: "%s accepts this invalid kernel, for which the specification demands an error.",
	corpus.InvalidOutput:  "%s makes invalid output from this valid kernel.",
}

func (b *Report) summary() string {
	who := Escape(cmp.Or(b.Device.ID, b.Device.Family, "The compiler"))
	switch {
	case b.Case == nil:
		return fmt.Sprintf("Known only from a log of %s; there is no kernel to show it.", who)
	case symptoms[b.Kind()] == "":
		return who + " gives an error for this kernel."
	case !b.Reduced:
		return fmt.Sprintf(symptoms[b.Kind()], who) + " It has not been reduced yet."
	}
	return fmt.Sprintf(symptoms[b.Kind()], who)
}

func sizes(s [3]int, dims int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(s[:min(max(dims, 1), 3)]), "[]"), " ", " x ")
}

func (b *Report) launches() string {
	if !b.launched() {
		return ""
	}
	var lines []string
	for _, t := range b.Case.Tests[:min(len(b.Case.Tests), maxRows)] {
		l, local := t.Launch, "left to the driver"
		if l.Local != [3]int{} {
			local = sizes(l.Local, l.Dims)
		}
		line := fmt.Sprintf("- Launch %s with global size %s and local size %s", code(t.Kernel), sizes(l.Global, l.Dims), local)
		if l.Offset != [3]int{} {
			line += ", at offset " + sizes(l.Offset, l.Dims)
		}
		lines = append(lines, line+".")
		for i, a := range t.Args[:min(len(t.Args), maxRows)] {
			lines = append(lines, fmt.Sprintf("  - arg %d: %s", i, describeArg(a)))
		}
	}
	return strings.Join(lines, "\n")
}

func describeArg(a corpus.Arg) string {
	switch {
	case a.Kind == corpus.Local:
		return fmt.Sprintf("%d bytes of local memory", a.Size)
	case a.Kind == corpus.Null:
		return "a null pointer"
	case a.Kind == corpus.Sampler:
		return "a sampler"
	case a.Kind == corpus.Image:
		return "an image"
	case a.Type.Size() == 0:
		return "not given"
	}
	shape, words := a.Type.String(), a.Type.Format(a.Data)
	if a.Kind == corpus.Buffer || len(a.Data) != a.Type.Size() {
		shape += fmt.Sprintf("[%d]", len(a.Data)/a.Type.Size())
	}
	switch {
	case a.Unset:
		return code(shape) + ", not initialised"
	case len(words) > 1 && len(slices.Compact(slices.Clone(words))) == 1:
		return code(shape) + ", all " + code(words[0])
	case len(words) > maxRows:
		words = append(words[:maxRows], "...")
	}
	return code(shape) + " = " + code(strings.Join(words, " "))
}

func (b *Report) mismatches() []corpus.Mismatch {
	if b.Mismatches != nil || b.Case == nil || b.Kind() != corpus.WrongCode {
		return b.Mismatches
	}
	var all []corpus.Mismatch
	for i, buffers := range b.Evidence.Outcome.Buffers[:min(len(b.Evidence.Outcome.Buffers), len(b.Case.Tests))] {
		for _, want := range b.Case.Tests[i].Want {
			if want.Arg >= len(buffers) || buffers[want.Arg] == nil {
				continue
			}
			for _, m := range want.Compare(buffers[want.Arg]) {
				m.Test = i
				all = append(all, m)
			}
		}
	}
	return all
}

func (b *Report) values() string {
	if b.Misprint != "" {
		return "The kernel's " + Escape(b.Misprint) + ". It printed:\n\n" + block("text", clip(b.Evidence.Outcome.Log, maxLogLines, maxLogWidth))
	}
	all := b.mismatches()
	var rows [][]string
	for _, m := range all[:min(len(all), maxRows)] {
		place := fmt.Sprintf("arg %d, element %d", m.Arg, m.Element)
		if m.Type.Lanes > 1 {
			place += fmt.Sprintf(", lane %d", m.Lane)
		}
		if b.Case != nil && len(b.Case.Tests) > 1 {
			place = fmt.Sprintf("launch %d, %s", m.Test+1, place)
		}
		rows = append(rows, []string{place, string(m.Type.Scalar), m.Want, m.Got})
	}
	text := table([]string{"where", "type", "expected", "actual"}, rows)
	if len(all) > maxRows {
		text += "\n\nMore values differ."
	}
	return text
}

func (b *Report) log() string {
	o := b.Evidence.Outcome
	if b.Kind() == corpus.WrongCode {
		return ""
	}
	var parts []string
	if ending := describeEnding(o); ending != "" {
		parts = append(parts, ending)
	}
	if strings.TrimSpace(o.Log) != "" {
		parts = append(parts, block("text", clip(o.Log, maxLogLines, maxLogWidth)))
	}
	return strings.Join(parts, "\n\n")
}

func describeEnding(o drivers.Outcome) string {
	during := map[drivers.Phase]string{
		drivers.PhaseBuild: " during the build", drivers.PhaseKernel: " while the kernel was being created",
		drivers.PhaseRun: " after the kernel was enqueued", drivers.PhaseRelease: " while the program was being released",
	}[o.Phase]
	switch {
	case o.Status == drivers.TimedOut:
		return fmt.Sprintf("It was stopped%s, after %.0f s.", during, o.Elapsed.Seconds())
	case o.Signal != "":
		return fmt.Sprintf("The process got %s%s.", Escape(o.Signal), during)
	case o.Status == drivers.Died || o.Code > 0:
		return fmt.Sprintf("The process exited with status %d%s.", o.Code, during)
	case o.Code < 0:
		return fmt.Sprintf("OpenCL returned error %d%s.", o.Code, during)
	}
	return ""
}

func (b *Report) backtrace() string {
	frames := b.Evidence.Outcome.Backtrace
	if len(frames) == 0 || strings.Contains(b.Evidence.Outcome.Log, "#0 0x") {
		return ""
	}
	var lines []string
	for i, f := range frames[:min(len(frames), maxFrames)] {
		place := "(generated code)"
		if f.Module != "" {
			place = fmt.Sprintf("(%s+%#x)", f.Module, f.Offset)
		}
		lines = append(lines, fmt.Sprintf("#%-2d %s", i, strings.TrimSpace(f.Symbol+" "+place)))
	}
	return block("text", clip(strings.Join(lines, "\n"), maxFrames, maxLogWidth))
}

func (b *Report) environment() string {
	d, options := b.Device, ""
	if b.Case != nil && d.TakesOptions() {
		options = b.buildOptions()
	}
	rows := [][]string{
		{"vendor", d.Vendor}, {"platform", d.Platform}, {"device", cmp.Or(d.Name, d.ID)}, {"driver version", d.Version}, {"label", d.Label},
		{"build options", options}, {"LLVM pass", b.Pass()}, {"signature", b.Identity.Signature}, {"clfuzz id", b.BugID},
	}
	rows = append(rows, b.pipelineRows()...)
	return table([]string{"what", "value"}, slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

func (b *Report) facts() string {
	var lines []string
	for _, fact := range []string{b.referenceFact(), b.voteFact(), b.controlFact(), b.libraryFact(), b.optInFact(), b.optimiserFact(), b.rateFact()} {
		if fact != "" {
			lines = append(lines, "- "+fact)
		}
	}
	return strings.Join(lines, "\n")
}

func (b *Report) referenceFact() string {
	reason, _, _ := strings.Cut(b.ReferenceMessage, "\n")
	if reason != "" {
		reason = ": " + Escape(reason)
	}
	reason = strings.TrimSuffix(reason, ".") + "."
	excuse := ""
	if b.Kind() == corpus.Crash || b.Kind() == corpus.Hang {
		excuse = " A compiler should survive it all the same."
	}
	switch {
	case b.Reference == corpus.OK && !b.Voted && (b.Case == nil || len(b.Case.Tests) > 0):
		return "clfuzz's reference interpreter, which shares no code with LLVM, ran the kernel and found no undefined behaviour."
	case b.Reference == corpus.OK && !b.Voted:
		return "clfuzz's own front end finds the program valid. It was not run."
	case b.Reference == corpus.Invalid:
		return "The kernel is not valid OpenCL C" + reason + excuse
	case b.Reference == corpus.Undefined:
		return "The kernel's behaviour is undefined" + reason + excuse
	case b.Reference == corpus.Unsupported:
		return "clfuzz's reference interpreter could not judge the kernel" + reason
	}
	return ""
}

func (b *Report) voteFact() string {
	switch {
	case b.Disputed:
		return "Disputed: three or more compilers agree on the actual value, and none on the expected one. Check the specification before filing."
	case b.Voted:
		return "The expected values are those that most other devices gave, or else this one without optimisation. Undefined behaviour has not been ruled out."
	}
	return ""
}

func (b *Report) optimiserFact() string {
	change := "With"
	if b.Case != nil && slices.Contains(b.Case.Options, corpus.OptDisable) {
		change = "Without"
	}
	change += " " + code(corpus.OptDisable)
	switch b.OptDisable {
	case "":
		return ""
	case b.Kind():
		return change + " it fails too."
	case corpus.OK:
		return change + " it passes."
	}
	return fmt.Sprintf("%s the verdict is %s.", change, code(string(b.OptDisable)))
}

func (b *Report) rateFact() string {
	if b.Attempts == 0 {
		return ""
	}
	return fmt.Sprintf("It failed in %d of %d runs, each in a fresh process.", b.Repeats, b.Attempts)
}

func (b *Report) others() string {
	var rows [][]string
	for _, retest := range b.Elsewhere {
		result := string(cmp.Or(retest.Verdict, b.Kind()))
		switch retest.Result {
		case finding.Skipped:
			continue
		case finding.Passes:
			result = "passes"
		}
		rows = append(rows, []string{retest.Device.ID, retest.Device.Version, result})
	}
	return table([]string{"other device", "version", "result"}, rows)
}

func (b *Report) workaround() []string {
	w := b.Workaround
	switch {
	case w.Summary == "" && w.Searched:
		return []string{"None was found.", Escape(b.Identity.Advice)}
	case w.Summary == "":
		return []string{Escape(b.Identity.Advice)}
	}
	note := "This is **unchecked**: it makes the failure go away, but the reference could not confirm that it keeps the kernel's meaning."
	if w.Checked {
		note = "Checked: the failure goes away on the device, and the reference finds the same results as before."
	}
	diff := ""
	if w.Diff != "" {
		diff = block("diff", w.Diff) + b.patchHint()
	}
	return []string{Escape(w.Summary), diff, note}
}

func (b *Report) instructions() []string {
	switch {
	case b.Case == nil:
		return nil
	case b.CommandLine() != "" && b.launched():
		return []string{"Save the kernel as " + code(fileName) + " and this program as `repro.c`, and run:", block("sh", b.CommandLine()), block("c", b.HostProgram())}
	case b.CommandLine() != "":
		return []string{"Save the kernel as " + code(fileName) + " and run:", block("sh", b.CommandLine())}
	case b.HostProgram() == "":
		return nil
	}
	_, env := b.Device.Settings(b.Case.Variant)
	run := block("sh", buildHost+" && "+withEnv(slices.Concat(b.Device.Env, env), "./repro"))
	if len(b.Case.Body()) > maxInline {
		return []string{"Save the kernel as " + code(fileName) + " and this program as `repro.c`, and run:", run, block("c", b.hostProgram(false))}
	}
	return []string{"Save this program as `repro.c` and run:", run, block("c", b.hostProgram(true))}
}

func withEnv(env []string, words ...string) string {
	if len(env) > 0 {
		words = slices.Concat([]string{"env"}, forBothLoaders(env), words)
	}
	return shellquote.Join(words...)
}
