package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// modes are the flags of CLsmith's modes: basic, each extra alone, and all together.
var modes = [][]string{
	nil, {"--vectors"}, {"--inter_thread_comm"}, {"--atomics"}, {"--atomic_reductions"}, {"--emi"},
	{"--vectors", "--inter_thread_comm", "--atomics", "--atomic_reductions"},
}

// A clsmith is a user's build, with the headers that its kernels include gathered in dir.
type clsmith struct {
	generator, launcher, dir string
}

func findCLsmith(root, scratch string) (*clsmith, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	found := map[string]string{}
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			found[d.Name()] = filepath.Join(root, path)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", root, err)
	}
	for _, name := range []string{"CLSmith", "cl_launcher", "CLSmith.h", "safe_math_macros.h", "cl_safe_math_macros.h"} {
		if found[name] == "" {
			return nil, fmt.Errorf("there is no %s under %s: give a checkout of CLSmith that has been built", name, root)
		}
		if err := os.Symlink(found[name], filepath.Join(scratch, name)); err != nil {
			return nil, err
		}
	}
	return &clsmith{found["CLSmith"], found["cl_launcher"], scratch}, nil
}

// A trial is one kernel on one device.
type trial struct {
	device  drivers.Device
	c       *corpus.Case
	outcome drivers.Outcome
	answer  [sha256.Size]byte // of what it printed, if it ran
}

// campaign runs each kernel once on every device, one in four without optimisation.
func (c *clsmith) campaign(ctx context.Context, s setup, seed uint64, devices []drivers.Device) (*record, error) {
	start := time.Now()
	timed, cancel := context.WithTimeout(ctx, s.Duration)
	defer cancel()
	var (
		next    atomic.Uint64
		mu      sync.Mutex
		kernels [][]trial
		group   errgroup.Group
	)
	for range s.Cores {
		group.Go(func() error {
			for timed.Err() == nil {
				trials, err := c.try(timed, seed+next.Add(1)-1, devices)
				if err != nil && timed.Err() == nil {
					cancel()
					return err
				}
				mu.Lock()
				kernels = append(kernels, trials)
				mu.Unlock()
			}
			return nil
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	r := &record{Setup: s, Generated: len(kernels), Seconds: time.Since(start).Seconds()}
	return r, r.judge(ctx, kernels)
}

// try returns the trials that it finished, even with an error.
func (c *clsmith) try(ctx context.Context, seed uint64, devices []drivers.Device) ([]trial, error) {
	path := filepath.Join(c.dir, fmt.Sprintf("%d.cl", seed))
	args := []string{"--seed", strconv.FormatUint(seed, 10), "-o", path, "--fake_divergence", "--group_divergence"}
	limited, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	generate := exec.CommandContext(limited, c.generator, append(args, modes[seed%uint64(len(modes))]...)...)
	generate.Dir = c.dir
	if err := generate.Run(); err != nil {
		if _, itsOwn := errors.AsType[*exec.ExitError](err); itsOwn {
			return nil, nil // a seed that it fails on
		}
		return nil, err
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	kernel := &corpus.Case{Path: path, Source: string(source), Options: []string{"-w", "-I" + c.dir}}
	if seed%4 == 0 {
		kernel.Options = append(kernel.Options, corpus.OptDisable)
	}
	var trials []trial
	for _, d := range devices {
		t := trial{device: d, c: kernel}
		if d.Info().Kind == drivers.Offline {
			t.outcome, err = d.Run(ctx, drivers.Job{Case: kernel, Timeout: runLimit})
		} else {
			err = c.launch(ctx, &t)
		}
		if err != nil {
			return trials, err
		}
		trials = append(trials, t)
	}
	return trials, nil
}

// launch runs a trial through CLsmith's own launcher.
func (c *clsmith) launch(ctx context.Context, t *trial) error {
	limited, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	cmd := exec.CommandContext(limited, c.launcher, "-f", t.c.Path, "-p", "0", "-d", "0")
	if slices.Contains(t.c.Options, corpus.OptDisable) {
		cmd.Args = append(cmd.Args, "---disable_opts")
	}
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.dir, &stdout, &stderr, time.Second
	cmd.Env = slices.Concat(os.Environ(), []string{"OCL_ICD_FILENAMES=", "XDG_CACHE_HOME=" + c.dir}, t.device.Info().Env)
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	status, log := cmd.ProcessState.Sys().(syscall.WaitStatus), stderr.String()
	t.outcome = drivers.Outcome{Status: drivers.Refused, Phase: drivers.PhaseBuild, Code: status.ExitStatus(), Log: log[max(len(log)-8192, 0):]}
	switch {
	case limited.Err() != nil:
		t.outcome.Status = drivers.TimedOut
	case status.Signaled():
		t.outcome.Status, t.outcome.Signal = drivers.Died, unix.SignalName(status.Signal())
	case status.ExitStatus() == 0:
		t.outcome.Status, t.answer = drivers.Ran, sha256.Sum256(stdout.Bytes())
	}
	return nil
}

// launcherTest is the launch and the arguments that the launcher reads off a kernel's first line.
func launcherTest(source string) corpus.Test {
	line, _, _ := strings.Cut(source, "\n")
	words := strings.Fields(line)
	numbers := func(flag string) (n [3]int) {
		if i := slices.Index(words, flag); i >= 0 && i+1 < len(words) {
			_, _ = fmt.Sscanf(words[i+1], "%d,%d,%d", &n[0], &n[1], &n[2])
		}
		return [3]int{max(n[0], 1), max(n[1], 1), max(n[2], 1)}
	}
	g, l := numbers("-g"), numbers("-l")
	items := g[0] * g[1] * g[2]
	groups := items / (l[0] * l[1] * l[2])
	test := corpus.Test{Kernel: "entry", Launch: corpus.Launch{Dims: 3, Global: g, Local: l}}
	for _, b := range []struct {
		flag           string
		scalar         corpus.Scalar
		n, first, step int
	}{
		{"//", corpus.ULong, items, 0, 0},
		{"--atomics", corpus.UInt, groups * numbers("--atomics")[0], 0, 0},
		{"--atomics", corpus.UInt, groups * numbers("--atomics")[0], 0, 0},
		{"---atomic_reductions", corpus.Int, groups, 0, 0},
		{"---emi", corpus.Int, 1024, 1024, -1},
		{"---fake_divergence", corpus.Int, slices.Max(g[:]), 10, 1},
		{"---inter_thread_comm", corpus.Long, items, 1, 0},
	} {
		if !slices.Contains(words, b.flag) {
			continue
		}
		arg := corpus.Arg{Kind: corpus.Buffer, Type: corpus.Type{Scalar: b.scalar, Lanes: 1}}
		for i := range b.n {
			arg.Data = append(arg.Data, binary.LittleEndian.AppendUint64(nil, uint64(b.first+i*b.step))[:b.scalar.Size()]...)
		}
		test.Args = append(test.Args, arg)
	}
	return test
}
