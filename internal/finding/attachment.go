package finding

import (
	"regexp"
	"slices"
)

// An Attachment is a file that goes with a finding.
type Attachment struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)

// HasPlainName reports whether Name is safe as a file's name and in an address.
// One that was read from somebody else's store may not be.
func (a Attachment) HasPlainName() bool { return plainName.MatchString(a.Name) }

// maxAttachment keeps a finding small enough for a farm's messages.
const maxAttachment = 256 << 10

// Attach adds a file, in place of any that has its name. One that is empty or too large is left out.
func (f *Finding) Attach(name string, data []byte) {
	if len(data) == 0 || len(data) > maxAttachment {
		return
	}
	f.Attachments = slices.DeleteFunc(slices.Clone(f.Attachments), func(a Attachment) bool { return a.Name == name })
	f.Attachments = append(f.Attachments, Attachment{name, data})
}
