package generator

import (
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

const printfVerbs = "diouxXfeEgGcs"

var printfLengths = map[int]string{8: "hh", 16: "h", 32: "hl", 64: "l"}

func (g *gen) printf() bool {
	if !g.canPrint() {
		return false
	}
	g.print("%u", g.expr(types.Of(types.UInt), 1).e)
	return true
}

func (g *gen) canPrint() bool { return g.fn.entry && g.fn.trips <= 1 }

// print is reached by one work-item, so that what it prints is short and in order.
func (g *gen) print(format string, value syntax.Expr) {
	g.emit(ifThen(binary(types.Eq, g.gid().e, num(0)), do(call("printf", quoted(format+"\n"), value))))
}

func (g *gen) formattedPrintf() bool {
	return g.canPrint() && len(g.args) < manyArguments && g.printWith(printfVerbs[g.below(len(printfVerbs))])
}

func printfSweep() (list []sweepCase) {
	for _, verb := range []byte(printfVerbs) {
		write := func(g *gen) (made bool) {
			for range 24 {
				made = g.printWith(verb) || made
			}
			g.output(idValue(g.gid()))
			return made
		}
		list = append(list, sweepCase{write: write, needs: []feature{fPrintfFormat}, wants: []feature{fFloat, fInt8, fInt16, fInt64, fVector, fVector3}, grid: [2]int{2, 1}, alone: true})
	}
	return list
}

// printWith prints one value by a conversion, with any flags, width and precision that C defines for it.
func (g *gen) printWith(verb byte) bool {
	var value syntax.Expr
	var size string
	flags, precision := "-+ #0", oneOf(g.choices, "", "", ".", ".0", ".1", ".5")
	switch verb {
	case 's':
		flags, value = "-", quoted(oneOf(g.choices, "", "a", "kernel"))
	case 'c':
		flags, precision, value = "-", "", g.input(types.Of(types.Int), new(span('A', 'z'))).e
	case 'f', 'e', 'E', 'g', 'G':
		if !g.uses(fFloat) {
			return false
		}
		t := types.Vec(types.Float, min(g.laneCount(), 4))
		size, value = printfSize(t), g.input(t, &tameFloats).e
	default:
		k, signed := pick(g.choices, g.palette.integers), verb == 'd' || verb == 'i'
		t := types.Vec(when(k.IsSigned() == signed, k, twin(k)), min(g.laneCount(), 4))
		flags, size, value = when(signed || verb == 'u', "-+ 0", flags), printfSize(t), g.input(t, nil).e
	}
	flags = strings.Map(func(flag rune) rune { return when(g.percent(25), flag, -1) }, flags)
	g.used.add(fPrintfFormat)
	g.print("[%"+flags+oneOf(g.choices, "", "", "1", "7", "12")+precision+size+string(verb)+"]", value)
	return true
}

// printfSize is the vector specifier and the length that t needs.
func printfSize(t *types.Type) string {
	length := printfLengths[t.LaneKind().Bits()]
	if t.Kind == types.Vector {
		return "v" + strconv.Itoa(t.Len) + length
	}
	return strings.TrimPrefix(length, "hl")
}
