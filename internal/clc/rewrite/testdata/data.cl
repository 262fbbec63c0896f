/*!
[config]
kernel_name: k
global_size: 1 0 0
local_size: 1 0 0
[test]
arg_in: 0 buffer int[16] 3 -1 4 1 -5 9 2 6 5 3 5 8 9 7 9 3
!*/
// keys: split initialiser; split copy; compute table pointer; drop restrict
typedef struct { int a; short2 b; char c[2]; } S;
constant int one = 1, two = 2;
constant int *constant table[] = {&one, &two};
constant int kept[2] = {7, 8};
void put(global int *restrict const to, int v) { *to = v; }
kernel void k(global int *o) {
  const int a[] = {o[0], 2, [3] = 4}, n = 5;
  S s = {1, (short2)(2, 3), {o[1]}}, t;
  t = s;
  put(o, a[o[3]] + a[2] + n + t.c[0] + t.c[1] + t.b.y + *table[o[3]] + kept[o[3]]);
}
