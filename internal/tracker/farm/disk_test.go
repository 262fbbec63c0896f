package farm

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/dev/disktest"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func TestAHubOutlastsAFullDisk(t *testing.T) {
	if testing.Short() {
		t.Skip("it outwaits the agent's patience")
	}
	t.Parallel()
	disktest.Run(t, 32, func(disk *disktest.Disk) {
		o, ctx := hubOptions(t), t.Context()
		o.Store, o.Dir = must(store.Open(ctx, filepath.Join(disk.Dir, "hub.db"))), filepath.Join(disk.Dir, "nats")
		t.Cleanup(func() { o.Store.Close() })
		h := startHub(t, o)
		a, b := join(t, h.settings(), "a"), join(t, h.settings(), "b")
		found := []string{a.find(t, "before")}
		a.await(t, o.Store, found[0], 1)

		for range 2 {
			eventually(t, "the hub takes no more", func() bool {
				disk.Fill()
				found = append(found, a.find(t, fmt.Sprint(len(found), strings.Repeat(rand.Text(), 30))))
				check(a.report(ctx))
				return !a.up.Load()
			})
			eventually(t, "the hub says why", func() bool { return h.log.has("no space left") || h.log.has("the disk is full") })
			disk.Free()
			found = append(found, a.find(t, fmt.Sprint("after ", len(found))))
			for _, id := range found {
				a.await(t, o.Store, id, 1)
			}
		}
		b.await(t, b.o.Store, found[len(found)-1], 0)
		if n, _ := b.Next(ctx); n >= privateNumbers {
			t.Error("the hub leases no more ranges")
		}
	})
}
