package diagnose

import (
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/dev/disktest"
)

func TestAFullScratchDiskIsNoVerdict(t *testing.T) {
	disktest.Run(t, 16, func(disk *disktest.Disk) {
		t.Setenv("TMPDIR", disk.Dir)
		expect := func(what string, err error) {
			if err == nil || !strings.Contains(err.Error(), "is full") || !strings.Contains(err.Error(), "TMPDIR") {
				t.Errorf("%s: got %v", what, err)
			}
		}
		for _, id := range []string{"pocl-3", "clang-15-nvptx64"} {
			lab := &Lab{Devices: []drivers.Device{devicetest.Open(t, id)}}
			disk.Fill()
			_, err := lab.Examine(t.Context(), &corpus.Case{Source: "kernel void k(global int *o) { *o = 1; }\n"})
			expect(id, err)
			_, err = pool.Open(t.Context(), pool.Options{Keep: []string{id}})
			expect("opening "+id, err)
			disk.Free()
		}
	})
}
