package triage

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/ianlancetaylor/demangle"
)

const maxTitle = 200

// A substitution replaces each match of a pattern.
type substitution struct {
	re   *regexp.Regexp
	with string
}

func replace(pattern, with string) substitution {
	return substitution{regexp.MustCompile(pattern), with}
}

func substitute(text string, table []substitution) string {
	for _, s := range table {
		text = s.re.ReplaceAllString(text, s.with)
	}
	return text
}

// accidents differ between two runs of one case, or tell a reader nothing.
var accidents = []substitution{
	replace(`\s+(PLEASE submit|Stack dump:|In function:|\(in function:|\^(\s|$)).*`, ""),
	replace(`\[Src: .*|\[/\w+\]|\[-W[\w,-]+\]`, ""),
	replace(`(^|[\s('"=])(?:[A-Z]:)?[\w.+~-]*(?:[/\\][\w.+~-]+)*[/\\]([\w+-]+\.\w+)`, "$1$2"),
	replace(`[\w.+-]+\.(cl|bc|ll|ptx|spv)\b(:\d+)*(\(\d+\))?:?`, ""),
	replace(`(\.(?:c|cc|cpp|h|hpp|inc|rs))(:\d+)+`, "$1"),
	replace(`\b0x[[:xdigit:]]{5,}\b:?|\b[0-9A-F]{16}\b:?`, ""),
}

const openCLType = `(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?`

// variants differ between two cases that meet one bug.
var variants = []substitution{
	replace(`\(aka '[^']*'\)|\(vector of [^)]*\)|; did you mean.*`, ""),
	replace(`(^|\W)'[^']*'`, "$1'_'"),
	replace(`"[^"]*"`, `"_"`),
	replace(`\b(llvm\.[a-z][\w.]*?)(\.(v\d+)?[ifp]\d+\w*)+\b`, "$1"),
	// One gap in a back end takes in a whole family of operations.
	replace(`\bllvm\.fsh[lr]\b`, "llvm.fsh*"),
	replace(`\bllvm\.[su](add|sub|mul)\.with\.overflow`, "llvm.*.with.overflow"),
	replace(`\bllvm\.[su](add|sub|shl)\.sat`, "llvm.*.sat"),
	replace(`\bllvm\.[su](min|max)\b`, "llvm.*min/max"),
	replace(`\bllvm\.(experimental\.)?vector\.reduce\.\w+`, "llvm.vector.reduce.*"),
	replace(`\bG_[SU](ADD|SUB)O\b`, "G_*ADDO/SUBO"),
	replace(`\bG_[SU](ADD|SUB)SAT\b`, "G_*SAT"),
	replace(`\bG_(SHL|[AL]SHR)\b`, "G_SHL/SHR"),
	replace(`\bG_(AND|X?OR)\b`, "G_AND/OR/XOR"),
	replace(`\bG_[SU]ITOFP\b`, "G_*ITOFP"),
	replace(`\bG_FSH[LR]\b`, "G_FSH*"),
	replace(`\bG_VECREDUCE_\w+`, "G_VECREDUCE_*"),
	replace(`\bAtomic(Load[A-Z]|Swap|CmpSwap)\w*`, "an atomic update"),
	replace(`\bset[ou]?(eq|ne|[gl][et])\b`, "a condition code"),
	replace(`Unsupported (constant|signed|unsigned) int size`, "Unsupported int size"),
	replace(`\b(convert|as)_`+openCLType+`(_sat)?(_rt[eznp])?\b`, "${1}_T$2"),
	replace(`\bv(load|store)a?_half\d*(_rt[eznp])?\b`, "vload_half/vstore_half"),
	replace(`\b(vload|vstore)\d+\b`, "$1"),
	replace(`\b(__[a-z]+?)[sdt][if]\d\b`, "$1"),
	replace(`[%@$][\w.$]+(:\w+)?(\(\w+\))?|\bt\d+:|\b(ssa|func|f|g|l|p|v)_\d+\b`, "_"),
	replace(`\b(v\d+)?(i|b?f|s|u|b)\d+\b|\b`+openCLType+`\b`, "T"),
	replace(`(?:[<\[]\d+ x )+T[>\]]+`, "T"),
	replace(`-?\b(0x[[:xdigit:]]+|\d+(\.\d+)?)\b`, "N"),
	replace(`\b([TN_])(,? [TN_]\b)+`, "$1"),
}

var mangled = regexp.MustCompile(`\b_Z\w+`)

// tidy makes a message fit to be a title.
func tidy(text string) string { return oneLine(withoutAccidents(text)) }

// scrub makes a message fit to be a signature.
func scrub(text string) string { return oneLine(substitute(withoutAccidents(text), variants)) }

func withoutAccidents(text string) string {
	text = strings.Join(strings.Fields(text[:min(len(text), 4096)]), " ")
	return substitute(mangled.ReplaceAllStringFunc(text, demangled), accidents)
}

func demangled(name string) string {
	return demangle.Filter(name, demangle.NoParams, demangle.NoTemplateParams, demangle.MaxLength(12))
}

// oneLine returns text as a short line of printable characters.
func oneLine(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	line := []rune(strings.TrimRight(strings.Join(words, " "), " .:!,"))
	if len(line) > maxTitle {
		return string(line[:maxTitle-1]) + "…"
	}
	return string(line)
}
