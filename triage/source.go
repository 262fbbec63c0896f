package triage

import (
	"regexp"
	"strings"
)

var (
	commentOrString = regexp.MustCompile(`(?s:/\*.*?\*/)|//.*|"(?:[^"\\\n]|\\.)*"`)
	codeStart       = regexp.MustCompile(`^\s*(#\s*(define|undef|include|if|ifn?def|pragma|line|error|warning)\b|` +
		`(_*(kernel|constant|attribute|global|inline)_*|typedef|struct|union|enum|static|extern|const|void|bool|(un)?signed|size_t|` +
		openCLType + `)\b[^;{]*[;{]|\w+[ *]+\w+\s*\(.*\)\s*\{)`)
	compilerTalk = regexp.MustCompile(`(?i)\berror: |LLVM ERROR|assertion.*failed|Stack dump:|Segmentation fault|Fatal signal|PROGRAM_FAILURE|UNREACHABLE executed`)
	directive    = regexp.MustCompile(`(?m)^\s*#\s*(error|warning).*`)
)

// LooksLikeKernel reports whether a text is OpenCL C source, and not a log or a post that may quote some.
func LooksLikeKernel(text string) bool {
	const enough = 512 << 10
	text = text[:min(len(text), enough)]
	if strings.HasPrefix(strings.TrimSpace(text), "/*!") {
		return true
	}
	code := commentOrString.ReplaceAllString(text, " ")
	return codeStart.MatchString(code) && !compilerTalk.MatchString(directive.ReplaceAllString(code, ""))
}
