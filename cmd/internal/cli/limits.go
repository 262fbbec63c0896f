package cli

import (
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// limits are the flags that bound the reference.
type limits struct {
	steps     uint64
	mebibytes uint32
}

// LimitFlags adds --max-steps and --max-memory.
func (s *Settings) LimitFlags(cmd *cobra.Command) {
	cmd.Flags().Uint64Var(&s.limits.steps, "max-steps", reference.DefaultSteps, "judge a launch of more than `N` statements by a sample of its work-groups")
	cmd.Flags().Uint32Var(&s.limits.mebibytes, "max-memory", reference.DefaultMemory>>20, "the most `MiB` that the reference may use for one launch")
}

// ReferenceOptions has the limits, and reports on standard error a launch that takes long.
func (s *Settings) ReferenceOptions() reference.Options {
	const every = 5 * time.Second
	var mutex sync.Mutex
	last := time.Now()
	return reference.Options{
		MaxSteps: int64(min(s.limits.steps, 1<<62)), MaxMemory: int(s.limits.mebibytes) << 20,
		Progress: func(done, total int) {
			mutex.Lock()
			defer mutex.Unlock()
			if time.Since(last) >= every {
				last = time.Now()
				fmt.Fprintf(os.Stderr, "The reference has run %d of %d work-groups.\n", done, total)
			}
		},
	}
}

// collectEarly keeps Go from letting the heap double beside large buffers. They hold no pointers, so collecting is cheap.
func collectEarly(c *corpus.Case) {
	const large, percent = 8 << 20, 15
	total := 0
	for _, test := range c.Tests {
		for _, a := range test.Args {
			total += len(a.Data)
		}
	}
	if total >= large && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// heedAddressLimit has Go collect before it runs into ulimit -v, of which its own reservations take about half.
func heedAddressLimit() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) == nil && limit.Cur < 1<<62 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(limit.Cur / 5 * 2))
	}
}
