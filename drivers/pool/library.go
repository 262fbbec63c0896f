package pool

import (
	"cmp"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/drivers/internal/offline"
)

// A library is one OpenCL runtime.
type library struct {
	path    string // absolute, unless it is left to dlopen to find
	source  Source
	preload string // a sanitizer's runtime
}

// switchedOn are the settings without which a runtime hides a device, unless the user has made their own.
func switchedOn() []string {
	rusticl := "llvmpipe"
	if _, err := os.Stat("/dev/dri"); err == nil {
		rusticl += ",radeonsi,iris,nouveau,panfrost,freedreno,asahi"
	}
	return withUsers(
		"RUSTICL_ENABLE="+rusticl,
		"LP_CL=1", "CLOVER_DEVICE_CLC_VERSION_OVERRIDE=1.2", "CLOVER_DEVICE_VERSION_OVERRIDE=1.2",
	)
}

func withUsers(defaults ...string) []string {
	for i, setting := range defaults {
		key, _, _ := strings.Cut(setting, "=")
		if value, ok := os.LookupEnv(key); ok {
			defaults[i] = key + "=" + value
		}
	}
	return defaults
}

// environment is that of a worker in dir. The source's own settings come last, and so prevail.
func (l *library) environment(dir string) []string {
	cachesOff := []string{
		"POCL_KERNEL_CACHE=0", "POCL_CACHE_DIR=" + dir + "/pocl", "MESA_SHADER_CACHE_DISABLE=true", "CUDA_CACHE_DISABLE=1",
		"NEO_CACHE_PERSISTENT=0", "AMD_COMGR_CACHE=0", "OCL_CODE_CACHE_ENABLE=0",
	}
	oneThread := withUsers("POCL_MAX_PTHREAD_COUNT=1", "LP_NUM_THREADS=1", "OCLGRIND_NUM_THREADS=1", "DPCPP_CPU_NUM_CUS=1")
	ours := []string{"GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1", "CL_DISABLE_STACK_TRACE=1"}
	env := slices.Concat(cachesOff, oneThread, ours, sanitizerOptions(), switchedOn(), l.source.Env)
	// NVIDIA's runtime loads its compiler by name, from a directory that a container may not have told the loader of.
	if home := filepath.Dir(l.path); slices.Contains(nvidiaDirs, home) {
		env = prepend(env, "LD_LIBRARY_PATH", home)
	}
	if l.preload != "" {
		env = prepend(env, "LD_PRELOAD", l.preload)
	}
	return env
}

func prepend(env []string, key, item string) []string {
	list := os.Getenv(key)
	for _, setting := range env {
		if value, ok := strings.CutPrefix(setting, key+"="); ok {
			list = value
		}
	}
	return append(env, key+"="+strings.TrimSuffix(item+":"+list, ":"))
}

var nvidiaDirs = []string{"/usr/local/nvidia/lib64", "/usr/local/nvidia/lib"}

// unregistered are the runtimes that are often installed without an .icd file.
var unregistered = []string{
	"libnvidia-opencl.so.1", "libamdocl64.so", "libpocl.so.2", "libRusticlOpenCL.so.1", "libMesaOpenCL.so.1", "liboclgrind-rt-icd.so",
}

// installedLibraries lists the runtimes that a loader would find and then, unless
// the user has narrowed the loader's view, those that it would miss.
func installedLibraries() (libraries []*library, unusable []Unusable) {
	chosen := cmp.Or(os.Getenv("OCL_ICD_VENDORS"), os.Getenv("OPENCL_VENDOR_PATH"))
	places := filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES"))
	if chosen != "" {
		places = append(places, chosen)
	} else {
		files, _ := filepath.Glob(registry + "/*.icd")
		places = append(places, files...)
		for _, name := range unregistered {
			if path := locate(name, nil); filepath.IsAbs(path) {
				places = append(places, path)
			}
		}
		for _, prefix := range offline.Prefixes() {
			files, _ := filepath.Glob(prefix + registry + "/*.icd")
			places = append(places, files...)
		}
	}
	seen := map[string]bool{}
	for _, place := range places {
		found, err := librariesOf(Source{ICD: place})
		if err != nil {
			unusable = append(unusable, Unusable{Name: place, Reason: err.Error()})
		}
		for _, l := range found {
			file, _ := filepath.EvalSymlinks(l.path)
			if file = cmp.Or(file, l.path); !seen[file] {
				seen[file], libraries = true, append(libraries, l)
			}
		}
	}
	return libraries, unusable
}

const registry = "/etc/OpenCL/vendors"

// librariesOf takes a source's ICD for a directory of .icd files, one such file, or a library.
func librariesOf(source Source) ([]*library, error) {
	place := source.ICD
	if _, err := os.Stat(place); err != nil && !strings.Contains(place, "/") {
		if !strings.HasSuffix(place, ".icd") {
			return []*library{{path: locate(place, source.Env), source: source}}, nil
		}
		place = filepath.Join(registry, place)
	}
	place, err := filepath.Abs(place)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(place)
	if err != nil {
		return nil, err
	}
	files := []string{place}
	if info.IsDir() {
		entries, err := os.ReadDir(place)
		if err != nil {
			return nil, err
		}
		files = nil
		for _, e := range entries {
			if strings.HasSuffix(e.Name(), ".icd") {
				files = append(files, filepath.Join(place, e.Name()))
			}
		}
	} else if !strings.HasSuffix(place, ".icd") {
		return []*library{{path: place, source: source}}, nil
	}
	var libraries []*library
	var failure error
	for _, file := range files {
		path, err := readICD(file, source.Env)
		if err != nil {
			failure = err
			continue
		}
		libraries = append(libraries, &library{path: path, source: source})
	}
	return libraries, failure
}

// readICD returns the library that an .icd file names.
func readICD(file string, env []string) (string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(string(text), "\uFEFF"), "\n")
	switch name = strings.TrimSpace(name); {
	case name == "" || strings.ContainsRune(name, 0):
		return "", fmt.Errorf("%s names no library", file)
	case strings.Contains(name, "/"):
		return filepath.Abs(name)
	}
	return locate(name, env), nil
}

// locate looks for a library where the dynamic loader does, and where runtimes hide.
// It returns the name itself if there is none.
func locate(name string, env []string) string {
	env = prepend(slices.Clone(env), "LD_LIBRARY_PATH", "")
	dirs := filepath.SplitList(strings.TrimPrefix(env[len(env)-1], "LD_LIBRARY_PATH="))
	configs, _ := filepath.Glob("/etc/ld.so.conf.d/*.conf")
	for _, config := range configs {
		text, _ := os.ReadFile(config)
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "/") {
				dirs = append(dirs, strings.TrimSpace(line))
			}
		}
	}
	dirs = append(dirs, "/usr/lib/"+machine()+"-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/local/lib", "/usr/lib/oclgrind", "/opt/rocm/lib")
	for _, dir := range append(dirs, nvidiaDirs...) {
		if path, err := filepath.Abs(filepath.Join(dir, name)); err == nil && dir != "" && is64Bit(path) {
			return path
		}
	}
	return name
}

func is64Bit(path string) bool {
	f, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return f.Class == elf.ELFCLASS64
}

func machine() string {
	var u unix.Utsname
	_ = unix.Uname(&u) // fails only for a bad pointer
	return unix.ByteSliceToString(u.Machine[:])
}
