/*!
[config]
build_options: -cl-std=CL1.2
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
arg_in: 0 float nan
arg_in: 1 buffer int[1] 0
arg_out: 1 buffer int[1] 0
!*/
kernel void k(float a, global int *o) { o[0] = convert_int_sat(a); }
