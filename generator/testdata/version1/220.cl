/*!
[config]
build_options: -cl-std=CL2.0
clc_version_min: 20
kernel_name: k
dimensions: 1
global_size: 8 0 0
local_size: 2 0 0
# clfuzz: generator 1
# clfuzz: recipe swarm=88010e400545:c540c001250e8403 banned=1000000000:200 shape=0 std=200 group=64 bits=64 denormals=false invalid=false
# clfuzz: seed 220
[test]
name: generated
arg_in: 0 buffer uchar[16] 1 255 255 2 255 85 128 1 0 8 179 255 128 248 2 128
arg_in: 1 buffer uint[8] repeat 0
arg_in: 2 buffer uchar4[8] 2 253 128 8 9 248 253 208 0 29 64 236 255 168 252 0 255 1 128 253 107 255 17 255 4 128 0 127 127 66 8 255
arg_in: 3 buffer uchar[8] repeat 0
arg_out: 0 buffer uchar[16] 1 255 255 2 255 85 128 1 0 8 179 255 128 248 2 128
!*/
global uint c3[16] = {3u, 0x7ffffffu, 0x7fa91571u, 55u, 51u};
kernel void k(global const uchar *restrict in_uchar, global uint *out_uint,
    global const uchar4 *restrict in_uchar4, global uchar *restrict out_uchar) {
  size_t gid = get_global_id(0);
  uchar x1 = in_uchar[gid];
  uchar x2 = in_uchar[gid + 8];
  uchar4 x5 = in_uchar4[gid];
  uint v4 = c3[10];
  if (v4 < c3[13]) { x2 = convert_uchar_sat_rtn((int)x1 & (int)c3[4]); }
  else { x2 ^= ((uchar2)(x1, x2)).lo; }
  x2 ^= (x1 | 128) - (x2 & 127) ^ ((x1 ^ ~x2) & 128);
  x1 &= x2;
  x1 += ((uchar2)((uchar)c3[2])).s1;
  if (get_group_id(0) == 1) { out_uint[gid] = c3[9]; return; }
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  out_uchar[gid] = (uchar)(x5.w == x1);
}
