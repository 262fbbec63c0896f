package triage

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/workaround"
)

// A name is an Identity in the making.
type name struct {
	key, title, advice string
	llvm               bool
}

// Sign names the bug that the evidence shows.
func (r *Rules) Sign(e Evidence) Identity {
	t := newTrace(e.Outcome)
	var n name
	var id Identity
	switch e.Kind {
	case corpus.WrongCode:
		n = name{key: "unsorted", title: "Wrong result, not yet reduced"}
		if e.Cure != "" {
			n = name{key: cause(e.Cure), title: "Wrong result " + workaround.Cause(e.Cure)}
		}
	case corpus.AcceptsInvalid:
		n = acceptanceName(e)
	case corpus.Hang:
		id.Pass = t.pass
		n = t.hangName(e.Cure)
	case corpus.Crash:
		id.Pass = t.pass
		n = t.crashName(r.find(t.log, e.Family, corruption, fatal, internal), e.Cure)
	default:
		n = t.refusalName(r.find(t.log, e.Family, internal, diagnostic), e.Cure)
	}
	id.Signature, id.Title = string(e.Kind)+": "+n.key, oneLine(n.title)
	id.Advice = cmp.Or(n.advice, adviceFor(id.Signature))
	if n.llvm {
		id.Link = id.Signature
	}
	id.Suppressed = r.suppresses(e.Family, id.Signature, id.Title, e.Outcome.Log)
	return id
}

// cause is what a cure blames. Two rewrites that blame the same thing cure one bug.
func cause(cure string) string {
	if cure == "" {
		return ""
	}
	return oneLine(strings.TrimPrefix(workaround.Cause(cure), "from "))
}

// detail is what follows a name to make it more precise, if anything does.
func detail(text string) string {
	if text == "" {
		return ""
	}
	return ": " + oneLine(text)
}

// inKernelName names a failure of the generated code, which only a cure can tell from another.
func inKernelName(title, cure string) name {
	if cure != "" {
		title += ", " + workaround.Cause(cure)
	}
	return name{key: "in the kernel's code" + detail(cause(cure)), title: title}
}

// A trace is what an outcome left behind, made ready for matching.
type trace struct {
	drivers.Outcome
	log   string
	stack stack
	pass  string
}

func newTrace(o drivers.Outcome) *trace {
	t := &trace{Outcome: o, log: ownWords(o.Log)}
	// A sanitizer knows better where the fault was than the stack on which it ended the process.
	if len(o.Backtrace) == 0 || strings.Contains(t.log, "Sanitizer") || strings.Contains(t.log, "runtime error: ") {
		t.stack = stackIn(t.log)
	}
	if t.stack == nil {
		t.stack = newStack(o.Backtrace)
	}
	t.pass = passAtFault(t.log, t.stack)
	return t
}

// running reports whether the kernel may have started.
func (t *trace) running() bool {
	return t.Phase == drivers.PhaseRun || t.Phase == drivers.PhaseRelease
}

func (m *match) name() name { return name{m.cause(), m.heading(), m.advice, m.llvm} }

func (t *trace) crashName(m *match, cure string) name {
	at := t.stack.crashSite(t.pass)
	if m != nil {
		n := m.name()
		if m.located && at.name != "" {
			n.key, n.title = n.key+" in "+at.name, n.title+" in "+at.name
		} else if m.located {
			n.key, n.llvm = scrub(m.expand(m.title)), false
		}
		return n
	}
	how := t.ending()
	// A program that chose to end has often said why. After any other signal, its last words are chance.
	chose := how == "SIGABRT" || t.Signal == "" && (t.Status == drivers.Died || how == "Crash" && at.name == "")
	switch last := lastWords(t.log); {
	case t.Fault || t.running() && t.stack.inKernel():
		return inKernelName(how+" in the compiled kernel", cure)
	case chose && last != "":
		return name{key: scrub(last), title: tidy(last)}
	case at.name != "":
		return name{key: "in " + at.name, title: how + " in " + at.name, llvm: at.llvm}
	case t.pass != "":
		return name{key: "in pass " + t.pass, title: how + " in pass " + t.pass, llvm: true}
	}
	text := how + t.during() + detail(cause(cure))
	return name{key: text, title: text}
}

var signalWords = []struct{ words, signal string }{
	{"Segmentation fault", "SIGSEGV"}, {"exit code 139", "SIGSEGV"}, {"SIGSEGV", "SIGSEGV"}, {"EXC_BAD_ACCESS", "SIGSEGV"},
	{"Bus error", "SIGBUS"}, {"Illegal instruction", "SIGILL"}, {"Floating point exception", "SIGFPE"},
	{"Trace/breakpoint trap", "SIGTRAP"}, {"Aborted", "SIGABRT"}, {"exit code 134", "SIGABRT"},
}

// shellSignals are the exit statuses by which a shell or a wrapper reports a crash.
var shellSignals = map[int]string{132: "SIGILL", 133: "SIGTRAP", 134: "SIGABRT", 135: "SIGBUS", 136: "SIGFPE", 139: "SIGSEGV"}

// ending says how the process ended.
func (t *trace) ending() string {
	if signal := cmp.Or(t.Signal, shellSignals[t.Code]); signal != "" {
		return signal
	}
	for _, s := range signalWords {
		if strings.Contains(t.log, s.words) {
			return s.signal
		}
	}
	switch {
	case t.Fault:
		return "GPU fault"
	case t.Status == drivers.Died:
		return fmt.Sprintf("exit(%d)", t.Code)
	}
	return "Crash"
}

func (t *trace) during() string {
	return map[drivers.Phase]string{
		drivers.PhaseBuild: " while building", drivers.PhaseKernel: " while creating the kernel",
		drivers.PhaseRun: " at launch", drivers.PhaseRelease: " while releasing",
	}[t.Phase]
}

var (
	// prose matches a line of at least three words that does not look like a dump.
	prose = regexp.MustCompile(`^(\S+\.cl:)?[A-Za-z\[*][^=%\n]*[a-z]{2}[^=%\n]* [^=%\n]*[A-Za-z]{2}[^=%\n]* \S`)
	// chatter matches what compilers and their hosts print whatever happens.
	chatter = regexp.MustCompile(`(?i)^(device .*set-up|(compilation|linking|device build) (started|done)|options used by|kernel .* vectorized|` +
		`device .* failed to build|stack (dump|backtrace)|please |note: |in file included|clang.*(version|error|note)|target:|thread model|installeddir|` +
		`### dumped|\[?\.\.\.)|warnings? generated|core dumped|Trace/breakpoint|segmentation fault|\[0x[0-9a-f]+\]$`)
)

// lastWords is the last line of a log that reads like a message.
func lastWords(log string) string {
	lines := strings.Split(log, "\n")
	for _, line := range slices.Backward(lines) {
		if isMessage(line) {
			return line
		}
	}
	return ""
}

func isMessage(line string) bool {
	line = line[:min(len(line), 512)]
	return prose.MatchString(line) && !chatter.MatchString(line)
}

func (t *trace) hangName(cure string) name {
	at := t.stack.hangSite()
	switch {
	case t.Fault || t.running() && (t.stack.inKernel() || at.name == ""):
		return inKernelName("The compiled kernel does not end", cure)
	case t.pass != "" && !strings.HasSuffix(at.name, t.pass):
		return name{key: "in pass " + t.pass, title: "Hang in pass " + t.pass, llvm: true}
	case at.name != "":
		return name{key: "in " + at.name, title: "Hang in " + at.name, llvm: at.llvm}
	}
	return name{key: strings.TrimSpace(cmp.Or(t.during(), "unknown")), title: "Hang" + t.during()}
}

func (t *trace) refusalName(m *match, cure string) name {
	if m != nil {
		return m.name()
	}
	for line := range strings.Lines(t.log) {
		if isMessage(line) {
			return name{key: scrub(line), title: tidy(line)}
		}
	}
	if line := tidy(t.log); line != "" && t.Status == "" {
		return name{key: scrub(t.log), title: line}
	}
	text := fmt.Sprintf("error %d with no message%s", t.Code, detail(cause(cure)))
	return name{key: text, title: "Refused: " + text}
}

var position = regexp.MustCompile(`^.*?:\d+(:\d+)?: (error: )?`)

func acceptanceName(e Evidence) name {
	reason, _, _ := strings.Cut(e.Reason, "\n")
	reason = position.ReplaceAllString(reason, "")
	return name{key: cmp.Or(scrub(reason), cause(e.Cure), "unknown"), title: "Accepts invalid code" + detail(tidy(reason))}
}
