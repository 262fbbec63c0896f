// Package cause names what a cure blames. Two cures that blame the same thing
// cure one bug. A cause has a key, from which ids are made, and a title, which
// is only for reading.
package cause

import "strings"

// Joint joins the parts of a cure that takes several kinds of change.
const Joint = " + "

// A Cause is the construct at fault. Causes can be compared with ==, and the zero one is unknown.
type Cause struct{ key string }

// Of returns what a cure, such as "expand abs integer", blames.
func Of(cure string) Cause {
	if cure == "" {
		return Cause{}
	}
	first, _, _ := strings.Cut(cure, Joint)
	return Cause{keyOf(first)}
}

// Key goes into signatures. It is the same in every release.
func (c Cause) Key() string { return c.key }
