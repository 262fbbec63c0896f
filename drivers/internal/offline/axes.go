package offline

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

func choice(name string, weight int, flags string) drivers.Choice {
	return drivers.Choice{Name: name, Weight: weight, Flags: strings.Fields(flags)}
}

// fixers match the word by which a command settles an axis for itself.
var fixers = map[string]*regexp.Regexp{
	drivers.ProcessorAxis: regexp.MustCompile(`^(-mcpu=|-march=|-device$)`),
	"wave size":           regexp.MustCompile(`^(-mcpu=|-m(no-)?wavefrontsize)`),
	"SPIR-V":              regexp.MustCompile(`spirv(32|64v)`),
	"optimisation":        regexp.MustCompile(`^-O`),
	"selector":            regexp.MustCompile(`global-isel`),
	"extensions":          regexp.MustCompile(`spirv-ext`),
	"built-ins":           regexp.MustCompile(`\.bc$`),
	"debugging":           regexp.MustCompile(`^-g`),
	"checks":              regexp.MustCompile(`verify-machineinstrs`),
}

// axes asks the compiler what it has, if its command has a place for a variant.
func (p prober) axes(ctx context.Context, word int, version string) []drivers.Axis {
	if !slices.Contains(p.info.Command, "{variant}") {
		return nil
	}
	ask := func(words ...string) []string {
		o, _, _ := p.execute(ctx, p.program, slices.Concat(p.info.Command[:word+1], words), p.trace, p.limit(), nil)
		return strings.Fields(strings.ReplaceAll(o.Log, ",", " "))
	}
	var axes []drivers.Axis
	switch p.tool {
	case ocloc:
		axes = append(axes, oclocAxis(ask("compile", "--help")))
	case clang:
		axes = clangAxes(p.info.Family, majorOf(version), func(target string) []string { return ask("-target", target, "--print-supported-cpus") })
	}
	return slices.DeleteFunc(axes, p.settles)
}

// settles reports whether the command leaves an axis no choice.
func (p prober) settles(a drivers.Axis) bool {
	return len(a.Choices) == 0 || slices.ContainsFunc(p.info.Command, fixers[a.Name].MatchString)
}

// libclcOf names the library of built-in functions for a family's output.
var libclcOf = map[string]string{AMDGCN: "amdgcn-amd-amdhsa.bc", PTX: ptxLibrary}

// addLibraryAxis offers the first libclc that the compiler can read. Without one the built-in functions
// stay calls, and the back end never sees a barrier, an atomic or a value that all work-items share.
func (p prober) addLibraryAxis(ctx context.Context) error {
	name, axes := libclcOf[p.info.Family], p.info.Axes
	if name == "" || len(axes) == 0 {
		return nil
	}
	for _, file := range existing(libclcFiles(name)) {
		linked := drivers.Choice{Name: "libclc", Weight: 3, Flags: append(link(file), "-Wno-linker-warnings"), Library: "libclc"}
		axis := drivers.Axis{Name: "built-ins", Choices: []drivers.Choice{choice("unlinked", 1, ""), linked}}
		if p.settles(axis) {
			break
		}
		p.info.Axes = slices.Concat(axes, []drivers.Axis{axis})
		if o, err := p.build(ctx, &corpus.Case{Source: simpleKernel, Variant: linked.Name}); err != nil || o.Status == drivers.Built {
			return err
		}
	}
	p.info.Axes = axes
	return nil
}

func majorOf(version string) int {
	digits, _, _ := strings.Cut(version, ".")
	major, _ := strconv.Atoi(digits)
	return major
}

func clangAxes(family string, major int, processors func(target string) []string) []drivers.Axis {
	var axes []drivers.Axis
	switch {
	case family == AMDGCN:
		axes = amdgcnAxes(processors("amdgcn"))
	case family == PTX && major >= 17:
		axes = append(axes, ptxAxis(processors("nvptx64")))
	case family == SPIRV && major >= 20:
		axes = spirvAxes()
	}
	axes = append(axes, drivers.Axis{Name: "optimisation", Choices: []drivers.Choice{
		choice("O2", 3, "-O2"), choice("O1", 2, "-O1"), choice("O3", 3, "-O3"), choice("Os", 1, "-Os"), choice("Oz", 1, "-Oz"),
	}})
	if family == "clang-r600" {
		return axes
	}
	debug := choice("debug", 1, "-g")
	if family == PTX {
		debug.Flags = append(debug.Flags, "-fno-dwarf-directory-asm") // as clang does for CUDA: ptxas takes no directory in a .file
	}
	axes = append(axes, drivers.Axis{Name: "debugging", Choices: []drivers.Choice{choice("no-debug", 7, ""), debug}})
	verified := choice("verified", 1, "-mllvm -verify-machineinstrs")
	if major >= 18 {
		verified.Flags = append(verified.Flags, "-fverify-intermediate-code")
	}
	unverified := choice("unverified", 2, "")
	if family == SPIRV {
		unverified.Weight = 9 // spirv-val finds more there, and a refusal keeps the output from being run
	}
	return append(axes, drivers.Axis{Name: "checks", Choices: []drivers.Choice{unverified, verified}})
}

// gfxName splits the name of an AMD processor into its generation and its stepping.
var gfxName = regexp.MustCompile(`^gfx(\d{2,3})[0-9a-f]$`)

// amdgcnAxes takes the first processor of each generation, so that a new one needs
// no change here, and the older ones that differ much from their first.
func amdgcnAxes(supported []string) []drivers.Axis {
	const standard = "gfx1030"
	older := []string{"gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a"}
	processor := drivers.Axis{Name: drivers.ProcessorAxis, Choices: []drivers.Choice{choice(standard, 1, "-mcpu="+standard)}}
	wave64 := choice("wave64", 1, "-mwavefrontsize64")
	wave64.Only = []string{standard}
	seen := map[int]bool{103: true}
	for _, name := range supported {
		m := gfxName.FindStringSubmatch(name)
		if m == nil {
			continue
		}
		generation, _ := strconv.Atoi(m[1])
		if !slices.Contains(older, name) && (generation <= 90 || seen[generation]) {
			continue
		}
		seen[generation] = true
		weight := 1
		if generation >= 110 {
			weight = 2 // the newer a back end's code, the less it has been tested
		}
		processor.Choices = append(processor.Choices, choice(name, weight, "-mcpu="+name))
		if generation >= 100 && generation < 125 {
			wave64.Only = append(wave64.Only, name)
		}
	}
	globalISel := choice("global-isel", 1, "-mllvm -global-isel")
	globalISel.OptIn = "GlobalISel"
	return []drivers.Axis{
		processor,
		{Name: "wave size", Choices: []drivers.Choice{choice("native-wave", 2, ""), wave64}},
		{Name: "selector", Choices: []drivers.Choice{choice("dag-isel", 9, ""), globalISel}},
	}
}

// ptxAxis names an old version of PTX, since clang would otherwise follow the installed CUDA
// toolkit, which may be newer than the driver. One older than 7.8 lacks what LLVM uses for -g.
func ptxAxis(supported []string) drivers.Axis {
	axis := drivers.Axis{Name: drivers.ProcessorAxis}
	for _, p := range []struct{ sm, ptx int }{{75, 78}, {52, 78}, {61, 78}, {70, 78}, {80, 78}, {89, 78}, {90, 78}, {100, 86}, {120, 87}} {
		if name := fmt.Sprint("sm_", p.sm); slices.Contains(supported, name) {
			c := choice(name, 1, fmt.Sprintf("-march=%s --cuda-feature=+ptx%d", name, p.ptx))
			c.Format = name
			axis.Choices = append(axis.Choices, c)
		}
	}
	return axis
}

func spirvAxes() []drivers.Axis {
	axis := drivers.Axis{Name: "SPIR-V", Choices: []drivers.Choice{{Name: "spirv1.4", Weight: 12, Format: "SPIR-V_1.4"}}}
	for _, version := range []string{"1.0", "1.2", "1.5", "1.6"} {
		c := choice("spirv"+version, 1, "-target spirv64v"+version)
		c.Format = "SPIR-V_" + version
		axis.Choices = append(axis.Choices, c)
	}
	// No runtime takes them all, so this output is only verified.
	extended := choice("all-extensions", 1, "-mllvm --spirv-ext=all")
	extended.OptIn, extended.Format = "every SPIR-V extension", "SPIR-V with every extension"
	return []drivers.Axis{axis, {Name: "extensions", Choices: []drivers.Choice{choice("no-extensions", 7, ""), extended}}}
}

// oclocDevices has one device of each generation of Intel's graphics, the default first.
var oclocDevices = []string{"tgllp", "skl", "icllp", "acm-g10", "pvc", "mtl-h", "bmg-g21", "lnl-m", "ptl-h"}

func oclocAxis(help []string) drivers.Axis {
	axis := drivers.Axis{Name: drivers.ProcessorAxis}
	for i, name := range oclocDevices {
		if i == 0 || slices.Contains(help, name) {
			axis.Choices = append(axis.Choices, choice(name, 1, "-device "+name))
		}
	}
	return axis
}
