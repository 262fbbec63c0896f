// options: -cl-std=CL2.0
global int counter = 2, zeroed[2];
void set(int *p, int v) { *p = v; }

kernel void generic_pointers(global int *o) { /* OUT 1 2 3 1 0 */
  local int l; int x;
  set(o, 1); set(&l, 2); set(&x, 3); o[1] = l; o[2] = x;
  int *p = &l; o[3] = to_local(p) != 0; o[4] = to_global(p) != 0;
}
kernel void wrong_space(global int *o) { int x, *p = &x; *(global int *)p = 1; } /* UB aliasing "private memory" */
kernel void program_scope(global int *o) { o[0] = ++counter; o[1] = zeroed[1]; } /* OUT 3 0 */
GROUPS(4, 1, 1) void shared_counter(global int *o) { counter++; } /* UB race "'counter'" */
GROUPS(4, 1, 1) void collectives(global int *o) { /* OUT 2061 2061 2161 2361 */
  int me = get_local_id(0);
  int sum = work_group_reduce_add(me), before = work_group_scan_exclusive_add(me), third = work_group_broadcast(me, 2);
  int some = work_group_any(me) != 0, every = !!work_group_all(me);
  o[get_global_linear_id()] = third * 1000 + before * 100 + sum * 10 + some - every;
}
GROUPS(4, 1, 1) void any_as_number(global int *o) { o[get_global_id(0)] = work_group_any(get_local_id(0)); } /* WARN "does not settle" */
GROUPS(4, 1, 1) void any_in_variable(global int *o) { int a = work_group_any(get_local_id(0)); if (a) o[get_global_id(0)] = 1; } /* OUT 1 1 1 1 */
GROUPS(4, 1, 1) void fetch(global atomic_int *o) { atomic_fetch_add(o, 2); } /* OUT 16 */
GROUPS(4, 1, 1) void narrow_scope(global atomic_int *o) {
  atomic_fetch_add_explicit(o, 2, memory_order_relaxed, memory_scope_work_group); /* UB not-modelled "scope" */
}
kernel void private_atomic(global int *o) { atomic_int x; atomic_store(&x, 1); } /* UB aliasing "private memory" */
kernel void strong(global atomic_int *o) { int e = 1; atomic_compare_exchange_strong(o, &e, 5); atomic_compare_exchange_strong(o, &e, 6); } /* OUT 6 */
kernel void weak(global atomic_int *o) { int e = 0; atomic_compare_exchange_weak(o, &e, 5); } /* UB ambiguous "order" */
