/*!
[config]
build_options: -cl-std=CL1.2
kernel_name: k
dimensions: 1
global_size: 14 0 0
local_size: 7 0 0
# clfuzz: generator 1
# clfuzz: recipe swarm=2090206308803:4020000084262401 banned=100001001000400:400000000200 shape=0 std=120 group=64 bits=64 denormals=false invalid=false
# clfuzz: seed 375
[test]
name: generated
arg_in: 0 buffer char[14] 127 15 89 0 127 56 -53 20 64 0 -10 11 127 127
arg_in: 1 buffer uint[14] 4 0 4 0 0 1 0 0 3 3 1 0 4 3
arg_in: 2 buffer float[1] 10
arg_in: 3 buffer char[42] repeat 0
arg_in: 4 buffer int[28] repeat 0
arg_in: 5 buffer uint[14] repeat 0
arg_out: 3 buffer char[42] 28 28 28 28 28 28 28 28 28 28 28 28 28 28 127 15 89 0 127 56 -53 20 64 0 -10 11 127 127 0 0 0 0 0 4 0 0 4 4 4 0 0 4
arg_out: 4 buffer int[28] repeat 524361
arg_out: 5 buffer uint[14] repeat 63620
!*/
#pragma OPENCL FP_CONTRACT OFF
kernel void k(constant char *table_char, constant uint *table_uint, global const float *in_float,
    global char *out_char, global int *out_int, global uint *out_uint) {
  int gid = get_global_id(0);
  char x1 = table_char[gid];
  uint x4 = table_uint[gid];
  local int l6[7];
  size_t lid = get_local_id(0);
  l6[lid] = (int)(uint)lid;
  float x9 = in_float[0];
  char v2[5];
  for (uint i3 = 0; i3 < 5; i3++) { v2[i3] = (char)i3 + i3; }
  char v5 = v2[(uint)v2[x4] & 3u];
  vstore3(vload3(0, v2), 0, v2);
  l6[lid] = 0x7fffffffu + 19;
  barrier(CLK_LOCAL_MEM_FENCE);
  int v7 = l6[6 - lid];
  barrier(CLK_LOCAL_MEM_FENCE);
  l6[lid] = (uint)l6[lid] - ~v7;
  barrier(CLK_LOCAL_MEM_FENCE);
  int v8 = l6[6 - lid];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  char v10 = (char)fmin(fmax(x9, -127.0f), 127.0f);
  l6[lid] = (uint)l6[lid] + (v8 ^ 0x80001);
  barrier(CLK_LOCAL_MEM_FENCE);
  int v11 = l6[(lid + 7) % get_local_size(0)];
  { x1 += (char)((char)v7 & (char)(0 * v2[1])); }
  barrier(CLK_LOCAL_MEM_FENCE);
  out_char[gid] = (char)((uint)v7 + (int)v10);
  out_char[gid + 14] = x1;
  out_int[gid] = l6[lid];
  uint sum12 = 0;
  for (uint i13 = 0; i13 < 5; i13++) { sum12 = sum12 * 31 + v2[i13]; }
  out_uint[gid] = sum12;
  out_char[gid + 28] = v5;
  out_int[gid + 14] = v11;
}
