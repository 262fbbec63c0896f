// Arithmetic, sequencing, and calls.
int bump(global int *p) { return ++*p; }
int peek(global int *p) { return *p; }
int pair(int a, int b) { return a * 10 + b; }
int scratch(int x) { int a[2] = {x, x}; a[0]++; return a[0] + a[1]; }
int set(int *p) { *p = 7; return 1; }
int maybe(int x) { if (x) return 1; }

kernel void overflow(global int *o) { o[0] = INT_MAX - o[0] + 1; } /* UB arithmetic "overflow in 2147483647 + 1" */
kernel void promoted_overflow(global int *o) { ushort u = 65535; u *= u; } /* UB arithmetic "overflow" */
kernel void increment_overflow(global int *o) { int i = INT_MAX; i++; } /* UB arithmetic "overflow" */
kernel void lane_overflow(global int *o) { char2 v = 127; v++; } /* UB arithmetic "overflow" */
kernel void negation(global int *o) { int i = INT_MIN; o[0] = -i; } /* UB arithmetic "overflow" */
kernel void by_zero(global int *o) { o[0] = 1 % o[0]; } /* UB arithmetic "division by zero" */
kernel void unreached_by_zero(global int *o) { o[0] = o[0] ? 1 / 0 : 2; } /* OUT 2 */
kernel void too_large(global int *o) { float f = 3e9f; o[0] = f; } /* UB arithmetic "does not fit" */
kernel void domain(global int *o) { o[0] = clamp(o[0], 2, 1); } /* UB arithmetic "domain in clamp" */

kernel void twice(global int *o) { int i = 0; o[0] = i++ + i++; } /* UB unsequenced "'i'" */
kernel void self(global int *o) { int i = 0; i = i++; } /* UB unsequenced "'i'" */
kernel void last_operand(global int *o) { int i = 0; i = !o[0] && i++; } /* UB unsequenced "'i'" */
kernel void index_and_value(global int *o) { int i = 0; o[i] = i++; } /* UB unsequenced "'i'" */
kernel void compound(global int *o) { int i = 0; i += (i = 1, 2); } /* UB unsequenced "'i'" */
kernel void arguments(global int *o) { int i = 0; pair(i++, i); } /* UB unsequenced "'i'" */
kernel void list(global int *o) { int i = 0, a[2] = {i++, i++}; } /* UB unsequenced "'i'" */
kernel void lanes(global int *o) { int i = 0; int2 v = (int2)(i++, i); } /* UB unsequenced "'i'" */
kernel void vector_arms(global int *o) { int2 v = 0; v ? v++ : 1; } /* UB unsequenced "'v'" */
kernel void in_memory(global int *o) { o[1] = o[0]++ + o[o[2]]; } /* UB unsequenced "argument 0" */
kernel void store_and_effect(global int *o) { o[0] = o[o[2]]++; } /* UB unsequenced "argument 0" */
kernel void call_and_read(global int *o) { o[1] = *o + bump(o); } /* UB unsequenced "argument 0" */
kernel void two_calls(global int *o) { o[1] = pair(bump(o), peek(o)); } /* UB unsequenced "argument 0" */
kernel void call_and_compound(global int *o) { int x = 0; x += set(&x); } /* UB unsequenced "'x'" */
kernel void call_and_address(global int *o) { o[o[0] + 1] = bump(o); } /* UB unsequenced "argument 0" */
kernel void read_again_then_write(global int *o) { o[1] = *o + (peek(o) + 1, bump(o)); } /* UB unsequenced "argument 0" */
kernel void jump_and_effect(global int *o) { bump(o) + ({ if (!o[9]) return; 1; }); } /* UB unsequenced "jump" */
kernel void sequenced(global int *o) { /* OUT 1 2 1 1 8 3 10 */
  int i = 0, x;
  i = (i++, i); i = pair(0, i++); i = i++ && i; o[0] = i++ ? i - 1 : i;
  o[1] = bump(o + 2) + bump(o + 3);
  x = set(&x); o[4] = scratch(1) + scratch(2) * x;
  o[5] = bump(o + 5) + 2;
  o[6] = o[7] = 10;
}

kernel void falls_off(global int *o) { o[0] = maybe(o[0]); } /* UB missing-return "'maybe'" */
kernel void result_unused(global int *o) { maybe(o[0]); (void)maybe(0); o[0] = maybe(1); } /* OUT 1 */
int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); }
int odd(int n) { return n != 0 && even(n - 1); } /* UB(recursive) recursion "'even'" */
kernel void recursive(global int *o) { if (o[0]) even(2); }
kernel void endless(global int *o) { for (;;) {} } /* UB budget "may never end" */
kernel void endless_goto(global int *o) { again: goto again; } /* UB budget "may never end" */
kernel void breaks_condition(global int *o) { for (;;) while (({ break; 1; })) {} } /* UB not-modelled "condition" */
kernel void prints(global int *o) { printf("%d %s %v2hlf%%\n", 1, "a", (float2)(1)); } /* OUT 0 */
kernel void prints_aside(global int *o) { (void)printf("%d", 1L); } /* WARN "not compared" */
kernel void unused_quotient(global int *o) { int q = 1 / o[0]; o[1] = o[0] ? q : 2; } /* WARN "unspecified" */
kernel void prints_and_asks(global int *o) { if (printf("a") < 0) *o = 1; } /* UB not-modelled "succeeds" */
kernel void prints_badly(global int *o) { printf("%s", 1); } /* UB not-modelled "format" */

int promises(global int *p) __attribute__((pure)); /* UB(impure) not-modelled "pure" */
int promises(global int *p) { return ++*p; }
__attribute__((const)) int keeps(int x) { return x + 1; }
kernel void impure(global int *o) { promises(o); }
kernel void really_const(global int *o) { o[0] = keeps(1); } /* OUT 2 */
