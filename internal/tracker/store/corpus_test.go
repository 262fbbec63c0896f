package store

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestTheCorpusIsBoundedAndMergesAlikeEitherWay(t *testing.T) {
	tick(t)
	a, b := newStore(t), newStore(t)
	for i, s := range []*Store{a, b} {
		list := []Specimen{{Piece, strings.Repeat("x", maxProse+1)}}
		for n := range 2 * CorpusSlots {
			list = append(list, Specimen{Recipe, strconv.Itoa(n*2 + i)})
		}
		check(s.AddSpecimens(ctx, "cc", list...))
	}
	before := must(a.Specimens(ctx, "cc"))
	check(a.Merge(ctx, b.Path()))
	check(b.Merge(ctx, a.Path()))
	merged := must(a.Specimens(ctx, "cc"))
	if len(merged) > CorpusSlots || len(merged) < len(before) || slices.Equal(merged, before) || !slices.Equal(merged, must(b.Specimens(ctx, "cc"))) {
		t.Errorf("%d specimens became %d, and the other store has %d", len(before), len(merged), len(must(b.Specimens(ctx, "cc"))))
	}
	equal(t, "another family's", len(must(a.Specimens(ctx, "other"))), 0)
}

func TestTheCorpusIsKnowledge(t *testing.T) {
	hub, agent := newStore(t), newStore(t)
	want := []Specimen{{Piece, "x + y * 3"}}
	check(hub.AddSpecimens(ctx, "cc", want...))
	delta, _, err := hub.Changes(ctx, Knowledge, 0)
	check(err)
	check(agent.Apply(ctx, Knowledge, delta))
	if got := must(agent.Specimens(ctx, "cc")); !slices.Equal(got, want) {
		t.Errorf("the agent has %v", got)
	}
	if err := hub.Apply(ctx, Everything, []byte(`[["specimens","cc","piece","512","1","x"]]`)); !errors.Is(err, ErrBadDelta) {
		t.Errorf("a slot past the last gave %v", err)
	}
}
