package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
)

// reduce runs the whole command, from finding the failure to writing the report.
func (b *bench) reduce(ctx context.Context, c benchCase, jobs int) (measure, error) {
	dir, err := os.MkdirTemp("", "bench-reduce-")
	if err != nil {
		return measure{}, err
	}
	defer os.RemoveAll(dir)
	device := []string{"--icd", c.icd}
	if c.command != "" {
		device = []string{"--cmd", c.command}
	}
	cmd := exec.Command(filepath.Join(b.bin, "reduce"), append(device, c.path, "--json", "--jobs", strconv.Itoa(jobs),
		"-o", filepath.Join(dir, "out.cl"), "--db", filepath.Join(dir, "db"))...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	m, err := watch(ctx, cmd, 0)
	if err != nil || m.stopped {
		return m, fmt.Errorf("reduce %s: %w\n%s", c.path, errors.Join(err, ctx.Err()), &stderr)
	}
	var result struct {
		Tests  int `json:"tests"`
		Tokens int `json:"tokens_after"`
	}
	err = json.Unmarshal(stdout.Bytes(), &result)
	m.tests, m.tokens = result.Tests, result.Tokens
	return m, err
}

// cvise runs C-Vise on the kernel without its header.
func (b *bench) cvise(ctx context.Context, c benchCase, ours measure) (measure, error) {
	dir, err := os.MkdirTemp("", "bench-reduce-")
	if err != nil {
		return measure{}, err
	}
	defer os.RemoveAll(dir)
	if err := b.setUp(dir, c); err != nil {
		return measure{}, err
	}
	cmd := exec.Command("cvise", "--n", strconv.Itoa(b.jobs), "--pass-group", "opencl-120", "--tidy", "--skip-key-off", "./test.sh", "k.cl")
	var output bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = dir, &output, &output, append(os.Environ(), "TMPDIR="+dir)
	m, err := watch(ctx, cmd, time.Duration(b.cap*float64(ours.cpu)))
	runs, _ := os.ReadFile(filepath.Join(dir, "runs"))
	if m.tests = len(runs); err != nil || m.tests < 2 {
		return m, errors.Join(fmt.Errorf("cvise did not reduce %s:\n%s", c.path, &output), err)
	}
	result, err := os.ReadFile(filepath.Join(dir, "k.cl"))
	m.tokens = syntax.CountTokens(string(result))
	return m, err
}

// setUp writes the kernel, its header without the expected values, and the test.
func (b *bench) setUp(dir string, c benchCase) error {
	kernel, err := corpus.Load(c.path)
	if err != nil {
		return err
	}
	body := kernel.Body()
	kernel.Source = ""
	for i := range kernel.Tests {
		kernel.Tests[i].Want = nil
	}
	test, err := b.testFor(dir, c)
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, "k.cl"), []byte(body), 0o644),
		os.WriteFile(filepath.Join(dir, "header"), kernel.Marshal(), 0o644),
		os.WriteFile(filepath.Join(dir, "test.sh"), []byte(test), 0o755))
}

// testFor is C-Vise's test, which runs the compiler once at most. For a wrong answer it
// is lent our reference, which costs far less than the checkers that it would need.
func (b *bench) testFor(dir string, c benchCase) (string, error) {
	q := shellquote.Join
	test := "#!/bin/sh\necho >>" + q(filepath.Join(dir, "runs")) + "\n"
	if c.command != "" {
		return test + strings.ReplaceAll(c.command, "{}", "k.cl") + " 2>&1 | grep -qE " + q(c.failure) + "\n", nil
	}
	piglit, err := testfiles.FindPiglit()
	if err != nil {
		return "", err
	}
	runner := "RUSTICL_ENABLE=llvmpipe LP_CL=1 MESA_SHADER_CACHE_DISABLE=true POCL_KERNEL_CACHE=0 POCL_CACHE_DIR=$PWD " +
		"OCL_ICD_VENDORS=" + q(c.icd) + " LD_LIBRARY_PATH=" + q(piglit+"/lib") + " timeout 60 " + q(piglit+"/bin/cl-program-tester")
	test += "cat " + q(filepath.Join(dir, "header")) + " k.cl >case.cl\n"
	switch {
	case c.verdict == corpus.WrongCode:
		return test + q(filepath.Join(b.bin, "clfuzz")) + " check --reference-only --save right.cl case.cl || exit 1\n" +
			runner + " right.cl 2>&1 | grep -q 'Expecting'\n", nil
	case strings.HasPrefix(c.failure, "SIG"):
		return test + runner + " case.cl\nstatus=$?\n[ $status -gt 128 ] && [ SIG$(kill -l $status) = " + q(c.failure) + " ]\n", nil
	}
	return test + runner + " case.cl 2>&1 | grep -qE " + q(c.failure) + "\n", nil
}
