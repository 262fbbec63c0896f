// A program to be captured. Its argument names a scene, and it prints the results of its launches.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static _Thread_local cl_int err;

#define TRY(call) do { call; if (err) fprintf(stderr, "error %d: %s\n", err, #call), exit(1); } while (0)
#define ARG(kernel, index, value) TRY(err = clSetKernelArg(kernel, index, sizeof value, &value))

static cl_program source(const char *text) {
	cl_program p;
	TRY(p = clCreateProgramWithSource(context, 1, &text, NULL, &err));
	return p;
}

static cl_kernel kernel_of(cl_program p) {
	cl_kernel k;
	TRY(k = clCreateKernel(p, "k", &err));
	return k;
}

static cl_program built(cl_program p, const char *options) {
	TRY(err = clBuildProgram(p, 0, NULL, options, NULL, NULL));
	return p;
}

static cl_kernel kernel(const char *text, const char *options) { return kernel_of(built(source(text), options)); }

// counting makes a buffer of the n numbers from first.
static cl_mem counting(int first, int n, cl_mem_flags flags) {
	int *values = malloc(n * sizeof *values);
	for (int i = 0; i < n; i++) values[i] = first + i;
	cl_mem m;
	TRY(m = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | flags, n * sizeof *values, values, &err));
	free(values);
	return m;
}

static void launch(cl_command_queue q, cl_kernel k, cl_event *after) {
	size_t global = 4, local = 2;
	TRY(err = clEnqueueNDRangeKernel(q, k, 1, NULL, &global, &local, after != NULL, after, NULL));
}

static void show(cl_command_queue q, cl_mem m) {
	int v[4];
	TRY(err = clEnqueueReadBuffer(q, m, CL_TRUE, 0, sizeof v, v, 0, NULL, NULL));
	printf("%d %d %d %d\n", v[0], v[1], v[2], v[3]);
}

// run launches a kernel whose first parameter is its output.
static void run(cl_kernel k) {
	cl_mem out = counting(1, 4, 0);
	ARG(k, 0, out);
	launch(queue, k, NULL);
	show(queue, out);
}

static const char *doubling = "kernel void k(global int *o) { o[get_global_id(0)] *= 2; }";

static void arguments(void) {
	cl_kernel k = kernel("typedef struct { int a; char b; int c; } S;\n"
	                     "kernel void k(global int *o, constant int *hidden, global int *part, local int *l, S s, long n, global int *none) {\n"
	                     "  size_t i = get_global_id(0), j = get_local_id(0);\n"
	                     "  l[j] = hidden[i] + part[i];\n"
	                     "  barrier(CLK_LOCAL_MEM_FENCE);\n"
	                     "  o[i] = l[1 - j] + s.b * s.c + n + !none;\n"
	                     "}", NULL);
	cl_mem hidden = counting(10, 4, CL_MEM_HOST_NO_ACCESS), whole = counting(0, 4096, 0), part, none = NULL;
	cl_buffer_region region = {4096, 8192};
	TRY(part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &err));
	struct { int a; char b; int c; } s = {1, 2, 3};
	cl_long n = 70000;
	ARG(k, 1, hidden); ARG(k, 2, part); ARG(k, 4, s); ARG(k, 5, n); ARG(k, 6, none);
	TRY(err = clSetKernelArg(k, 3, 8, NULL));
	run(k);
}

static void alias(void) {
	cl_kernel k = kernel("kernel void k(global int *o, global int *same) { size_t i = get_global_id(0); same[i] = 7; o[i] += i; }", NULL);
	cl_mem m = counting(1, 4, 0);
	ARG(k, 0, m); ARG(k, 1, m);
	launch(queue, k, NULL);
	show(queue, m);
}

static void image(void) {
	cl_kernel k = kernel("kernel void k(global int *o, read_only image2d_t m, sampler_t s) {\n"
	                     "  int i = get_global_id(0);\n"
	                     "  o[i] = read_imageui(m, s, (int2)(i, 1)).y;\n"
	                     "}", NULL);
	unsigned char pixels[2][3][4];
	for (int i = 0; i < sizeof pixels; i++) ((unsigned char *)pixels)[i] = i;
	cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
	cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 3, 2};
	cl_mem m;
	cl_sampler s;
	TRY(m = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &err));
	TRY(s = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &err));
	ARG(k, 1, m); ARG(k, 2, s);
	run(k);
}

static void put(const char *path, const char *text) {
	FILE *f = fopen(path, "w");
	fputs(text, f), fclose(f);
}

static void includes(void) {
	mkdir("kernels", 0777);
	if (chdir("kernels")) exit(1);
	mkdir("inc", 0777);
	put("inc/a.h", "#pragma once\r\n#include \"b.h\"\r\nint a(int x) { return b(x) + STEP; }");
	put("inc/b.h", "#ifndef B\n#define B\n#include \"a.h\"\nint b(int x) { return 10 * x; }\n#endif\n");
	put("inc/c.h", "#define C 1000\n");
	cl_kernel k = kernel("#include \"a.h\"\n#include <a.h> // again\n/*\n#include \"b.h\"\n*/\n#define TEXT(x) #x\n#define NAME(x) TEXT(x)\n#include NAME(OTHER)\n"
	                     "kernel void k(global int *o) { o[get_global_id(0)] = a(o[get_global_id(0)]) + C; }", "-I inc -D STEP=3 -DOTHER=c.h");
	unlink("inc/a.h"), unlink("inc/b.h"), unlink("inc/c.h");
	run(k);
}

static void separate(void) {
	const char *name = "pair.h";
	cl_program header = source("typedef struct { int a, b; } Pair;\nint sum(Pair p);\n"), linked, units[2] = {
		source("#include \"pair.h\"\nstatic int own(void) { return N; }\nint sum(Pair p) { return p.a + p.b + own(); }"),
		source("#include \"pair.h\"\nstatic int own(void) { return N; }\n"
		       "kernel void k(global int *o) { Pair p = {o[get_global_id(0)], own()}; o[get_global_id(0)] = sum(p); }"),
	};
	TRY(err = clCompileProgram(units[0], 1, &device, "-DN=100", 1, &header, &name, NULL, NULL));
	TRY(err = clCompileProgram(units[1], 1, &device, "-DN=20", 1, &header, &name, NULL, NULL));
	TRY(linked = clLinkProgram(context, 1, &device, NULL, 2, units, NULL, NULL, &err));
	run(kernel_of(linked));
}

static void run_binary(const unsigned char *binary, size_t size) {
	cl_program p;
	TRY(p = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &err));
	run(kernel_of(built(p, NULL)));
}

// cache builds a binary, and leaves it in a file for the next run.
static void cache(void) {
	static unsigned char room[1 << 22], *binary = room;
	FILE *f = fopen("cache.bin", "rb");
	size_t size = f ? fread(room, 1, sizeof room, f) : 0;
	if (!f) {
		cl_program p = built(source(doubling), NULL);
		TRY(err = clGetProgramInfo(p, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
		TRY(err = clGetProgramInfo(p, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
		fwrite(room, 1, size, f = fopen("cache.bin", "wb"));
	}
	fclose(f);
	run_binary(room, size);
}

static void svm(void) {
	cl_kernel k = kernel(doubling, NULL);
	int *p = clSVMAlloc(context, CL_MEM_READ_WRITE, 16, 0);
	TRY(err = clSetKernelArgSVMPointer(k, 0, p));
	launch(queue, k, NULL);
	clFinish(queue);
}

static cl_command_queue another_queue(void) {
	cl_command_queue q;
	TRY(q = clCreateCommandQueue(context, device, 0, &err));
	return q;
}

static cl_program shared;

static void *thread(void *first) {
	cl_command_queue q = another_queue();
	cl_kernel k = kernel_of(shared);
	cl_mem m = counting((long)first, 4, 0);
	ARG(k, 0, m);
	launch(q, k, NULL);
	show(q, m);
	return NULL;
}

static void threads(void) {
	shared = built(source(doubling), NULL);
	run(kernel_of(shared));
	pthread_t all[4];
	for (long i = 0; i < 4; i++) pthread_create(&all[i], NULL, thread, (void *)(100 * (i + 1)));
	for (int i = 0; i < 4; i++) pthread_join(all[i], NULL);
}

// gate launches a kernel whose input is written in another queue, once this thread allows it.
static void gate(void) {
	cl_kernel k = kernel(doubling, NULL);
	cl_mem m = counting(0, 4, 0);
	cl_event allowed, written;
	static int later[4] = {5, 6, 7, 8};
	cl_command_queue other = another_queue();
	TRY(allowed = clCreateUserEvent(context, &err));
	TRY(err = clEnqueueWriteBuffer(other, m, CL_FALSE, 0, sizeof later, later, 1, &allowed, &written));
	ARG(k, 0, m);
	launch(queue, k, &written);
	TRY(err = clSetUserEventStatus(allowed, CL_COMPLETE));
	clFlush(other);
	show(queue, m);
}

// repeat changes a buffer of 64 KiB 3,000 times, and then launches another kernel.
static void repeat(void) {
	cl_kernel k = kernel("kernel void k(global int *o) { o[get_global_id(0)]++; }", NULL);
	cl_mem m = counting(0, 1 << 14, 0);
	ARG(k, 0, m);
	for (int i = 0; i < 3000; i++) launch(queue, k, NULL);
	show(queue, m);
	run(kernel(doubling, NULL));
}

static void mistakes(void) {
	cl_kernel k = kernel(doubling, NULL);
	cl_mem m = counting(0, 4, 0);
	size_t global = 4, local = 1 << 30;
	ARG(k, 0, m);
	printf("%d\n", clEnqueueNDRangeKernel(queue, k, 1, NULL, &global, &local, 0, NULL, NULL));
	printf("%d\n", clSetKernelArg(NULL, 0, sizeof m, &m));
	printf("%d\n", clBuildProgram(source("kernel void k() { oops }"), 0, NULL, NULL, NULL, NULL));
}

static void die(void) { kernel("#pragma clang __debug crash\nkernel void k(void) {}", NULL); }

int main(int argc, char **argv) {
	cl_platform_id platform;
	TRY(err = clGetPlatformIDs(1, &platform, NULL));
	TRY(err = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	TRY(context = clCreateContext(NULL, 1, &device, NULL, NULL, &err));
	queue = another_queue();
#define SCENE(name) if (!strcmp(argv[1], #name)) return name(), 0;
	SCENE(arguments) SCENE(alias) SCENE(image) SCENE(includes) SCENE(separate) SCENE(cache) SCENE(svm)
	SCENE(threads) SCENE(gate) SCENE(repeat) SCENE(mistakes) SCENE(die)
	return 2;
}
