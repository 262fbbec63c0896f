package cause

// joinedKeys lists causes that compilers handle with one piece of code, so that one fault shows in all of them.
var joinedKeys = map[string]string{
	"min (integer)": extremes, "max (integer)": extremes, "clamp (integer)": extremes, keyByConstruct["extreme"]: extremes,
	keyByConstruct["magnitude"]: "abs (integer)",
	"any (integer)":             topBits, "all (integer)": topBits,
}

const (
	extremes = "min, max or clamp (integer)"
	topBits  = "any or all (integer)"
)

// Joined returns the cause under which c's bugs are counted. Their titles stay c's own.
func (c Cause) Joined() Cause {
	if key, ok := joinedKeys[c.key]; ok {
		return Cause{key}
	}
	return c
}

// IsJoined reports whether c's bugs are counted under a cause that it shares with others.
func (c Cause) IsJoined() bool { return c.Joined() != c }
