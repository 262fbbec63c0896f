package offline

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/proc"
)

// prepare changes the start of the compiler as an experiment asks.
func (c *Compiler) prepare(e drivers.Experiment, spec *proc.Spec) (err error) {
	for name, text := range e.Files {
		if err := os.WriteFile(filepath.Join(spec.Dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	if len(e.Command) > 0 {
		spec.Args = slices.Clone(e.Command)
		spec.Path, err = lookUp(e.Command[0])
	}
	spec.Args, spec.Env = append(spec.Args, e.Flags...), append(spec.Env, e.Env...)
	if c.tool == clang {
		for _, option := range e.LLVM {
			spec.Args, spec.Verbose = append(spec.Args, "-mllvm", option), true
		}
	}
	return err
}

func realPath(program string) string {
	path, _ := exec.LookPath(program)
	path, _ = filepath.EvalSymlinks(path)
	return path
}

// llvmTools finds opt, llc and llvm-reduce for a clang: each of the clang's own installation
// or version if there is one, and else the newest. Those that are not installed are left out.
func llvmTools(clang string, major int) map[string]string {
	own := realPath(clang)
	tools := map[string]string{}
	for _, name := range []string{"opt", "llc", "llvm-reduce"} {
		fitness := func(program string) int {
			version, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(program), name+"-"))
			if version == major || filepath.Dir(realPath(program)) == filepath.Dir(own) {
				return 1000
			}
			return version
		}
		found := programs(name, name+"-[0-9]*")
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(own), name)); err == nil {
			found = append(found, beside)
		}
		if len(found) > 0 {
			tools[name] = slices.MaxFunc(found, func(a, b string) int { return cmp.Compare(fitness(a), fitness(b)) })
		}
	}
	return tools
}
