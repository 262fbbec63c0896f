/*!
[config]
kernel_name: total
dimensions: 1
global_size: 32768 0 0
local_size: 128 0 0
[test]
arg_in: 0 buffer int[32768] repeat 3 1 4 1 5 9 2
arg_in: 1 buffer int[256] repeat 0
!*/
kernel void total(global const int *in, global int *sums) {
  local int part[128];
  int id = get_local_id(0);
  part[id] = in[get_global_id(0)];
  for (int step = 64; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step)
      part[id] += part[id + step];
  }
  if (id == 0)
    sums[get_group_id(0)] = part[0];
}
