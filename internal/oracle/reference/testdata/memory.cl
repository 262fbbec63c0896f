// Uninitialised values, bounds, lifetimes, alignment, aliasing, const and restrict.
typedef struct { char c; int i; } Padded;
typedef struct { int a[2], b; } Row;
typedef struct { int x, y; } Point;
typedef struct { int x, y; } Twin;
typedef union { long l; int i; float f; Padded p; } Mixed;
int identity(int x) { return x; }

kernel void copy_is_harmless(global int *o) { int x, y = x; o[0] = y; o[0] = 1; } /* WARN "uninitialised" */
kernel void struct_copy_is_harmless(global int *o) { Point p, q; p.x = 1; q = p; o[0] = q.x; } /* OUT 1 */
kernel void reaches_output(global int *o) { int w[16]; w[9] = w[9 - 7]; o[0] = w[9]; } /* UB uninitialised "reaches the output" */
kernel void field_reaches_output(global Point *o) { Point p; p.x = 1; *o = p; } /* UB uninitialised "reaches the output" */
kernel void branches(global int *o) { int x; if (x) o[0] = 1; } /* UB uninitialised "branch" */
kernel void switches(global int *o) { int x; switch (x) { default: o[0] = 1; } } /* UB uninitialised "branch" */
kernel void indexes(global int *o) { int x; o[x & 1] = 0; } /* UB uninitialised "address" */
kernel void divides(global int *o) { int x; 1 / (x | 1); } /* UB uninitialised "division" */
kernel void passes_some_lanes(global float2 *o) { float2 v; v.x = 1; o[0] = fmax(v, 0.0f); } /* WARN "some lanes" */
kernel void passes(global int *o) { int x; identity(x); } /* UB uninitialised "passed" */
kernel void masks(global int *o) { int x; o[0] = (x + 1) & 0; } /* UB uninitialised "output" */
kernel void wild(global int *o) { int *p; *p = 1; } /* UB uninitialised "pointer" */
kernel void own_initialiser(global int *o) { for (int i = 0; i < 2; i++) { int x = i ? x : 1; o[0] = x; } } /* UB uninitialised "output" */
kernel void own_list(global int *o) { Point p = {1, p.x}; o[0] = p.y; } /* UB uninitialised "output" */
kernel void next_iteration(global int *o) { for (int i = 0; i < 2; i++) { int x; if (!i) x = 1; o[0] = x; } } /* UB uninitialised "output" */
kernel void bypassed(global int *o) { goto end; int x = 1; end: o[0] = x; } /* UB uninitialised "output" */
kernel void bypassed_by_case(global int *o) { switch (o[0]) { int x = 1; default: o[0] = x; } } /* UB uninitialised "output" */
kernel void fourth_lane(global int *o) { int3 v = 1; o[0] = v.hi.y; } /* UB uninitialised "output" */
kernel void beyond_member(global long *o) { Mixed m; m.l = 0; m.i = 1; o[0] = m.l; } /* UB uninitialised "output" */
kernel void beyond_initialiser(global long *o) { Mixed m = {.i = 1}; o[0] = m.l; } /* UB uninitialised "output" */
kernel void padding(global int *o) { Mixed m; m.l = 0; m.p.c = 1; o[0] = m.i; } /* UB uninitialised "output" */
GROUPS(1, 1, 1) void stale_local(global int *o) {
  local int l;
  if (get_group_id(0)) o[0] = l; /* UB uninitialised "output" */
  l = 1;
}

kernel void past_buffer(global int *o) { o[32] = 1; } /* UB out-of-bounds "argument 0" */
kernel void before_buffer(global int *o) { o[-1] = 1; } /* UB out-of-bounds "offset -4" */
kernel void past_row(global int *o) { int m[2][2] = {0}; o[0] = m[0][2]; } /* UB out-of-bounds "index 2" */
kernel void past_member(global int *o) { Row r = {0}; int *p = r.a; o[0] = p[2]; } /* UB out-of-bounds "part of 'r'" */
kernel void past_vector(global int *o) { int3 v = 0; o[0] = v[o[0] + 3]; } /* UB out-of-bounds "index 3" */
kernel void leaves_and_returns(global int *o) { *(o - 1 + 1) = 1; } /* WARN "leaves its array" */
kernel void leaves_at_the_end(global int *o) { int a[4] = {0}; for (int *p = a; p < a + 4; p += 3) o[0] = *p; } /* WARN "leaves its array" */
kernel void leaves_an_array_and_returns(global int *o) { int a[2] = {0}, *p = a - 1; o[0] = p[1]; } /* UB out-of-bounds "had left" */
kernel void leaves_and_is_used(global int *o) { global int *p = o + 40; *p = 1; } /* UB out-of-bounds "offset 160" */
kernel void wraps(global int *o) { o[(size_t)1 << 62] = 1; } /* UB out-of-bounds "argument 0" */
kernel void wide_load(global int *o) { o[0] = vload4(0, o + 29).x; } /* UB out-of-bounds "16 bytes" */
kernel void null_store(global int *o) { int *p = 0; *p = 1; } /* UB null "null" */
kernel void null_arithmetic(global int *o) { int *p = 0; p += o[0]; } /* UB null "null" */
kernel void zeroed_pointer(global int *o) { int *a[2] = {0}; o[0] = *a[1]; } /* UB null "null" */

int *escape(int x) { int *p = &x; return p; }
kernel void returned(global int *o) { o[0] = *escape(1); } /* UB dangling "'x'" */
kernel void left_block(global int *o) { int *p; { int x = 1; p = &x; } o[0] = p != 0; } /* UB dangling "'x'" */
kernel void last_iteration(global int *o) { int *p = 0; for (int i = 0; i < 2; i++) { int x = 1; if (p) o[0] = *p; p = &x; } } /* UB dangling "'x'" */
kernel void literal_ended(global int *o) { int *p; if (!o[0]) p = &(int){1}; o[0] = *p; } /* UB dangling "literal" */

kernel void odd_address(global char *o) { *(global int *)(o + 1) = 1; } /* UB misaligned "offset 1" */
kernel void wider_scratch(global int *o, local char *s) { *(local int *)s = 1; o[0] = *(local int *)s; } /* WARN "more alignment" */
kernel void char_array(global int *o) { int a[4] = {0}; o[0] = ((int4 *)a)->x; } /* UB misaligned "aligned to 4" */
kernel void packed_member(global int *o) {
  struct __attribute__((packed)) { char c; int i; } s = {0};
  int *p = &s.i; o[0] = *p; /* UB misaligned "alignment 4" */
}

kernel void declared_type(global int *o) { float f = 1; o[0] = *(int *)&f; } /* UB aliasing "declared as float" */
kernel void other_struct(global int *o) { Point p = {0}; o[0] = ((Twin *)&p)->x; } /* UB aliasing "accessed as Twin" */
kernel void stored_type(global int *o) { o[1] = 1; o[0] = ((global short *)o)[2]; } /* UB aliasing "stored as int" */
kernel void retyped(global int *o) { o[0] = 1; *(global float *)o = 2; } /* UB not-modelled "reorder" */
kernel void two_views(global Point *o) { o->x = 1; ((global Twin *)o)->x = 2; } /* UB not-modelled "both as" */
kernel void member_pointer(global int *o) { Mixed m = {.f = 1}; int *p = &m.i; o[0] = *p; } /* UB aliasing "stored as float" */
kernel void pointer_type(global int *o) { int x, *p = &x; o[0] = *(void **)&p != 0; } /* UB aliasing "declared as" */
kernel void bad_bool(global int *o) { bool b; *(char *)&b = 2; o[0] = b; } /* UB aliasing "bool" */
kernel void overlap(global int *o) {
  union { Point p; struct { int pad; Point q; } s; } u = {.s = {0}};
  u.s.q = u.p; /* UB aliasing "overlap" */
}
kernel void drops_volatile(global int *o) { volatile int v = 1; o[0] = *(int *)&v; } /* WARN "volatile" */

kernel void const_object(global int *o) { const int c = 1; *(int *)&c = 2; } /* UB const-write "'c'" */
kernel void const_member(global int *o) { struct { int a; const int b; } s = {0}; *(int *)&s.b = 2; } /* UB const-write "const part" */
kernel void const_pointee(global int *o) { const global int *p = o; *(global int *)p = 2; } /* OUT 2 */

kernel void orders(global int *o) { int a, b; o[0] = &a < &b; } /* UB ambiguous "different objects" */
kernel void neighbours(global int *o) { int a, b; o[0] = &a + 1 == &b; } /* UB ambiguous "neighbours" */
kernel void merged(global int *o) { constant char *a = "x", *b = "x"; o[0] = a == b; } /* UB ambiguous "share" */
kernel void address(global long *o) { o[0] = (size_t)o; } /* UB ambiguous "address" */
kernel void address_in_union(global long *o) { union { int *p; long l; } u = {0}; o[0] = u.l; } /* UB ambiguous "address" */
kernel void pointer_size(global int *o) { o[0] = sizeof(struct { int *p; }); } /* WARN "private or local pointer" */
kernel void member_offset(global int *o) { o[0] = (size_t)&((Point *)0)->y; } /* UB not-modelled "offset of a member" */
kernel void from_number(global int *o) { *(global int *)(size_t)o = 1; } /* UB not-modelled "made from a number" */

void copy(global int *restrict to, global const int *restrict from) {
  *to = *from + 1; /* UB(overlapping) restrict "both through" */
}
void both_read(global int *o, global int *restrict a, global int *restrict b) { *o = *a + *b; }
void forward(global int *restrict p) { copy(p, p + 1); p[1] = *p; }
kernel void overlapping(global int *o) { copy(o, o); }
kernel void disjoint(global int *o) { copy(o, o + 1); copy(o + 1, o); both_read(o + 2, o, o); forward(o + 3); } /* OUT 1 2 2 1 1 */
kernel void restrict_variable(global int *o) { global int *restrict p = o; *p = 1; o[1] = o[0]; } /* UB restrict "'p'" */
kernel void restrict_ended(global int *o) { { global int *restrict p = o; *p++ = 1; p = p + 1; *p = 2; } o[1] = o[0]; } /* OUT 1 1 2 */
