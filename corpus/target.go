package corpus

import (
	"slices"
	"strings"
)

// A Target is what one device supports, and so what the reference assumes.
// All targets are little-endian.
type Target struct {
	AddressBits int
	// Versions lists the OpenCL C versions that the compiler takes, as 120 for 1.2.
	Versions []int
	// DeviceVersion is the value of __OPENCL_VERSION__.
	DeviceVersion int
	// Extensions holds extension names and OpenCL C 3.0 feature macros.
	Extensions []string
	Images     bool
	Embedded   bool // the embedded profile, with its looser floating point
	// Denormals is set if float denormals are kept. Otherwise they may be flushed.
	Denormals bool
	// ExactDivide is set if -cl-fp32-correctly-rounded-divide-sqrt is allowed.
	ExactDivide bool
	// HalfDenormals is set if half arithmetic keeps denormals, and HalfToZero if it rounds to zero.
	HalfDenormals, HalfToZero bool
	// SubGroupSizes lists the sizes that the compiler chooses among. It is nil if they are not known.
	SubGroupSizes []int
	// UniformGroups is set if, even in OpenCL C 3.0, the local size must divide the global size.
	UniformGroups bool
	// Macros holds what the compiler said of its own macros, by name, and of
	// uses such as "__has_builtin(x)". With Clang, the rest are taken to be Clang's.
	Macros map[string]Macro
	Clang  bool

	// Limits; 0 where there is none or it is not known.
	MaxGroupSize   int
	MaxItemSizes   [3]int
	LocalMemory    int
	ConstantMemory int
	// MaxIterations bounds the loop iterations of one work-item: past it,
	// llvmpipe leaves loops silently.
	MaxIterations int
}

// A Macro is what a compiler said of one of its own macros.
type Macro struct {
	Defined bool
	Value   string
	Opaque  bool // it is defined, but Value could not be learnt
}

// defaultExtensions are the Khronos extensions and the features that change OpenCL C,
// and Intel's sub-groups, without which many kernels have no size for theirs.
const defaultExtensions = `
	cl_khr_fp64 cl_khr_fp16 cl_khr_byte_addressable_store cl_khr_3d_image_writes cl_khr_depth_images
	cl_khr_gl_msaa_sharing cl_khr_mipmap_image cl_khr_mipmap_image_writes cl_khr_srgb_image_writes
	cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
	cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
	cl_khr_int64_base_atomics cl_khr_int64_extended_atomics
	cl_khr_subgroups cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot
	cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative
	cl_khr_subgroup_clustered_reduce cl_khr_subgroup_rotate cl_khr_subgroup_named_barrier cl_khr_work_group_uniform_arithmetic
	cl_khr_extended_bit_ops cl_khr_integer_dot_product cl_khr_expect_assume cl_khr_kernel_clock
	cl_khr_extended_async_copies cl_khr_async_work_group_copy_fence
	cl_intel_subgroups cl_intel_subgroups_short cl_intel_subgroups_char cl_intel_subgroups_long cl_intel_required_subgroup_size
	__opencl_c_fp64 __opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes __opencl_c_read_write_images
	__opencl_c_generic_address_space __opencl_c_program_scope_global_variables
	__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst
	__opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices
	__opencl_c_work_group_collective_functions __opencl_c_subgroups
	__opencl_c_integer_dot_product_input_4x8bit __opencl_c_integer_dot_product_input_4x8bit_packed`

// DefaultTarget is what the reference assumes when there is no device.
func DefaultTarget() Target {
	return Target{
		AddressBits:   64,
		Versions:      []int{100, 110, 120, 200, 300, 310},
		DeviceVersion: 300,
		Extensions:    strings.Fields(defaultExtensions),
		Clang:         true,
		Images:        true,
		Denormals:     true,
		ExactDivide:   true,
		HalfDenormals: true,
	}
}

// Has reports whether the target has an extension or feature.
func (t Target) Has(extension string) bool { return slices.Contains(t.Extensions, extension) }
