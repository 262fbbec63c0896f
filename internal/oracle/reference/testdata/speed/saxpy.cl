/*!
[config]
kernel_name: saxpy
dimensions: 1
global_size: 131072 0 0
local_size: 256 0 0
[test]
arg_in: 0 float 1.7
arg_in: 1 buffer float[131072] repeat 0.1 0.7 -0.3 1.9 0.45 -1.2 0.83
arg_in: 2 buffer float[131072] repeat 0.1 0.7 -0.3 1.9 0.45 -1.2 0.83
!*/
kernel void saxpy(float a, global const float *x, global float *y) {
  size_t i = get_global_id(0);
  y[i] = a * x[i] + y[i];
}
