package offline

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// cudaHome is where NVIDIA's installer puts the toolkit, which it does not add to PATH.
const cudaHome = "/usr/local/cuda"

// Prefixes lists the installations, each with its own bin, lib and etc, that are searched besides
// the system's: those that `make compilers` sets up, and the active conda environment.
func Prefixes() []string {
	folders, chosen := os.LookupEnv("CLFUZZ_COMPILERS")
	if self, err := os.Executable(); !chosen && err == nil {
		folders = filepath.Join(filepath.Dir(self), "..", ".cache", "compilers")
	}
	var prefixes []string
	for _, folder := range filepath.SplitList(folders) {
		folder, _ = filepath.Abs(folder)
		entries, _ := os.ReadDir(folder)
		for _, e := range entries {
			prefixes = append(prefixes, filepath.Join(folder, e.Name()))
		}
	}
	return append(prefixes, filepath.SplitList(os.Getenv("CONDA_PREFIX"))...)
}

// programs finds the distinct programs whose name matches a pattern, on PATH and
// then in the prefixes. One that PATH leads to is given by its bare name.
func programs(patterns ...string) []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, prefix := range append(Prefixes(), cudaHome) {
		dirs = append(dirs, filepath.Join(prefix, "bin"))
	}
	var found, seen []string
	for _, pattern := range patterns {
		for _, dir := range dirs {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			for _, path := range paths {
				file, err := filepath.EvalSymlinks(path)
				if _, unfit := exec.LookPath(path); err != nil || unfit != nil || slices.Contains(seen, file) {
					continue
				}
				if first, _ := exec.LookPath(filepath.Base(path)); first == path {
					path = filepath.Base(path)
				}
				found, seen = append(found, path), append(seen, file)
			}
		}
	}
	return found
}

// libclcFiles lists where one of libclc's libraries may be, the likeliest to be new first.
func libclcFiles(name string) []string {
	var paths []string
	for _, prefix := range append(Prefixes(), "/usr") {
		for _, dir := range []string{"lib/clc", "lib64/clc", "share/clc"} {
			paths = append(paths, filepath.Join(prefix, dir, name))
		}
	}
	return paths
}

// libdeviceFiles lists where NVIDIA's library of mathematical functions may be.
func libdeviceFiles() []string {
	homes := append(Prefixes(), cudaHome, "/usr/lib/cuda")
	if ptxas, err := exec.LookPath("ptxas"); err == nil {
		homes = append(homes, filepath.Dir(filepath.Dir(ptxas)))
	}
	for i, home := range homes {
		homes[i] = filepath.Join(home, "nvvm/libdevice/libdevice.10.bc")
	}
	return homes
}

func existing(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return stampOf(path).Size == 0 })
}
