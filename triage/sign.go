package triage

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/cause"
)

// A name is an Identity in the making.
type name struct {
	key, title, advice string
	llvm               bool
}

// Sign names the bug that the evidence shows.
func (r *Rules) Sign(e Evidence) Identity { return r.sign(e, newTrace(e.Outcome)) }

func (r *Rules) sign(e Evidence, t *trace) Identity {
	var n name
	var id Identity
	switch e.Kind {
	case corpus.CompileError:
		n = r.pastedRefusalName(t, e.Family)
	case corpus.WrongCode:
		n = wrongCodeName(e)
	case corpus.AcceptsInvalid:
		n = acceptanceName(e)
	case corpus.InvalidOutput:
		id.Pass = t.lastVerifiedPass()
		n = r.invalidOutputName(e, t)
	case corpus.Hang:
		id.Pass = t.pass()
		n = t.hangName(e.Cure)
	case corpus.Crash:
		id.Pass = t.pass()
		if m := r.find(t.log, e.Family, corruption, fatal, internal); isPasted(e.Outcome) && (m == nil || m.class == internal) {
			n = t.pastedCrashName()
		} else {
			n = t.crashName(m, e.Cure)
		}
	default:
		n = t.refusalName(r.find(t.log, e.Family, internal, diagnostic), e.Cure)
	}
	id.Signature, id.Title = string(e.Kind)+": "+n.key, oneLine(n.title)
	if id.Library = suspectLibrary(e); id.Library != "" && e.Outcome.Stage == drivers.StageRunner {
		id.Title += ", in " + id.Library
	}
	id.Advice = cmp.Or(n.advice, adviceFor(id.Signature))
	if n.llvm {
		id.Link = id.Signature
	}
	id.Suppressed = r.suppresses(e.Family, id.Signature, id.Title, e.Outcome.Log) ||
		e.Kind == corpus.WrongCode && r.suppresses(e.Family, string(e.Kind)+": "+causeKey(e.Cure))
	return id
}

func wrongCodeName(e Evidence) name {
	if e.Cure == "" {
		return name{key: "unsorted", title: "Wrong result, not yet reduced"}
	}
	blamed := cause.Of(cmp.Or(e.Blamed, e.Cure))
	n := name{key: oneLine(blamed.Joined().Key()), title: "Wrong result " + blamed.Title()}
	if e.Setting != "" {
		n.key, n.title = n.key+" "+oneLine(e.Setting), n.title+" "+e.Setting
	}
	if e.Wrong != nil {
		n.title += fmt.Sprintf(": %s instead of %s", e.Wrong.Got, e.Wrong.Want)
	}
	return n
}

func causeKey(cure string) string { return oneLine(cause.Of(cure).Key()) }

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
		title += ", " + cause.Of(cure).Title()
	}
	return name{key: "in the kernel's code" + detail(causeKey(cure)), title: title}
}

// A trace is what an outcome left behind, made ready for matching.
type trace struct {
	drivers.Outcome
	log haystack
	// stack is read only when a message does not say enough.
	stack func() stack
}

func newTrace(o drivers.Outcome) *trace {
	if isPasted(o) {
		o.Log = unwrap(o.Log)
	}
	t := &trace{Outcome: o, log: newHaystack(ownWords(o.Log))}
	t.stack = sync.OnceValue(func() stack {
		// A sanitizer knows better where the fault was than the stack on which it ended the process.
		if log := t.log.exact; len(o.Backtrace) == 0 || strings.Contains(log, "Sanitizer") || strings.Contains(log, "runtime error: ") {
			if s := stackIn(log); s != nil {
				return s
			}
		}
		return newStack(o.Backtrace)
	})
	return t
}

var runningPass = regexp.MustCompile(`Running pass ['"](.+?)['"] on `)

// pass is the LLVM pass at fault, from LLVM's stack dump or else from the native stack.
func (t *trace) pass() string {
	if all := runningPass.FindAllStringSubmatch(t.log.exact, 32); all != nil {
		name, _, _ := strings.Cut(all[len(all)-1][1], "<")
		if !strings.Contains(name, "Pass Manager") && !strings.HasPrefix(name, "Unnamed pass") {
			return oneLine(name)
		}
	}
	class, _ := t.stack().pass()
	return class[strings.LastIndexByte(class, ':')+1:]
}

var verifiedAfter = regexp.MustCompile(`(?m)^# After (.+)$`)

// lastVerifiedPass is the one whose work LLVM's machine verifier refused.
func (t *trace) lastVerifiedPass() string {
	if m := verifiedAfter.FindStringSubmatch(t.Log); m != nil {
		return oneLine(m[1])
	}
	return ""
}

// running reports whether the kernel may have started.
func (t *trace) running() bool {
	return t.Phase == drivers.PhaseRun || t.Phase == drivers.PhaseRelease
}

func (m *match) name() name { return name{m.cause(), m.heading(), m.advice, m.llvm} }

// nameAt names a message that needs its place. Without a stack, the title's details must do.
func (m *match) nameAt(at site) name {
	n := m.name()
	if at.name == "" {
		n.key, n.llvm = scrub(m.expand(m.title)), false
		return n
	}
	n.key, n.title = n.key+" in "+at.name, n.title+" in "+at.name
	return n
}

func (t *trace) crashName(m *match, cure string) name {
	if m != nil && !m.located {
		return m.name()
	}
	pass := t.pass()
	at := t.stack().crashSite(pass)
	if m != nil {
		return m.nameAt(at)
	}
	how := t.ending()
	// A program that chose to end has often said why. After any other signal, its last words are chance.
	chose := how == "SIGABRT" || t.Signal == "" && (t.Status == drivers.Died || how == "Crash" && at.name == "")
	switch last := lastWords(t.log.exact); {
	case t.Fault || t.running() && t.stack().inKernel():
		return inKernelName(how+" in the compiled kernel", cure)
	case chose && last != "":
		return name{key: scrub(last), title: tidy(last)}
	case at.name != "":
		return name{key: "in " + at.name, title: how + " in " + at.name, llvm: at.llvm}
	case pass != "":
		return name{key: "in pass " + pass, title: how + " in pass " + pass, llvm: true}
	}
	text := how + t.during() + detail(causeKey(cure))
	return name{key: text, title: text}
}

var signalWords = []struct{ words, signal string }{
	{"Segmentation fault", "SIGSEGV"}, {"segmentation fault", "SIGSEGV"}, {"exit code 139", "SIGSEGV"}, {"SIGSEGV", "SIGSEGV"}, {"EXC_BAD_ACCESS", "SIGSEGV"},
	{"Bus error", "SIGBUS"}, {"Illegal instruction", "SIGILL"}, {"Floating point exception", "SIGFPE"},
	{"Trace/breakpoint trap", "SIGTRAP"}, {"Aborted", "SIGABRT"}, {"exit code 134", "SIGABRT"},
	{"Abort trap", "SIGABRT"}, {"SIGABRT", "SIGABRT"}, {"SIGBUS", "SIGBUS"}, {"SIGILL", "SIGILL"}, {"SIGFPE", "SIGFPE"}, {"SIGTRAP", "SIGTRAP"},
}

// shellSignals are the exit statuses by which a shell or a wrapper reports a crash.
var shellSignals = map[int]string{132: "SIGILL", 133: "SIGTRAP", 134: "SIGABRT", 135: "SIGBUS", 136: "SIGFPE", 139: "SIGSEGV"}

// ending says how the process ended.
func (t *trace) ending() string {
	if signal := cmp.Or(t.Signal, shellSignals[t.Code]); signal != "" {
		return signal
	}
	for _, s := range signalWords {
		if strings.Contains(t.log.exact, s.words) {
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
	at, pass := t.stack().hangSite(), t.pass()
	switch {
	case t.Fault || t.running() && (t.stack().inKernel() || at.name == ""):
		return inKernelName("The compiled kernel does not end", cure)
	case pass != "" && !strings.HasSuffix(at.name, pass):
		return name{key: "in pass " + pass, title: "Hang in pass " + pass, llvm: true}
	case at.name != "":
		return name{key: "in " + at.name, title: "Hang in " + at.name, llvm: at.llvm}
	}
	return name{key: strings.TrimSpace(cmp.Or(t.during(), "unknown")), title: "Hang" + t.during()}
}

func (t *trace) refusalName(m *match, cure string) name {
	if m != nil {
		return m.name()
	}
	for line := range strings.Lines(t.log.exact) {
		if isMessage(line) {
			return name{key: scrub(line), title: tidy(line)}
		}
	}
	text := fmt.Sprintf("error %d with no message%s", t.Code, detail(causeKey(cure)))
	return name{key: text, title: "Refused: " + text}
}

var position = regexp.MustCompile(`^.*?:\d+(:\d+)?: (error: )?`)

func acceptanceName(e Evidence) name {
	reason, _, _ := strings.Cut(e.Reason, "\n")
	reason = position.ReplaceAllString(reason, "")
	return name{key: cmp.Or(scrub(reason), causeKey(e.Cure), "unknown"), title: "Accepts invalid code" + detail(tidy(reason))}
}
