package cause

import "regexp"

// joinedKeys lists causes that compilers handle with one piece of code, so that one fault shows in all of them.
var joinedKeys = map[string]string{
	"min (integer)": extremes, "max (integer)": extremes, "clamp (integer)": extremes, keyByConstruct["extreme"]: extremes,
	keyByConstruct["magnitude"]: "abs (integer)",
	"any (integer)":             topBits, "all (integer)": topBits,
	"read_imagei": "read_imagei or read_imageui", "read_imageui": "read_imagei or read_imageui",
	"write_imagei": "write_imagei or write_imageui", "write_imageui": "write_imagei or write_imageui",
}

// combiner matches a sub-group's reductions and scans, which are joined by their operator.
var combiner = regexp.MustCompile(`^(?:intel_)?sub_group_(?:non_uniform_|clustered_)?(?:reduce|scan_inclusive|scan_exclusive)_(\w+)$`)

const (
	extremes = "min, max or clamp (integer)"
	topBits  = "any or all (integer)"
)

// Joined returns the cause under which c's bugs are counted. Their titles stay c's own.
func (c Cause) Joined() Cause {
	if key, ok := joinedKeys[c.key]; ok {
		return Cause{key}
	}
	return Cause{combiner.ReplaceAllString(c.key, "a sub-group's reduction or scan with $1")}
}

// IsJoined reports whether c's bugs are counted under a cause that it shares with others.
func (c Cause) IsJoined() bool { return c.Joined() != c }
