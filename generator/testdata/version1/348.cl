/*!
[config]
build_options: -cl-std=CL1.2
kernel_name: k
dimensions: 1
global_size: 16 0 0
local_size: 16 0 0
# clfuzz: generator 1
# clfuzz: recipe swarm=40c80098900002:48000008014f0c01 banned=100001001000400:400000000200 shape=0 std=120 group=64 bits=64 denormals=false invalid=false
# clfuzz: seed 348
[test]
name: generated
arg_in: 0 buffer uchar[32] 1 129 11 30 171 1 127 3 1 64 174 43 0 127 2 255 9 255 127 242 89 34 0 57 252 0 2 62 0 237 76 128
arg_in: 1 buffer char[16] -1 8 -1 -29 5 127 -1 4 -107 -128 127 -32 2 9 0 -128
arg_in: 2 buffer uint[16] repeat 0
arg_in: 3 buffer uchar[16] repeat 0
arg_out: 2 buffer uint[16] 0xffff0000 0x80000 0xffff0000 0xffe30000 0x50000 0x7f0000 0xffff0000 0x40000 0xff950000 0xff800000 0x7f0000 0xffe00000 0x20000 0x90000 0 0xff800000
arg_out: 3 buffer uchar[16] 249 83 92 120 43 20 79 100 217 128 204 199 0 31 126 207
!*/
static inline uchar f7(int a8) {
  uint v9 = (uint)a8;
  uint v10 = (v9 ^ v9 << 2 ^ (v9 ^ v9 << 2) >> 1) - v9;
  a8 ^= v10;
  return ((uchar)v9 | (uchar)v10) - (uchar)((uchar)a8 - 0);
}
kernel void k(global const uchar *in_uchar, global const char *in_char, global uint *out_uint,
    global uchar *out_uchar) {
  uint gid = get_global_id(0);
  uchar x1 = in_uchar[gid];
  char x2 = in_char[gid];
  uchar x3 = in_uchar[gid + 16];
  x1 *= (uchar)((uchar)hadd(x2, (char)x1) - (uchar)(x3 ^ 14));
  uint i4 = 0;
again5: {
  uchar v6 = ((uchar3)((uchar)x2)).x;
  x1 ^= (uchar)(v6 ^ v6 + 185 + (v6 << 6) + (v6 >> 2));
  uchar v11 = f7(i4 == 9u && (uint)v6 != i4);
  v11 *= f7(((int3)((int)i4)).y);
  x1 += v11;
}
  if (++i4 < 8) goto again5;
  out_uint[gid] = (uint)x2 << 16;
  out_uchar[gid] = x1;
}
