#define BY(n) __attribute__((intel_reqd_sub_group_size(n)))
#define ME get_sub_group_local_id()
#define OUT o[get_global_id(0)]

GROUPS(6, 1, 1) BY(4) void ids(global int *o) { /* OUT 2400 2401 2402 2403 2210 2211 */
  OUT = get_num_sub_groups() * 1000 + get_sub_group_size() * 100 + get_sub_group_id() * 10 + ME;
}
GROUPS(8, 1, 1) BY(4) void scans(global int *o) { /* OUT 600 600 601 603 2200 2204 2209 2215 */
  int x = get_local_id(0);
  OUT = sub_group_reduce_add(x) * 100 + sub_group_scan_exclusive_add(x);
}
GROUPS(4, 1, 1) BY(4) void exact_sum(global float *o) { OUT = sub_group_reduce_add(ME + 0.5f); } /* OUT 8 8 */
GROUPS(4, 1, 1) BY(4) void sum_in_any_order(global float *o) { OUT = sub_group_reduce_add(ME ? 1.0f : 1e9f); } /* OUT ~1e+09 */
GROUPS(4, 1, 1) BY(4) void shuffles(global int *o) { /* OUT 312 203 130 21 */
  OUT = sub_group_shuffle(ME, 3 - ME) * 100 + sub_group_shuffle_xor(ME, 1) * 10 + sub_group_rotate(ME, 2);
}
GROUPS(4, 1, 1) BY(4) void two_sources(global int *o) { OUT = intel_sub_group_shuffle_down(ME, ME + 10, 3); } /* OUT 3 10 11 12 */
GROUPS(4, 1, 1) BY(4) void tree(global float *o) { /* OUT 3 3 */
  float x = ME;
  for (uint d = 2; d > 0; d /= 2) x = fmax(x, sub_group_shuffle_down(x, d));
  if (ME == 0) o[get_group_id(0)] = x;
}
GROUPS(4, 1, 1) BY(4) void past_the_end(global int *o) { OUT = sub_group_shuffle_down(ME, 1); } /* WARN "does not settle" */
GROUPS(4, 1, 1) BY(4) void active(global int *o) { /* OUT 1505 1510 1505 1510 */
  uint inside;
  if (ME & 1) inside = sub_group_ballot(1).x; else inside = sub_group_ballot(1).x;
  OUT = sub_group_ballot(1).x * 100 + inside;
}
GROUPS(4, 1, 1) BY(4) void uneven_loop(global int *o) { /* OUT 400 403 405 406 */
  int n = 0;
  for (uint i = 0; i < ME; i++) n += sub_group_non_uniform_reduce_add(1);
  OUT = sub_group_reduce_add(100) + n;
}
GROUPS(4, 1, 1) BY(4) void on_the_way_out(global int *o) {
  for (uint i = 0;; i++) if (i == ME) { OUT = sub_group_ballot(1).x; break; } /* UB not-modelled "leave open" */
}
GROUPS(4, 1, 1) BY(4) void some_stay_away(global int *o) { if (ME) OUT = sub_group_reduce_add(1); } /* UB divergence "only 3 of the 4" */
GROUPS(8, 1, 1) BY(4) void one_sub_group(global int *o) { if (get_sub_group_id()) OUT = sub_group_reduce_add(1); } /* OUT 0 0 0 0 4 4 */
GROUPS(4, 1, 1) BY(4) void varying_source(global int *o) { OUT = sub_group_broadcast(1, ME); } /* UB divergence "different arguments" */
GROUPS(4, 1, 1) BY(4) void barrier_or_sum(global int *o) {
  if (ME) barrier(0); else OUT = sub_group_reduce_add(1); /* UB divergence "only 1 of the 4" */
}
GROUPS(8, 1, 1) BY(4) void handover(global int *o) { /* OUT 1 0 3 2 5 4 */
  local int l[8]; int i = get_local_id(0);
  l[i] = i; sub_group_barrier(CLK_LOCAL_MEM_FENCE); OUT = l[i ^ 1];
}
GROUPS(8, 1, 1) BY(4) void handover_too_far(global int *o) {
  local int l[8]; int i = get_local_id(0);
  l[i] = i; sub_group_barrier(CLK_LOCAL_MEM_FENCE); OUT = l[i ^ 4]; /* UB race "no barrier" */
}
GROUPS(8, 1, 1) BY(4) void read_by_two(global int *o) {
  local int l; if (get_local_id(0) == 0) l = 1; barrier(CLK_LOCAL_MEM_FENCE);
  OUT = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) l = 2; /* UB race "reads it" */
}
GROUPS(4, 1, 1) BY(4) void wrong_fence(global int *o) {
  local int l[4]; l[ME] = 1; sub_group_barrier(CLK_GLOBAL_MEM_FENCE); OUT = l[ME ^ 1]; /* UB race "CLK_LOCAL" */
}
GROUPS(4, 1, 1) BY(4) void blocks(global uint *o, global uint *in) { /* OUT 4 5 6 7 0 1 2 3 */
  intel_sub_group_block_write2(o + 8 * get_group_id(0), intel_sub_group_block_read2(in).yx);
}
GROUPS(3, 1, 1) BY(4) void partial_block(global uint *o) { intel_sub_group_block_read(o); } /* UB divergence "only 3 of 4" */
GROUPS(8, 1, 1) void any_size(global int *o) { OUT = sub_group_reduce_add(1) == get_sub_group_size(); } /* OUT 1 1 1 */
GROUPS(8, 1, 1) void some_size(global int *o) { OUT = sub_group_reduce_add(1); } /* WARN "judged with sub-groups of 32" */
kernel void packed_products(global int *o) { /* OUT -253 2147483647 -3 240 */
  o[0] = dot_4x8packed_su_int(0x02ff, 0x01ff); o[1] = dot_acc_sat((char4)(1), (char4)(1), INT_MAX);
  o[2] = bitfield_extract_signed(0xd0, 4, 4); o[3] = bitfield_insert(0, -1, 4, 4);
}
