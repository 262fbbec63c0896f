package drivers

import (
	"strings"
	"testing"
)

var varied = Info{
	Kind: Offline, Command: strings.Fields("cc {variant} {}"),
	Axes: []Axis{
		{Choices: []Choice{{Name: "old", Flags: []string{"-old"}, Weight: 1}, {Name: "new", Flags: []string{"-new"}, Weight: 3}}},
		{Choices: []Choice{{Name: "narrow", Weight: 1}, {Name: "wide", Flags: []string{"-wide"}, Weight: 1, Only: []string{"new"}, Library: "libwide"}}},
	},
}

func TestVariantsAreDrawnByWeight(t *testing.T) {
	const draws = 4000
	for _, tt := range []struct {
		factors map[string]float64
		want    map[string]float64
	}{
		{nil, map[string]float64{"": 0.25, "new": 0.375, "new wide": 0.375}},
		{map[string]float64{"old": 3, "wide": 0.25}, map[string]float64{"": 0.5, "new": 0.4, "new wide": 0.1}},
	} {
		got := map[string]float64{}
		for seed := range uint64(draws) {
			got[varied.DrawVariant(seed, tt.factors)] += 1.0 / draws
		}
		for variant, share := range got {
			if want := tt.want[variant]; len(got) != len(tt.want) || share < want-0.03 || share > want+0.03 {
				t.Errorf("with %v: got %v, want %v", tt.factors, got, tt.want)
			}
		}
	}
}

func TestVariantsCommand(t *testing.T) {
	for _, tt := range []struct {
		variant, line, library string
		offered                bool
	}{
		{"", "cc -old k.cl", "", true},
		{"new wide", "cc -new -wide k.cl", "libwide", true},
		{"wide", "cc -old -wide k.cl", "libwide", false},
		{"new -fplugin=x.so", "cc -new k.cl", "", false},
	} {
		line := strings.Join(varied.CompileLine("k.cl", "out", nil, tt.variant), " ")
		if library, offered := varied.Linked(tt.variant), varied.Offers(tt.variant); line != tt.line || library != tt.library || offered != tt.offered {
			t.Errorf("%q: got %q, %q, %t", tt.variant, line, library, offered)
		}
	}
}
