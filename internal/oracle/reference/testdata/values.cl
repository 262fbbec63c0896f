// Defined kernels, for their values.
typedef struct { char c; int i; short s[3]; } Padded;
typedef struct __attribute__((packed)) { char c; int i; long l; } Packed;
typedef union { int i; uchar b[4]; float f; short half_of_it; } Word;
typedef struct { int tag; union { int a; struct { short lo, hi; }; }; } Tagged;
constant int table[] = {5, [3] = 8, 9};
constant int *constant last = &table[4];
constant char text[] = "ab";
enum colour { RED, GREEN = 5, BLUE };

kernel void promotions(global int *o) { /* OUT 512 0 -128 255 1 -1 2 */
  uchar u = 255; char c = 127; uchar2 v = (uchar2)(1);
  o[0] = (uchar)1 << 9; o[1] = ++u; o[2] = ++c; o[3] = --u; o[4] = -1 < 1; o[5] = ((int2)(1) > 0).x; o[6] = (v << 9).y;
}
kernel void increments(global int *o) { /* OUT 3 5 5 1 2 7 1 */
  int i = 3; bool b = 1;
  o[0] = i++; o[1] = ++i; o[2] = i; global int *p = o + 3; *p++ = 1; *p = 1; (*p)++; p[1] += 7; o[6] = b += 2;
}
kernel void statics(global int *o) { /* OUT 5 0 8 9 98 0 6 121 */
  o[0] = table[0]; o[1] = table[1]; o[2] = table[3]; o[3] = *last; o[4] = text[1]; o[5] = text[2]; o[6] = BLUE; o[7] = "xy"[1];
}
kernel void swizzles(global int4 *o) { /* OUT 2 1 3 4 4 3 1 2 9 0 0 7 5 5 5 3 */
  int4 v = (int4)(1, 2, 3, 4);
  v.yx = v.xy; o[0] = v;
  v.wzyx = v; o[1] = v;
  o[2].s30 = (int2)(7, 9);
  v.x = v.y = v.z = 5; v.hi.y++; o[3] = v;
}
kernel void vector_index(global int *o) { /* OUT 3 9 4 */
  int4 v = (int4)(1, 2, 3, 4); int i = o[0] + 2;
  o[0] = v[i]; v[i] += 6; o[1] = v.z; o[2] = (v + v).yx[o[3]];
}
kernel void three(global int3 *o) { /* OUT 1 2 3 _ 0 5 0 _ 0 0 0 0 */
  o[0] = (int3)(1, 2, 3); o[1].y = 5;
}
kernel void vector_logic(global int4 *o) { /* OUT 1 9 3 9 -1 0 0 0 */
  int4 m = (int4)(-1, 1, INT_MIN, 0);
  o[0] = m ? (int4)(1, 2, 3, 4) : 9; o[1] = m && (int4)(1, 0, 0, 1);
}
Padded swap(Padded p) { short t = p.s[0]; p.s[0] = p.s[2]; p.s[2] = t; return p; }
kernel void by_value(global int *o) { /* OUT 3 5 3 2 0 */
  Padded a = {1, 2, {3, 4, 5}}, b = swap(a), z = {.c = 1};
  o[0] = a.s[0]; o[1] = b.s[0]; o[2] = swap(swap(a)).s[0]; o[3] = (o[9] ? z : b).i; o[4] = z.s[2];
}
kernel void padding_is_free(global int *o) { /* OUT _ 2 262147 _ */
  *(global Padded *)o = (Padded){1, 2, {3, 4, 5}};
}
kernel void packed(global long *o) { /* OUT 13 -2 3 */
  Packed p[2] = {{1, 2, 3}, {4, -2, 3}}, *q = p + 1;
  o[0] = sizeof(Packed); o[1] = q->i; o[2] = q->l;
}
kernel void punning(global int *o) { /* OUT 1065353216 63 2 4 */
  Word w; w.f = 1.0f; o[0] = w.i; o[1] = w.b[3];
  Tagged t = {.a = 0x20001}; o[2] = t.hi;
  int x = 0x01020304; o[3] = *(uchar *)&x;
}
kernel void vector_as_lanes(global int *o) { /* OUT 3 7 */
  int4 v = (int4)(1, 2, 3, 4); o[0] = ((int *)&v)[2];
  ((global uint2 *)o)[1] = 7; o[1] = o[3];
}
kernel void first_member(global int *o) { /* OUT 2 */
  Padded p = {1, 2}; void *v = &p.c; o[0] = ((Padded *)v)->i;
}
kernel void switches(global int *o) { /* OUT 11 10 100 7 100 */
  for (int i = 0; i < 5; i++) {
    switch (i) {
    case 0: o[i] += 1;
    case 1: o[i] += 10; break;
    default: o[i] = 100; continue;
    case 3: if (0) { case 9: o[i] = 1; } else o[i] = 7;
    }
  }
}
kernel void duff(global int *o) { /* OUT 7 */
  int n = 3;
  switch (7 % 3) { case 0: do { o[0]++; case 2: o[0]++; case 1: o[0]++; } while (--n); }
}
kernel void gotos(global int *o) { /* OUT 3 2 1 4 */
  int i = 0;
  goto inside;
  for (i = 9; i < 3; i++) { o[1]++; inside: o[0]++; }
  if (o[0]) goto other; else { o[2] = 5; other: o[2]++; }
again:
  if (++o[3] < 4) goto again;
}
kernel void statement_expressions(global int *o) { /* OUT 6 3 0 */
  o[0] = ({ int t = 2; t * 3; });
  for (;;) o[1] += ({ if (o[1] == 3) break; 1; });
  o[2] = ({ if (o[0]) return; 1; });
}
int add(int a, int b) { return a + b; }
int4 twice(int4 v) { return v + v; }
kernel void nested_calls(global int *o) { /* OUT 10 6 */
  o[0] = add(add(1, 2), add(3, 4)); o[1] = (twice(1) + twice(2)).w;
}
kernel void pointers(global int *o) { /* OUT 3 1 1 0 5 */
  int a[4] = {0}, *p = a + 4, *n = 0, **pp = &p, b;
  o[0] = p - &a[1]; o[1] = p > a; o[2] = !n; o[3] = a + 1 == &b; (*pp)[-1] = 5; o[4] = 3[a];
}
kernel void alignment_bits(global int *o) { /* OUT 4 */ o[0] = (size_t)(o + 1) & 15; }
kernel void loads(global int *o, global int *in) { /* OUT 0 0 0 4 5 6 15360 */
  vstore3(vload3(1, in + 1), 1, o); vstore_half(1.0f, 12, (global half *)o);
}
kernel void half_padding(global ushort *o) { vstorea_half3((float3)(1), 0, (global half *)o); } /* OUT 15360 15360 15360 _ 0 */
kernel void out_parameters(global int *o) { /* OUT 4 1 */ o[1] = frexp(8.0f, o) == 0.5f; }
kernel void by_value_argument(global int *o, Padded p, int2 v) { /* OUT 1 1 */ o[0] = p.i; o[1] = v.y; }
GROUPS(2, 2, 2) void ids(global int *o) { /* OUT 0 1 10 11 2 3 12 13 4 */
  int i = get_global_id(0) + get_global_size(0) * (get_global_id(1) + 2 * get_global_id(2));
  o[i] = get_local_id(0) + 2 * get_local_id(1) + 4 * get_local_id(2) + 10 * get_group_id(0);
}
