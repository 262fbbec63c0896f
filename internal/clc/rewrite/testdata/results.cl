/*!
[config]
kernel_name: k
global_size: 1 0 0
local_size: 1 0 0
[test]
arg_in: 0 buffer float2[4] -0.0 -2.25 0 0 0 0 3 0.25
arg_in: 1 buffer int[1] 0
!*/
// keys: expand fract float; expand lgamma_r float; expand tanpi float
kernel void k(global float2 *o, global int *s) {
  o[2] = fract(o[0], o + 1);
  lgamma_r(o[0].y, s);
  o[3].x = tanpi(o[3].x);
}
