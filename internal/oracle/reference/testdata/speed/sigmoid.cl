/*!
[config]
kernel_name: sigmoid
dimensions: 1
global_size: 65536 0 0
local_size: 256 0 0
[test]
arg_in: 0 buffer float[65536] repeat 0.1 0.7 -0.3 1.9 0.45 -1.2 0.83
arg_in: 1 buffer float[65536] repeat 0
!*/
kernel void sigmoid(global const float *x, global float *y) {
  size_t i = get_global_id(0);
  y[i] = 1.0f / (1.0f + exp(-x[i]));
}
