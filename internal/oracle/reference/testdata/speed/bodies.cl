/*!
[config]
kernel_name: bodies
dimensions: 1
global_size: 256 0 0
local_size: 64 0 0
[test]
arg_in: 0 buffer float4[256] repeat 0.1 0.7 -0.3 1.9 0.45 -1.2 0.83
arg_in: 1 buffer float4[256] repeat 0
arg_in: 2 int 256
!*/
kernel void bodies(global const float4 *place, global float4 *force, int n) {
  float4 me = place[get_global_id(0)], sum = 0;
  for (int j = 0; j < n; j++) {
    float4 d = place[j] - me;
    float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
    sum += d * (inverse * inverse * inverse);
  }
  force[get_global_id(0)] = sum;
}
