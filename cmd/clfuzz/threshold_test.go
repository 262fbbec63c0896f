package main

import (
	"testing"

	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func TestThreshold(t *testing.T) {
	for text, want := range map[string]bool{"true": true, "false": false, "low": true, "medium": true, "high": false} {
		var limit threshold
		if err := limit.Set(text); err != nil || limit.isMetBy(store.Bug{Severity: finding.Medium}) != want {
			t.Errorf("--fail-on-new=%s should give %v for a medium bug; error %v", text, want, err)
		}
	}
	if new(threshold).Set("dire") == nil {
		t.Error("an unknown severity was taken")
	}
}
