package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/script"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/reducer"
)

// A scriptRun is one reduce TEST FILE...
type scriptRun struct {
	*reduceFlags
	test     *script.Test
	paths    []string
	files    []script.File
	progress *shrinkProgress
}

func (f *reduceFlags) reduceWithTest(cmd *cobra.Command, test string, paths []string) error {
	ctx, cancel := f.within(cmd.Context(), time.Now(), 1)
	defer cancel()
	r := &scriptRun{reduceFlags: f, paths: paths}
	var err error
	if r.files, err = readInputs(paths); err != nil {
		return err
	}
	if r.test, err = script.New(test, f.Timeout, f.saveTemps); err != nil {
		return err
	}
	defer r.test.Close()
	out := f.Out(cmd)
	if f.saveTemps {
		fmt.Fprintln(out, "The test's directories are kept under", Plain(r.test.Dir()))
	}
	result := reduceJSON{BytesBefore: r.size(), BytesAfter: r.size()}
	var refusal *script.Uninteresting
	switch err := r.test.Calibrate(ctx, r.files); {
	case errors.As(err, &refusal):
		fmt.Fprintf(out, "%sNothing to reduce: %s.\nIt runs in a fresh directory that holds only %s, and must exit 0 there.\n",
			Plain(refusal.Output), refusal, Plain(r.files[0].Name))
		return f.finish(cmd, result, statusNothingFails)
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("--for ran out during the test's first run")
	case err != nil:
		return err
	}
	for i := 0; i < len(paths) && !f.tidy; i++ {
		if err := backUp(paths[i], r.files[i]); err != nil {
			return err
		}
	}
	if result.Finished, err = r.shrink(ctx, out); err != nil {
		return err
	}
	result.Output, result.BytesAfter, result.Tests = paths[0], r.size(), r.test.Runs()
	result.TokensAfter = syntax.CountTokens(string(r.files[0].Data))
	r.conclude(out, result)
	return f.finish(cmd, result, 0)
}

func readInputs(paths []string) ([]script.File, error) {
	var files []script.File
	for _, path := range paths {
		info, err := os.Stat(path)
		name := filepath.Base(path)
		switch {
		case err != nil:
			return nil, err
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is not a regular file", path)
		case info.Size() > corpus.MaxFileSize:
			return nil, fmt.Errorf("%s is larger than %d MiB", path, corpus.MaxFileSize>>20)
		case slices.ContainsFunc(files, func(f script.File) bool { return f.Name == name }):
			return nil, fmt.Errorf("two files are named %s, and the test would see only one", name)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, script.File{Name: name, Mode: info.Mode().Perm(), Data: data})
	}
	return files, nil
}

func (r *scriptRun) size() int {
	sum := 0
	for _, f := range r.files {
		sum += len(f.Data)
	}
	return sum
}

// backUp keeps an input as FILE.orig or, if that holds something else, as FILE.orig.1 and so on.
func backUp(path string, file script.File) error {
	name := path + ".orig"
	for n := 1; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			break
		}
		if old, err := os.ReadFile(name); err == nil && bytes.Equal(old, file.Data) {
			return nil
		}
		name = fmt.Sprintf("%s.orig.%d", path, n)
	}
	if err := replaceFile(name, file.Data); err != nil {
		return err
	}
	return os.Chmod(name, file.Mode)
}

// shrink reduces each file in turn, and all of them again while one makes room for another.
func (r *scriptRun) shrink(ctx context.Context, out io.Writer) (finished bool, err error) {
	r.progress = newShrinkProgress(out, r.size())
	defer r.progress.stop()
	for i, idle := 0, 0; idle < len(r.files); i, idle = (i+1)%len(r.files), idle+1 {
		before := r.size()
		if finished, err = r.shrinkFile(ctx, i); err != nil || !finished {
			return false, err
		}
		if r.size() < before {
			idle = 0
		}
	}
	return true, nil
}

func (r *scriptRun) shrinkFile(ctx context.Context, i int) (finished bool, err error) {
	path, err := filepath.EvalSymlinks(r.paths[i])
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	start := slices.Clone(r.files)
	interesting := func(ctx context.Context, data []byte) (bool, error) {
		files := slices.Clone(start)
		files[i].Data = data
		return r.test.Interesting(ctx, files)
	}
	var unsaved error
	progress := func(p reducer.TextProgress) {
		if p.Improved && unsaved == nil {
			if r.printDiff {
				fmt.Fprint(r.progress, Plain(udiff.Unified(r.paths[i], r.paths[i], string(r.files[i].Data), string(p.Best))))
			}
			r.files[i].Data = p.Best
			if unsaved = replaceFile(path, p.Best); unsaved != nil {
				cancel()
			}
		}
		r.progress.update(r.size(), r.test.Runs())
	}
	result, err := reducer.Text(ctx, start[i].Data, interesting, reducer.TextOptions{
		Path: path, Jobs: cmp.Or(r.Jobs, runtime.GOMAXPROCS(0)), KeepNames: r.keepNames, AllowInvalid: r.allowInvalid, Progress: progress,
	})
	return result.Finished, errors.Join(unsaved, err)
}

// shownBytes is the size up to which a result is printed.
const shownBytes = 4000

func (r *scriptRun) conclude(out io.Writer, result reduceJSON) {
	if len(r.files) == 1 && r.size() <= shownBytes && result.Finished {
		fmt.Fprintf(out, "\n%s\n", Plain(string(r.files[0].Data)))
	}
	fmt.Fprintf(out, "Reduced %s from %s.\n", Plain(r.paths[0]), r.progress.summary(r.size(), result.Tests))
	if !result.Finished {
		fmt.Fprintln(out, goesOn)
	}
}

const goesOn = "That is the best so far; the same command goes on from it."
