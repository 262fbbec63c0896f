/*!
[config]
kernel_name: k
global_size: 1 0 0
local_size: 1 0 0
[test]
arg_in: 0 buffer int[16] 3 -1 4 1 -5 9 2 6 5 3 5 8 9 7 9 3
!*/
// keys: scalarise shift integer; scalarise comparison integer; scalarise conditional integer; scalarise swizzle; expand vload; expand shuffle; expand max integer; splat argument integer
kernel void k(global int *o) {
  int2 v = vload2(1, o);
  uchar2 c = (uchar2)(200, 3);
  c <<= (uchar)9;
  v.yx = v < 2 ? max(v, 3) : shuffle(v, (uint2)(1, 2));
  o[0] = v.x + c.x;
  o[1] = min(v.yx, 2).x;
}
