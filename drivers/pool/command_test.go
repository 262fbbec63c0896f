package pool_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func TestClang(t *testing.T) {
	d := devicetest.Open(t, "clang-15-amdgcn")
	if i := d.Info(); i.Family != "clang-amdgcn" || i.Vendor != "LLVM" || !strings.HasPrefix(i.Version, "15.") ||
		!i.Target.Has("cl_khr_fp64") || !slices.Contains(i.Target.Versions, 200) || i.Target.AddressBits != 64 {
		t.Errorf("%+v", i)
	}
	if target := devicetest.Open(t, "clang-15-r600").Info().Target; target.Has("cl_khr_fp64") || target.AddressBits != 32 {
		t.Errorf("r600: %+v", target)
	}

	job := launchOf("#ifdef __OPTIMIZE__\n#error optimised\n#endif")
	job.Case.Path = "dir/mine.cl"
	if o := run(t, d, job); summary(o) != "refused build 1" || !strings.HasPrefix(o.Log, "dir/mine.cl:2:2: error: optimised") {
		t.Errorf("by default: %s: %s", summary(o), o.Log)
	}
	job.Case.Options = []string{"-cl-opt-disable"}
	if o := run(t, d, job); o.Status != drivers.Built {
		t.Errorf("with -cl-opt-disable: %s: %s", summary(o), o.Log)
	}

	o := run(t, d, launchOf("#pragma clang __debug crash"))
	if o.Status == drivers.Built || len(o.Backtrace) < 5 || o.Backtrace[0].Module != "libclang-cpp.so.15" || !strings.Contains(o.Log, " clang::ParseAST (") {
		t.Errorf("a crash: %s, %v: %s", summary(o), o.Backtrace, o.Log)
	}
}

func TestOcloc(t *testing.T) {
	d := devicetest.Open(t, "ocloc")
	job := launchOf("kernel void k(global int *o) { *o = NAME; }")
	job.Case.Options = []string{"-DNAME=nonsense", "-w"}
	if o := run(t, d, job); o.Status != drivers.Refused || !strings.Contains(o.Log, "'nonsense'") || d.Info().Vendor != "Intel" {
		t.Errorf("%s: %s", summary(o), o.Log)
	}
}

func TestUsersClangCommand(t *testing.T) {
	installed := devicetest.Open(t, "clang-15-nvptx64")
	for _, line := range []string{"clang-15 {options} -target nvptx64-nvidia-nvcl -S {}", "env A=1 clang-15 --target=nvptx64-nvidia-nvcl -S"} {
		t.Run(line, func(t *testing.T) {
			job := headerJob(t)
			d := openSource(t, pool.Source{Command: strings.Fields(line)})
			if got, want := d.Info(), installed.Info(); got.ID != want.ID || got.Family != want.Family || got.Version != want.Version {
				t.Errorf("got %+v, want the names of %+v", got, want)
			}
			if o := run(t, d, job); o.Status != drivers.Built {
				t.Errorf("%s: %s", summary(o), o.Log)
			}
			if litter, _ := filepath.Glob("*.s"); len(litter) > 0 {
				t.Errorf("it left %v", litter)
			}
		})
	}
}

const script = `#!/bin/sh
case $(cat "$1") in
segv*) kill -SEGV $$ ;;
killed*) kill -KILL $$ ;;
hang*) sleep 600 ;;
hog*) head -c 1000000000 /dev/zero | tail | sleep 600 ;;
fail*) echo "$1: $GREETING"; exit 3 ;;
esac
`

func TestScriptAsCompiler(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("my cc", []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	d := openSource(t, pool.Source{Command: []string{"./my cc", "{}"}, Env: []string{"GREETING=hello"}, Vendor: "Acme", Label: "Nightly 7"})
	if i := d.Info(); i.ID != "my cc-nightly-7" || i.Vendor != "Acme" || i.Family != "my cc" || i.Version == "" {
		t.Errorf("%+v", i)
	}
	for _, tt := range []struct{ source, want, log string }{
		{"fine", "built build", ""},
		{"segv", "died build SIGSEGV", ""},
		{"killed", "limited build SIGKILL", ""},
		{"hang", "timed-out build", ""},
		{"hog", "limited build", "memory limit"},
		{"fail", "refused build 3", "case.cl: hello"},
	} {
		job := launchOf(tt.source)
		if tt.source == "hang" {
			job.Timeout = 300 * time.Millisecond
		}
		if o := run(t, d, job); summary(o) != tt.want || !strings.Contains(o.Log, tt.log) {
			t.Errorf("%s: got %s, %q", tt.source, summary(o), o.Log)
		}
	}
}

func TestOptionsAreNotSplicedIntoAShell(t *testing.T) {
	d := openSource(t, pool.Source{Command: []string{"sh", "-c", "echo {options} {}"}})
	job := launchOf("")
	job.Case.Options = []string{"-DA=$(echo x)"}
	if o := run(t, d, job); o.Log != "-cl-std=CL1.2 case.cl\n" {
		t.Errorf("a macro reached the shell: %q", o.Log)
	}
	job.Case.Options = []string{"-w;echo"}
	if _, err := d.Run(t.Context(), job); err == nil {
		t.Error("an option with a semicolon reached the shell")
	}
}
