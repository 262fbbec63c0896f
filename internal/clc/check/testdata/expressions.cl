struct pair { int a; const int b; };
struct plain { int a; };
struct later;
constant int limit = 3;
void nothing(void) {}
int twice(int x) { return 2 * x; }

kernel void k(global int *g, local int *l, constant int *c, global half *h, global void *raw) {
  int i = 0, a[4], *p = a;
  const int fixed = 1;
  float f = 0;
  int4 v = 0;
  uint4 u = 0;
  char4 small = 0;
  float4 r = 0;
  float3 three = 0;
  int8 eight = 0;
  struct pair s = {0, 0};
  struct plain q = {0};

  i = j; /* ERROR "undeclared identifier 'j'" */
  i = thrice(i); /* INVALID "undeclared function 'thrice'" */
  f = sqrtf(f); /* INVALID "Write 'sqrt'" */
  i = threadIdx.x; /* ERROR "get_local_id(0)" */
  i = __nv_popc(i); /* UNSUPPORTED "'__nv_popc'" */
  i = __VENDOR_WAVE_SIZE__; /* UNSUPPORTED "__VENDOR_WAVE_SIZE__" */
  i = twice; /* INVALID "can only be called" */
  i = __builtin_add_overflow; /* INVALID "can only be called" */
  i = twice(1, 2); /* ERROR "takes 1, not 2" */
  i = i(1); /* ERROR "not a function" */
  i = nothing(); /* ERROR "'void' cannot be converted" */
  i = twice(v); /* ERROR "Pick one component" */

  v = u; /* ERROR "convert_int4(x)" */
  v = (int4)r; /* ERROR "as_int4(x)" */
  v = v + u; /* ERROR "cannot be mixed" */
  small = small + 1; /* ERROR "outranks" */
  v = v + 1u; /* ERROR "outranks" */
  r = r * 2.0; /* ERROR "(float)x" */
  u = u + 1, small = small << 1, r = r * 2, v = r < 1;
  v = 1 << v; /* ERROR "cannot be shifted" */
  i += v; /* ERROR "'+=' cannot be applied" */
  v = (int4)(1, 2, 3); /* ERROR "needs 4 components, not 3" */
  v = (int4)(u.xy, 1, 2); /* ERROR "convert_int2" */
  v = (int4)(a); /* ERROR "cannot be cast" unlike clang */
  v = (int4)(v.xy, f, 1).wzyx;
  v = true; /* UNMODELLED "true becomes 1 or -1" */
  v = (int4)(true); /* UNMODELLED "true becomes 1 or -1" */
  i = three.w; /* ERROR "no component 'w'" */
  i = v.xs0; /* ERROR "no component" */
  eight.s01234; /* ERROR "no vector has 5" */
  i = eight.x; /* UNPORTABLE "up to four" */
  i = v.r; /* UNPORTABLE "3.0" */
  i = v[1]; /* UNPORTABLE "indexing a vector" */
  v.xx = 1; /* ERROR "repeats a component" */
  p = &v.x; /* ERROR "has no address" */
  three.hi = three.even;
  if (v) i = 1; /* ERROR "any() or all()" */
  v = f ? v : v; /* INVALID "floating-point type" */
  v = v ? 1 : 2;
  r = small ? r : r; /* ERROR "number or width" */
  r++; /* ERROR "'++' cannot be applied" */
  f++; /* UNPORTABLE "floating-point" */

  f = f % 2; /* ERROR "fmod" */
  i = ~f; /* ERROR "'~' cannot be applied" */
  i = s + 1; /* ERROR "'+' cannot be applied" */
  i = *i; /* ERROR "'*' cannot be applied" */
  i = i[0]; /* ERROR "cannot be indexed" */
  i = a[f]; /* ERROR "must be an integer" */
  i = 2[a];
  i = s.c; /* ERROR "no member 'c'" */
  i = s->a; /* ERROR "Write '.'" */
  i = (&s).a; /* ERROR "Write '->'" */
  i = i ? s : 1; /* ERROR "incompatible types" */
  q = (struct plain)q; /* UNPORTABLE "cast to a struct" */
  q = (struct plain){.a = i};
  q = s; /* ERROR "cannot be converted" */
  i = sizeof(struct later); /* ERROR "incomplete" */
  i = sizeof(void); /* ERROR "incomplete" */
  i = vec_step(s); /* ERROR "scalar or a vector" */
  i = ({ int t = i; t + 1; }); /* UNPORTABLE "statement expressions" */
  i = i ?: 1; /* UNPORTABLE "middle operand" */
  f = f ?: 1; /* INVALID "floating-point type" */
  i = _Generic(f, int: 1, default: 2); /* UNPORTABLE "_Generic" */
  i = _Generic(f, int: 1); /* ERROR "no arm for 'float'" */
  i = _Generic(i, int: 1, signed: 2); /* INVALID "already has an arm" */
  i = _Generic(i, default: 1, default: 2); /* ERROR "already has a default" */

  i = 0 < i < 2; /* UNPORTABLE "chain of comparisons" */
  i = (0 < i) < 2;
  i = (twice)(1); /* UNPORTABLE "in parentheses" unlike clang */
  p = (int[]){1, 2}; /* UNPORTABLE "temporary" unlike clang */
  event_t e = 0; e = 0; /* INVALID "only an event" */
  atom_add(g, 1); /* UNPORTABLE "not enabled" */

  1 = i; /* ERROR "cannot be assigned to" */
  a = p; /* ERROR "an array cannot be assigned" */
  fixed = 2; /* ERROR "is const" */
  s = s; /* ERROR "is const" */
  *c = 1; /* ERROR "constant memory" */
  p = &1; /* ERROR "no address" */
  f = *h; /* INVALID "cl_khr_fp16" */

  p = g; /* ERROR "changes the address space" */
  p = (int *)g; /* ERROR "(global int *)" */
  i = g == l; /* ERROR "different address spaces" */
  i = g - (global char *)g; /* ERROR "'-' cannot be applied" */
  p = p + p; /* ERROR "'+' cannot be applied" */
  p = i; /* INVALID "add a cast" */
  p = (4, 0); /* INVALID "add a cast" */
  p = (int)(1.0f - 1); /* INVALID "add a cast" */
  i = p; /* INVALID "add a cast" */
  f = (float)p; /* ERROR "cannot be cast" */
  p = &f; /* UNPORTABLE "incompatible" */
  p = &fixed; /* UNPORTABLE "discards 'const'" */
  i = p == 1; /* UNPORTABLE "mixed with an integer" */
  g = NULL; /* UNPORTABLE "NULL" */
  g = raw, raw = g, g = 0, l = (void *)0, i = !p || g != 1 - 1;
  raw++; /* UNMODELLED "pointer to void" */

  i = 09; /* ERROR "not a valid integer" */
  i = 1uu; /* ERROR "not a valid integer" */
  i = 0x1ffffffffffffffff; /* INVALID "too large" unlike clang */
  f = 1.0.0; /* ERROR "not a valid floating" */
  f = 1f; /* ERROR "not a valid integer" */
  f = 1.0L; /* UNSUPPORTED "long double" */
  i = ''; /* INVALID "empty character" */
  i = 0b101; /* UNPORTABLE "binary" */
  i = i * 0x9e3779b97f4a7c15ULL + 1; /* UNPORTABLE "long long" */
  i = i * 0x9e3779b97f4a7c15ULL >> 32; /* UNMODELLED "long long" */
}
