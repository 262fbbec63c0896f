package triage

import (
	"cmp"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// A Finding is one failure in a pasted log.
type Finding struct {
	// Vendor and Family are "unknown" if the text does not tell.
	Vendor, Family string
	// Evidence's kind is Crash, Hang or CompileError, and its log is the part of the text that shows the failure.
	Evidence Evidence
	Identity
	// Renames is set if the text says that the finding before this one turned
	// into it in another version: they are one bug with two titles.
	Renames bool
}

const maxExcerpt = 32 << 10

// A failure is a part of a pasted text that shows one thing going wrong.
type failure struct {
	kind    corpus.Verdict
	excerpt string
	// family is set if the message is one that only this family gives.
	family  string
	renames bool
}

// A paste is a pasted text, made ready for searching.
type paste struct {
	rules  *Rules
	family string
	// text is unwrapped. own has the same lines, with those that quote a kernel left blank.
	text string
	own  haystack
}

// ParseLog finds the distinct failures in a compiler's log or in a saved forum post: every
// crash or, if there is none, the first error of each build. It returns nil if the text shows no failure.
func (r *Rules) ParseLog(text string) []Finding {
	from := originOf(plainText(text))
	p := paste{rules: r, family: from.family, text: unwrap(text)}
	p.own = newHaystack(ownWords(p.text))

	var findings []Finding
	seenText, seenBug := map[string]bool{}, map[[2]string]bool{}
	for _, f := range p.failures() {
		if seenText[f.excerpt] {
			continue
		}
		seenText[f.excerpt] = true
		family := from.familyOf(f)
		e := Evidence{Kind: f.kind, Family: family, Outcome: drivers.Outcome{Log: strings.TrimSpace(f.excerpt)}}
		id := r.Sign(e)
		if bug := [2]string{family, id.Signature}; !seenBug[bug] {
			seenBug[bug] = true
			renames := f.renames && len(findings) > 0 && findings[len(findings)-1].Family == family
			findings = append(findings, Finding{Vendor: vendorOf(family), Family: family, Evidence: e, Identity: id, Renames: renames})
		}
	}
	return findings
}

var (
	hangWords  = mustPattern(`(?i)\b(hangs|hung|never (returns|finishes|ends)|timed out)\b`)
	crashWords = mustPattern(`(?im)(^|\s)(crash(es|ed)?|segfault(s|ed)?|segv|SIG(SEGV|ABRT|BUS|ILL|FPE))([.,:!?]?(\s|$))`)
	denial     = mustPattern(`(?i)\b(no|not|0|without|never|longer|n't) (\w+ )?(crash|segfault|hang)\w*`)
)

// failures tries the surest signs first. A program often dies of a refused build, so a bare signal counts for less than a refusal.
func (p paste) failures() []failure {
	if crashes := p.crashes(); crashes != nil {
		return crashes
	}
	if refusals := p.refusals(); refusals != nil {
		return refusals
	}
	// Any fatal message that is left is the program's own, and explains its death.
	if p.rules.find(p.own, p.family, fatal, corruption) != nil {
		return nil
	}
	log := p.own.exact
	if m := p.rules.find(p.own, p.family, death); m != nil {
		return []failure{{kind: corpus.Crash, excerpt: around(log, m.at[0])}}
	}
	if at := firstFrame(log); at >= 0 {
		return []failure{{kind: corpus.Crash, excerpt: around(log, at)}}
	}
	said := p.own
	if denial.mayMatch(said) {
		said = newHaystack(denial.ReplaceAllString(log, ""))
	}
	if at := crashWords.find(said); at != nil {
		return []failure{{kind: corpus.Crash, excerpt: around(said.exact, at[0])}}
	}
	if at := hangWords.find(said); at != nil {
		return []failure{{kind: corpus.Hang, excerpt: around(said.exact, at[0])}}
	}
	if line := soleMessage(log); isComplaint(line) {
		return []failure{{kind: corpus.CompileError, excerpt: around(line, 0)}}
	}
	return nil
}

// soleMessage returns a log's one line, apart from what compilers always print, or "" if it has more.
func soleMessage(log string) (message string) {
	for line := range strings.Lines(log) {
		if strings.TrimSpace(line) == "" || chatter.MatchString(line) {
			continue
		}
		if message != "" {
			return ""
		}
		message = line
	}
	return message
}

// around returns the lines about a place in a text, up to maxExcerpt bytes.
func around(text string, at int) string {
	start := lineStart(text, max(at-maxExcerpt/4, 0))
	return text[start:min(len(text), start+maxExcerpt)]
}

// lineStart returns where the line that holds a place starts. In a very long line it goes back only so far.
func lineStart(text string, at int) int {
	from := max(at-256, 0)
	return from + strings.LastIndexByte(text[from:at], '\n') + 1
}

// isPasted reports whether an outcome is from a pasted log. Nothing was run, so it has no status.
func isPasted(o drivers.Outcome) bool { return o.Status == "" }

func (r *Rules) pastedRefusalName(t *trace, family string) name {
	if c := r.complaintIn(t.log, family); c != nil {
		return c.name
	}
	return name{key: cmp.Or(scrub(t.log.exact), "unknown"), title: cmp.Or(tidy(t.log.exact), "Unknown error")}
}

// pastedCrashName names a crash with no known message. Unlike a device's log, most of a pasted one is not the compiler's.
func (t *trace) pastedCrashName() name {
	how, pass := t.ending(), t.pass()
	if said := wordsBeforeAbort(t.log.exact); said != "" {
		return name{key: scrub(said), title: tidy(said)}
	}
	switch at := t.stack().crashSite(pass); {
	case at.name != "":
		return name{key: "in " + at.name, title: how + " in " + at.name, llvm: at.llvm}
	case pass != "":
		return name{key: "in pass " + pass, title: how + " in pass " + pass, llvm: true}
	}
	return name{key: how, title: how + " at an unknown place"}
}
