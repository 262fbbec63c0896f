package triage

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/drivers"
)

// frameForms are the ways in which programs print a frame. Offsets are hexadecimal.
var frameForms = []pattern{
	// Android.
	mustPattern(`(?m)#(?P<number>\d+) +pc +(?:0x)?(?P<offset>[[:xdigit:]]+) +(?P<module>[^\s(]+)(?: \(offset \w+\))?(?: \(BuildId: \w+\)| \((?P<symbol>.+)\+\d+\))?`),
	// lldb.
	mustPattern("(?m)frame #(?P<number>\\d+): 0x[[:xdigit:]]+ (?P<module>[^\\s`]+)`(?:___lldb_unnamed.*|(?P<symbol>.*?)(?: \\+ \\d+| at \\S+)*)$"),
	// LLVM, the sanitizers and gdb, which gives no address for a frame that has a line number.
	mustPattern(`(?m)^\s*#(?P<number>\d+) +(?:0x[[:xdigit:]]+ +(?:in )?(?P<symbol>.*?) ?` +
		`(?:\((?P<module>[^()\s]+)\+0x(?P<offset>[[:xdigit:]]+)\)(?: \(BuildId.*)?|from (?P<module>\S*[/.]\S+)|(?:at )?\S*[/.]\S+(?::\d+)*)?|` +
		`(?P<symbol>[A-Za-z_(].*? \((?:\w+=.*|\) at .*)))$`),
	// Older LLVM and macOS, perhaps run together on one line.
	mustPattern(`\b\d+ +(?P<module>[A-Za-z][\w.+-]*)\s+0x[[:xdigit:]]{8,}(?: (?P<symbol>[A-Za-z_(][^\n+]*) \+ \d+)?`),
	// glibc's backtrace_symbols, which ocloc numbers.
	mustPattern(`(?m)^(?:\[\d+\]: )?(?P<module>[^\s(]+)\((?P<symbol>\w*)\+0x(?P<offset>[[:xdigit:]]+)\) ?\[0x`),
	// Java.
	mustPattern(`(?m)^(?:# )?C +\[(?P<module>[^\s+]+)\+0x(?P<offset>[[:xdigit:]]+)\](?: +(?P<symbol>.+)\+0x)?`),
	// Visual Studio.
	mustPattern(`(?P<module>[\w.+-]+(?:\.dll|\.exe))!(?:[[:xdigit:]]{8,}|(?P<symbol>[^\n(+]+))`),
}

const maxFrames = 256

// firstFrame returns where a log's first backtrace starts, or -1.
func firstFrame(log string) int {
	text := newHaystack(log)
	for _, form := range frameForms {
		if at := form.find(text); at != nil {
			return at[0]
		}
	}
	return -1
}

// stackIn returns the first backtrace that a log holds.
func stackIn(log string) stack {
	text := newHaystack(log)
	for _, form := range frameForms {
		var frames []drivers.Frame
		for at := range form.all(text) {
			group := func(name string) string { return string(form.ExpandString(nil, "$"+name, log, at)) }
			if len(frames) == maxFrames || len(frames) > 0 && frameZero.MatchString(group("number")) {
				break
			}
			module := group("module")
			offset, _ := strconv.ParseUint(group("offset"), 16, 64)
			frames = append(frames, drivers.Frame{
				Module: strings.TrimPrefix(module[strings.LastIndexAny(module, `/\`)+1:], "<unknown>"),
				Offset: offset, Symbol: strings.Trim(group("symbol"), "? "),
			})
		}
		if len(frames) > 0 {
			return newStack(frames)
		}
	}
	return nil
}

var frameZero = regexp.MustCompile(`^0+$`)
