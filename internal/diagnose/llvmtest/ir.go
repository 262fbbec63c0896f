package llvmtest

import (
	"regexp"
	"slices"
	"strings"
)

var (
	comments   = regexp.MustCompile(`(?m)^(;|source_filename = ).*$|  +; preds = .*$`)
	blankLines = regexp.MustCompile(`\n{3,}`)
	// decoration is what seldom has a part in a bug, and what an older LLVM most often cannot read.
	decoration = regexp.MustCompile(`(?m)^(attributes #|!|target triple|target datalayout).*$| #\d+\b|,? ![\w.]+ !\d+| (captures|initializes)\(([^()]|\([^()]*\))*\)` +
		`| (noundef|nofree|nocapture|readonly|writeonly|readnone|(local_)?unnamed_addr|dso_local|protected|hidden)\b`)
)

// forms returns a module without its decoration, and with it. It returns nil for no module.
func forms(ir string) []string {
	tidy := func(text string) string {
		return strings.TrimSpace(blankLines.ReplaceAllString(text, "\n\n")) + "\n"
	}
	if ir == "" {
		return nil
	}
	ir = comments.ReplaceAllString(ir, "")
	return slices.Compact([]string{tidy(decoration.ReplaceAllString(ir, "")), tidy(ir)})
}
