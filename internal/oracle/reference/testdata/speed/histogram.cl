/*!
[config]
kernel_name: histogram
dimensions: 1
global_size: 65536 0 0
local_size: 256 0 0
[test]
arg_in: 0 buffer uchar[65536] repeat 3 141 59 26 53 58 97
arg_in: 1 buffer uint[256] repeat 0
!*/
kernel void histogram(global const uchar *pixels, global uint *bins) {
  atomic_inc(&bins[pixels[get_global_id(0)]]);
}
