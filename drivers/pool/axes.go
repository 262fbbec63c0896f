package pool

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/clfuzz/clfuzz/drivers"
)

// runtimeAxes lists the ways in which a family of runtimes can be told to compile differently.
func runtimeAxes(info drivers.Info) []drivers.Axis {
	switch info.Family {
	case nvidia:
		return nvidiaAxes()
	case "intel-cpu":
		return intelAxes()
	case "pocl-cpu":
		return poclAxes(info.Version)
	}
	return nil
}

func option(name string, weight int, flag string) drivers.Choice {
	return drivers.Choice{Name: name, Weight: weight, Flags: []string{flag}}
}

func setting(name string, weight int, keyAndValue string) drivers.Choice {
	return drivers.Choice{Name: name, Weight: weight, Env: []string{keyAndValue}}
}

// nvidiaAxes has the options of cl_nv_compiler_options. The level is that of both NVVM and ptxas.
func nvidiaAxes() []drivers.Axis {
	const level = "-cl-nv-opt-level="
	return []drivers.Axis{
		{Name: "optimisation", Choices: []drivers.Choice{{Name: "nv-O3", Weight: 20}, option("nv-O1", 1, level+"1"), option("nv-O2", 1, level+"2")}},
		{Name: "registers", Choices: []drivers.Choice{{Name: "all-registers", Weight: 12}, option("24-registers", 1, "-cl-nv-maxrregcount=24")}},
	}
}

const nativeISA = "native-isa"

// nativeOnly keeps a setting from being combined with others, since each combination needs workers of its own.
func nativeOnly(c drivers.Choice) drivers.Choice {
	c.Only = []string{nativeISA}
	return c
}

// olderISAs keeps the choices that this processor can run, and that are not what it would get anyway.
func olderISAs(sse, avx, avx2 drivers.Choice) drivers.Axis {
	axis := drivers.Axis{Name: "instruction set", Choices: []drivers.Choice{{Name: nativeISA, Weight: 6}}}
	for i, hasNewer := range []bool{cpu.X86.HasAVX, cpu.X86.HasAVX2, cpu.X86.HasAVX512} {
		if hasNewer {
			axis.Choices = append(axis.Choices, []drivers.Choice{sse, avx, avx2}[i])
		}
	}
	return axis
}

func debugging() drivers.Axis {
	return drivers.Axis{Name: "debugging", Choices: []drivers.Choice{{Name: "no-symbols", Weight: 6}, option("symbols", 1, "-g")}}
}

func intelAxes() []drivers.Axis {
	const isa, width = "CL_CONFIG_CPU_TARGET_ARCH=", "CL_CONFIG_CPU_VECTORIZER_MODE="
	return []drivers.Axis{
		olderISAs(setting("sse4", 2, isa+"corei7"), setting("avx", 1, isa+"corei7-avx"), setting("avx2", 2, isa+"core-avx2")),
		{Name: "vectoriser's width", Choices: []drivers.Choice{
			{Name: "any-width", Weight: 3}, nativeOnly(setting("width-4", 1, width+"4")), nativeOnly(setting("width-16", 1, width+"16")),
		}},
		debugging(),
	}
}

func poclAxes(version string) []drivers.Axis {
	const isa, method = "POCL_KERNELLIB_NAME=", "POCL_WORK_GROUP_METHOD="
	axes := []drivers.Axis{olderISAs(setting("sse2", 2, isa+"sse2"), setting("avx", 1, isa+"avx"), setting("avx2", 2, isa+"avx2"))}
	if !drivers.Older(version, "4") {
		axes = append(axes, debugging(), drivers.Axis{Name: "work-item loops", Choices: []drivers.Choice{
			{Name: "loopvec", Weight: 4}, nativeOnly(setting("cbs", 3, method+"cbs")), nativeOnly(setting("any-local-size", 1, "POCL_WORK_GROUP_SPECIALIZATION=0")),
		}})
	}
	return axes
}

// openAxes leaves out those that have no choice, and those that the user's environment settles.
func openAxes(axes []drivers.Axis, own []string) []drivers.Axis {
	environment := slices.Concat(os.Environ(), own)
	isSet := func(keyAndValue string) bool {
		key, _, _ := strings.Cut(keyAndValue, "=")
		return slices.ContainsFunc(environment, func(s string) bool { return strings.HasPrefix(s, key+"=") })
	}
	axes = slices.DeleteFunc(axes, func(a drivers.Axis) bool {
		return len(a.Choices) < 2 || slices.ContainsFunc(a.Choices, func(c drivers.Choice) bool { return slices.ContainsFunc(c.Env, isSet) })
	})
	if !(drivers.Info{Axes: axes}).Offers(nativeISA) { // then there is nothing to keep the other settings from
		for _, axis := range axes {
			for i := range axis.Choices {
				axis.Choices[i].Only = nil
			}
		}
	}
	return axes
}
