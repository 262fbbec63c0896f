package report

import (
	"bytes"
	"strings"

	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// Of is the report of a stored bug: its example, with what has been learnt of the bug since.
func Of(d *store.Detail) *Report {
	r := &Report{Finding: d.Example, BugID: d.ID, Kept: true}
	r.Evidence.Kind, r.Disputed = d.Kind, d.Disputed
	r.Device.Vendor, r.Device.Family = d.Vendor, d.Family
	r.Identity.Signature, r.Identity.Advice = d.Signature, d.Advice
	r.Identity.Title, r.Workaround.Diff = d.Title, r.Workaround.Patch(0)
	for _, retest := range d.Retests {
		if retest.Device.Family != d.Family || retest.Device.Build != r.Device.Build {
			r.Elsewhere = append(r.Elsewhere, retest)
		} else if retest.Attempts > 0 {
			r.Rate = finding.Rate{Repeats: retest.Repeats, Attempts: retest.Attempts}
		}
	}
	return r
}

// A Document is a stored bug together with the files that are made from it.
type Document struct {
	*store.Detail
	// Reproducer is the reduced case's file, or "" if there is none.
	Reproducer string `json:"reproducer"`
	Markdown   string `json:"report"`
	// Command shows the bug on an offline compiler.
	Command string `json:"command,omitempty"`
	// Files are the report, the files that it names, and the finding's attachments.
	Files []finding.Attachment `json:"-"`
	// Lacks names the files that other bugs have, and this one has not.
	Lacks []string `json:"-"`
}

// NewDocument makes a bug's report and files.
func NewDocument(d *store.Detail) *Document {
	r := Of(d)
	doc := &Document{Detail: d, Markdown: r.Markdown(), Command: r.CommandLine()}
	var source []byte
	var patch string
	if r.Case != nil {
		source = r.Case.Marshal()
		patch = r.Workaround.Patch(bytes.Count(source, []byte("\n")) - strings.Count(r.Case.Body(), "\n"))
	}
	if d.Reduced {
		doc.Reproducer = string(source)
	}
	for _, file := range append([]finding.Attachment{
		{Name: "report.md", Data: []byte(doc.Markdown)},
		{Name: fileName, Data: source},
		{Name: "repro.c", Data: []byte(r.HostProgram())},
		{Name: "log.txt", Data: []byte(r.Evidence.Outcome.Log)},
		{Name: "workaround.diff", Data: []byte(patch)},
	}, r.Attachments...) {
		switch {
		case !file.HasPlainName():
		case len(file.Data) == 0:
			doc.Lacks = append(doc.Lacks, file.Name)
		default:
			doc.Files = append(doc.Files, file)
		}
	}
	return doc
}
