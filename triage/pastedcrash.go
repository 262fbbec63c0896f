package triage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// nearby is how many bytes may lie between two lines that are about the same event.
const nearby = 4 << 10

var (
	messageChanged = regexp.MustCompile(`(?i)\b(message|error|assertion|failure|output)\b[^.\n]{0,20}\b(changed|changes|became|becomes|turns into|turned into)\b`)
	// crashReport matches the first line of the report that a system or a debugger makes of a crash.
	crashReport = mustPattern(`Stack dump:|Fatal signal \d+|(?:\*\*\* ){8}|received signal SIG|stop reason = (?:signal|EXC_)|Exception Type: |` +
		`(?:Unhandled exception|Exception thrown) at|A fatal error has been detected|command failed due to signal`)
	compilerDied = mustPattern(`Stack dump:|command failed due to signal`)
	// compilerSource matches the names of compilers' files and namespaces.
	compilerSource = regexp.MustCompile(`(?i)llvm|clang|pocl|mesa|rusticl|gallium|\bnir|spir-?v|clspv|\bigc|visa|compiler|oclgrind|gbe::`)
	heading        = regexp.MustCompile(`^(#{1,3} |Title: |Subject: )`)
	aborting       = regexp.MustCompile(`abort|assert|report_fatal|unreachable`)
)

// A crashSign is a fatal message, or the start of a crash report.
type crashSign struct {
	start, end int
	message    *match // nil for a report
}

func hasMessage(s crashSign) bool { return s.message != nil }

// crashes returns the compiler's crashes in a text, in order.
func (p paste) crashes() []failure {
	log, signs := p.own.exact, p.crashSigns()
	var crashes []failure
	for i, sign := range signs {
		start, end, previous := lineStart(log, sign.start), len(log), 0
		if i > 0 {
			previous = signs[i-1].end
		}
		if i+1 < len(signs) {
			end = signs[i+1].start
		}
		if before := lineStart(log, max(start-1, 0)); sign.message == nil && firstFrame(log[before:start]) < 0 {
			start = before // it may be the compiler's last words
		}
		start = max(start, previous)
		f := failure{kind: corpus.Crash, excerpt: log[start:min(end, start+maxExcerpt)]}
		switch {
		case sign.message == nil && !isCompilersCrash(f.excerpt, len(crashes) > 0):
		case sign.message != nil && p.isHostsReaction(sign, f.excerpt):
		case sign.message != nil && heading.MatchString(f.excerpt) && slices.ContainsFunc(signs[i+1:], hasMessage): // it only restates a message
		default:
			if sign.message != nil {
				f.family = sign.message.family
			}
			f.renames = i > 0 && messageChanged.MatchString(log[max(previous, sign.start-nearby):sign.start])
			crashes = append(crashes, f)
		}
	}
	return crashes
}

// crashSigns returns one sign for each crash: its message if it has one, or else the first line of its report.
func (p paste) crashSigns() []crashSign {
	all := p.fatalMessages()
	for _, at := range crashReport.findAll(p.own) {
		all = append(all, crashSign{start: at[0], end: at[1]})
	}
	slices.SortStableFunc(all, func(a, b crashSign) int { return a.start - b.start })

	var signs []crashSign
	var reports []string // those of the last crash: a second of one kind is of another crash
	for i, sign := range all {
		near := i > 0 && sign.start-all[i-1].end < nearby
		text := p.own.exact[sign.start:sign.end]
		switch last := len(signs) - 1; {
		case sign.message == nil && near && !slices.Contains(reports, text):
			reports = append(reports, text)
		case sign.message == nil:
			signs, reports = append(signs, sign), []string{text}
		case near && signs[last].message == nil && firstFrame(p.own.exact[signs[last].start:sign.start]) < 0:
			signs[last] = sign // Android puts the message inside the report
		default:
			signs, reports = append(signs, sign), nil
		}
	}
	return signs
}

// fatalMessages finds every fatal message. Where two rules match the same text, the earlier rule has it.
func (p paste) fatalMessages() []crashSign {
	var found []crashSign
	taken := make([]bool, len(p.own.exact))
	for rule := range p.rules.candidates(p.own, p.family, []class{fatal, corruption}) {
		for at := range rule.re.all(p.own) {
			if text := taken[at[0]:at[1]]; len(text) > 0 && !slices.Contains(text, true) {
				for j := range text {
					text[j] = true
				}
				found = append(found, crashSign{at[0], at[1], &match{rule, p.own.exact, at}})
			}
		}
	}
	return found
}

// isCompilersCrash reports whether a crash report with no message shows a compiler at work.
// After another crash it must also add something: a debugger's view of that crash's abort does not.
func isCompilersCrash(report string, afterAnother bool) bool {
	s := stackIn(report)
	if afterAnother && (s == nil || slices.ContainsFunc(s, func(f drivers.Frame) bool { return aborting.MatchString(f.Symbol) })) {
		return false
	}
	return s.inCompiler() || s.inBuildCall() || compilerDied.MatchString(report)
}

// isHostsReaction reports whether a fatal message is the host program's way of giving up on a build that was refused.
func (p paste) isHostsReaction(sign crashSign, excerpt string) bool {
	if !sign.message.anyProgram {
		return false
	}
	log := p.own.exact
	line, _, _ := strings.Cut(log[lineStart(log, sign.start):min(sign.end+512, len(log))], "\n")
	if openCLCall.MatchString(line) {
		return !compilerSource.MatchString(line)
	}
	if s := stackIn(excerpt); compilerSource.MatchString(line) || s.inCompiler() || s.inBuildCall() {
		return false
	}
	context := newHaystack(log[max(sign.start-nearby, 0):min(sign.end+nearby/4, len(log))])
	return buildFailed.matches(context) || buildEnd.matches(context) || errorLine.MatchString(context.exact)
}

var abortNotice = regexp.MustCompile(`(?m)^(.+)\n+.*(\bAborted\b|Abort trap|SIGABRT)`)

// wordsBeforeAbort returns the line before the notice of an abort, if it reads like the reason.
func wordsBeforeAbort(log string) string {
	if m := abortNotice.FindStringSubmatch(log); m != nil && isMessage(m[1]) && isComplaint(m[1]) {
		return m[1]
	}
	return ""
}
