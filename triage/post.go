package triage

import (
	"cmp"
	"regexp"
	"slices"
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

const (
	// maxPost is how much of a long text is searched, from each end.
	maxPost     = 512 << 10
	maxExcerpt  = 32 << 10
	maxMessages = 200
)

// ParseLog finds the distinct failures in a compiler's log or in a saved forum
// post. Of ordinary diagnostics it gives only the first, which the others
// often follow from. Any text that is not blank has at least one finding.
func (r *Rules) ParseLog(text string) []Finding {
	if len(text) > 2*maxPost {
		text = text[:maxPost] + "\n" + text[len(text)-maxPost:]
	}
	if oneLine(text[:min(len(text), maxPost)]) == "" {
		return nil
	}
	text = strings.ReplaceAll(colour.ReplaceAllString(text, ""), "\r", "")
	log, family := ownWords(text), familyIn(newHaystack(text))
	messages := r.crashMessages(newHaystack(log), family)
	if len(messages) == 0 {
		return []Finding{r.soleFinding(text, newHaystack(log), family)}
	}
	var findings []Finding
	for i, m := range messages {
		start, end := strings.LastIndexByte(log[:m.at[0]], '\n')+1, len(log)
		renames := false
		if i > 0 {
			start = max(start, messages[i-1].at[1])
			renames = messageChanged.MatchString(log[messages[i-1].at[1]:m.at[0]])
		}
		if i+1 < len(messages) {
			end = messages[i+1].at[0]
		}
		start = max(start, m.at[0]-256)
		f := r.finding(corpus.Crash, cmp.Or(m.family, family), log[start:min(end, start+maxExcerpt)])
		if !slices.ContainsFunc(findings, func(old Finding) bool { return old.Signature == f.Signature && old.Family == f.Family }) {
			f.Renames = renames && findings[len(findings)-1].Family == f.Family
			findings = append(findings, f)
		}
	}
	return findings
}

var (
	messageChanged = regexp.MustCompile(`(?i)\b(message|error|assertion|failure|output)\b[^.\n]{0,20}\b(changed|changes|became|becomes|turns into|turned into)\b`)
	hangWords      = mustPattern(`(?i)\b(hangs|hung|never (returns|finishes|ends)|timed out)\b`)
	crashWords     = mustPattern(`(?i)\b(crash(es|ed)?|segfaults?|SIG(SEGV|ABRT|BUS|ILL|FPE))\b`)
)

// crashMessages returns the fatal messages in a log, in order. Where two rules match the same text, the earlier rule has it.
func (r *Rules) crashMessages(log haystack, family string) []*match {
	var found []*match
	table := r.table()
	for i := range table {
		rule := &table[i]
		if rule.class != fatal && rule.class != corruption || !rule.mayMatch(log, family) {
			continue
		}
		for _, at := range rule.re.FindAllStringSubmatchIndex(log.exact, maxMessages) {
			if !slices.ContainsFunc(found, func(m *match) bool { return m.at[0] < at[1] && at[0] < m.at[1] }) {
				found = append(found, &match{rule, log.exact, at})
			}
		}
	}
	slices.SortFunc(found, func(a, b *match) int { return a.at[0] - b.at[0] })
	return found
}

// soleFinding makes what it can of a text that holds no fatal message.
func (r *Rules) soleFinding(post string, log haystack, family string) Finding {
	kind, m := corpus.CompileError, r.find(log, family, internal, diagnostic)
	switch {
	case r.find(log, family, death) != nil:
		kind = corpus.Crash
	case m != nil:
		family = cmp.Or(m.family, family)
		if at := strings.Index(post, log.exact[m.at[0]:m.at[1]]); at > maxExcerpt/2 {
			post = post[at-maxExcerpt/2:]
		}
	case crashWords.matches(log) || stackIn(log.exact) != nil:
		kind = corpus.Crash
	case hangWords.matches(log):
		kind = corpus.Hang
	}
	if kind == corpus.Crash {
		post = post[max(len(post)-maxExcerpt, 0):]
	}
	return r.finding(kind, family, post[:min(len(post), maxExcerpt)])
}

func (r *Rules) finding(kind corpus.Verdict, family, excerpt string) Finding {
	e := Evidence{Kind: kind, Family: family, Outcome: drivers.Outcome{Log: strings.TrimSpace(excerpt)}}
	f := Finding{Vendor: unknown, Family: family, Evidence: e, Identity: r.Sign(e)}
	if i := slices.IndexFunc(origins, func(o origin) bool { return o.family == family }); i >= 0 {
		f.Vendor = origins[i].vendor
	}
	return f
}

const unknown = "unknown"

// An origin is a compiler that a text can be put down to.
type origin struct {
	family, vendor string
	marks          pattern
}

// origins go from what only one compiler prints to what people merely mention.
// Software comes before hardware: Apple's compiler also serves NVIDIA's cards.
var origins = []origin{
	{"apple", "Apple", mustPattern(`<program source>:\d|OpenCLErrorBreak|cvms_?[eE]lement|OpenCL\.framework|CVMS_ERROR`)},
	{"oclgrind", "Oclgrind", mustPattern(`OCLGRIND|Oclgrind Simulator|liboclgrind`)},
	{"beignet", "Intel", mustPattern(`(?i)\bbeignet|\bgbe::`)},
	{"altera", "Altera", mustPattern(`\baocl-|\baoc:|\bacl::`)},
	{"rusticl-llvmpipe", "Mesa", mustPattern(`(?is)rusticl.*llvmpipe|llvmpipe.*rusticl`)},
	{"rusticl", "Mesa", mustPattern(`(?i)rusticl`)},
	{"clover-llvmpipe", "Mesa", mustPattern(`(?is)(clover|libMesaOpenCL).*llvmpipe|llvmpipe.*(clover|libMesaOpenCL)|\[Error\] At word No\.`)},
	{"clover", "Mesa", mustPattern(`(?i)\bclover\b|libMesaOpenCL`)},
	{"pocl-cpu", "PoCL", mustPattern(`pocl::|libpocl|llvmopencl|/pocl/|device (pthread|cpu|basic)-`)},
	{"clang-amdgcn", "LLVM", mustPattern(`clang.*(-target|-triple)[ =]amdgcn`)},
	{"clang-nvptx", "LLVM", mustPattern(`clang.*(-target|-triple)[ =]nvptx`)},
	{"clang-r600", "LLVM", mustPattern(`clang.*(-target|-triple)[ =]r600`)},
	{"clang-spirv", "LLVM", mustPattern(`clang.*(-target|-triple)[ =]spir`)},
	{"intel-gpu", "Intel", mustPattern(`\bIGC\b|libig[cd]|\bocloc\b`)},
	{"intel-cpu", "Intel", mustPattern(`libintelocl|libOclCpuBackEnd|Options used by backend compiler`)},
	{"nvidia", "NVIDIA", mustPattern(`\bptxas\b|libnvidia-|<kernel>:\d`)},
	{"amd", "AMD", mustPattern(`amdocl|comgr|OCL\w+\.cl|APP SDK|Catalyst|\bROCm\b`)},
	{"mesa", "Mesa", mustPattern(`\bMesa\b|llvmpipe`)},
	{"pocl-cpu", "PoCL", mustPattern(`(?i)\bpocl\b`)},
	{"altera", "Altera", mustPattern(`(?i)\baltera\b|Intel FPGA`)},
	{"apple", "Apple", mustPattern(`(?i)\b(xcode|macos|os x|macbook)\b`)},
	{"nvidia", "NVIDIA", mustPattern(`(?i)\b(nvidia|geforce|quadro)\b`)},
	{"amd", "AMD", mustPattern(`\b(AMD|ATI|Radeon)\b`)},
	{"intel-gpu", "Intel", mustPattern(`\bIntel\b.*\b(Graphics|Iris|Arc|GPU)\b`)},
	{"intel-cpu", "Intel", mustPattern(`\bIntel\b`)},
	{"clang", "LLVM", mustPattern(`\bclang\b`)},
}

func familyIn(post haystack) string {
	for _, o := range origins {
		if o.marks.matches(post) {
			return o.family
		}
	}
	return unknown
}

var (
	commentOrString = regexp.MustCompile(`(?s:/\*.*?\*/)|//.*|"(?:[^"\\\n]|\\.)*"`)
	codeStart       = regexp.MustCompile(`^\s*(#\s*[a-z]+\b|(_*(kernel|constant|attribute|global|inline)_*|typedef|struct|union|enum|static|extern|const|void|bool|(un)?signed|size_t|` +
		openCLType + `)\b|\w+[ *]+\w+\s*\(.*\)\s*\{)`)
	compilerTalk = regexp.MustCompile(`(?i)\berror: |LLVM ERROR|assertion.*failed|Stack dump:|Segmentation fault`)
	directive    = regexp.MustCompile(`(?m)^\s*#\s*(error|warning).*`)
)

// LooksLikeKernel reports whether a text is OpenCL C source, and not a log or a post that may quote some.
func LooksLikeKernel(text string) bool {
	if len(text) > maxPost {
		text = text[:maxPost]
	}
	if strings.HasPrefix(strings.TrimSpace(text), "/*!") {
		return true
	}
	code := commentOrString.ReplaceAllString(text, " ")
	return codeStart.MatchString(code) && !compilerTalk.MatchString(directive.ReplaceAllString(code, ""))
}
