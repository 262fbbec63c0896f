package cause

import "strings"

// titleByKey words the causes whose key reads badly.
var titleByKey = map[string]string{
	"as_type":  "from reinterpreting with as_type",
	"restrict": "from a restrict pointer",
}

// Title says the cause in words that follow "Wrong result", as "from abs (integer)".
func (c Cause) Title() string {
	if title, ok := titleByKey[c.key]; ok {
		return title
	}
	if strings.HasPrefix(c.key, "around ") || strings.HasPrefix(c.key, "unless ") {
		return c.key
	}
	return "from " + c.key
}
