// Mistakes that people have asked about in public, and their cures.
static const float4 ZERO = (float4)(0.0f, 0.0f, 0.0f, 0.0f); /* ERROR "Write __constant in place of 'const'" */
__constant float4 ONE = (float4)(1.0f, 1.0f, 1.0f, 1.0f);
__constant float4 HALF = (float4){0.5f, 0.5f, 0.5f, 0.5f}; /* UNPORTABLE "a vector in braces" */

void absorb(uint4 *restrict state, const uint4 block) { state->x ^= block.w; }

kernel void k(global uint4 *out, uint u, int a) {
  uint4 t = out[0];
  t = mad(t, (uint4)(4620u), (uint4)(u)); /* ERROR "floating" */
  t = mad(t, 4620u, u); /* ERROR "mad24" */
  t = mad(t, t, t); /* ERROR "mad_hi" */
  t = convert_uint4(u); /* ERROR "(uint4)(" */
  t = t * 4620 + u;
  absorb(&t, 0x5c5c5c5cU);
  float f = 1;
  if (a) f -= 1;
  out[1] = t + (uint)f;
}
