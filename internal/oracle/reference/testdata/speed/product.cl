/*!
[config]
kernel_name: product
dimensions: 2
global_size: 96 96 0
local_size: 16 16 0
[test]
arg_in: 0 buffer float[9216] repeat 0.1 0.7 -0.3 1.9 0.45 -1.2 0.83
arg_in: 1 buffer float[9216] repeat 0.1 0.7 -0.3 1.9 0.45 -1.2 0.83
arg_in: 2 buffer float[9216] repeat 0
arg_in: 3 int 96
!*/
kernel void product(global const float *a, global const float *b, global float *c, int n) {
  int col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}
