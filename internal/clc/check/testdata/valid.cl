// Most of OpenCL C 1.2, all of it portable.
#pragma OPENCL FP_CONTRACT OFF
#define COUNT 4
#define SQUARE(x) ((x) * (x))
#define FIELD(n) part##n

typedef struct node { int key; struct node *next; float2 at[2]; } node;
typedef union { uint word; uchar bytes[4]; float real; } pun;
struct __attribute__((packed)) tight { char part0; long part1; short part2 __attribute__((aligned(2))); };
enum colour { red, green = 5, blue };
typedef float4 pixel;
typedef int row[COUNT];

constant int primes[] = {2, 3, 5, [5] = 13, 17};
constant char greeting[] = "hello, " "world\n";
constant float4 grey = (float4)(0.5f, 0.5f, (float2)(0.5f, 1.0f));
constant int *constant second = &primes[1];
constant struct tight first = {.part1 = 1L << 40, 3};
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

static inline uint mix32(uint h, const uint v) { return rotate(h ^ v, 13u) * 5 + 0xe6546b64u; }
int sum(const row r, int n);

int sum(const row r, int n) {
  int total = 0;
  for (int i = 0; i < n && i < COUNT; i++) total += r[i];
  return total;
}

node link(node *a, node *b) {
  a->next = b != 0 ? b : a;
  (*a).at[1].yx = a->next->at[0] * 2;
  return *a;
}

char classify(enum colour c, long n) {
  switch (c) {
  case red:
  case green + 2:
    n >>= 1;
    break;
  case blue: {
    unsigned short twice = n * 2;
    return twice > 'a' ? '\n' : -1;
  }
  default:
    if (n < 0) goto done;
    else if (!n) n = sizeof(node) + vec_step(int3);
  }
  do n /= 3; while (n % 2 == 0 && n);
done:
  return (char)n;
}

int4 lanes(int4 a, uchar8 b, float3 f) {
  int4 mask = a > 3 || convert_int4(b.even) != a.wzyx;
  short2 pair = (short2)(b.s7, a.x);
  a.lo = ~a.hi << 2;
  a ^= as_int4((float4)(f, dot(f, f))) & (int4)(pair.y);
  b.s03++;
  return mask ? -a : select(a, (int4)1, isnan(f.xyzz));
}

kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void reduce(global uint *restrict out, global const half *in, local float *scratch, const int n) {
  local uint partial[8];
  size_t me = get_local_id(0);
  row r = {1, 2};
  int grid[2][3] = {{1, 2, 3}, 4, 5};
  node a = {1, 0, {(float2)(0.0f), 1.5f}}, b = link(&a, &a);
  pun p = {.real = vload_half(me, in)};
  volatile bool odd = me & 1;
  int *cell = &grid[1][0], (*line)[3] = grid;
  double wide = SQUARE(1.0 + n) / 0x1.8p1;
#pragma unroll 2
  for (uint i = 0; i != 4; ++i) {
    if (p.bytes[i] == greeting[i]) continue;
    partial[me] = mix32(p.word, *cell++ - line[0][i % 3]);
  }
  scratch[me] = odd ? (float)wide : clamp(b.at[0].x, 0.0f, M_PI_F);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  while (cell - grid[1] > 0) cell--, r[0] |= first.FIELD(2);
  atomic_add(&out[0], partial[7 - me] + sum(r, *second) + classify(blue, n));
  vstore4(as_uint4(lanes((int4)(n), (uchar8)(1), grey.xyz)), 1, (global uint *)(out + 4));
}

kernel void blur(read_only image2d_t from, write_only image2d_t to, float weight) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  pixel p = read_imagef(from, nearest, at) + (pixel)(weight, weight, 0, 1) * grey;
  if (any(p > 1.0f)) printf("%v4hlf at %d\n", p, at.x);
  write_imagef(to, at, fmin(p, 1.0f));
}
