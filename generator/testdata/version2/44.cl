/*!
[config]
build_options: -cl-std=CL2.0
clc_version_min: 20
kernel_name: k
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
# clfuzz: generator 2
# clfuzz: recipe swarm=3c0:200010209000d5e:c02440a061fffc07 banned=0:1000000000:200 shape=0 std=200 group=64 bits=64 denormals=false invalid=false
# clfuzz: seed 44
[test]
name: generated
arg_in: 0 buffer uint[16] 0xffffffff 32 32 54 0x80000000 0x27c2eb84 19 5 5 0xc50067c 14 57 0xfffffffe 57 33 12
arg_in: 1 buffer int[8] -2147483648 16744320 -2147483647 5 -1 4 -1 -2087303485
arg_in: 2 buffer uint[16] repeat 0
arg_in: 3 buffer float[8] repeat 0
arg_in: 4 buffer int[8] repeat 0
arg_in: 5 buffer ulong[8] repeat 0
arg_out: 2 buffer uint[16] 1 1 1 1 1 1 1 1 30 0xfffffffd 0xfffffffd 0xffffffe7 0x8000001d 0xd83d1499 10 24
arg_out: 3 buffer float[8] 0 1 2 3 4 5 6 7
arg_out: 4 buffer int[8] repeat 249
arg_out: 5 buffer ulong[8] 18 0xfffffff1 0xfffffff1 0xffffffdb 0x80000011 0xd83d148d 0xfffffffe 12
!*/
#pragma OPENCL FP_CONTRACT OFF
kernel void k(global const uint *in_uint, global const int *in_int, global uint *out_uint,
    global float *out_float, global int *out_int, global ulong *out_ulong) {
  size_t gid = get_global_id(0);
  uint v1 = in_uint[gid];
  uint v2 = in_uint[gid + 8];
  float v3 = (float)(uint)gid;
  int v4 = in_int[gid];
  ulong v5 = 0x1000000001UL;
  v5 = v1 - (uint)v5;
  v4 = (uchar)~(uchar)6;
  if (v4 <= 12) { v1 = (uint)v4 << 31 | 24u >> (32 - 31); }
  else {
    if ((float)v4 > (float)12) {
      v1 = v1 - (uint)v5;
      v2 = v1 - v2;
      v5 = (uint)(int)v5 - 2;
      v2 = 26u - (int)v5;
    }
  }
  v5 = v2 - 12u;
  out_uint[gid] = v1;
  out_uint[gid + 8] = v2;
  out_float[gid] = v3;
  out_int[gid] = v4;
  out_ulong[gid] = v5;
}
