package store

import (
	"path/filepath"
	"testing"
	"time"
)

func TestACampaignsState(t *testing.T) {
	clock, s, hub := tick(t), newStore(t), newStore(t)
	state := func(s *Store, c *Campaign) State { return must(s.RunDetail(ctx, c.ID())).State }
	killed, distant := must(s.Begin(ctx, Plan{})), must(s.Begin(ctx, Plan{}))
	equal(t, "at first", state(s, killed), Running)

	check(killed.beacon.Close()) // as the system does for a process that dies
	equal(t, "killed", state(s, killed), Interrupted)
	equal(t, "its neighbour", state(s, distant), Running)

	next := must(s.Begin(ctx, Plan{}))
	check(next.End(ctx))
	send(s, hub, Everything, 0)
	equal(t, "killed, as the hub sees it", state(hub, killed), Interrupted)
	equal(t, "ended", state(hub, next), Ended)
	equal(t, "beacons", len(must(filepath.Glob(s.path+"-running-*"))), 1)

	*clock = clock.Add(time.Hour)
	equal(t, "after an hour", state(hub, distant), Silent)
	*clock = clock.Add(givenUpAfter)
	equal(t, "after a day", state(hub, distant), Interrupted)
	check(distant.Flush(ctx))
	send(s, hub, Everything, 0)
	equal(t, "heard again", state(hub, distant), Running)
}
