/*!
[config]
kernel_name: hash
dimensions: 1
global_size: 8192 0 0
local_size: 64 0 0
[test]
arg_in: 0 buffer uint[8192] repeat 3 1 4 1 5 9 2
arg_in: 1 int 64
!*/
kernel void hash(global uint *state, int rounds) {
  uint h = state[get_global_id(0)] + get_global_id(0);
  for (int i = 0; i < rounds; i++) {
    h ^= h >> 16;
    h = rotate(h * 0x85ebca6bu, 13u) + i;
  }
  state[get_global_id(0)] = h;
}
