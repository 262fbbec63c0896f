package opencl

// #include <dlfcn.h>
// #include "icd.h"
import "C"

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/clfuzz/clfuzz/corpus"
)

// A Device is one device of a loaded runtime.
type Device struct{ platform, id C.handle }

// Load opens a runtime's library and lists the devices of all its platforms.
func Load(library string) ([]Device, error) {
	lib := C.dlopen(cString(library), C.RTLD_LAZY|C.RTLD_LOCAL)
	if lib == nil {
		return nil, errors.New(C.GoString(C.dlerror()))
	}
	entry := extension(lib, "clIcdGetPlatformIDsKHR")
	if entry == nil {
		return nil, errors.New("not an OpenCL runtime: it lacks clIcdGetPlatformIDsKHR")
	}
	platforms, err := list("clIcdGetPlatformIDsKHR", func(room C.uint32_t, ids *C.handle, n *C.uint32_t) C.int32_t {
		return C.get_platforms(entry, room, ids, n)
	})
	var devices []Device
	for _, platform := range platforms {
		if failure := adopt(lib, platform); failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		const all = 0xFFFFFFFF
		ids, failure := list("clGetDeviceIDs", func(room C.uint32_t, ids *C.handle, n *C.uint32_t) C.int32_t {
			return C.get_devices(platform, all, room, ids, n)
		})
		err = errors.Join(err, failure)
		for _, id := range ids {
			devices = append(devices, Device{platform, id})
		}
	}
	if len(devices) == 0 {
		return nil, err
	}
	return devices, nil
}

// extension finds a function that a library exports, or else gives to a loader that asks. It is nil if there is none.
func extension(lib unsafe.Pointer, name string) unsafe.Pointer {
	function := C.dlsym(lib, cString(name))
	if finder := C.dlsym(lib, cString("clGetExtensionFunctionAddress")); function == nil && finder != nil {
		return C.find_extension(finder, cString(name))
	}
	return function
}

// adopt does for a platform what version 2.0 of cl_khr_icd asks of a loader, if the platform follows that.
func adopt(lib unsafe.Pointer, platform C.handle) error {
	if C.is_tagged(platform) == 0 {
		return nil
	}
	const setName, findName = "clIcdSetPlatformDispatchDataKHR", "clIcdGetFunctionAddressForPlatformKHR"
	set, find := extension(lib, setName), extension(lib, findName)
	if set == nil || find == nil {
		return errors.New("the runtime claims cl_khr_icd 2.0, but lacks " + setName + " or " + findName)
	}
	return check(setName, "", C.set_dispatch_data(set, find, platform))
}

// list asks for a count, and then for that many objects. To have none is no error.
func list(call string, get func(room C.uint32_t, ids *C.handle, n *C.uint32_t) C.int32_t) ([]C.handle, error) {
	const noDevice, noPlatform = -1, -1001
	var n C.uint32_t
	code := get(0, nil, &n)
	if code == noDevice || code == noPlatform {
		return nil, nil
	}
	if code != 0 || n == 0 {
		return nil, check(call, "", code)
	}
	ids := make([]C.handle, n)
	if code := get(n, &ids[0], nil); code != 0 {
		return nil, check(call, "", code)
	}
	return ids, nil
}

func cString(s string) *C.char { return (*C.char)(pointer(append([]byte(s), 0))) }

func pointer(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

// A property is the answer to a query; it is empty if there was none.
type property []byte

func query(get func(room C.size_t, value unsafe.Pointer, size *C.size_t) C.int32_t) property {
	var size C.size_t
	if get(0, nil, &size) != 0 || size == 0 {
		return nil
	}
	value := make([]byte, size)
	if get(size, pointer(value), nil) != 0 {
		return nil
	}
	return value
}

func info(slot C.int, object C.handle, key C.uint32_t) property {
	return query(func(room C.size_t, value unsafe.Pointer, size *C.size_t) C.int32_t {
		return C.get_info(slot, object, key, room, value, size)
	})
}

func (p property) text() string {
	text, _, _ := bytes.Cut(p, []byte{0})
	return strings.TrimSpace(string(text))
}

func (p property) number() int {
	var word [8]byte
	copy(word[:], p)
	return int(binary.LittleEndian.Uint64(word[:]))
}

// Keys of clGetPlatformInfo and clGetDeviceInfo.
const (
	platformVersion = 0x0901
	platformName    = 0x0902
	platformVendor  = 0x0903

	deviceType         = 0x1000
	maxGroupSize       = 0x1004
	maxItemSizes       = 0x1005
	addressBits        = 0x100D
	imageSupport       = 0x1016
	singleConfig       = 0x101B
	globalMemory       = 0x101F
	constantMemory     = 0x1020
	localMemory        = 0x1023
	littleEndian       = 0x1026
	deviceAvailable    = 0x1027
	compilerAvailable  = 0x1028
	deviceName         = 0x102B
	driverVersion      = 0x102D
	deviceProfile      = 0x102E
	deviceVersion      = 0x102F
	deviceExtensions   = 0x1030
	halfConfig         = 0x1033
	languageVersion    = 0x103D
	nonUniformGroups   = 0x1065
	languageVersions   = 0x1066
	deviceUUID         = 0x106A
	languageFeatures   = 0x106F
	nvidiaWarpSize     = 0x4003
	amdWavefrontWidth  = 0x4043
	intelSubGroupSizes = 0x4108
	busInfo            = 0x410F
)

// A Description is what a device says of itself.
type Description struct {
	Platform, PlatformVendor, PlatformVersion string
	Name, Driver                              string
	// CPU is set if kernels run on the host. Oclgrind claims every type, and so is one.
	CPU     bool
	Card    string // tells one card from its twin, if the runtime can
	Memory  int64
	Target  corpus.Target
	Formats []string
	// Unusable says why the device cannot be tested, if so.
	Unusable string
}

func (d Device) get(key C.uint32_t) property { return info(C.DEVICE_INFO, d.id, key) }

// Describe queries the device.
func (d Device) Describe() Description {
	const typeCPU = 1 << 1
	platform := func(key C.uint32_t) string { return info(C.PLATFORM_INFO, d.platform, key).text() }
	desc := Description{
		Platform: platform(platformName), PlatformVendor: platform(platformVendor), PlatformVersion: platform(platformVersion),
		Name: d.get(deviceName).text(), Driver: d.get(driverVersion).text(),
		CPU:     d.get(deviceType).number()&typeCPU != 0,
		Memory:  int64(d.get(globalMemory).number()),
		Target:  d.target(),
		Formats: d.formats(),
	}
	switch {
	case desc.Target.Has("cl_khr_device_uuid"):
		desc.Card = fmt.Sprintf("%x", d.get(deviceUUID))
	case desc.Target.Has("cl_khr_pci_bus_info"):
		desc.Card = fmt.Sprintf("%x", d.get(busInfo))
	}
	switch {
	case d.get(deviceAvailable).number() == 0:
		desc.Unusable = "the device is not available"
	case d.get(compilerAvailable).number() == 0:
		desc.Unusable = "the runtime has no compiler"
	case d.get(littleEndian).number() == 0:
		desc.Unusable = "the device is big-endian"
	}
	return desc
}

func (d Device) target() corpus.Target {
	const denormals, toNearest, exactDivide = 1 << 0, 1 << 2, 1 << 7
	float := d.get(singleConfig).number()
	t := corpus.Target{
		AddressBits:    d.get(addressBits).number(),
		DeviceVersion:  parseVersion(d.get(deviceVersion).text(), "OpenCL %d.%d"),
		Extensions:     strings.Fields(d.get(deviceExtensions).text()),
		Images:         d.get(imageSupport).number() != 0,
		Embedded:       d.get(deviceProfile).text() == "EMBEDDED_PROFILE",
		Denormals:      float&denormals != 0,
		ExactDivide:    float&exactDivide != 0,
		MaxGroupSize:   d.get(maxGroupSize).number(),
		LocalMemory:    d.get(localMemory).number(),
		ConstantMemory: d.get(constantMemory).number(),
	}
	if t.Has("cl_khr_fp16") {
		half := d.get(halfConfig).number()
		t.HalfDenormals, t.HalfToZero = half&denormals != 0, half&toNearest == 0
	}
	t.SubGroupSizes = d.subGroupSizes(t)
	t.UniformGroups = t.DeviceVersion >= 300 && d.get(nonUniformGroups).number() == 0
	sizes := d.get(maxItemSizes)
	for i := range min(3, len(sizes)/8) {
		t.MaxItemSizes[i] = sizes[8*i:].number()
	}
	highest := parseVersion(d.get(languageVersion).text(), "OpenCL C %d.%d")
	for _, v := range []int{100, 110, 120, 200} {
		if v <= highest {
			t.Versions = append(t.Versions, v)
		}
	}
	if t.DeviceVersion >= 300 {
		const entry = 4 + 64 // cl_name_version
		for e := range slices.Chunk(d.get(languageVersions), entry) {
			packed := e[:4].number()
			t.Versions = append(t.Versions, packed>>22*100+packed>>12&0x3FF*10)
		}
		for e := range slices.Chunk(d.get(languageFeatures), entry) {
			t.Extensions = append(t.Extensions, e[4:].text())
		}
	}
	slices.Sort(t.Versions)
	t.Versions = slices.Compact(t.Versions)
	return t
}

// subGroupSizes asks the extensions that tell: the core API does only for a built kernel.
func (d Device) subGroupSizes(t corpus.Target) (sizes []int) {
	switch {
	case t.Has("cl_intel_required_subgroup_size"):
		for size := range slices.Chunk(d.get(intelSubGroupSizes), 8) {
			sizes = append(sizes, size.number())
		}
	case t.Has("cl_amd_device_attribute_query"):
		sizes = []int{d.get(amdWavefrontWidth).number()}
	case t.Has("cl_nv_device_attribute_query"):
		sizes = []int{d.get(nvidiaWarpSize).number()}
	}
	if slices.Contains(sizes, 0) {
		return nil
	}
	return sizes
}

// parseVersion gives 120 for 1.2, and takes what it cannot read for 1.0.
func parseVersion(text, format string) int {
	major, minor := 1, 0
	_, _ = fmt.Sscanf(text, format, &major, &minor)
	return 100*major + 10*minor
}
