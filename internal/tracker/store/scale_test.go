package store_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/tracker/dashboard"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const (
	nights   = 50
	families = 10
)

// A history is a store that a month and more of nights have filled.
type history struct {
	handler       http.Handler
	bug, campaign string // the oldest bug, which was hit every night, and the last campaign
}

// nightly is one of ten families, two to a vendor, whose version goes up twice.
func nightly(family, night int) drivers.Info {
	d := store.Device(fmt.Sprint("family", family%families), fmt.Sprint(1+3*night/nights, ".0"))
	d.Vendor = fmt.Sprint("vendor", family%families/2)
	return d
}

func fill(b *testing.B, bugs, hits int) history {
	ctx, s, clock, r := b.Context(), store.NewStore(b), store.Tick(b), rand.New(rand.NewPCG(1, 1))
	fatal := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	h, start := history{handler: dashboard.New(s, dashboard.Options{})}, time.Now().AddDate(0, 0, -nights)
	var ids []string
	for night := range nights {
		*clock = start.AddDate(0, 0, night)
		c, err := s.Begin(ctx, store.Plan{})
		fatal(err)
		for range bugs / nights {
			hit := store.Crash(nightly(len(ids), night), fmt.Sprintf("Cannot select: i32 = operation_%d in llvm::SelectionDAGISel", len(ids)), 20)
			recorded, err := c.Record(ctx, hit)
			fatal(err)
			if ids = append(ids, recorded.Bug); len(ids)%2 == 1 {
				fatal(s.Attach(ctx, recorded.Bug, hit))
			}
		}
		for range (hits - bugs) / nights {
			i := int(float64(len(ids)) * r.Float64() * r.Float64() * r.Float64()) // old bugs are hit most
			c.CountHits(ids[i], nightly(i, night), 1)
		}
		for family := range families {
			c.CountRuns(nightly(family, night), corpus.OK, hits)
			c.CountRuns(nightly(family, night), corpus.Crash, hits/nights/families)
		}
		fatal(c.End(ctx))
		h.bug, h.campaign = ids[0], c.ID()
	}
	return h
}

func (h history) time(b *testing.B, path string) time.Duration {
	path = strings.NewReplacer("BUG", h.bug, "CAMPAIGN", h.campaign).Replace(path)
	response, start := httptest.NewRecorder(), threadTime(b)
	h.handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
	if response.Code != http.StatusOK {
		b.Fatalf("%s: %d %s", path, response.Code, response.Body)
	}
	return threadTime(b) - start
}

// threadTime, unlike the clock, does not count what else the machine is doing.
func threadTime(b *testing.B) time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t); err != nil {
		b.Fatal(err)
	}
	return time.Duration(t.Nano())
}

// BenchmarkPages serves each page of the dashboard from a store with a million
// hits of 5,000 bugs and from one with a hundredth of that, in turn, and
// reports the ratio of the median CPU times.
func BenchmarkPages(b *testing.B) {
	small, large := fill(b, 50, 10_000), fill(b, 5000, 1_000_000)
	for _, path := range []string{
		"/", "/vendors/vendor0", "/devices/family0", "/bugs", "/bugs?sort=hits", "/bugs?sort=title&status=open",
		"/bugs?vendor=vendor0", "/bugs?q=select", "/bugs?q=BUG", "/bugs?q=operation_7", "/bugs?q=nothing", "/bugs?status=fixed", "/bugs?kind=hang&sort=hits",
		"/bugs/BUG", "/campaigns", "/campaigns/CAMPAIGN", "/farm", "/metrics",
	} {
		b.Run(cmp.Or(path[1:], "overview"), func(b *testing.B) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			var few, many []time.Duration
			for b.Loop() {
				few, many = append(few, small.time(b, path)), append(many, large.time(b, path))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(few), "ms-small")
			b.ReportMetric(median(many), "ms-large")
			b.ReportMetric(median(many)/median(few), "ratio")
		})
	}
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
