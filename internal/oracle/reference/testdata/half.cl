#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void rounded_once(global float *o) { half a = 2048, b = 3, c = a + b; o[0] = c; c = a * b; o[1] = c; /* OUT 2052 6144 */ }
kernel void exact_in_any_precision(global float *o) { half a = 1.5h, b = 2; o[0] = (a + b) * b - a; /* OUT 5.5 */ }
kernel void may_stay_a_float(global float *o) { half a = 2048, b = 1, c = (a + b) - a; o[0] = c; o[1] = a + b; /* OUT ~0 ~2048 */ }
kernel void may_not_overflow(global int *o) { half a = 60000; o[0] = isinf((half)(a * 2.0h)); o[1] = a * 2.0h == INFINITY; /* VALUES 1 _ */ }
kernel void within_ulps(global float *o) { half a = 9; o[0] = sqrt(a); o[1] = floor(a / 2.0h); o[2] = fma(a, a, a); /* OUT ~3 4 90 */ }
kernel void vectors(global float *o) { half4 v = (half4)(1, 2, 3, 4); v = v * v; v += 1.0h; vstore4(convert_float4(v), 0, o); /* OUT 2 5 10 17 */ }
kernel void conversions(global int *o) { half h = 2049; o[0] = h; o[1] = convert_half_rtp(2049); o[2] = as_short(1.0h); /* OUT 2048 2050 15360 */ }
kernel void too_large(global char *o) { half h = 200; *o = h; /* UB arithmetic "does not fit" */ }
