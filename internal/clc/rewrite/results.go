package rewrite

import (
	"cmp"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

const conversion = "conversion integer to integer"

// Results lists sites that each hide one integer operation's result from the
// operation that takes it. A site's key is the construct that made the value.
// Inner operations come before outer ones, and conversions after all others.
func Results(file *syntax.File, d builtins.Dialect) []*Site {
	var sites []*Site
	f := &finder{file: file, dialect: d, rule: &Rule{CureAll: true}}
	f.rule.find = func(f *finder, n syntax.Node) {
		_, operands := operation(n, d.AddressBits)
		for _, e := range operands {
			if what := producer(e, d.AddressBits); what != "" {
				sites = append(sites, &Site{Rule: f.rule, Key: what, Node: e, order: -len(f.path), edits: []edit{passing(e, throughZero)}})
			}
		}
	}
	for _, decl := range file.Decls {
		f.walk(decl)
	}
	late := map[string]int{conversion: 1}
	slices.SortStableFunc(sites, func(a, b *Site) int {
		return cmp.Or(cmp.Compare(late[a.Key], late[b.Key]), cmp.Compare(a.order, b.order))
	})
	return sites
}

// producer names the operation that computes an integer operand at run time, or "".
func producer(e syntax.Expr, addressBits int) string {
	info := e.Info()
	if isFixed(e, addressBits) || !canPass(e) || !info.Used.LaneKind().IsInteger() || !info.Type.LaneKind().IsInteger() {
		return ""
	}
	from := info.Type
	if _, assigns := e.(*syntax.Assign); !assigns {
		switch what, operands := operation(e, addressBits); what {
		case "":
		case conversion, "convert integer to integer":
			from = operands[0].Info().Type
		default:
			return what
		}
	}
	// Of conversions, only those that widen tell the optimiser something of the value.
	if info.Used.LaneKind().Bits() > max(from.LaneKind().Bits(), types.Int.Bits()) {
		return conversion
	}
	return ""
}

// throughZero mixes in a zero that is known only at run time, since Mesa's
// optimiser sees through volatile.
func throughZero(t *types.Type) helper {
	zero := "(" + t.LaneKind().String() + ")(get_work_dim() >> 2)"
	return helper{name: "hidden_" + t.String(), body: "volatile " + t.String() + " v = a ^ " + zero + "; return v;"}
}
