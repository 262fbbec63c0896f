package triage

import (
	"cmp"
	"regexp"
	"strings"
)

const unknown = "unknown"

// vendors has the vendor of each family that a text can be put down to, by the family's first word.
// The families are those that the same compilers get as devices.
var vendors = map[string]string{
	"altera": "Altera", "amd": "AMD", "apple": "Apple", "arm": "Arm", "beignet": "Intel", "clang": "LLVM", "clover": "Mesa",
	"clspv": "Google", "intel": "Intel", "mesa": "Mesa", "nvidia": "NVIDIA", "oclgrind": "Oclgrind", "openclon12": "Microsoft",
	"pocl": "PoCL", "powervr": "Imagination", "qualcomm": "Qualcomm", "rusticl": "Mesa", "vivante": "Vivante",
}

const (
	adreno  = "qualcomm-snapdragon"
	mali    = "arm-platform"
	vivante = "vivante-opencl-platform"
)

func vendorOf(family string) string {
	name, _, _ := strings.Cut(family, "-")
	return cmp.Or(vendors[name], unknown)
}

// A mark is text that points to a family of compilers.
type mark struct {
	family string
	text   pattern
}

// fingerprints are what only one compiler prints: its name for the source, its libraries, its own phrases.
var fingerprints = []mark{
	{"apple", mustPattern(`<program source>:\d|program_source:\d|OpenCLErrorBreak|cvms_?[eE]lement|OpenCL\.framework|CVMS_ERROR|cl2Metal|\[CL_BUILD_ERROR\]`)},
	{"oclgrind", mustPattern(`OCLGRIND FATAL|liboclgrind`)},
	{"beignet", mustPattern(`\bgbe::|/beignet|stringInput\.cl:\d`)},
	{"altera", mustPattern(`\baocl-|\baoc:|\bacl::`)},
	{"clspv", mustPattern(`(?m)/clspv/|\bclspv::|(^|[$>/:] ?)clspv(\.exe)? +(-|\S+\.cl)|SPIRVProducerPass|\[CLVK\]|\bclvk-\w{6}`)},
	{adreno, mustPattern(`BC-src-code:\d|libllvm-qcom|libCB\.so|libOpenCL_adreno|\bQGPU[A-Z]|diagnostic\(s\) generated`)},
	{mali, mustPattern(`Compiler frontend failed \(error code|\bpc [[:xdigit:]]+ +\S*(libGLES_mali|libmali)|(from |\()\S*lib[mM]ali`)},
	{"powervr", mustPattern(`BuildGroup_\d+:\d|\bpc [[:xdigit:]]+ +\S*(libPVROCL|libufwriter|libusc)|(from |\()\S*(libPVROCL|libufwriter|libusc)`)},
	{vivante, mustPattern(`\(\d+:0\) : error :`)},
	{"openclon12", mustPattern(`(?i)clon12compiler`)},
	{"rusticl", mustPattern(`libRusticl|rusticl(::|/)`)},
	{"clover-llvmpipe", mustPattern(`\[Error\] At word No\.`)},
	{"clover", mustPattern(`libMesaOpenCL|clover::|-mesa-mesa3d`)},
	{"pocl-cpu", mustPattern(`pocl::|libpocl|llvmopencl|/pocl/|device (pthread|cpu|basic)-`)},
	{"clang-amdgcn", mustPattern(`clang.*(-target|-triple)[ =]amdgcn`)},
	{"clang-nvptx", mustPattern(`clang.*(-target|-triple)[ =]nvptx`)},
	{"clang-r600", mustPattern(`clang.*(-target|-triple)[ =]r600`)},
	{"clang-spirv", mustPattern(`clang.*(-target|-triple)[ =]spir`)},
	{"intel-gpu", mustPattern(`\bIGC\b|libig[cd]|\big(c|dfcl|drcl)(32|64)\b|\bocloc\b|backend compiler failed build`)},
	{"intel-cpu", mustPattern(`libintelocl|OclCpuBackEnd|intelocl(32|64)|Options used by backend compiler|Compilation started`)},
	{"nvidia", mustPattern(`\bptxas\b|libnvidia-|\bnv(opencl|compiler)(32|64)|<kernel>:\d|NVVM_ERROR`)},
	{"amd", mustPattern(`amdocl|amd_opencl(32|64)|comgr|OCL\w+(\.tmp)?\.cl|/opt/(rocm|amdgpu)|AMD_\d+_\d+|HSAIL|BRIGAsm|` +
		`Frontend phase failed compilation|executable from LLVM IRs|from CL (or HIP source )?to LLVM IR`)},
}

// names are what people and banners call a compiler or its hardware. Software comes first, since
// Apple's compiler and Mesa's also serve the others' cards; a processor comes last, since every machine has one.
var names = []mark{
	{"oclgrind", mustPattern(`(?i)oclgrind`)},
	{"beignet", mustPattern(`(?i)\bbeignet|Intel Gen OCL`)},
	{"clspv", mustPattern(`(?i)\b(clspv|clvk)\b`)},
	{"openclon12", mustPattern(`OpenCLOn12`)},
	{"rusticl", mustPattern(`(?i)rusticl`)},
	{"clover", mustPattern(`(?i)\bclover\b|\bDRM \d+\.\d+.*LLVM \d`)},
	{"amd", mustPattern(`APP SDK|Catalyst|\bROCm\b`)},
	{adreno, mustPattern(`(?i)\badreno`)},
	{mali, mustPattern(`(?i)\bmali\b|ARM Platform|lib(GLES_)?mali`)},
	{"powervr", mustPattern(`(?i)\bpowervr\b|Imagination Tech|libPVROCL`)},
	{adreno, mustPattern(`(?i)\b(qualcomm|snapdragon)\b`)},
	{vivante, mustPattern(`(?i)\bvivante\b`)},
	{"mesa", mustPattern(`\bMesa\b|llvmpipe|\binput\.cl:\d`)},
	{"pocl-cpu", mustPattern(`(?i)\bpocl\b|Portable Computing Language`)},
	{"altera", mustPattern(`(?i)\baltera\b|Intel FPGA`)},
	{"apple", mustPattern(`(?i)\b(xcode|mac ?os|os ?x|macbook|imac|apple)\b|Compute Engine`)},
	{"nvidia", mustPattern(`(?i)\b(nvidia|geforce|quadro|tesla|[gr]tx ?\d+)\b`)},
	{"amd", mustPattern(`\b(ATI|Radeon|FirePro|gfx\d{3}\w*|Tahiti|Pitcairn|Hawaii|Tonga|Fiji|Ellesmere|Baffin)\b|AMD Accelerated|Advanced Micro`)},
	{"intel-gpu", mustPattern(`\bIntel\b.*\b(Graphics|Iris|Arc|GPU)\b|\bU?HD Graphics|\bIris\b`)},
	{"amd", mustPattern(`\bAMD\b`)},
	{"intel-cpu", mustPattern(`\bIntel\b`)},
	{"clang-spirv", mustPattern(`llvm-spirv`)},
	{"clang", mustPattern(`\bclang\b`)},
	{mali, mustPattern(`<source>:\d+:\d`)},
}

func firstMark(marks []mark, text haystack) string {
	for _, m := range marks {
		if m.text.matches(text) {
			return m.family
		}
	}
	return ""
}

var (
	unusedDevice = mustPattern(`(?m)^.*, skipped\.?$`)
	// chosenDevice matches a program's word on which of several devices it built for.
	chosenDevice   = mustPattern(`Build on <pyopencl\.Device .*|(?i:(selected|selecting|using) (opencl )?(platform|device)\b.*)`)
	numberedDevice = mustPattern(`Device (#\d+): Kernel `)
)

// deviceLines returns the lines that describe the device in use, if the text singles one out.
func deviceLines(text haystack) string {
	if numberedDevice.mayMatch(text) {
		if m := numberedDevice.FindStringSubmatch(text.exact); m != nil {
			return regexp.MustCompile(`Device ` + m[1] + `: .*MCU`).FindString(text.exact)
		}
	}
	if chosenDevice.mayMatch(text) {
		return strings.Join(chosenDevice.FindAllString(text.exact, 2), "\n")
	}
	return ""
}

// An origin is what a whole text says about whose compiler it is.
type origin struct {
	family   string
	llvmpipe bool
}

func originOf(text string) origin {
	all := newHaystack(text)
	if unusedDevice.mayMatch(all) {
		all = newHaystack(unusedDevice.ReplaceAllString(text, ""))
	}
	family := firstMark(fingerprints, all)
	if family == "" {
		device, named := firstMark(names, newHaystack(deviceLines(all))), firstMark(names, all)
		// On a Mac, every device's compiler is Apple's.
		if family = cmp.Or(device, named); named == "apple" && device != "pocl-cpu" {
			family = named
		}
	}
	return origin{cmp.Or(family, unknown), strings.Contains(all.lower, "llvmpipe")}
}

// familyOf says whose one failure is. Its own lines count for more than the rest of the text, which may hold several compilers' output.
func (o origin) familyOf(f failure) string {
	family := cmp.Or(f.family, firstMark(fingerprints, newHaystack(f.excerpt)), o.family)
	if o.llvmpipe && (family == "rusticl" || family == "clover") {
		return family + "-llvmpipe"
	}
	return family
}
