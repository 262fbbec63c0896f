package cause

import (
	"os"
	"strings"
	"testing"
)

// The file has cures, and the keys that release 0.1.0 made ids from. Rows are only ever added.
func TestReleasedKeysStay(t *testing.T) {
	text, err := os.ReadFile("testdata/released-keys.tsv")
	if err != nil || len(text) == 0 {
		t.Fatalf("no keys: %v", err)
	}
	for line := range strings.Lines(string(text)) {
		cure, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if got := Of(cure).Key(); got != want {
			t.Errorf("the cure %q has the key %q, which moves the id that %q gave", cure, got, want)
		}
	}
}

func TestATitleIsApartFromItsKey(t *testing.T) {
	c := Of("drop restrict")
	if c.Key() != "restrict" || c.Title() != "from a restrict pointer" {
		t.Errorf("key %q, title %q", c.Key(), c.Title())
	}
}

func TestCuresThatBlameOneThingHaveOneCause(t *testing.T) {
	if abs := Of("expand abs integer"); abs != Of("uses abs integer") || abs == Of("expand clz integer") {
		t.Errorf("abs has the cause %q", abs.Key())
	}
}

func TestFunctionsThatShareTheirCodeAreCountedTogether(t *testing.T) {
	for _, tc := range []struct {
		a, b     string
		together bool
	}{
		{"read_imagei", "read_imageui", true},
		{"read_imagei", "read_imagef", false},
		{"sub_group_non_uniform_scan_exclusive_logical_xor", "sub_group_clustered_reduce_logical_xor", true},
		{"sub_group_non_uniform_reduce_logical_xor", "sub_group_non_uniform_reduce_xor", false},
		{"work_group_reduce_add", "work_group_scan_inclusive_add", false},
	} {
		if a, b := Of("uses "+tc.a).Joined(), Of("uses "+tc.b).Joined(); (a == b) != tc.together {
			t.Errorf("%s is counted under %q, and %s under %q", tc.a, a.Key(), tc.b, b.Key())
		}
	}
}
