/*!
[config]
kernel_name: k
global_size: 4 0 0
local_size: 4 0 0
[test]
arg_in: 0 buffer int[16] 3 -1 4 1 -5 9 2 6 5 3 5 8 9 7 9 3
!*/
// keys: hoist barrier; repeat barrier; select branch; branch conditional; unkernel call; inline call
kernel void bump(global int *p);
int twice(int x) { return 2 * x; }
kernel void k(global int *o) {
  size_t me = get_local_id(0);
  float t = 1;
  if (o[4]) t -= 1;
  if (o[5] > 0) { o[me] = t; barrier(CLK_GLOBAL_MEM_FENCE); t = o[3 - me]; }
  for (int i = 0; i < 2; i++) {
    t = me ? twice(t) : 2;
    barrier(CLK_GLOBAL_MEM_FENCE);
    o[8 + me] += t;
  }
  bump(o + 12 + me);
}
kernel void bump(global int *p) { ++*p; }
