/*!
[config]
kernel_name: k
global_size: 1 0 0
local_size: 1 0 0
[test]
arg_in: 0 buffer int[16] 3 -1 4 1 -5 9 2 6 5 3 5 8 9 7 9 3
!*/
// keys: volatile sum integer; volatile variable
kernel void k(global int *o) {
  enum { N = 1 + 1 };
  int a[N + 1], seen = 0, *p = &seen;
  int b[2];
  int shared;
  p = &shared;
  a[0] = b[1] = *p = (o[1]++, o[0]) + sizeof(o[0] + 1);
  switch (o[3]) { case N - 1: o[2] = a[0] - b[1]; }
}
