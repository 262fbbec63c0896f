package drivers

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
)

var optimisationLevel = regexp.MustCompile(`^-O[1-3sz]?$`)

// TakesOptions reports whether build options reach the compiler. They do not
// reach a command that has no {options}.
func (i Info) TakesOptions() bool {
	return i.Kind != Offline || slices.ContainsFunc(i.Command, func(word string) bool {
		return strings.Contains(word, "{options}")
	})
}

var languageOption = regexp.MustCompile(`^-([DUI]|cl-std=)`)

// OwnOptions lists what an offline compiler's command says of macros, headers
// and the language version. It holds for every case, whatever the case's options.
func (i Info) OwnOptions() []string {
	var words, options []string
	for n, word := range i.Command {
		if n > 0 && (i.Command[n-1] == "-options" || i.Command[n-1] == "-c") && strings.Contains(word, " ") {
			words = append(words, strings.Fields(word)...) // ocloc's options, or a shell's command
		} else {
			words = append(words, word)
		}
	}
	for n, word := range words {
		if word == "{options}" { // which always has a version, and the last one counts
			options = slices.DeleteFunc(options, corpus.IsStd)
		}
		if len(word) == len("-D") && n+1 < len(words) {
			word += words[n+1]
		}
		if languageOption.MatchString(word) && len(word) > len("-D") {
			options = append(options, word)
		}
	}
	return options
}

// CommandLine is the offline compiler's command for one file, in its default variant.
func (i Info) CommandLine(file string, options []string) []string {
	return i.CompileLine(file, "out", options, "")
}

// CompileLine is the offline compiler's command for one file and variant. The
// options make one word if they are part of a longer one or follow ocloc's -options.
// Clang lets -O2 overrule -cl-opt-disable, so with that option it becomes -O0.
func (i Info) CompileLine(file, out string, options []string, variant string) []string {
	unoptimised := i.TakesOptions() && slices.Contains(options, corpus.OptDisable)
	fill := strings.NewReplacer("{}", file, "{out}", out, "{options}", strings.Join(options, " "))
	command := i.varied(variant)
	var line []string
	for n, word := range command {
		switch {
		case word == "{options}" && (n == 0 || command[n-1] != "-options"):
			line = append(line, options...)
		case unoptimised && optimisationLevel.MatchString(word):
			line = append(line, "-O0")
		default:
			line = append(line, fill.Replace(word))
		}
	}
	return line
}

// varied is Command with a variant's flags in place of {variant}.
func (i Info) varied(variant string) []string {
	n := slices.Index(i.Command, "{variant}")
	if n < 0 {
		return i.Command
	}
	flags, _ := i.Settings(variant)
	return slices.Concat(i.Command[:n], flags, i.Command[n+1:])
}

// CommandLine is the verifier's command for one file.
func (v Verifier) CommandLine(out string) []string {
	line := slices.Clone(v.Command)
	for n, word := range line {
		line[n] = strings.ReplaceAll(word, "{out}", out)
	}
	return line
}
