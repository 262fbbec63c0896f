// Command triage reduces, each by itself, the hits that a store has kept, and
// prints a line of JSON for each: the row that it stands in, and the kernel and
// signature that it came to. docs/triage.md says how to read them.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A result is what one hit came to. Problem says why it has no kernel.
type result struct {
	Row       string `json:"row"`
	Title     string `json:"title"`
	Device    string `json:"device"`
	Hit       string `json:"hit"`
	Signature string `json:"signature,omitempty"`
	Message   string `json:"message,omitempty"`
	Kernel    string `json:"kernel,omitempty"`
	Problem   string `json:"problem,omitempty"`
}

func main() {
	pool.Main()
	db := pflag.String("db", "", "the store that a campaign has filled")
	keep := pflag.StringArray("device", nil, "use only the devices whose id contains this")
	jobs := pflag.Int("jobs", runtime.NumCPU(), "how many hits are reduced at once")
	limit := pflag.Duration("for", 2*time.Minute, "the most time for one hit")
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *db, pool.Options{Keep: *keep, Jobs: *jobs}, *limit)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench-triage:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, db string, o pool.Options, limit time.Duration) error {
	if _, err := os.Stat(db); err != nil {
		return fmt.Errorf("--db: %w", err)
	}
	st, err := store.Open(ctx, db)
	if err != nil {
		return err
	}
	defer st.Close()
	devices, err := pool.Open(ctx, o)
	if err != nil {
		return err
	}
	defer devices.Close()
	bugs, err := st.Bugs(ctx, store.Query{})
	if err != nil {
		return err
	}
	var printing sync.Mutex
	var group errgroup.Group
	group.SetLimit(max(o.Jobs, 1))
	for _, bug := range bugs {
		hits, err := st.Hits(ctx, bug.ID, 0)
		if err != nil {
			return errors.Join(err, group.Wait())
		}
		for _, hit := range hits {
			i := slices.IndexFunc(devices.Devices(), func(d drivers.Device) bool { return d.Info().ID == hit.Device.ID })
			if i < 0 {
				continue
			}
			group.Go(func() error {
				bounded, cancel := context.WithTimeout(ctx, limit)
				defer cancel()
				f := result{Row: bug.ID, Title: bug.Title, Device: hit.Device.ID, Hit: hit.ID}
				if err := f.reduce(bounded, devices.Devices()[i], hit); err != nil {
					f.Problem = err.Error()
				}
				printing.Lock()
				defer printing.Unlock()
				return json.NewEncoder(os.Stdout).Encode(f)
			})
		}
	}
	return group.Wait()
}

func (f *result) reduce(ctx context.Context, d drivers.Device, hit finding.Finding) error {
	if hit.Case == nil || hit.Evidence.Outcome.Fault || hit.Evidence.Kind == corpus.Hang {
		return errors.New("logs, hangs and GPU faults are left out")
	}
	if err := hit.Case.CheckSealed(); err != nil {
		return err
	}
	ctx, lab, stop := (&diagnose.Lab{Devices: []drivers.Device{d}, Jobs: 1}).WithFaultLimit(ctx, 1)
	defer stop()
	t, err := lab.Try(ctx, d, hit.Case)
	if err != nil || !t.Failed() {
		return errors.Join(err, errors.New("it did not fail again"))
	}
	diagnosis, err := lab.Diagnose(ctx, t, diagnose.Options{})
	if err != nil || !diagnosis.Reduced {
		return errors.Join(err, errors.New("the reduction did not finish"))
	}
	f.Signature, f.Message, f.Kernel = diagnosis.Identity.Signature, diagnosis.Identity.Title, string(diagnosis.Case.Marshal())
	return nil
}
