/*!
[config]
kernel_name: tiled
dimensions: 2
global_size: 80 80 0
local_size: 16 16 0
[test]
arg_in: 0 buffer float[6400] repeat 0.1 0.7 -0.3 1.9 0.45 -1.2 0.83
arg_in: 1 buffer float[6400] repeat 0.1 0.7 -0.3 1.9 0.45 -1.2 0.83
arg_in: 2 buffer float[6400] repeat 0
arg_in: 3 int 80
!*/
kernel void tiled(global const float *a, global const float *b, global float *c, int n) {
  local float left[16][16], right[16][16];
  int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    left[y][x] = a[row * n + t + x];
    right[y][x] = b[(t + y) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++)
      sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}
