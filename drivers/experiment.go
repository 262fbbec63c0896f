package drivers

import (
	"regexp"
	"strings"
)

// An Experiment changes how a compiler works for one job, in order to see inside it.
// Its words are not checked, as a case's options are, so none may come from a file or a store.
type Experiment struct {
	// Flags are added to an offline compiler's command, or to a runtime's build options.
	Flags []string
	// LLVM has options for the LLVM inside the compiler. They are dropped if there is no way to reach it.
	LLVM []string
	// Env is added to the compiler's environment, as K=V.
	Env []string
	// Command, if set, is run in place of an offline compiler, in a folder that has Files. The verifiers check its file "out".
	Command []string
	Files   map[string]string
	// Collect names a file that the compiler writes in its folder, which becomes the outcome's Output.
	Collect string
	// Binary makes a runtime's own binary of the program the outcome's Output.
	Binary bool
	// Reload, if set, has a runtime load that binary again with these options, and run it in place of what it built.
	Reload []string
}

var bisectLine = regexp.MustCompile(`(?m)^BISECT: (NOT )?running pass \(\d+\) (.+?) on .*\n?`)

// SplitPasses parts what LLVM's -opt-bisect-limit prints from the rest of a log.
func SplitPasses(log string) (rest string, passes []string) {
	for _, m := range bisectLine.FindAllStringSubmatch(log, -1) {
		name, _, _ := strings.Cut(m[2], "<")
		passes = append(passes, name)
	}
	return bisectLine.ReplaceAllString(log, ""), passes
}
