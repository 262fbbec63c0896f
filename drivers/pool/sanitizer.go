package pool

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	undefinedBehaviour = regexp.MustCompile(`: runtime error: `)
	// How a library fails to load whose sanitizer's runtime is missing, or comes too late.
	needsRuntime = regexp.MustCompile(`ASan runtime does not come first|undefined symbol: __(asan|ubsan)_`)
	linkedASan   = regexp.MustCompile(`=> (/.*/lib(?:asan|clang_rt\.asan)[^/]*) \(0x`)
)

// sanitizerOptions leave signals to the worker, and make a report end in one.
// The user's own come last, and so prevail.
func sanitizerOptions() []string {
	return []string{
		"ASAN_OPTIONS=abort_on_error=1:detect_leaks=0:handle_segv=0:use_sigaltstack=0:protect_shadow_gap=0:allocator_may_return_null=1:" + os.Getenv("ASAN_OPTIONS"),
		"UBSAN_OPTIONS=print_stacktrace=1:" + os.Getenv("UBSAN_OPTIONS"),
	}
}

// sanitizerRuntime returns what to preload for a library that failed to load in this way, or "".
func (l *library) sanitizerRuntime(ctx context.Context, failure error) string {
	m := needsRuntime.FindStringSubmatch(failure.Error())
	if m == nil {
		return ""
	}
	ask := func(name string, args ...string) string {
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Env = append(os.Environ(), l.source.Env...)
		out, _ := cmd.Output()
		return strings.TrimSpace(string(out))
	}
	if m[1] == "" {
		if linked := linkedASan.FindStringSubmatch(ask("ldd", l.path)); linked != nil {
			return linked[1]
		}
		return ""
	}
	// Clang leaves the runtime out of a shared library. GCC's serves too.
	clangs := map[string]string{"asan": "libclang_rt.asan", "ubsan": "libclang_rt.ubsan_standalone"}[m[1]]
	for _, q := range [][2]string{{"clang", clangs + ".so"}, {"clang", clangs + "-" + machine() + ".so"}, {"cc", "lib" + m[1] + ".so"}} {
		if path := ask(q[0], "-print-file-name="+q[1]); filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}
