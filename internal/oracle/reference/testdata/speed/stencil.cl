/*!
[config]
kernel_name: stencil
dimensions: 2
global_size: 256 256 0
local_size: 16 16 0
[test]
arg_in: 0 buffer float[65536] repeat 0.1 0.7 -0.3 1.9 0.45 -1.2 0.83
arg_in: 1 buffer float[65536] repeat 0
arg_in: 2 int 256
!*/
kernel void stencil(global const float *in, global float *out, int n) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}
