// options: -cl-std=CL2.0
// Memory that atomics and fences order.
#define ID get_global_id(0)
#define CELL(i) ((global atomic_int *)o + (i))
#define RELAXED memory_order_relaxed
#define FENCE(order, scope) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_##order, memory_scope_##scope)

GROUPS(4, 1, 1) void lock(global int *o) { /* VALUES 28 0 */
  while (atomic_exchange_explicit(CELL(1), 1, memory_order_acquire)) {}
  o[0] += ID;
  atomic_store_explicit(CELL(1), 0, memory_order_release);
}
GROUPS(4, 1, 1) void lock_spins(global int *o) {
  for (int free = 0; !atomic_compare_exchange_strong(CELL(1), &free, 1); free = 0) {} /* WARN "wait for one another" */
  o[0]++;
  atomic_store(CELL(1), 0);
}
GROUPS(4, 1, 1) void relaxed_lock(global int *o) {
  while (atomic_exchange_explicit(CELL(1), 1, RELAXED)) {}
  o[0]++; /* UB race "data race" */
  atomic_store_explicit(CELL(1), 0, RELAXED);
}
GROUPS(4, 1, 1) void unlocked_too_soon(global int *o) {
  while (atomic_exchange(CELL(1), 1)) {}
  atomic_store(CELL(1), 0);
  o[0]++; /* UB not-modelled "data race" */
}
GROUPS(2, 1, 1) void message(global int *o) { /* VALUES 42 42 1 */
  if (ID == 1) { o[0] = 42; atomic_store(CELL(2), 1); }
  if (ID == 0) { while (!atomic_load(CELL(2))) {} o[1] = o[0]; }
}
GROUPS(2, 1, 1) void waits_for_later_group(global int *o) {
  if (ID == 3) atomic_store(CELL(0), 1);
  if (ID == 0) while (!atomic_load(CELL(0))) {} /* UB not-modelled "may never run" */
}
#define LAST_GROUP_SUMS(release, acquire) \
  o[2 + ID] = ID; \
  barrier(CLK_GLOBAL_MEM_FENCE); \
  if (get_local_id(0) == 0) { \
    release; \
    if (atomic_fetch_add_explicit(CELL(1), 1, RELAXED) == 1) { acquire; o[0] = o[2] + o[3] + o[4] + o[5]; } \
  }
GROUPS(2, 1, 1) void fenced(global int *o) { LAST_GROUP_SUMS(FENCE(release, device), FENCE(acquire, device)) } /* VALUES 6 2 */
GROUPS(2, 1, 1) void no_acquire(global int *o) { LAST_GROUP_SUMS(FENCE(release, device), ) } /* UB not-modelled "data race" */
GROUPS(2, 1, 1) void narrow_fence(global int *o) { LAST_GROUP_SUMS(FENCE(release, work_group), FENCE(acquire, device)) } /* UB not-modelled "scope" */
GROUPS(2, 1, 1) void no_fence(global int *o) { LAST_GROUP_SUMS(, ) } /* UB race "another group" */
GROUPS(2, 1, 1) void passed_on_by_barrier(global int *o) { /* VALUES 6 2 */
  local int last;
  o[2 + ID] = ID;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) last = atomic_fetch_add(CELL(1), 1);
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  if (last && get_local_id(0) == 1) o[0] = o[2] + o[3] + o[4] + o[5];
}
