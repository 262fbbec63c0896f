package cli

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// plainInterval is the least time between two lines of progress away from a terminal.
const plainInterval = 5 * time.Second

// A shrinkProgress shows size, tests and time: live on a terminal, else as plain lines.
// What is written to it appears above the live line.
type shrinkProgress struct {
	io.Writer
	start, due   time.Time
	before       int
	bytes, tests atomic.Int64
	stop         func()
}

func newShrinkProgress(w io.Writer, before int) *shrinkProgress {
	p := &shrinkProgress{Writer: w, start: time.Now(), before: before, stop: func() {}}
	p.bytes.Store(int64(before))
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		p.due = p.start.Add(plainInterval)
		return p
	}
	live := mpb.New(mpb.WithOutput(w), mpb.WithRefreshRate(250*time.Millisecond))
	bar := live.New(0, mpb.SpinnerStyle().PositionLeft(), mpb.BarWidth(1),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return p.line() })))
	p.Writer = live
	p.stop = func() {
		bar.Abort(true)
		live.Wait()
	}
	return p
}

func (p *shrinkProgress) line() string {
	bytes := int(p.bytes.Load())
	return fmt.Sprintf("%s (%.1f%% of %d), %s, %s", counted(bytes, "byte"), 100*float64(bytes)/float64(max(p.before, 1)),
		p.before, counted(int(p.tests.Load()), "test"), time.Since(p.start).Round(time.Second))
}

// update is called by one goroutine at a time.
func (p *shrinkProgress) update(bytes, tests int) {
	p.bytes.Store(int64(bytes))
	p.tests.Store(int64(tests))
	if now := time.Now(); !p.due.IsZero() && now.After(p.due) {
		p.due = now.Add(max(plainInterval, min(now.Sub(p.start)/4, lastLine)))
		fmt.Fprintln(p, p.line())
	}
}

// summary says what a reduction came to.
func (p *shrinkProgress) summary(after, tests int) string {
	return fmt.Sprintf("%s to %d in %s and %s", counted(p.before, "byte"), after, counted(tests, "test"),
		time.Since(p.start).Round(100*time.Millisecond))
}
