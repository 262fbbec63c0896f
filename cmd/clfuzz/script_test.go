package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
)

func TestMain(m *testing.M) {
	pool.Main()
	testscript.Main(m, map[string]func(){
		"clfuzz": main,
		"doc":    docMain,
		"reduce": func() {
			os.Args = slices.Insert(os.Args, 1, "reduce")
			main()
		},
	})
}

// TestScripts runs the command lines in testdata/script as a user would type them.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	scripts, _ := filepath.Glob("testdata/script/*.txtar")
	if testing.Short() { // those in which most goes on at once
		scripts = []string{"testdata/script/fuzz.txtar", "testdata/script/reduce-script.txtar", "testdata/script/store.txtar"}
	}
	testscript.Run(t, testscript.Params{
		Files: scripts,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("ROOT", root)
			env.Setenv("CASES", filepath.Join(root, "testdata", "cases"))
			return nil
		},
		Condition: scriptCondition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": statusCommand, "address": addressCommand, "await": awaitCommand, "capture": extractCommand,
		},
	})
}

var installed = sync.OnceValues(func() ([]drivers.Device, error) {
	p, err := pool.Open(context.Background(), pool.Options{})
	if err != nil {
		return nil, err
	}
	return p.Devices(), p.Close()
})

// scriptCondition adds [python:MODULE]: can the system's Python import it?
func scriptCondition(condition string) (bool, error) {
	if module, ok := strings.CutPrefix(condition, "python:"); ok {
		return exec.Command("/usr/bin/python3", "-c", "import "+module).Run() == nil, nil
	}
	return deviceCondition(condition)
}

// deviceCondition answers [device:TEXT]: is a device whose id contains TEXT installed?
func deviceCondition(condition string) (bool, error) {
	text, ok := strings.CutPrefix(condition, "device:")
	if !ok {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	devices, err := installed()
	return slices.ContainsFunc(devices, func(d drivers.Device) bool { return strings.Contains(d.Info().ID, text) }), err
}

// statusCommand is "status N COMMAND...", which fails unless the command exits with N.
func statusCommand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N command...")
	}
	status := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
