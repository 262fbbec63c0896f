#define CAT(a, b) a##b
#define XCAT(a, b) CAT(a, b)
#define STR(x) #x
#define LOG(format, ...) printf(format, ## __VA_ARGS__)
#define TWICE(x) \
  ((x) + (x))
#define self (self + 1)
#define UNROLL _Pragma("unroll 2")
#if defined(cl_khr_fp64) && __OPENCL_C_VERSION__ >= CL_VERSION_1_2 && (INT_MAX >> 30) == 1
typedef XCAT(double, 2) real2;
#elif 'a' / 0
#error unreachable
#else
typedef float2 real2;
#endif
#ifndef ONCE
#define ONCE
#include "self.h"
#line 100
kernel void k(global int *o) <%
  UNROLL
  for (int i = 0; i < __LINE__; i++) o<:i:> = TWICE(TWICE(i)) ??! CAT(0x, 1f);
  LOG(STR(a "b" '\n'));
%>
#endif
