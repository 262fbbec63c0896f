/*!
[config]
build_options: -cl-std=CL1.2
kernel_name: k
dimensions: 1
global_size: 12 0 0
local_size: 12 0 0
# clfuzz: generator 2
# clfuzz: recipe swarm=4:206988208000802:142a6fdc01 banned=70:100001001000400:400000000200 shape=0 std=120 group=64 bits=64 denormals=false invalid=false
# clfuzz: seed 129
[test]
name: generated
arg_in: 0 buffer uint[37] 0xff80ffff 0 0x80000001 30 0x80000001 15 4 32768 0xfca39196 28 2 0xf597c32a 0 2 0 24 256 0x7fffffff 0 0xe8874654 0x7fffffff 0xffffffff 1 0xffffffff 0xffffffff 69 1 0x818d9042 32 0x80000000 0xffffffff 1 0x80000001 0xffffffff 0xffffffff 0xffffffff 18
arg_in: 1 buffer uint[48] repeat 0
arg_in: 2 buffer float[12] repeat 0
arg_out: 1 buffer uint[48] 0 0 0 0 0 0 0 0 0 0 0 0 69 1 0 32 0 0 1 0 0 0 0 18 0xffffffba 0xfffffffe 0xffffffff 0xffffffdf 0xffffffff 0xffffffff 0xfffffffe 0xffffffff 0xffffffff 0xffffffff 0xffffffff 0xffffffed 69 1 0x818d9042 32 0x80000000 0xffffffff 1 0x80000001 0xffffffff 0xffffffff 0xffffffff 18
arg_out: 2 buffer float[12] -2.9635274e+11 -4.2949673e+09 -0 -1.3743895e+11 -0 -0 -4.2949673e+09 -0 -0 -0 -0 -7.730941e+10
!*/
#pragma OPENCL FP_CONTRACT OFF
kernel void k(global const uint *in_uint, global uint *out_uint, global float *out_float) {
  size_t gid = get_global_id(0);
  uint v1 = in_uint[gid];
  uint v2 = in_uint[gid + 12];
  uint v3 = in_uint[24];
  float v4 = -1.25f;
  uint v5 = in_uint[gid + 25];
  v3 = (short)(int)v1;
  v3 = (short)(int)v3;
  v3 = v3 + 0u;
  v1 = convert_uint_sat_rte(v4 * (float)v3);
  v4 = (float)v1 * (float)v1;
  v4 = v4 - (float)v5;
  v2 = (short)convert_int_sat_rte(v4);
  v3 = v2;
  v4 = v4 * (float)v3;
  if (v3 > 0xff800000u) { v2 = v2 + convert_uint_sat(v4); }
  v2 = -v2;
  v3 = ~(int)v2;
  out_uint[gid] = v1;
  out_uint[gid + 12] = v2;
  out_uint[gid + 24] = v3;
  out_float[gid] = v4;
  out_uint[gid + 36] = v5;
}
