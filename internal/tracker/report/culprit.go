package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// culprit says where in the compiler the fault lies, and since when.
func (b *Report) culprit() []string {
	where, pass := Escape(b.Culprit.Stage), b.Pass()
	switch {
	case pass == "" && where == "":
	case pass == "":
		where = "The stage at fault is " + where + "."
	default:
		verb := map[bool]string{true: "happens in", false: "begins with"}[b.Identity.Pass != ""]
		where = strings.TrimSuffix(fmt.Sprintf("The failure %s the pass %s, of %s", verb, code(pass), where), ", of ") + "."
	}
	return []string{strings.TrimSpace(where + " " + Escape(b.Culprit.Proof)), b.firstVersion()}
}

// firstVersion compares the builds of the bug's family that have tried the kernel.
func (b *Report) firstVersion() string {
	first, passing, compared := b.Device.Version, "", false
	others := slices.DeleteFunc(slices.Clone(b.Elsewhere), func(r finding.Retest) bool { return r.Device.Family != b.Device.Family })
	for _, r := range others {
		if r.Result.HasBug() && drivers.Older(r.Device.Version, first) {
			first, compared = r.Device.Version, true
		}
	}
	for _, r := range others {
		if v := r.Device.Version; r.Result == finding.Passes && drivers.Older(v, first) && (passing == "" || drivers.Older(passing, v)) {
			passing = v
		}
	}
	switch {
	case passing != "":
		return fmt.Sprintf("Of the versions that were tried, %s is the first that fails. %s passes.", Escape(first), Escape(passing))
	case compared:
		return fmt.Sprintf("It is at least as old as version %s.", Escape(first))
	}
	return ""
}

func (b *Report) irTest() []string {
	i := slices.IndexFunc(b.Attachments, func(a finding.Attachment) bool { return a.Name == finding.IRTestFile })
	if i < 0 {
		return nil
	}
	blocks := []string{"Save this as " + code(finding.IRTestFile) + " and run " + code(b.IRTest.Command) + ".", block("llvm", string(b.Attachments[i].Data))}
	if len(b.Attachments[i].Data) > maxInline {
		blocks = []string{"Run " + code(b.IRTest.Command) + "."}
	}
	if b.IRTest.Install != "" {
		blocks = append(blocks, "For a plainer test, install "+Escape(b.IRTest.Install)+" and reduce the kernel again.")
	}
	return blocks
}

// contents says what an attachment is, by its name without the extension.
var contents = map[string]string{
	"output":    "what the compiler made of the kernel",
	"optimised": "the IR that the optimiser handed to the back end",
	"before":    "the code without that pass",
	"after":     "the code with that pass",
	"reduced":   "the test in LLVM IR",
}

func (b *Report) attachments() []string {
	if !b.Kept || len(b.Attachments) == 0 {
		return nil
	}
	var rows [][]string
	for _, a := range b.Attachments {
		stem, _, _ := strings.Cut(a.Name, ".")
		rows = append(rows, []string{a.Name, contents[stem]})
	}
	return []string{code("clfuzz report "+b.BugID+" --out DIR") + " writes these files.", table([]string{"file", "what it is"}, rows)}
}
