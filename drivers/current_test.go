package drivers

import (
	"fmt"
	"testing"
)

func TestStandings(t *testing.T) {
	builds := []Info{
		{Family: "clang-spirv", Version: "22.1.8"}, {Family: "clang-spirv", Version: "23.1.3"}, {Family: "clang-r600", Version: "23.1.3"},
		{Family: "pocl-cpu", Version: "3.1+debian"}, {Family: "rusticl-iris", Version: "25.10.0"}, {Family: "aoc", Version: "build 9fe6"},
	}
	for want, users := range map[string][]Upkeep{
		"[superseded current abandoned outdated current current]": nil,
		"[superseded outdated current current current abandoned]": {
			{Family: "r600"}, {Family: "^clang", Since: "24"}, {Family: "pocl", Since: "3"}, {Family: "aoc", Abandoned: true},
		},
	} {
		if got := fmt.Sprint(Standings(builds, users)); got != want {
			t.Errorf("with %v: got %s, want %s", users, got, want)
		}
	}
}
