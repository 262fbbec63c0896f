package drivers

import (
	"regexp"
	"slices"
	"strconv"
)

// Standing says whether anybody will fix a bug that is found in a build.
type Standing string

// The standings.
const (
	Current    Standing = "current"    // a recent build of a maintained compiler, and the newest at hand
	Outdated   Standing = "outdated"   // the newest at hand, but its maintainers have moved on
	Superseded Standing = "superseded" // a newer build is at hand
	Abandoned  Standing = "abandoned"  // nobody maintains the compiler
)

// An Upkeep says which builds of some families are current.
type Upkeep struct {
	// Family is a regular expression.
	Family string
	// Since is the oldest current version; empty for any.
	Since     string
	Abandoned bool
}

// upkeep is the one table of what counts as current. The first row that matches
// holds, and a family with no row is current. docs/devices.md repeats it.
var upkeep = []Upkeep{
	{Family: `^(clang-r600|clover-.*|oclgrind)$`, Abandoned: true},
	{Family: `^clang-`, Since: "22"},
	{Family: `^pocl-`, Since: "7"},
	{Family: `^rusticl-`, Since: "25.2"},
	{Family: `^intel-cpu$`, Since: "2025"},
	{Family: `^intel-gpu$`, Since: "25"},
	{Family: `^nvidia$`, Since: "570"},
}

// Standings returns the standing of each build, from its Family and Version and
// those of the others. The user's rows are tried before the built-in ones.
func Standings(builds []Info, users []Upkeep) []Standing {
	table := slices.Concat(users, upkeep)
	standings := make([]Standing, len(builds))
	for n, b := range builds {
		var row Upkeep
		if i := slices.IndexFunc(table, func(u Upkeep) bool { ok, _ := regexp.MatchString(u.Family, b.Family); return ok }); i >= 0 {
			row = table[i]
		}
		switch {
		case row.Abandoned:
			standings[n] = Abandoned
		case slices.ContainsFunc(builds, func(other Info) bool { return other.Family == b.Family && Older(b.Version, other.Version) }):
			standings[n] = Superseded
		case Older(b.Version, row.Since):
			standings[n] = Outdated
		default:
			standings[n] = Current
		}
	}
	return standings
}

var (
	leadingVersion = regexp.MustCompile(`^\d+(\.\d+)*`)
	number         = regexp.MustCompile(`\d+`)
)

// Older reports whether version a comes before b. One that does not start with a number is neither older nor newer.
func Older(a, b string) bool {
	numbers := func(version string) (list []int) {
		for _, digits := range number.FindAllString(leadingVersion.FindString(version), -1) {
			n, _ := strconv.Atoi(digits)
			list = append(list, n)
		}
		return list
	}
	return numbers(a) != nil && slices.Compare(numbers(a), numbers(b)) < 0
}
