package offline

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Families of clang's. The output of SPIRV and PTX can be verified and run.
const (
	AMDGCN = "clang-amdgcn"
	SPIRV  = "clang-spirv"
	PTX    = "clang-nvptx"
)

const (
	r600Library = "cypress-r600--.bc"
	ptxLibrary  = "nvptx64--nvidiacl.bc"
)

func link(library string) []string {
	return []string{"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library}
}

// Installed lists each clang with each GPU target, and ocloc.
func Installed() []Candidate {
	// Old clangs cannot read a new libclc, and only they are much use for r600.
	builtins := append([]string{"/usr/lib/clc/" + r600Library}, existing(libclcFiles(r600Library))...)
	targets := []struct {
		since  int // older clangs lack the target, or misread libclc's bitcode
		flags  []string
		remedy string
	}{
		{0, strings.Fields("-target amdgcn-amd-amdhsa -nogpulib -S"), "use a clang built with the AMDGPU back end"},
		{0, strings.Fields("-target nvptx64-nvidia-nvcl -S"), "use a clang built with the NVPTX back end"},
		{15, append(strings.Fields("-target r600 -mcpu=cypress -S"), link(builtins[len(builtins)-1])...), "install a libclc no newer than this clang"},
		{14, strings.Fields("-target spirv64 -c"), "install this version's llvm-spirv, or clang 22"},
	}
	var found []Candidate
	add := func(remedy string, words ...[]string) *Candidate {
		c := Command(slices.Concat(words...))
		c.found, c.Remedy = true, remedy
		found = append(found, c)
		return &found[len(found)-1]
	}
	for _, clang := range clangs() {
		for _, t := range targets {
			if v := versionInName(clang); v == 0 || v >= t.since {
				add(t.remedy, []string{clang, "{options}", "-fno-crash-diagnostics"}, t.flags, []string{"{variant}", "-o", "{out}", "{}"})
			}
		}
	}
	for _, ocloc := range programs("ocloc") {
		c := add("install Intel's graphics compiler (Debian: intel-opencl-icd)", []string{ocloc}, strings.Fields("compile {variant} -options {options} -file {}"))
		c.Info.ID += "-" + oclocDevices[0]
	}
	return found
}

// clangs lists the distinct clangs, oldest first and plain clang last.
func clangs() []string {
	all := slices.DeleteFunc(programs("clang-[0-9]*", "clang"), func(path string) bool { return !clangName.MatchString(filepath.Base(path)) })
	slices.SortStableFunc(all, func(a, b string) int {
		if x, y := versionInName(a), versionInName(b); x != 0 && y != 0 {
			return x - y
		}
		return 0
	})
	return all
}

// versionInName is 0 if the name does not tell.
func versionInName(clang string) int {
	version, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(clang), "clang-"))
	return version
}

// noOffset stands in for the one work-item function that libclc lacks for PTX.
const noOffset = "-Wp,-Dget_global_offset(d)=(0*(size_t)(d))"

// Linked returns a PTX compiler once for each libclc that it might link in, which its output needs in order to run.
func (c Candidate) Linked() []Candidate {
	var all []Candidate
	libdevice := existing(libdeviceFiles())
	for _, libclc := range existing(libclcFiles(ptxLibrary)) {
		if len(libdevice) == 0 {
			break
		}
		linked, at := c, slices.Index(c.Info.Command, "{variant}")
		flags := slices.Concat(link(libclc), link(libdevice[0]), []string{noOffset, "-Wno-linker-warnings"})
		linked.Info.Command = slices.Insert(slices.Clone(c.Info.Command), at, flags...)
		linked.Info.Library, linked.Info.IgnoresOffset = libraries(linked.Info.Command), true
		all = append(all, linked)
	}
	return all
}

// libraries names the bitcode that a clang command links in.
func libraries(command []string) string {
	var names []string
	for _, word := range command {
		switch name := filepath.Base(word); {
		case !strings.HasSuffix(name, ".bc"):
		case strings.HasPrefix(name, "libdevice"):
			names = append(names, "libdevice")
		case strings.Contains(word, "clc") || strings.Contains(name, "--"):
			names = append(names, "libclc")
		default:
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}
