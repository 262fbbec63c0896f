package triage

import (
	"regexp"
	"strings"
)

const clock = `\d\d:\d\d:\d\d`

// linePrefix matches what loggers, test runners and mail put before each line of a program's output.
var linePrefix = regexp.MustCompile(`^(?:` + strings.Join([]string{
	// Android Studio's columns: time, process and thread, tag, package, level.
	` *[\d-]+ ` + clock + `\.\d+ +\d+-\d+ +\S+ +\S+ +[VDIWEFA]  `,
	// logcat's other forms.
	` *(?:[\d-]+ ` + clock + `\.\d+ +)?(?:\d+[ -]+\d+(?:/\S+)? +)?[VDIWEFA][/ ][\w./-]+ *(?:\( *\d+\))?: ?`,
	// glog, then syslog, then any time of day.
	`[IWEF]\d{4} ` + clock + `\S* +\d+ \S+\] `,
	`[A-Z][a-z]{2} +\d+ ` + clock + ` \S+ \S+: `,
	` *\[?(?:[\d/-]{5,10}[ T@_])?` + clock + `\S*(?: :)?(?: |$)`,
	// Seconds since the start, ctest, Docker, MSBuild, pytest and a quotation.
	` *\[? *\d+\.\d{4,}\]? `, `\d+:(?: |$)`, `#\d+ \d+\.\d+ `, `\d+>`, `E(?: {3}|$)`, `>(?: |$)`,
}, "|") + `)+`)

var (
	// forumText undoes what web pages do to a log. A NUL is the end of a C string that was printed with it.
	forumText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "", "```", "\n", "\u00a0", " ",
		"‘", "'", "’", "'", "“", `"`, "”", `"`, "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#39;", "'", "&amp;", "&")
	// escapedLog matches a whole log that was printed as one string literal.
	escapedLog = regexp.MustCompile(`(?i)(error|assert).*\\n(\s|\\n|["'^]|$|\S+:\d)`)
	unescape   = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "", `\t`, "\t", `\"`, `"`, `\'`, "'")
	// progressLine matches the lines by which a build tool says what it is doing. They name files, and any word can be in a name.
	progressLine = regexp.MustCompile(`^(\[ *\d+(/\d+|%)\] (Building|Built|Linking|Generating|Compiling)|-- [A-Z])`)
)

// plainText removes colours and the marks of a web page.
func plainText(text string) string { return forumText.Replace(colour.ReplaceAllString(text, "")) }

// unwrap returns the lines of a pasted text as the program printed them.
func unwrap(text string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(plainText(text), "\n") {
		// No prefix is longer, and a short text is searched much faster.
		line = line[len(linePrefix.FindString(line[:min(len(line), 200)])):]
		switch {
		case progressLine.MatchString(line):
			continue
		case strings.Contains(line, `\n`) && escapedLog.MatchString(line):
			line = unescape.Replace(line)
		}
		b.WriteString(line)
		b.WriteByte('\n')
	}
	return b.String()
}
