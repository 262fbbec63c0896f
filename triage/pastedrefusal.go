package triage

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
)

const buildFailedText = `(BUILD|COMPILE|LINK)_PROGRAM_FAILURE|INVALID_BUILD_OPTIONS|(?i:(build|compile|link) ?program\b.{0,60}(fail|error|-\d)|(fail|error).{0,60}cl(build|compile|link)program|` +
	`(failed to|could ?n[o']t|cannot|can't|unable to|error( -?\d+)?:?( while| when| in)?) (build|compil|link)\w* (the |an? |opencl |ocl |cl )*(program|kernel)|` +
	`(program|kernel|opencl)\b.{0,80}\b(build|compil\w+) (fail|error)|(program|kernel) (did not|failed to) (build|compile)|build failed with error code)`

var (
	// buildFailed matches a host program's word that a build was refused.
	buildFailed = mustPattern(buildFailedText)
	openCLCall  = regexp.MustCompile(`\bcl[A-Z][a-z]+[A-Z]\w+|\bcl(Finish|Flush)\b|\bCL_[A-Z_]{4,}|\bcl::|\bOclCore\b`)
	// hostTalk matches what programs and build tools say about a failure, as opposed to the compiler's reason for it.
	hostTalk = regexp.MustCompile(buildFailedText + `|` + openCLCall.String() +
		`|(?i)\b(errors?|diagnostic\(s\)) (generated|detected)|(build|compilation|compiling) failed|falling back|delegate|^\s*(g?make|ninja)\b|^FAILED: |` +
		`opencl (build )?(error|warning)|terminate called|panicked at|^\s*(raise|File|at|Traceback) |-Werror|^\W*(error|fail\w*)\W*(code\W*)?\d*\W*$`)
	// logHeading matches the words with which programs introduce a compiler's log.
	logHeading = mustPattern(`(?i)(build|compil\w+|error|program)[ _]?(log|info|output)\b( \(start\))?|build on <pyopencl.*|compile error:|build program failure`)
	trouble    = regexp.MustCompile(`(?i)\b(errors?|fail(s|ed|ure)?|fatal|cannot|can't|could ?n[o']t|unable|unsupported|unimplemented|unexpected|unhandled|` +
		`unresolved|undefined|unknown|invalid|illegal|insufficient|exceed\w*|too (many|much|large|big)|not (yet )?(supported|implemented|allowed|found|valid))\b`)
	noTrouble = regexp.MustCompile(`(?i)\b(no|0|zero|without) (errors?|fail\w+)|(errors?|fail\w+)( code)? ?[:=]? ?(0|none)\b`)
	quotation = regexp.MustCompile(`'[^' ]*'|"[^" ]*"`)
	// buildEnd matches the last line of one build's diagnostics.
	buildEnd = mustPattern(`\d+ (errors?|diagnostic\(s\)) (generated|detected).*|Build Log \(end\)|Compiler frontend failed.*`)
)

// isComplaint reports whether a line says what is wrong, and not only that something is.
func isComplaint(line string) bool {
	line = noTrouble.ReplaceAllString(line[:min(len(line), 1024)], "")
	return trouble.MatchString(line) && !isHostTalk(line)
}

func isHostTalk(line string) bool {
	return hostTalk.MatchString(quotation.ReplaceAllString(line[:min(len(line), 1024)], ""))
}

// A complaint is the line of a pasted log that best says why a build was refused.
type complaint struct {
	name
	at     int
	family string
}

// refusals returns the first error of each build in a text. A build after the first counts only if a rule knows its error.
func (p paste) refusals() []failure {
	var found []failure
	lines, start, line := strings.Split(p.text, "\n"), 0, 0
	for _, end := range append(buildEnd.findAll(p.own), []int{0, len(p.own.exact)}) {
		build := newHaystack(p.own.exact[start:end[1]])
		if m := p.rules.firstKnownError(build, p.family); m != nil {
			at := line + strings.Count(build.exact[:m.at[0]], "\n")
			last := line + strings.Count(build.exact, "\n")
			// It starts at the error, so that what is left of the build before cannot be taken for it.
			excerpt := strings.Join(lines[at:min(last+1, at+200)], "\n")
			before := m.at[0] - lineStart(build.exact, m.at[0])
			column := m.at[0] - strings.LastIndexByte(build.exact[:m.at[0]], '\n') - 1
			excerpt = excerpt[min(column-before, len(excerpt)):]
			found = append(found, failure{kind: corpus.CompileError, excerpt: excerpt[:min(len(excerpt), maxExcerpt)], family: m.family})
		}
		start, line = end[1], line+strings.Count(build.exact, "\n")
	}
	if found != nil {
		return found
	}
	if c := p.rules.complaintIn(p.own, p.family); c != nil {
		return []failure{{kind: corpus.CompileError, excerpt: around(p.own.exact, c.at), family: c.family}}
	}
	return nil
}

// complaintIn looks for the compiler's reason, from the surest form to the vaguest. It returns nil if no build was refused.
func (r *Rules) complaintIn(log haystack, family string) *complaint {
	of := func(m *match) *complaint { return &complaint{m.name(), m.at[0], m.family} }
	if m := r.firstKnownError(log, family); m != nil {
		return of(m)
	}
	failed := buildFailed.find(log)
	summarised := r.find(log, family, summary)
	isReason := func(m *match) bool {
		line := lineAt(m.log, m.at[0])
		// Compilers do not shout, but the programs that call them do.
		shouts := failed != nil && strings.Contains(m.log[m.at[0]:m.at[1]], "ERROR")
		return m.loose && !shouts && !isHostTalk(m.expand("$1")) && !noTrouble.MatchString(line) && r.find(newHaystack(line), family, summary) == nil
	}
	if failed != nil || summarised != nil {
		if c := r.firstLineOfLog(log, family); c != nil {
			return c
		}
		summarised = cmp.Or(r.find(log, family, nobody), summarised)
	}
	if m := cmp.Or(r.earliest(log, family, isReason, internal, diagnostic), summarised); m != nil {
		return of(m)
	}
	if failed == nil {
		return nil
	}
	text := "The build failed, and the log does not say why"
	if code := errorName.FindString(lineAt(log.exact, failed[0])); code != "" && !strings.HasSuffix(code, "PROGRAM_FAILURE") {
		text += " (" + code + ")"
	}
	return &complaint{name: name{key: text, title: text}, at: failed[0]}
}

var errorName = regexp.MustCompile(`\bCL_[A-Z_]{4,}`)

// firstKnownError returns the earliest error whose form only a compiler gives.
func (r *Rules) firstKnownError(log haystack, family string) *match {
	return r.earliest(log, family, func(m *match) bool { return !m.loose && !buildFailed.MatchString(m.heading()) }, internal, diagnostic)
}

// earliest returns the acceptable match that starts on the earliest line. On one line, the earlier rule has it.
func (r *Rules) earliest(log haystack, family string, accept func(*match) bool, classes ...class) (best *match) {
	for rule := range r.candidates(log, family, classes) {
		for at := range rule.re.all(log) {
			if best != nil && (at[0] >= best.at[0] || !strings.Contains(log.exact[at[0]:best.at[0]], "\n")) {
				break
			}
			if m := (&match{rule, log.exact, at}); accept(m) {
				best = m
				break
			}
		}
	}
	return best
}

// firstLineOfLog returns the first complaint just under a heading such as "Build log:".
func (r *Rules) firstLineOfLog(log haystack, family string) *complaint {
	const reach = 8 // lines that are not blank
	for heading := range logHeading.all(log) {
		at, left := heading[1], reach
		for line := range strings.Lines(log.exact[at:min(len(log.exact), at+nearby)]) {
			text := strings.TrimLeft(strings.TrimSpace(line), ":=- ")
			own := newHaystack(text)
			if left == 0 || buildEnd.matches(own) || r.find(own, family, summary) != nil {
				break
			}
			if isComplaint(text) {
				if m := r.find(own, family, internal, diagnostic); m != nil {
					return &complaint{m.name(), at, m.family}
				}
				return &complaint{name: name{key: scrub(text), title: tidy(text)}, at: at}
			}
			// What follows a program's own word on the failure is the program's too. OpenCV gives a status first.
			if at > heading[1] && buildFailed.matches(own) && !strings.HasPrefix(text, "Status") {
				break
			}
			if at += len(line); text != "" {
				left--
			}
		}
	}
	return nil
}

func lineAt(text string, at int) string {
	line, _, _ := strings.Cut(text[at:min(len(text), at+1024)], "\n")
	return text[lineStart(text, at):at] + line
}
