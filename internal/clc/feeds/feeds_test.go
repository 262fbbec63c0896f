package feeds_test

import (
	"slices"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/feeds"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

func feedsOf(t *testing.T, body string) []feeds.Feed {
	t.Helper()
	source := "kernel void k(global uint *o, uint a, uint b) {" + body + "}"
	p := reference.Load(&corpus.Case{Source: source}, corpus.DefaultTarget(), reference.Options{})
	if p.Verdict != corpus.OK {
		t.Fatal(p.Message)
	}
	return feeds.Of(p.File)
}

func TestWhatCountsAsTheSame(t *testing.T) {
	const base = "*o = (a + b) >> 3;"
	for body, same := range map[string]bool{
		"uint c = b + 1; b = c; o[2] = b >> a;": true,
		"a += b; a >>= 1; *o = a;":              true,
		"*o = convert_uint((int)(a + b)) >> 3;": true,
		"*o = (int)(a + b) >> 3;":               false,
		"*o = ((ulong)a + b) >> 3;":             false,
		"*o = (a >> 3) + b;":                    false,
		"if (a) a += b; *o = a >> 3;":           false,
		"a += b; a = b; *o = a >> 3;":           false,
	} {
		if got := slices.Equal(feedsOf(t, body), feedsOf(t, base)); got != same {
			t.Errorf("%s has the feeds of %s: %t", body, base, got)
		}
	}
}

func TestPathsAndTriples(t *testing.T) {
	type count struct{ straight, branch, loop, triples int }
	for body, want := range map[string]count{
		"*o = a + b;":                              {},
		"*o = -(a * b) ^ a;":                       {straight: 2, triples: 1},
		"*o = (uchar)(a * b);":                     {straight: 1},
		"if (a) b = -b; else b = ~b; *o = clz(b);": {branch: 2},
		"while (*o) a = a * b;":                    {loop: 1},
	} {
		var got count
		for _, f := range feedsOf(t, body) {
			switch {
			case f.IsTriple():
				got.triples++
			case f.Path() == feeds.Straight:
				got.straight++
			case f.Path() == feeds.ThroughBranch:
				got.branch++
			default:
				got.loop++
			}
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", body, got, want)
		}
	}
}
