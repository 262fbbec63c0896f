package dashboard

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// metrics reads the store afresh for each scrape.
func (s *site) metrics(w http.ResponseWriter, r *http.Request) {
	m := registry{prometheus.NewRegistry()}
	f, err := s.figures(r.Context())
	if err == nil {
		err = m.addFarm(r.Context(), s.store)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	m.addBugs(f.totals)
	m.addWork(f.builds)
	promhttp.HandlerFor(m, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

// labels makes names harmless. The exposition format passes control characters as they are.
func labels(names ...string) []string {
	for i, name := range names {
		names[i] = report.Plain(name)
	}
	return names
}

type registry struct{ *prometheus.Registry }

func (m registry) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	v := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "clfuzz", Name: name, Help: help}, labels)
	m.MustRegister(v)
	return v
}

func (m registry) counter(name, help string, labels ...string) *prometheus.CounterVec {
	v := prometheus.NewCounterVec(prometheus.CounterOpts{Namespace: "clfuzz", Name: name, Help: help}, labels)
	m.MustRegister(v)
	return v
}

func (m registry) addBugs(totals []store.Total) {
	bugs := m.gauge("bugs", "Bugs, without the disputed ones.", "vendor", "device", "kind", "status")
	open := m.gauge("open_bugs", "Open bugs, without the disputed ones.", "vendor", "device", "severity", "current")
	disputed := m.gauge("disputed_bugs", "Bugs in which several families agree against the reference.", "vendor", "device")
	unsorted := m.gauge("unsorted_hits", "Wrong-code hits that wait to be sorted.", "vendor", "device")
	for _, t := range totals {
		switch {
		case t.Unsorted:
			unsorted.WithLabelValues(labels(t.Vendor, t.Family)...).Add(float64(t.Hits))
		case t.Disputed:
			disputed.WithLabelValues(labels(t.Vendor, t.Family)...).Add(float64(t.Bugs))
		default:
			bugs.WithLabelValues(labels(t.Vendor, t.Family, string(t.Kind), string(t.Status))...).Add(float64(t.Bugs))
			if t.Status.IsOpen() {
				open.WithLabelValues(labels(t.Vendor, t.Family, string(t.Severity), strconv.FormatBool(t.Current))...).Add(float64(t.Bugs))
			}
		}
	}
}

func (m registry) addWork(builds []store.BuildTally) {
	cases := m.counter("cases_total", "Cases judged.", "vendor", "device")
	runs := m.counter("runs_total", "Runs of a case with one set of options.", "vendor", "device")
	failures := m.counter("failures_total", "Runs that were the compiler's fault.", "vendor", "device", "kind")
	for _, b := range builds {
		cases.WithLabelValues(labels(b.Vendor, b.Family)...).Add(float64(b.Cases))
		runs.WithLabelValues(labels(b.Vendor, b.Family)...).Add(float64(b.Runs))
		for kind, n := range b.Failures {
			failures.WithLabelValues(labels(b.Vendor, b.Family, string(kind))...).Add(float64(n))
		}
	}
}

func (m registry) addFarm(ctx context.Context, st *store.Store) error {
	running := m.gauge("campaigns_running", "Campaigns that are running.").WithLabelValues()
	unwell := m.gauge("devices_unwell", "Sick or doubtful devices in running campaigns.").WithLabelValues()
	// Those that run were heard of last, so the reading stops at the first that is silent.
	for offset, more := 0, true; more; offset += pageSize {
		runs, err := st.Runs(ctx, offset, pageSize)
		if err != nil {
			return err
		}
		for _, r := range runs {
			if r.State == store.Running {
				running.Inc()
				unwell.Add(float64(r.Unwell))
			}
		}
		more = len(runs) == pageSize && time.Since(runs[pageSize-1].Heard) < store.Silence
	}
	heard := m.gauge("agent_last_heard_timestamp_seconds", "When an agent was last heard.", "agent")
	agents, err := st.Agents(ctx)
	for _, a := range agents {
		heard.WithLabelValues(labels(a.Name)...).Set(float64(a.Heard.Unix()))
	}
	return err
}
