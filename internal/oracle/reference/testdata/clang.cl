#define OVER __attribute__((overloadable))
typedef struct { int a; } A;
typedef struct { int b; } B;
OVER int which(int x) { return 1; }
OVER int which(long x) { return 2; }
OVER int which(double x) { return 3; }
OVER int which(A x) { return 4; }
OVER int which(B x) { return 5; }
OVER int which(global const int *x) { return 6; }
OVER int which(local int *x) { return 7; }
OVER int wide(int4 x) { return 1; }
OVER int wide(long x) { return 2; }
OVER int min(A x, A y) { return 9; }
kernel void overloads(global int *o) { /* OUT 1 3 5 6 2 9 4 */
  A a = {0};
  B b = {0};
  o[0] = which((char)1); o[1] = which(1.0f); o[2] = which(b); o[3] = which(o); o[4] = wide(1);
  o[5] = min(a, a); o[6] = min(4, 5);
}
kernel void fallback(global int *o) { /* OUT 7 1 2 1 5 */
  int n = 0;
  o[0] = n++ ?: 7; o[1] = n++ ?: 1 / o[31]; o[2] = n;
  global int *none = 0;
  *(none ?: o + 3) = 1;
  o[4] = (n - 2 ?: 2.5f) * 2;
}
kernel void selection(global int *o) { /* OUT 2 3 4 0 8 */
  const float f = 0;
  int n = 0, a[2];
  o[0] = _Generic(f, int: 1, float: 2); o[1] = _Generic(a, int *: 3, default: n++);
  _Generic(n++, int: o[2]) = 4;
  o[3] = n;
  char sized[_Generic(f, float: 8, default: 1)];
  _Static_assert(sizeof sized == 8, "the arm is a constant");
  o[4] = sizeof sized;
}
kernel void case_ranges(global int *o) { /* OUT 9 1 1 1 2 3 3 9 */
  for (int i = 0; i < 8; i++)
    switch (i - 2) {
    case -1 ... 1: o[i] = 1; break;
    case 2: o[i] = 2; break;
    case 3 ... 4: o[i] = 3; break;
    default: o[i] = 9;
    }
}
#ifndef __MY_HEADER_H__
#define __MY_HEADER_H__
#if defined(__clang__) && __clang_major__ > 10 && __has_builtin(__builtin_clz) && !__has_builtin(__builtin_nothing) && !defined(__NVPTX__)
kernel void macros(global int *o) { o[0] = __SIZEOF_POINTER__; } /* OUT 8 */
#endif
#endif
kernel void assumed(global int *o) { __builtin_assume(o[0] == 0); o[0] = 1; } /* OUT 1 */
kernel void misassumed(global int *o) { __builtin_assume(o[0] == 1); } /* UB arithmetic "the condition is false" */
enum wide { SMALL = 1, LARGE = 0x736f6d6570736575UL, LARGEST = 0xbb67ae8584caa73bUL };
kernel void wide_enum(global int *o) { o[0] = sizeof(SMALL) * 100 + sizeof(LARGE) * 10 + (LARGEST >> 61); } /* OUT 485 */
