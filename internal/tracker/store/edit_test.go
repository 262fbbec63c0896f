package store

import (
	"errors"
	"fmt"
	"testing"

	"github.com/clfuzz/clfuzz/internal/finding"
)

func TestUndoLeavesNoTrace(t *testing.T) {
	tick(t)
	s, hub := newStore(t), newStore(t)
	disputed := wrongCode(pocl, "abs", 1)
	disputed.Disputed = true
	a := must(s.Record(ctx, disputed)).Bug
	b := must(s.Record(ctx, crash(device("cc", "1.0"), "back", 1))).Bug
	check(s.RecordRetest(ctx, b, finding.Retest{Device: device("cc", "2.0"), Result: finding.Passes}))
	must(s.Record(ctx, crash(device("cc", "3.0"), "back", 1)))
	must(s.Update(ctx, b, Change{URL: new("https://tracker.example/1")}))
	state := func(s *Store) string {
		return fmt.Sprint(must(s.Bugs(ctx, Query{})), must(s.Detail(ctx, b)).History, must(s.Count(ctx, Query{Text: "oops"})), must(s.Count(ctx, Query{Text: "?!"})))
	}
	before := state(s)

	for name, do := range map[string]func() (Edit, error){
		"many": func() (Edit, error) {
			return s.UpdateAll(ctx, []string{a, b}, Change{Status: new(WontFix), URL: new(""), Note: new("oops ?!")})
		},
		"duplicate": func() (Edit, error) { return s.UpdateAll(ctx, []string{a}, Change{DuplicateOf: &b}) },
	} {
		edit := must(ParseEdit(must(do()).String()))
		equal(t, name+" changes something", state(s) != before, true)
		send(s, hub, Everything, 0)
		equal(t, name+": bugs undone", len(must(s.Undo(ctx, edit))), len(must(s.Edited(ctx, edit))))
		equal(t, name+" undone", state(s), before)
		send(s, hub, Everything, 0)
		equal(t, name+" undone on the hub", state(hub), before)
	}

	_, err := s.UpdateAll(ctx, []string{a, "ffff0"}, Change{Status: new(Fixed)})
	equal(t, "one unknown id", errors.Is(err, ErrNoBug), true)
	equal(t, "none is changed", state(s), before)
	for _, text := range []string{"x", "1", "1-2x", "-1-2"} {
		_, err := ParseEdit(text)
		equal(t, text+" is refused", errors.Is(err, ErrBadValue), true)
	}
}
