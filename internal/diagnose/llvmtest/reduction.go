package llvmtest

import (
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"
)

// A Reduction is a command that shrinks a test's IR, in a folder that has Files, and writes it to Output.
type Reduction struct {
	Command []string
	Files   map[string]string
	Output  string
}

// deltaPasses are those of llvm-reduce's that remove code. The rest cost many tests, and save no line.
const deltaPasses = "functions,function-bodies,global-variables,simplify-conditionals-true,simplify-conditionals-false," +
	"simplify-cfg,basic-blocks,instructions,operands-zero,operands-to-args,instructions,arguments,attributes,metadata"

// Reduction keeps to the failure that the test gave with this log, and whose title has the words that matter.
func (t Test) Reduction(llvmReduce, log, title string) Reduction {
	script := "export LLVM_DISABLE_SYMBOLIZATION=1\n{ " + t.shell(`"$1"`, Output) + "; } >log 2>&1 && exit 1\n"
	for _, pattern := range landmarks(log, title) {
		script += "grep -q -e " + shellquote.Join(pattern) + " log || exit 1\n"
	}
	return Reduction{
		Command: []string{llvmReduce, "--test=/bin/sh", "--test-arg=fails.sh", "--delta-passes=" + deltaPasses, "--max-pass-iterations=2", "-o", "reduced.ll", "test.ll"},
		Files:   map[string]string{"fails.sh": script + "exit 0\n", "test.ll": t.IR},
		Output:  "reduced.ll",
	}
}

var (
	titleWord   = regexp.MustCompile(`[A-Za-z]\w+`)
	runningPass = regexp.MustCompile(`Running pass ['"][\w >-]+`)
)

// landmarks are patterns for grep: the title's words as they stand in the line of the log that has most of them, and the last pass.
func landmarks(log, title string) []string {
	var best []string
	for line := range strings.Lines(log) {
		if strings.Contains(line, " 0x") && strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue // a frame, which the script's runs do not name
		}
		var found []string
		for _, word := range titleWord.FindAllString(title, -1) {
			if _, rest, ok := strings.Cut(line, word); ok {
				found, line = append(found, word), rest
			}
		}
		if len(found) > max(len(best), 1) {
			best = found
		}
	}
	patterns := []string{strings.Join(best, ".*")}
	if passes := runningPass.FindAllString(log, -1); passes != nil {
		patterns = append(patterns, passes[len(passes)-1])
	}
	return patterns
}
