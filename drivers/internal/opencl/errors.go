package opencl

import (
	"cmp"
	"fmt"

	"github.com/clfuzz/clfuzz/drivers"
)

// An Error is an error code from an OpenCL call.
type Error struct {
	Call  string
	Code  int
	Phase drivers.Phase
	// Launched is set if the kernel had been accepted for execution.
	Launched bool
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s (%d)", e.Call, cmp.Or(errorNames[e.Code], "error"), e.Code)
}

// Limit reports whether the error says that a resource ran out.
func (e *Error) Limit() bool { return -6 <= e.Code && e.Code <= -4 }

// Harmless reports whether the error is about the program or the launch, and so leaves the context sound.
func (e *Error) Harmless() bool {
	return !e.Launched && (e.Code == -10 || e.Code == -11 || e.Code == -15 || e.Code == -17 || -63 <= e.Code && e.Code <= -39)
}

var errorNames = map[int]string{
	-1: "CL_DEVICE_NOT_FOUND", -2: "CL_DEVICE_NOT_AVAILABLE", -3: "CL_COMPILER_NOT_AVAILABLE",
	-4: "CL_MEM_OBJECT_ALLOCATION_FAILURE", -5: "CL_OUT_OF_RESOURCES", -6: "CL_OUT_OF_HOST_MEMORY",
	-10: "CL_IMAGE_FORMAT_NOT_SUPPORTED", -11: "CL_BUILD_PROGRAM_FAILURE",
	-14: "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", -15: "CL_COMPILE_PROGRAM_FAILURE", -17: "CL_LINK_PROGRAM_FAILURE",
	-30: "CL_INVALID_VALUE", -32: "CL_INVALID_PLATFORM", -33: "CL_INVALID_DEVICE", -34: "CL_INVALID_CONTEXT",
	-36: "CL_INVALID_COMMAND_QUEUE", -37: "CL_INVALID_HOST_PTR", -38: "CL_INVALID_MEM_OBJECT",
	-39: "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR", -40: "CL_INVALID_IMAGE_SIZE", -41: "CL_INVALID_SAMPLER",
	-42: "CL_INVALID_BINARY", -43: "CL_INVALID_BUILD_OPTIONS", -44: "CL_INVALID_PROGRAM",
	-45: "CL_INVALID_PROGRAM_EXECUTABLE", -46: "CL_INVALID_KERNEL_NAME", -47: "CL_INVALID_KERNEL_DEFINITION",
	-48: "CL_INVALID_KERNEL", -49: "CL_INVALID_ARG_INDEX", -50: "CL_INVALID_ARG_VALUE", -51: "CL_INVALID_ARG_SIZE",
	-52: "CL_INVALID_KERNEL_ARGS", -53: "CL_INVALID_WORK_DIMENSION", -54: "CL_INVALID_WORK_GROUP_SIZE",
	-55: "CL_INVALID_WORK_ITEM_SIZE", -56: "CL_INVALID_GLOBAL_OFFSET", -59: "CL_INVALID_OPERATION",
	-61: "CL_INVALID_BUFFER_SIZE", -63: "CL_INVALID_GLOBAL_WORK_SIZE", -1001: "CL_PLATFORM_NOT_FOUND_KHR",
}

// check turns the result of a call into an error.
func check[Code ~int32](call string, phase drivers.Phase, code Code) error {
	if code == 0 {
		return nil
	}
	return &Error{Call: call, Code: int(code), Phase: phase}
}
