package report

import (
	"strings"
)

func (b *Report) rule() []string {
	var paragraphs []string
	for _, sentence := range b.Rule {
		paragraphs = append(paragraphs, Escape(sentence))
	}
	return paragraphs
}

// patchHint says how to apply a diff of the report's own kernel. One of the user's file needs no hint.
func (b *Report) patchHint() string {
	if b.Workaround.Diff != b.Workaround.Patch(0) {
		return ""
	}
	return "\n\nLines are counted in the kernel above. With that saved as " + code(fileName) + " and the diff as `workaround.diff`, `patch < workaround.diff` applies it."
}

// forBothLoaders names a runtime's library to either ICD loader. ocl-icd takes one in
// OCL_ICD_VENDORS; Khronos's loader wants a directory there, and takes libraries in OCL_ICD_FILENAMES.
func forBothLoaders(env []string) []string {
	var both []string
	for _, setting := range env {
		both = append(both, setting)
		if library, ok := strings.CutPrefix(setting, "OCL_ICD_VENDORS="); ok {
			both = append(both, "OCL_ICD_FILENAMES="+library)
		}
	}
	return both
}
