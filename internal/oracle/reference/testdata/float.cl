// Contraction, and inexact values in memory.
#define NEAR_ONE (1.0f + 0x1p-12f + o[9])

kernel void exact(global float *o) { o[0] = 1.5f * 2 + o[0]; } /* OUT 3 */
kernel void fused_or_not(global float *o) { float a = NEAR_ONE; o[0] = a * a - 1 > 0x1.0008p-11f - 0x1p-30f; } /* UB inexact "inexact" */
kernel void compound(global float *o) { float a = NEAR_ONE, s = -1; s += a * a; o[0] = as_int(s); } /* UB inexact "as_int" */
kernel void two_products(global float *o) { float a = NEAR_ONE; o[0] = a * a - a * a == 0; } /* UB inexact "inexact" */
kernel void negated(global float *o) { float a = NEAR_ONE; o[0] = as_int(-(a * a) + 1); } /* UB inexact "as_int" */
kernel void detour(global float *o) { float a = NEAR_ONE; o[0] = as_int((1 ? a * a : 0) - 1); } /* UB inexact "as_int" */
kernel void two_statements(global float *o) { float a = NEAR_ONE, p = a * a; o[0] = (p - 1) * 2048; } /* OUT 1 */
kernel void off_in_block(global float *o) {
#pragma OPENCL FP_CONTRACT OFF
  float a = NEAR_ONE; o[0] = (a * a - 1) * 2048; /* OUT 1 */
}
kernel void on_again(global float *o) { float a = NEAR_ONE; o[0] = as_int(a * a - 1); } /* UB inexact "as_int" */

kernel void range_travels(global float *o) { /* OUT ~2 */
  struct { char c; float f[2]; } a = {0, {0, sqrt(4 + o[0])}}, b = a;
  o[0] = b.f[1];
}
kernel void decided_anyway(global float *o) { o[0] = sqrt(4 + o[0]) > 1; } /* OUT 1 */
kernel void undecided(global float *o) { o[0] = (int)sqrt(4 + o[0]); } /* UB inexact "conversion" */
kernel void bits(global float *o) { union { float f; int i; } u = {sqrt(4 + o[0])}; o[0] = u.i; } /* UB inexact "bits" */
kernel void nan_bits(global int *o) { o[0] = as_int(NAN); } /* UB inexact "as_int" */
kernel void overwritten(global float *o) { o[0] = sqrt(4 + o[0]); *(global char *)o = 0; } /* OUT _ */

#pragma OPENCL FP_CONTRACT OFF
kernel void off_in_file(global float *o) { float a = NEAR_ONE; o[0] = (a * a - 1) * 2048; } /* OUT 1 */
