// options: -cl-std=CL2.0
int counter;
global float scale = 2.0f;
global int *global where = &counter;
atomic_int hits = ATOMIC_VAR_INIT(0);
local int nowhere; /* ERROR "constant or global" */
constant int fixed = 1;

int next(int *p) {
  static int calls;
  return *p + calls++;
}

kernel void k(global int *g, local int *l, read_write image2d_t image) {
  int own = 0, *any = own ? g : NULL;
  own = next(g) + next(l) + next(&own) + (any == l);
  own = next(&fixed); /* ERROR "changes the address space" */
  g = any; /* ERROR "changes the address space" */
  g = (global int *)any;
  g = (global int *)l; /* ERROR "changes the address space" */
  atomic_fetch_add_explicit(&hits, 1, memory_order_relaxed, memory_scope_device);
  own = hits + 1; /* INVALID "atomic_load" */
  __attribute__((opencl_unroll_hint(2))) for (int i = 0; i < 4; i++) own += ctz(i);
  int (^block)(void) = ^{ return 1; }; /* UNSUPPORTED "blocks" */
  queue_t queue; /* UNSUPPORTED "queue_t" */
}

kernel void piped(read_only pipe int p) {} /* UNSUPPORTED "pipe" */
