package pool

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/opencl"
)

// A product is a runtime that we know by name.
type product struct {
	name, vendor string
	library      string // how its file's name starts
	platform     string // part of its platform's name or vendor
	// version finds the number in the driver's version, followed by the platform's.
	version *regexp.Regexp
	// id and family are made of the name, then of these: the {version}, the {device}'s
	// name, the {kind} (cpu or gpu), and the {driver}, which is Mesa's or else the kind.
	id, family string
	env        []string // how the names of the settings that switch it on start
	remedy     string   // for one that finds no device
}

var (
	anyVersion = regexp.MustCompile(`(\d+(?:\.\d+)+)`)
	twoNumbers = regexp.MustCompile(`(\d+\.\d+)`)
)

const nvidia = "nvidia"

var products = []product{
	{name: "pocl", vendor: "PoCL", library: "libpocl", platform: "Portable Computing Language", version: twoNumbers,
		id: "{version}-{gpu}", family: "{kind}", remedy: "see what POCL_DEBUG=1 clinfo prints"},
	{name: "rusticl", vendor: "Mesa", library: "libRusticl", platform: "rusticl", version: anyVersion,
		id: "{version}-{driver}", family: "{driver}", env: []string{"RUSTICL_"}, remedy: "name a Mesa driver in RUSTICL_ENABLE, and install libclc"},
	{name: "clover", vendor: "Mesa", library: "libMesaOpenCL", platform: "Clover", version: anyVersion,
		id: "{version}-{driver}", family: "{driver}", env: []string{"LP_CL", "CLOVER_"}, remedy: "install Mesa's pipe drivers and libclc (Debian: mesa-opencl-icd)"},
	{name: "oclgrind", vendor: "Oclgrind", library: "liboclgrind", platform: "Oclgrind", version: twoNumbers, id: "{version}"},
	{name: nvidia, vendor: "NVIDIA", library: "libnvidia-opencl", platform: "NVIDIA", version: anyVersion,
		id: "{device}", remedy: "check that the card is visible: /dev/nvidia*, CUDA_VISIBLE_DEVICES, a container's --gpus"},
	{name: "amd", vendor: "AMD", library: "libamdocl", platform: "Advanced Micro Devices", version: anyVersion,
		id: "{device}", remedy: "check access to /dev/kfd and /dev/dri, and ROCR_VISIBLE_DEVICES"},
	{name: "intel", vendor: "Intel", library: "libigdrcl", platform: "Intel", version: twoNumbers,
		id: "{kind}-{version}", family: "{kind}", remedy: "it needs an Intel GPU, and access to /dev/dri; ocloc needs neither"},
}

// productOf guesses from a library's name, before it is loaded. The name is empty if it is unknown.
func productOf(l *library) product {
	for _, p := range products {
		if strings.HasPrefix(filepath.Base(l.path), p.library) {
			return p
		}
	}
	return product{}
}

var notInID = regexp.MustCompile(`\((r|tm)\)|[^a-z0-9.]+`)

// slug makes an id of any text.
func slug(text string) string {
	return strings.Join(strings.Fields(notInID.ReplaceAllString(strings.ToLower(text), " ")), "-")
}

// describe names a runtime's device, leaving its build and instance to the caller.
func describe(d opencl.Description, l *library) drivers.Info {
	p := product{name: cmp.Or(slug(d.Platform), "opencl"), vendor: cmp.Or(d.PlatformVendor, "unknown"), version: anyVersion, id: "{version}-{gpu}"}
	if i := slices.IndexFunc(products, func(p product) bool { return strings.Contains(d.Platform+" "+d.PlatformVendor, p.platform) }); i >= 0 {
		p = products[i]
	}
	info := drivers.Info{
		Kind: drivers.Runtime, Vendor: p.vendor, Version: cmp.Or(d.Driver, d.PlatformVersion), Platform: d.Platform, Name: d.Name,
		GPU: !d.CPU, Memory: d.Memory, Target: d.Target,
	}
	kind, gpu := "cpu", ""
	if info.GPU {
		kind, gpu = "gpu", "gpu"
	}
	driver := mesaDriver(d.Name, kind)
	if driver == "llvmpipe" {
		info.GPU, info.Target.MaxIterations = false, 65535
	}
	fill := strings.NewReplacer(
		"{version}", p.version.FindString(d.Driver+" "+d.PlatformVersion), "{kind}", kind, "{gpu}", gpu, "{driver}", driver,
		"{device}", strings.TrimPrefix(slug(d.Name), p.name),
	)
	info.ID, info.Family = slug(p.name+"-"+fill.Replace(p.id)), slug(p.name+"-"+fill.Replace(p.family))

	info.Env = []string{"OCL_ICD_VENDORS=" + l.path}
	for _, setting := range switchedOn() {
		if slices.ContainsFunc(p.env, func(prefix string) bool { return strings.HasPrefix(setting, prefix) }) {
			info.Env = append(info.Env, setting)
		}
	}
	if l.preload != "" {
		info.Env = append(info.Env, "LD_PRELOAD="+l.preload)
	}
	info.Env = append(info.Env, l.source.Env...)
	info.Axes = openAxes(runtimeAxes(info), l.source.Env)
	return info
}

// mesaDrivers tell Mesa's back ends, which are different compilers, by a word in the device's name.
var mesaDrivers = [][2]string{
	{"llvmpipe", "llvmpipe"}, {"zink", "zink"}, {"AMD", "radeon"}, {"Intel", "iris"}, {"NV", "nouveau"},
	{"Mali", "panfrost"}, {"Apple", "asahi"}, {"FD", "freedreno"},
}

func mesaDriver(device, otherwise string) string {
	for _, d := range mesaDrivers {
		if strings.Contains(device, d[0]) {
			return d[1]
		}
	}
	return otherwise
}

var notInLabel = regexp.MustCompile(`\((r|tm)\)|[^\pL\pM\pN.]+`)

// labelSlug is slug for a label, which may be in any script. One that is all symbols becomes a checksum.
func labelSlug(label string) string {
	words := strings.Fields(notInLabel.ReplaceAllString(strings.ToLower(label), " "))
	if len(words) == 0 && strings.TrimSpace(label) != "" {
		return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(label)))
	}
	return strings.Join(words, "-")
}

// apply gives a device the names that the user chose.
func (s Source) apply(info *drivers.Info) {
	info.Label, info.Vendor = s.Label, cmp.Or(s.Vendor, info.Vendor)
	if label := labelSlug(s.Label); label != "" {
		info.ID += "-" + label
	}
	info.ID = cmp.Or(s.Name, info.ID)
}
