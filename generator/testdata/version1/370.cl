/*!
[config]
build_options: -cl-std=CL1.2
kernel_name: k
dimensions: 1
global_size: 8 0 0
local_size: 1 0 0
# clfuzz: generator 1
# clfuzz: recipe swarm=97:57c3800006771c01 banned=100001001000400:400000000200 shape=0 std=120 group=64 bits=64 denormals=false invalid=false
# clfuzz: seed 370
[test]
name: generated
arg_in: 0 buffer short[8] -3790 16384 -32767 1 128 0 0 -1024
arg_in: 1 buffer uchar[24] 254 127 26 23 4 15 128 0 254 3 16 243 255 248 30 0 243 0 255 3 17 103 29 255
arg_in: 2 buffer uint[8] 16383 0x10000 0x7f7f00 0xfffffe00 0x7fffffff 13 0x1f7231 1
arg_in: 3 buffer short[16] repeat 0
arg_out: 3 buffer short[16] 22 22 22 22 22 22 22 22 643 -142 32643 -142 643 882 -125 882
!*/
struct S2 { int m0; short m1; char m2[6]; };
kernel void k(global const short *in_short, global const struct S2 *in3, global const uint *in_uint,
    global short *out_short) {
  size_t gid = get_global_id(0);
  short x1 = in_short[gid];
  uint x6 = in_uint[gid];
  short v4 = in3[gid & 1].m1;
  for (int i5 = 0; i5 < 7; i5++) {
    x1 += ~v4;
    x1 += (short)(char)(uint)gid;
    x1 = upsample(in3[gid & 1].m2[x6 & 3u], (uchar)in3[gid & 1].m1);
    x1 += (short)(0x7fffffffffffffffUL << 56 | (0x7fffffffffffffffUL & 65280) << 40 |
        (0x7fffffffffffffffUL & 0xff0000) << 24 | (0x7fffffffffffffffUL & 0xff000000u) << 8 |
        (0x7fffffffffffffffUL >> 8 & 0xff000000u) | (0x7fffffffffffffffUL >> 24 & 0xff0000) |
        (0x7fffffffffffffffUL >> 40 & 65280) | 0x7fffffffffffffffUL >> 56);
  }
  ushort v7 = (ushort)((in3[gid & 1].m2[1] & 24) == 0 || in3[gid & 1].m2[2] >= 4);
  ushort v8 = (ushort)((ushort)16 - v7);
  ushort v9 = (ushort)(uint)gid;
  out_short[gid] = max(max((short)(v7 - v8), (short)22), (short)(v9 - v8));
  out_short[gid + 8] = x1;
}
