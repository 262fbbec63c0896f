#pragma OPENCL EXTENSION cl_khr_fp16 : enable
half4 scale(half4 v, global half *by) { return v * *by + 1.5h; }
half4 wide(half4 v) { return v * 1.5f; } /* ERROR "outranks" */
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
void off(void) { half h; } /* INVALID "cl_khr_fp16 : enable" */
#pragma OPENCL EXTENSION cl_unheard_of : enable /* UNPORTABLE "lacks cl_unheard_of" */
