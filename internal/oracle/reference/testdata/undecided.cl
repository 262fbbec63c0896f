// What an inexact value decides is free, and the rest is judged. TWO may be a little more or less than 2.
#define TWO sqrt(4.0f + o[31])
#define UNSURE (TWO > 2)

int sign_of(float x) { if (x > 0) return 1; return -1; }
int always_five(float x) { if (x > 0) return 5; return 5; }

kernel void as_value(global int *o) { o[0] = UNSURE; o[1] = (int)TWO; o[2] = as_int(TWO); o[3] = 7; } /* VALUES _ _ _ 7 */
kernel void nothing_left(global int *o) { if (UNSURE) o[0] = 1; } /* UB inexact "inexact" */
kernel void one_arm(global int *o) { if (UNSURE) o[0] = 1; o[1] = 7; } /* VALUES _ 7 */
kernel void two_arms(global int *o) { if (UNSURE) o[0] = 1; else o[1] = o[0]; o[2] = 7; } /* VALUES _ _ 7 */
kernel void written_again(global int *o) { if (UNSURE) o[0] = 1; o[0] = 7; } /* VALUES 7 */
kernel void arms_agree(global int *o) { int a, b = 1; if (UNSURE) a = 7; else a = 6 + b; o[0] = a; } /* OUT 7 */
kernel void arms_differ(global int *o) { int a = 1, b = 1; if (UNSURE) a = 2; else b = a; o[0] = a; o[1] = b; } /* VALUES _ 1 */
kernel void chosen_float(global float *o) { o[0] = UNSURE ? 2.0f : TWO; } /* OUT ~2 */
kernel void chosen_vector(global int *o) { vstore2(UNSURE ? (int2)(1, 2) : (int2)(1, 3), 0, o); } /* VALUES 1 _ */
kernel void logical(global int *o) { o[0] = UNSURE || 1; o[1] = UNSURE && 0; o[2] = UNSURE && (o[3] = 1); } /* VALUES 1 0 _ _ */
kernel void in_calls(global int *o) { o[0] = sign_of(TWO - 2); o[1] = always_five(TWO - 2); } /* VALUES _ 5 */
kernel void early_return(global int *o) { o[0] = 7; if (UNSURE) return; o[1] = 1; } /* VALUES 7 _ */
kernel void late_return(global int *o) { o[0] = 7; if (UNSURE) o[1] = 1; else return; o[2] = 1; } /* VALUES 7 _ _ */
kernel void loop_count(global int *o) { int i = 0; while (i < 5 && UNSURE) o[1 + i++] = 1; o[0] = i; o[6] = 7; } /* VALUES _ _ _ _ _ _ 7 */
kernel void skipped_turn(global int *o) { /* VALUES 1 _ 1 3 */
  int i;
  for (i = 0; i < 3; i++) { if (i == 1 && UNSURE) continue; o[i] = 1; }
  o[3] = i;
}
kernel void break_or_return(global int *o) { /* VALUES 7 _ _ */
  o[0] = 7;
  for (;;) { if (UNSURE) break; o[1] = 1; return; }
  o[2] = 1;
}
kernel void out_of_switch(global int *o) { switch (o[0]) { case 0: if (UNSURE) break; o[0] = 1; } o[1] = 7; } /* VALUES _ 7 */
kernel void infinite_bound(global float *o) { o[0] = min(INFINITY, o[1]); o[1] = 7; } /* VALUES _ 7 */

kernel void likely_fault(global int *o) { if (!UNSURE) o[40] = 1; } /* UB out-of-bounds "offset 160" */
kernel void unlikely_fault(global int *o) { o[0] = 7; if (UNSURE) o[40] = 1; } /* UB inexact "inexact" */
kernel void still_uninitialised(global int *o) { int u; o[0] = UNSURE; o[1] = u; } /* UB uninitialised "output" */
kernel void as_index(global int *o) { o[5] = 7; o[(int)TWO] = 1; } /* UB inexact "conversion" */
kernel void never_sure(global int *o) { o[0] = 7; while (UNSURE) {} } /* UB inexact "inexact" */
kernel void jumps(global int *o) { o[0] = 7; if (UNSURE) goto end; o[1] = 1; end:; } /* UB inexact "inexact" */
kernel void counts(global int *o) { o[0] = 7; if (UNSURE) atomic_inc(o + 1); } /* UB inexact "inexact" */
GROUPS(2, 1, 1) void waits(global int *o) { o[get_global_id(0)] = 7; if (UNSURE) barrier(CLK_LOCAL_MEM_FENCE); } /* UB inexact "inexact" */
