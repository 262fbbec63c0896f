/*!
[config]
kernel_name: k
global_size: 1 0 0
local_size: 1 0 0
[test]
arg_in: 0 buffer int[16] 3 -1 4 1 -5 9 2 6 5 3 5 8 9 7 9 3
!*/
// keys: expand abs integer; hide rotation; nounroll loop
#define ROL(x, n) ((x) << (n) | (x) >> (32 - (n)))
#define GAP(a, b) abs((a) - (b))
#define TWICE(x) (2 * (x))
#define EACH(i) for (int i = 0; i < 4; i++)
uint plain_abs(int x) { return(abs(x)); } // this name is taken
kernel void k(global int *o) {
  o[0] = TWICE(o[1]) + GAP(o[2], (int)abs(o[4])) + plain_abs(o[4]);
  o[1] = ROL((uint)o[5], 7);
  EACH(j) o[8 + j]++;
  #pragma unroll 4
  for (int i = 0; i < 4; i++)
    while (o[12 + i] > 5) o[12 + i]--;
}
