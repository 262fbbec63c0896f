package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/internal/tracker/farm"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

var (
	loadAgents  = flag.Int("agents", 0, "how many agents TestHubKeepsUp simulates; with 0 it only checks the simulation")
	loadReports = flag.Int("reports", 20, "how many of a real agent's reports TestHubKeepsUp records")
)

const speedUp = 10

// A recording is what one real campaign had to report, beat by beat.
type recording struct {
	campaign string
	reports  [][][]byte
	runs     int64
}

func (f *farmTest) record(reports int, beat time.Duration, args ...string) recording {
	m := f.start("real", append([]string{"clfuzz", "fuzz"}, args...)...)
	st := f.open(m.db())
	f.await("the campaign has run something", func() bool { return f.contents(st)["runs"] > 0 })
	r := recording{reports: make([][][]byte, reports)}
	var cursor int64
	for i := range r.reports {
		if time.Sleep(beat); i == reports-1 {
			m.stop(syscall.SIGTERM)
		}
		f.check(st.HearAgent(f.Context(), store.Agent{Name: "AGENT", Heard: time.Now()}))
		for {
			delta, next, err := st.Changes(f.Context(), store.Everything, cursor)
			if f.check(err); delta == nil {
				break
			}
			r.reports[i], cursor = append(r.reports[i], delta), next
		}
	}
	runs, err := st.Runs(f.Context(), 0, 1)
	f.check(err)
	r.campaign, r.runs = runs[0].ID, runs[0].Runs
	return r
}

// replay does what an agent does at each beat, under a name, a campaign and hits of its own.
func (r recording) replay(ctx context.Context, link *farm.Link, n int, beats <-chan time.Time, sent *atomic.Int64) error {
	campaign := fmt.Appendf(nil, "%s%06x", r.campaign[:len(r.campaign)-6], n)
	var learnt int64
	for _, deltas := range r.reports {
		<-beats
		for _, delta := range deltas {
			delta = bytes.ReplaceAll(bytes.ReplaceAll(delta, []byte(r.campaign), campaign), []byte(`"AGENT"`), fmt.Appendf(nil, `"agent %d"`, n))
			renameHits(delta, n)
			if err := deliver(ctx, link, delta); err != nil {
				return err
			}
			sent.Add(int64(len(delta)))
		}
		_ = link.Learn(ctx, learnt, func(_ []byte, place int64) error { learnt = place; return nil })
	}
	return nil
}

// renameHits gives an agent's hits ids of their own, so that the hub cannot take them for another's.
func renameHits(delta []byte, agent int) {
	for _, table := range []string{`["hits","`, `["sorted","`} {
		for rest, found := delta, true; found; {
			if _, rest, found = bytes.Cut(rest, []byte(table)); found {
				_, id, _ := bytes.Cut(rest, []byte(`","`))
				hex.Encode(id, binary.BigEndian.AppendUint32(nil, crc32.Update(uint32(agent), crc32.IEEETable, id[:16])))
			}
		}
	}
}

// deliver tries again, like an agent, what the hub was too slow to acknowledge.
func deliver(ctx context.Context, link *farm.Link, delta []byte) error {
	for {
		id, _, err := link.Farm(ctx)
		if err == nil {
			err = link.Send(ctx, id, delta)
		}
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(time.Second)
	}
}

// visit times the dashboard's front page.
func (f *farmTest) visit() time.Duration {
	request, err := http.NewRequestWithContext(f.Context(), http.MethodGet, "http://"+f.pages+"/", nil)
	f.check(err)
	request.Header.Set("Authorization", "Bearer "+testToken)
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	f.check(err)
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
		f.Fatalf("the dashboard answers %s, %v", response.Status, err)
	}
	return time.Since(start).Round(time.Millisecond)
}

// TestHubKeepsUp checks that every simulated agent's counts arrive. With -agents, it also checks that the backlog does not grow.
func TestHubKeepsUp(t *testing.T) {
	f, agents, beat := newFarmTest(t), *loadAgents, farm.Beat
	var r recording
	if agents > 0 {
		r = f.record(*loadReports, beat, "--device", "pocl", "--device", "rusticl", "--device", "oclgrind", "--device", "clang-22")
	} else {
		agents, beat = 5, time.Second
		r = f.record(2, beat, "--device", "oclgrind", "--jobs", "1")
	}
	hub := f.start("hub", "clfuzz", "hub", "--listen", f.nats, "--dashboard", f.pages)
	links := make([]*farm.Link, agents+1)
	for n := range links {
		links[n] = f.dial()
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	var group errgroup.Group
	var sent atomic.Int64
	start, interval := time.Now(), beat/speedUp
	for n, link := range links[:agents] {
		group.Go(func() error {
			time.Sleep(interval * time.Duration(n) / time.Duration(agents))
			return r.replay(ctx, link, n, time.Tick(interval), &sent)
		})
	}
	go func() { _ = group.Wait(); cancel() }()
	backlogs, slowest := f.watch(ctx, links[agents], interval)
	f.check(group.Wait())
	took := time.Since(start)

	central := f.open(hub.db())
	f.await("the hub has every agent's runs", func() bool { return f.contents(central)["runs"] == int64(agents)*r.runs })
	hub.stop(syscall.SIGTERM)
	reports, cpu := agents*len(r.reports), hub.cmd.ProcessState.UserTime()+hub.cmd.ProcessState.SystemTime()
	due := interval * time.Duration(len(r.reports)+1)
	t.Logf("%d reports of %d bytes on average in %.1f s (due in %.1f s); the hub spent %.1f s of CPU, %.2f ms a report; slowest page %v; backlog %v",
		reports, sent.Load()/int64(reports), took.Seconds(), due.Seconds(), cpu.Seconds(), cpu.Seconds()*1000/float64(reports), slowest, backlogs)
	if *loadAgents > 0 && (backlogs[len(backlogs)-1] > uint64(agents) || took > due+due/4) {
		t.Error("the hub fell behind")
	}
}

// watch samples the backlog and the dashboard until ctx ends.
func (f *farmTest) watch(ctx context.Context, link *farm.Link, interval time.Duration) (backlogs []uint64, slowest time.Duration) {
	for ctx.Err() == nil {
		time.Sleep(interval)
		if n, err := link.Backlog(f.Context()); err == nil {
			backlogs = append(backlogs, n)
		}
		slowest = max(slowest, f.visit())
	}
	return backlogs, slowest
}
