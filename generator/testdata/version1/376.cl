/*!
[config]
build_options: -cl-std=CL3.0
clc_version_min: 30
kernel_name: k
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
# clfuzz: generator 1
# clfuzz: recipe swarm=2980007b51846:44000016f9405 banned=1000000000:200 shape=0 std=300 group=64 bits=64 denormals=false invalid=false
# clfuzz: seed 376
[test]
name: generated
arg_in: 0 buffer uchar[16] 58 255 255 25 129 105 128 34 5 0 0 0 7 244 17 128
arg_in: 1 buffer uint[8] repeat 0
arg_in: 2 buffer int[8] -2147483648 -2147483648 4 24 0 2147483647 0 65
arg_in: 3 buffer int[8] repeat 0
arg_in: 4 buffer char[8] -2 1 0 127 10 127 104 64
arg_in: 5 buffer uchar[8] repeat 0
arg_out: 1 buffer uint[8] 58 255 255 25 129 105 128 34
arg_out: 5 buffer uchar[8] 63 255 255 25 135 253 145 162
!*/
kernel void k(global const uchar *in_uchar, global atomic_uint *cell_uint, constant int *table_int,
    global atomic_int *cell_int, global const char *in_char, global uchar *out_uchar) {
  size_t gid = get_global_id(0);
  uchar x1 = in_uchar[gid];
  int x2 = table_int[gid];
  uint lid = get_local_id(0);
  char x4 = in_char[gid];
  uchar x5 = in_uchar[gid + 8];
  atomic_init(&cell_uint[gid], (uint)x2);
  uint v3 = atomic_exchange_explicit(&cell_uint[gid], (uint)(int)x1, memory_order_relaxed,
      memory_scope_device);
  atomic_fetch_min_explicit(&cell_int[gid - lid + 2], (char)v3 < -8 ? x2 : (int)x1,
      memory_order_relaxed, memory_scope_device);
  if (x4 == (char)v3) {
    x1 >>= (uchar)v3 != 255 && (uchar)x4 != 255 ? x1 : (uchar)(x5 ^ (uchar)v3);
  }
  out_uchar[gid] = (uchar)(x1 | x5 | x1);
}
