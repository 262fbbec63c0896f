// Barriers, races, atomics and async copies.
#define ME get_local_id(0)
#define ID get_global_id(0)
#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE

GROUPS(4, 1, 1) void reverses(global int *o, local int *l) { /* OUT 3 2 1 0 7 6 5 4 */
  l[ME] = ID; barrier(LOCAL); o[ID] = l[3 - ME];
}
GROUPS(4, 1, 1) void global_fence(global int *o) { /* OUT 1 0 3 2 5 */
  o[8 + ID] = ID; barrier(GLOBAL); o[ID] = o[8 + (ID ^ 1)];
}
GROUPS(4, 1, 1) void no_barrier(global int *o, local int *l) { l[ME] = 1; o[ID] = l[0]; } /* UB race "CLK_LOCAL_MEM_FENCE" */
GROUPS(4, 1, 1) void wrong_fence(global int *o) { o[ID] = 1; barrier(LOCAL); o[8 + ID] = o[ID ^ 1]; } /* UB race "CLK_GLOBAL_MEM_FENCE" */
GROUPS(4, 1, 1) void across_groups(global int *o) { o[ID] = 1; barrier(GLOBAL); o[8 + ID] = o[ME]; } /* UB race "another group" */
GROUPS(4, 1, 1) void write_after_reads(global int *o) { int x = o[get_group_id(0)]; barrier(0); if (!ME) o[get_group_id(0)] = 1; } /* UB race "reads" */
GROUPS(4, 1, 1) void early_group_reads(global int *o) { int x = o[0]; barrier(GLOBAL); if (ID == 4) o[0] = 1; } /* UB race "another group" */
GROUPS(4, 1, 1) void different_values(global int *o) { o[0] = ID; } /* UB race "writes" */
GROUPS(4, 1, 1) void same_value(global int *o) { o[0] = 1; } /* WARN "same value" */
GROUPS(4, 1, 1) void same_last_value(global int *o) { if (!ID) o[0] = 2; o[0] = 1; } /* UB race "writes" */
GROUPS(4, 1, 1) void changed_after_same(global int *o) { o[0] = 1; if (ID == 7) o[0] = 2; } /* UB race "writes" */
GROUPS(4, 1, 1) void own_bytes(global char *o) { o[ID] = 1; } /* OUT 1 1 1 1 1 1 1 1 0 */
GROUPS(4, 1, 1) void own_lanes(global int4 *o) { if (ID == 0) o->x = 1; if (ID == 1) o->y = 1; } /* UB race "writes" */
GROUPS(4, 1, 1) void handed_over(global int *o, local int *restrict l) {
  l[ME] = 1; barrier(LOCAL); o[ID] = l[0]; /* UB not-modelled "restrict" */
}
GROUPS(4, 1, 1) void kept_to_itself(global int *restrict o) { o[ID] = 1; barrier(GLOBAL); o[ID]++; } /* OUT 2 2 */
GROUPS(2, 1, 1) void others_private(global int *o) {
  int x = 1; int *local p;
  if (!ME) p = &x;
  barrier(LOCAL); o[ID] = *p; barrier(LOCAL); /* UB dangling "another work-item" */
}

void sync(void) { barrier(LOCAL); } /* UB(two_calls) divergence "different calls" */
GROUPS(4, 1, 1) void first_skips(global int *o) { if (ME) barrier(LOCAL); } /* UB divergence "end without it" */
GROUPS(4, 1, 1) void last_skips(global int *o) { if (ME < 3) barrier(LOCAL); } /* UB divergence "end without it" */
GROUPS(4, 1, 1) void two_barriers(global int *o) { if (ME) barrier(LOCAL); else barrier(LOCAL); } /* UB divergence "wait at another" */
GROUPS(4, 1, 1) void two_calls(global int *o) { if (ME) sync(); else sync(); }
GROUPS(2, 1, 1) void two_iterations(global int *o) { for (int i = 0; i < 2; i++) if (i == ME) barrier(LOCAL); } /* UB divergence "iterations" */
GROUPS(2, 1, 1) void two_laps(global int *o) { int i = 0; top: if (i == ME) barrier(LOCAL); if (++i < 2) goto top; } /* UB divergence "iterations" */
GROUPS(4, 1, 1) void two_flags(global int *o) { barrier(ME ? LOCAL : GLOBAL); } /* UB divergence "arguments" */
int synced(void) { barrier(LOCAL); return 0; }
GROUPS(2, 1, 1) void either_side(global int *o, local int *l) { l[ME] = 1; o[ID] = synced() + l[0]; } /* UB not-modelled "either may come first" */
GROUPS(2, 1, 1) void other_space(global int *o) { o[ID] += synced() + 1; } /* OUT 1 1 */
GROUPS(4, 1, 1) void converges(global int *o) { /* OUT 0 2 4 6 0 0 0 0 */
  if (get_group_id(0)) return;
  for (int i = 0; i < 2; i++) { for (int j = 0; j < ME; j++) o[ID]++; sync(); }
}

GROUPS(4, 1, 1) void commuting(global int *o) { atomic_add(o, ID); atomic_dec(o); atomic_max(o + 1, ID); } /* OUT 20 7 */
GROUPS(4, 1, 1) void own_cell(global int *o) { o[8 + ID] = atomic_xchg(o + ID, 3); } /* OUT 3 3 */
GROUPS(4, 1, 1) void local_sum(global int *o) { /* OUT 6 22 */
  local int sum;
  if (!ME) sum = 0;
  barrier(LOCAL); atomic_add(&sum, ID); barrier(LOCAL);
  if (!ME) o[get_group_id(0)] = sum;
}
GROUPS(4, 1, 1) void tickets(global int *o) { o[1 + ID] = atomic_inc(o); } /* UB ambiguous "order" */
GROUPS(4, 1, 1) void any_ticket(global int *o) { o[1 + atomic_inc(o)] = 1; } /* WARN "orders that were tried" */
GROUPS(4, 1, 1) void last_wins(global int *o) { atomic_xchg(o, ID); } /* UB ambiguous "order" */
GROUPS(4, 1, 1) void mixed(global int *o) { if (ID == 2) atomic_or(o, 1); else atomic_inc(o); } /* UB ambiguous "order" */
GROUPS(4, 1, 1) void interleaved(global int *o) { int a = atomic_inc(o); o[1 + ID] = atomic_inc(o) - a; } /* UB ambiguous "order" */
GROUPS(1, 1, 1) void groups_interleaved(global int *o) { int a = atomic_inc(o); o[1 + ID] = atomic_inc(o) - a; } /* UB ambiguous "order" */
GROUPS(4, 1, 1) void atomic_and_plain(global int *o) { atomic_inc(o); o[1 + ID] = *o; } /* UB race "reads" */
GROUPS(4, 1, 1) void atomic_on_garbage(global int *o) { local int n; atomic_inc(&n); } /* UB uninitialised "atomic" */

GROUPS(2, 1, 1) void copies(global int *o, global int *in, local int *l) { /* OUT 0 0 2 0 1 0 3 */
  event_t e = async_work_group_strided_copy(l, in + get_group_id(0), 2, 2, 0);
  wait_group_events(1, &e);
  e = async_work_group_strided_copy(o + 4 * get_group_id(0), l, 2, 2, 0);
  wait_group_events(1, &e);
}
GROUPS(2, 1, 1) void reads_too_soon(global int *o, global int *in, local int *l) {
  event_t e = async_work_group_copy(l, in, 2, 0);
  o[ID] = l[ME]; /* UB race "before wait_group_events" */
  wait_group_events(1, &e);
}
GROUPS(2, 1, 1) void copies_too_soon(global int *o, local int *l) {
  l[ME] = 1;
  event_t e = async_work_group_copy(o + 2 * get_group_id(0), l, 2, 0); /* UB race "writes" */
  wait_group_events(1, &e);
}
GROUPS(2, 1, 1) void never_waits(global int *o, local int *l) { async_work_group_copy(l, o, 2, 0); } /* UB race "without waiting" */
GROUPS(2, 1, 1) void own_copy(global int *o, local int *l) { async_work_group_copy(l + ME, o, 1, 0); } /* UB divergence "arguments" */
GROUPS(2, 1, 1) void long_copy(global int *o, local int *l) { async_work_group_copy(l, o, 33, 0); } /* UB out-of-bounds "argument 0" */
