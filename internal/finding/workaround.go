package finding

import (
	"fmt"
	"regexp"
	"strconv"
)

// KernelFile is the name that a finding's kernel has in reports, and in the diff of its workaround.
const KernelFile = "repro.cl"

// A Workaround is a change to a kernel or its options that makes the failure go away.
type Workaround struct {
	Searched bool
	// Summary is empty if none was found.
	Summary, Diff string
	// Checked is set if the reference found that the change keeps the kernel's meaning.
	Checked bool
}

var (
	diffNames = regexp.MustCompile(`^--- .*\n\+\+\+ .*\n`)
	hunkStart = regexp.MustCompile(`(?m)^@@ -(\d+)(,\d+)? \+(\d+)`)
)

// Patch returns a diff of one file as it applies to KernelFile, with so many lines put before the kernel.
func (w Workaround) Patch(linesBefore int) string {
	diff := diffNames.ReplaceAllLiteralString(w.Diff, "--- "+KernelFile+"\n+++ "+KernelFile+"\n")
	return hunkStart.ReplaceAllStringFunc(diff, func(hunk string) string {
		m := hunkStart.FindStringSubmatch(hunk)
		from, _ := strconv.Atoi(m[1])
		to, _ := strconv.Atoi(m[3])
		return fmt.Sprintf("@@ -%d%s +%d", from+linesBefore, m[2], to+linesBefore)
	})
}
