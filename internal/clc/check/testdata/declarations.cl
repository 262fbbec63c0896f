int counter; /* ERROR "pass it to the kernel in a buffer" */
global int shared = 1; /* ERROR "must be in the constant address space" */
constant char *name = "k"; /* ERROR "after the '*'" */
constant int unset; /* INVALID "needs an initialiser" */
constant int one = 1;
constant int one = 1; /* ERROR "already defined at k.cl:5:14" */
constant int two = one + 1; /* UNPORTABLE "Clang takes it for one" */
constant int id = get_global_id(0); /* INVALID "must be a constant expression" */
constant int broken = 1 / 0; /* INVALID "must be a constant expression" */
constant int hidden = 1 / (1 - 1); /* INVALID "must be a constant expression" */
constant int guarded = 1 ? 2 : 1 / 0;
constant int cut = (int)&one; /* INVALID "must be a constant expression" */
constant int rounded[(int)2.5f] = {0};
constant int computed[(int)(2.5f * 2)] = {0}; /* INVALID "integer constant expression" */
extern constant int table[];
constant int table[3] = {1, 2, 3};
constant int second = table[1]; /* INVALID "must be a constant expression" */
constant int extra[2] = {1, 2, 3}; /* UNMODELLED "more items" */
constant int outside[2] = {[2] = 1}; /* ERROR "outside the array" */
constant int terse[2] = {[1] 1}; /* UNPORTABLE "without '='" */
constant int none[2] = {}; /* UNPORTABLE "empty initialiser" */
constant int bare[2] = 1; /* ERROR "list in braces" */
constant char exact[2] = "ab";
constant char tight[2] = "abc"; /* UNPORTABLE "too long" */
constant int4 few = {1, 2}; /* ERROR "needs 4 components" */
constant int negative[-1] = {0}; /* ERROR "negative" */
constant int fraction[1.5f] = {0}; /* ERROR "must be an integer" */
constant global int both = 1; /* ERROR "two address spaces" */
constant long short odd = 1; /* ERROR "not a type" */
constant long long wide = 1; /* UNMODELLED "long long" */
constant uint32_t host = 1; /* INVALID "write 'uint'" */
constant quad reserved = 1; /* UNSUPPORTED "'quad'" */
constant number unknown = 1; /* ERROR "unknown type name 'number'" */
constant implicit = 1; /* UNPORTABLE "names no type" */
const sampler_t sampler = CLK_FILTER_LINEAR;
const sampler_t chosen = (1 ? CLK_FILTER_LINEAR : CLK_FILTER_NEAREST) | CLK_ADDRESS_CLAMP | 0;
const sampler_t numbered = 20; /* UNMODELLED "made from a number" */
const sampler_t mixed = CLK_FILTER_NEAREST | 4; /* UNMODELLED "made from a number" */
const sampler_t unfiltered = CLK_ADDRESS_CLAMP; /* UNMODELLED "no filter mode" */
constant int flag = CLK_ADDRESS_CLAMP; /* UNMODELLED "value of CLK_ADDRESS_CLAMP" */

typedef int index;
typedef int index; /* UNPORTABLE "defined again" */
typedef float index; /* ERROR "already declared" */
typedef unsigned int uint; /* UNPORTABLE "defined again" */
typedef int size_t; /* INVALID "built-in type" */
typedef float wide4 __attribute__((ext_vector_type(4))); /* UNPORTABLE "ext_vector_type" */
typedef int gnu4 __attribute__((vector_size(16))); /* UNSUPPORTED "vector_size" */

struct s { int a; };
struct s { int a; }; /* ERROR "already defined" */
union s *wrong(void); /* ERROR "declared as a struct" */
struct twice { int a, a; }; /* ERROR "already a member" */
struct self { struct self inner; }; /* ERROR "incomplete" */
struct bits { int a : 3; }; /* INVALID "bit-fields" */
struct placed { global int a; }; /* INVALID "address space" */
struct inner { union { int a; float b; }; }; /* UNPORTABLE "anonymous" */
struct crooked { int a __attribute__((aligned(3))); }; /* INVALID "power of two" */
struct holder { global int *p; };
enum e { a, a }; /* ERROR "already declared" */
#pragma pack(1) /* UNMODELLED "#pragma pack" */

int f(int x);
int f(float x); /* ERROR "another type" */
static int f(int x); /* ERROR "without 'static'" */
int f(int x) { return x; }
int f(int x) { return x; } /* ERROR "already defined" */
int g(int x, int x); /* ERROR "already declared" */
int g(int x) { int x; } /* ERROR "already declared" */
int g(int x, ...); /* INVALID "variable number" */
int g(int (*callback)(int)); /* INVALID "pointers to functions" */
int g(global int x); /* ERROR "is a '*' missing?" */
int g(int x[static 4]); /* UNMODELLED "static" */
int g(int x, y) { return y; } /* UNPORTABLE "names no type" */
int g(int x, number y); /* ERROR "unknown type name 'number'" */
int g(x, y) int x, y; { return y; } /* UNSUPPORTED "old-style" */
int g(half x); /* INVALID "cl_khr_fp16" */
int g(read_write image2d_t i); /* INVALID "CL2.0" */
int g(read_only int i); /* INVALID "only an image" */
int g(int x) { return g(x); } /* UNPORTABLE "recursion" */
inline int g(void) { return 1; } int h(void) { return g(); } /* UNPORTABLE "inline but not static" */
int g(void); int h(void) { return g(); } /* UNPORTABLE "never defined" */
void g(void) { local int x; } /* INVALID "only a kernel" */
__attribute__((reqd_work_group_size(1, 1, 1))) void g(void) {} /* INVALID "only a kernel" */
__attribute__((flatten)) void g(void) {} /* UNPORTABLE "flatten" */
__attribute__((noinline)) void hinted(void) {}
#define OVER __attribute__((overloadable))
OVER int o(int4 x) { return 1; } OVER int o(struct s x) { return o((int4)x.a); } /* UNPORTABLE "overloadable" */
OVER int abs(struct s x) { return abs(x.a); } /* UNPORTABLE "built-in function" unlike clang */
OVER int o(int x); OVER int o(long x); int g(char x) { return o(x); } /* UNPORTABLE "overloadable" */
OVER int o(uint x); OVER int o(long x); int g(char x) { return o(x); } /* INVALID "ambiguous" */
OVER int o(int2 x); OVER int o(int4 x); int g(int8 x) { return o(x); } /* INVALID "no overload" */
_Static_assert(sizeof(int) == 4, "int"); /* UNPORTABLE "_Static_assert" */
_Static_assert(sizeof(int) == 2, "int" " is short"); /* INVALID "the assertion fails: "int" " is short"" */
struct asserting { int a; _Static_assert(1, "a member"); }; /* UNPORTABLE "_Static_assert" */
constant int sized[BLOCK_SIZE] = {0}; /* UNSUPPORTED "-D BLOCK_SIZE=" */
constant REAL typed = 0; /* UNSUPPORTED "-D REAL=" */
#pragma OPENCL SELECT_ROUNDING_MODE rtz /* UNMODELLED "changes results" */
int main(void) { return 0; } /* INVALID "main" */

kernel int k1(void) { return 1; } /* ERROR "must return void" */
static kernel void k1(void) {} /* INVALID "cannot be static" */
kernel void k1(int *p) {} /* ERROR "Add __global" */
kernel void k1(global int *global *p) {} /* INVALID "pointer to a pointer" */
kernel void k1(size_t n) {} /* INVALID "'size_t'" */
kernel void k1(bool b) {} /* INVALID "'bool'" */
kernel void k1(struct holder h) {} /* INVALID "cannot hold" */
kernel __attribute__((reqd_work_group_size(1, 0, 1))) void k1(void) {} /* INVALID "positive" */

kernel void k(int n) {
  local int fine[4];
  constant int also = 2;
  const int four = 4;
  int folded[four]; /* UNPORTABLE "Clang takes it for one" */
  int varying[n]; /* INVALID "variable-length" */
  int unsized[]; /* ERROR "incomplete" */
  void nothing; /* ERROR "incomplete" */
  local int set = 1; /* INVALID "cannot have an initialiser" */
  { local int nested; } /* INVALID "outermost block" */
  global int far; /* ERROR "global address space" */
  static int kept; /* INVALID "cannot be static" */
  register int fast; /* INVALID "'register'" */
  restrict int alone; /* ERROR "only a pointer" */
  image2d_t picture; /* INVALID "only be a parameter" */
  atomic_int modern; /* INVALID "CL2.0" */
  struct s value = {.b = 1}; /* ERROR "no member 'b'" */
  __typeof__(n) same = n; /* UNPORTABLE "__typeof__" */
  { index index = 1; index++; }
  index again;
}
