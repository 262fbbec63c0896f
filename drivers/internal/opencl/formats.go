package opencl

import (
	"fmt"
	"strings"
)

// formats lists the output of other compilers that the device claims to take:
// versions of SPIR-V and, on NVIDIA's, the processors whose PTX it can compile.
func (d Device) formats() []string {
	const ilVersion, computeMajor, computeMinor = 0x105B, 0x4000, 0x4001
	var formats []string
	t := d.target()
	// Before OpenCL 2.1 the call that takes SPIR-V is an extension's, and is not in the dispatch table.
	if t.DeviceVersion >= 210 {
		formats = strings.Fields(d.get(ilVersion).text())
	}
	if t.Has("cl_nv_device_attribute_query") {
		const oldest = 50
		for sm := oldest; sm <= 10*d.get(computeMajor).number()+d.get(computeMinor).number(); sm++ {
			formats = append(formats, fmt.Sprint("sm_", sm))
		}
	}
	return formats
}
