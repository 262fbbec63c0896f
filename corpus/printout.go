package corpus

import (
	"fmt"
	"sort"
	"strings"
)

// A Printout is what one launch prints with printf.
type Printout struct {
	Pieces []Piece
	// Mixed is set if several work-items print. A device may then mix their text in any way.
	Mixed bool
}

// A Piece is some text. If it is Open, a device may print another in its place.
type Piece struct {
	Text string
	Open bool
}

// String is one right text.
func (p Printout) String() string {
	var b strings.Builder
	for _, piece := range p.Pieces {
		b.WriteString(piece.Text)
	}
	return b.String()
}

// Lacks says what is missing from a device's log, which may hold other text too, or is "".
func (p Printout) Lacks(log string) string {
	var spare [256]int
	for i := range len(log) {
		spare[log[i]]++
	}
	for _, piece := range p.Pieces {
		if piece.Open {
			continue
		}
		for line := range strings.Lines(piece.Text) {
			rest, found := log, true
			if !p.Mixed {
				_, rest, found = strings.Cut(log, line)
			}
			for i := range len(line) {
				spare[line[i]]--
				found = found && spare[line[i]] >= 0
			}
			if !found {
				return "printf should have printed " + excerpt(line, log)
			}
			log = rest
		}
	}
	return ""
}

// excerpt quotes a line, or of a long one the part at which the log departs from it.
func excerpt(line, log string) string {
	const shown = 60
	if len(line) <= shown {
		return fmt.Sprintf("%q", line)
	}
	same := sort.Search(len(line), func(n int) bool { return !strings.Contains(log, line[:n+1]) })
	return fmt.Sprintf("%.*q, as part of a longer line", shown/2, line[max(same-shown/6, 0):])
}
