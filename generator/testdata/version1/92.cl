/*!
[config]
build_options: -cl-std=CL3.0
clc_version_min: 30
kernel_name: k
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
# clfuzz: generator 1
# clfuzz: recipe swarm=14a00000002:c20000009c770005 banned=1000000000:200 shape=0 std=300 group=64 bits=64 denormals=false invalid=false
# clfuzz: seed 92
[test]
name: generated
arg_in: 0 buffer int[8] 1 498674858 -33023 -257 66047 -1 -1 -1
arg_in: 1 buffer float[8] -2.1474836e+09 -40.503616 -1.1618807 421.27063 -256 -256 1.5 -10.639393
arg_in: 2 buffer uint2[8] repeat 0
arg_in: 3 buffer uint[16] repeat 0
arg_out: 2 buffer uint2[8] repeat 0x1000000 0x80000000
arg_out: 3 buffer uint[16] 1 0 1 1 1 1 1 1 0xff800002 0x1db92caa 0xffff7f00 164 0x101ff 0xfffffeff 1 0xfffffff4
!*/
#pragma OPENCL FP_CONTRACT OFF
kernel void k(global const int *in_int, global const float *in_float, global uint2 *out_uint2,
    global uint *out_uint) {
  int gid = get_global_id(0);
  int x1 = in_int[gid];
  float x2 = in_float[gid];
  out_uint2[gid] = convert_uint2_rtn((int2)(0x1000000, INT_MIN));
  uint v3 = 65535u + 0xfffffffeu;
  if (x1 > (int)v3) { x2 = trunc(fdim(x2, (float)v3)); }
  uint v4 = (uint)x1;
  out_uint[gid] = -abs((int)v4) & (uint)(v3 != (uint)x1);
  x1 = (uint)x1 + convert_int_rte(fmin(fmax(x2, -8.388607e+06f), 8.388607e+06f));
  out_uint[gid + 8] = (uint)x1 + 0u;
}
