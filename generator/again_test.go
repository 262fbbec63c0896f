package generator

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
)

var dense = map[Feature]float64{"dense": 100, "large": 0}

// throughFile makes a case again from the header of its file.
func throughFile(t *testing.T, c *corpus.Case) *corpus.Case {
	t.Helper()
	read, err := corpus.Parse("case.cl", c.Marshal())
	if err != nil {
		t.Fatal(err)
	}
	again, err := Again(read.Notes)
	if err != nil {
		t.Fatal(err)
	}
	if again.Case.Hash() != c.Hash() {
		t.Fatalf("%s\ncame back as\n%s", c.Marshal(), again.Case.Marshal())
	}
	return again.Case
}

func TestPacksAndMutantsAreMadeAgain(t *testing.T) {
	for seed := range uint64(6) {
		p, members := mustPack(t, seed+1, 3)
		if len(throughFile(t, p.Case).Tests[0].Want) == 0 {
			t.Errorf("pack %d came back expecting nothing", seed)
		}
		onDisk, err := corpus.Parse("parent.cl", members[0].Case.Marshal())
		if err != nil {
			t.Fatal(err)
		}
		m, err := Mutate(onDisk, seed, Options{Off: []Feature{"int64"}})
		if err != nil {
			t.Fatal(err)
		}
		throughFile(t, m.Case)
		for key, want := range map[string]string{"parent": "damaged", "hash": "another way"} {
			notes := maps.Clone(m.Case.Notes)
			notes[key] = "AAAA"
			if _, err := Again(notes); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("a wrong %s gave %v", key, err)
			}
		}
	}
}

func TestRecordedChoicesMakeTheSameKernel(t *testing.T) {
	for seed := range uint64(50) {
		r, err := newRecipe(seed, nil, Options{Target: corpus.DefaultTarget()})
		if err != nil {
			t.Fatal(err)
		}
		g := newGen(&r, 0)
		first := g.kernel()
		r.data = g.made
		if second := newGen(&r, 0).kernel(); second.Hash() != first.Hash() {
			t.Fatalf("seed %d:\n%s\ncame back as\n%s", seed, first.Source, second.Source)
		}
	}
}

func TestRelativesAreAlikeAndShareAPack(t *testing.T) {
	var shared, strangers, differ int
	for seed := range uint64(12) {
		o := Options{Shape: seed + 1, Weights: dense}
		parent := mustGenerate(t, seed, o)
		common := func(r *Result) int {
			return len(slices.DeleteFunc(slices.Clone(r.Feeds), func(f Feed) bool { return !slices.Contains(parent.Feeds, f) }))
		}
		family := []*Result{parent}
		for n := range uint64(5) {
			r, err := Vary(parent.Case.Notes, n, o)
			if err != nil {
				t.Fatal(err)
			}
			throughFile(t, r.Case)
			family, shared, strangers = append(family, r), shared+common(r), strangers+common(mustGenerate(t, 100+n, o))
			differ += when(bytes.Equal([]byte(r.Case.Source), []byte(parent.Case.Source)), 0, 1)
		}
		if _, err := NewPack(family); err != nil {
			t.Fatal(err)
		}
	}
	if shared < 3*strangers || differ < 45 {
		t.Errorf("relatives share %d feeds with their parents, strangers %d, and %d of 60 differ", shared, strangers, differ)
	}
}

func TestPiecesOfAKernelTurnUpInDenseCode(t *testing.T) {
	pieces := PiecesOf(parseCase(t, `kernel void k(global int *o) {
  short s = o[1];
  float f = s * 2.0f + 1;
  o[0] = abs_diff(o[1] ^ 12345, s >> 2);
}`), corpus.DefaultTarget())
	if want := []Piece{"abs_diff(S(x) ^ 12345, (short)y >> 2)"}; !slices.Equal(pieces, want) {
		t.Fatalf("got %q, want %q", pieces, want)
	}
	found := 0
	for seed := range uint64(60) {
		r := mustGenerate(t, seed, Options{Weights: dense, Pieces: pieces})
		throughFile(t, r.Case)
		if r.Attempts > 1 {
			t.Errorf("seed %d took %d drafts", seed, r.Attempts)
		}
		found += when(strings.Contains(r.Case.Source, "12345"), 1, 0)
	}
	if found < 30 {
		t.Errorf("%d of 60 cases have the piece", found)
	}
	for _, bad := range []Piece{"", "w + 1", "x[1]", "min(x)", "(float)x", "x, y", "1; int y = 2", "*x", "{1}"} {
		if bad.check() == nil {
			t.Errorf("%q passes as a piece", bad)
		}
	}
}
