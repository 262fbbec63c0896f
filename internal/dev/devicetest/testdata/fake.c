// An OpenCL runtime that compiles nothing. Buffers come back unchanged, except
// from the health kernel. It misbehaves when one of the words below is in the
// source, or in $FAKE_ICD, or in the file $FAKE_ICD_FILE as each job begins.
//
//   FAKE_ICD_EVERY=N  limits $FAKE_ICD to one source in N, and never the health kernel
//   FAKE_ICD_GPU=N    makes it N GPUs instead of a CPU
//   FAKE_ICD_PTX=1    makes it take PTX for sm_90, in which the words count too
//
// Compiled with -DICD2, it gives its functions only by name, as cl_khr_icd 2.0 allows.

#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *table[150];
static struct object { void **table, *dispatch_data; char *data; size_t size; } platform = {table}, devices[4] = {{table}, {table}, {table}, {table}};
static char *words;
static struct object *first_arg;

static int asked(const char *word) { return strstr(words, word) != NULL; }

static int gpus(void) { return getenv("FAKE_ICD_GPU") ? atoi(getenv("FAKE_ICD_GPU")) : 0; }

static void choose_words(const char *source) {
	unsigned hash = 0, every = getenv("FAKE_ICD_EVERY") ? atoi(getenv("FAKE_ICD_EVERY")) : 1;
	for (const char *c = source; *c; c++)
		hash = hash * 31 + *c;
	int chosen = getenv("FAKE_ICD") && (every <= 1 || hash / 7 % every == 0 && !strstr(source, "clfuzz_health"));
	char line[100] = "";
	FILE *file = getenv("FAKE_ICD_FILE") ? fopen(getenv("FAKE_ICD_FILE"), "r") : NULL;
	if (file)
		fgets(line, sizeof line, file), fclose(file);
	free(words);
	asprintf(&words, "%s %s %s", source, chosen ? getenv("FAKE_ICD") : "", line);
}

static void swallow(int number) { _exit(0); }

void fake_segv(void) { *(volatile int *)8 = 1; }
int fake_recurse(int n) { return fake_recurse(n + 1) + 1; }
void fake_spin(void) { for (;;); }
void fake_deadlock(void) { for (;;) pause(); }

void *fake_compile(void *unused) {
	if (asked("FAKE_HANDLERS")) {
		signal(SIGABRT, swallow);
		sigaction(SIGSEGV, &(struct sigaction){.sa_handler = swallow}, NULL);
	}
	if (asked("FAKE_CHILD") && fork() == 0)
		execlp("sleep", "sleep", "600", NULL);
	if (asked("FAKE_FLOOD"))
		for (int i = 0; i < 200000; i++)
			printf("line %d of a flood, which goes on and on and on\n", i);
	if (asked("FAKE_SEGV"))
		fake_segv();
	if (asked("FAKE_NULL_CALL"))
		((void (*)(void))unused)();
	if (asked("FAKE_ABORT"))
		fputs("fake.c:1: fake_compile: Assertion `0' failed.\n", stderr), abort();
	if (asked("FAKE_EXIT"))
		printf("giving up"), exit(8);
	if (asked("FAKE_OVERFLOW"))
		fake_recurse(0);
	if (asked("FAKE_SPIN"))
		fake_spin();
	if (asked("FAKE_DEADLOCK"))
		fake_deadlock();
	if (asked("FAKE_HOG")) {
		for (int i = 0; i < 5 << 10; i++)
			memset(malloc(1 << 20), 1, 1 << 20);
		fake_deadlock();
	}
	if (asked("FAKE_KILL"))
		raise(SIGKILL);
	if (asked("FAKE_STOP"))
		raise(SIGSTOP);
	if (asked("FAKE_HEAP"))
		((volatile char *)malloc(4))[4] = 1;
	if (asked("FAKE_SIGNED")) {
		volatile int n = INT_MAX;
		n++;
	}
	return NULL;
}

static int build_program(void *program) {
	if (asked("FAKE_THREAD")) {
		// As Mesa's threads do, this one starts with signals blocked.
		sigset_t all, old;
		pthread_t thread;
		sigfillset(&all);
		pthread_sigmask(SIG_BLOCK, &all, &old);
		pthread_create(&thread, NULL, fake_compile, NULL);
		pthread_sigmask(SIG_SETMASK, &old, NULL);
		pthread_join(thread, NULL);
	} else {
		fake_compile(NULL);
	}
	return asked("FAKE_REFUSE") ? -11 : 0;
}

static int enqueue_kernel(void *queue, struct object *kernel, int dims, void *offset, void *global, void *local, int n,
                          void *after, struct object **event) {
	if (asked("FAKE_REGISTERS"))
		return -5;
	if (strcmp(kernel->data, "clfuzz_health") == 0 && !asked("FAKE_WRONG"))
		for (uint32_t *p = (uint32_t *)first_arg->data; (char *)p < first_arg->data + first_arg->size; p++)
			*p += 1;
	*event = &platform;
	return 0;
}

static int finish(void *queue) {
	if (asked("FAKE_STALL"))
		fake_deadlock();
	return asked("FAKE_FAULT") ? -9999 : 0;
}

static int answer(const void *value, size_t size, size_t room, void *out, size_t *needed) {
	if (needed)
		*needed = size;
	if (out)
		memcpy(out, value, size < room ? size : room);
	return 0;
}

#define TEXT(s) answer(s, strlen(s) + 1, room, out, needed)
#define NUMBER(n) answer(&(uint64_t){n}, 8, room, out, needed)

static int get_info(void *object, unsigned key, size_t room, void *out, size_t *needed) {
	switch (key) {
	case 0x0902: case 0x0903: case 0x102B: return TEXT("Fake");
	case 0x0901: case 0x102F: return TEXT("OpenCL 1.2");
	case 0x102D: return TEXT("1.0");
	case 0x103D: return TEXT("OpenCL C 1.2");
	case 0x1000: return NUMBER(gpus() ? 4 : 2);
	case 0x100D: return NUMBER(64);
	case 0x1030: return getenv("FAKE_ICD_PTX") ? TEXT("cl_nv_device_attribute_query cl_nv_compiler_options cl_khr_fp64") : -30;
	case 0x4000: return NUMBER(9);
	case 0x1026: case 0x1027: case 0x1028: return NUMBER(1);
	}
	return -30;
}

static int get_build_info(void *program, void *device, unsigned key, size_t room, void *out, size_t *needed) {
	return TEXT(asked("FAKE_REFUSE") ? "error: the fake compiler refuses" : "");
}

static int get_devices(void *p, uint64_t type, unsigned room, struct object **ids, unsigned *n) {
	for (unsigned i = 0; i < room; i++)
		ids[i] = &devices[i];
	if (n)
		*n = gpus() ? gpus() : 1;
	return 0;
}

static struct object *make(const void *data, size_t size) {
	struct object *o = malloc(sizeof *o);
	*o = (struct object){table, platform.dispatch_data, memcpy(calloc(size + 1, 1), data, size), size};
	return o;
}

static void *create_context(void *properties, int n, void *ids, void *notify, void *user, int *err) { *err = 0; return &platform; }
static void *create_queue(void *context, void *device, uint64_t flags, int *err) { *err = 0; return &platform; }
static void *create_kernel(void *program, char *name, int *err) { *err = 0; return make(name, strlen(name)); }
static void *create_buffer(void *context, uint64_t flags, size_t size, void *data, int *err) { *err = 0; return make(data, size); }

static void *create_program(void *context, int n, char **texts, size_t *sizes, int *err) {
	struct object *program = make(texts[0], sizes[0]);
	choose_words(program->data);
	*err = 0;
	return program;
}

static void *load_program(void *context, int n, void *ids, size_t *sizes, char **texts, int *status, int *err) {
	return create_program(context, n, texts, sizes, err);
}

static int set_arg(struct object *kernel, unsigned index, size_t size, struct object **value) {
	if (strcmp(kernel->data, "clfuzz_health") == 0)
		first_arg = *value;
	return 0;
}

static int read_buffer(void *queue, struct object *buffer, int block, size_t offset, size_t size, void *out) {
	memcpy(out, buffer->data, size);
	return 0;
}

static int release(struct object *o) {
	if (o != &platform)
		free(o->data), free(o);
	return 0;
}

#define FUNCTIONS(F) \
	F(1, "clGetPlatformInfo", get_info) F(2, "clGetDeviceIDs", get_devices) F(3, "clGetDeviceInfo", get_info) \
	F(4, "clCreateContext", create_context) F(9, "clCreateCommandQueue", create_queue) F(14, "clCreateBuffer", create_buffer) \
	F(18, "clReleaseMemObject", release) F(26, "clCreateProgramWithSource", create_program) F(29, "clReleaseProgram", release) \
	F(30, "clBuildProgram", build_program) F(33, "clGetProgramBuildInfo", get_build_info) F(34, "clCreateKernel", create_kernel) \
	F(37, "clReleaseKernel", release) F(38, "clSetKernelArg", set_arg) F(42, "clGetEventInfo", get_info) \
	F(44, "clReleaseEvent", release) F(47, "clFinish", finish) F(48, "clEnqueueReadBuffer", read_buffer) \
	F(59, "clEnqueueNDRangeKernel", enqueue_kernel) F(27, "clCreateProgramWithBinary", load_program)

#ifdef ICD2
#define TAG ((void *)0x4F50454E434C3331)
static void *table[150] = {[0] = TAG, [31] = TAG};

void *clIcdGetFunctionAddressForPlatformKHR(void *p, const char *wanted) {
#define BY_NAME(slot, name, function) if (strcmp(wanted, name) == 0) return function;
	FUNCTIONS(BY_NAME)
	return NULL;
}

int clIcdSetPlatformDispatchDataKHR(void *p, void *data) {
	platform.dispatch_data = data;
	for (int i = 0; i < 4; i++)
		devices[i].dispatch_data = data;
	return 0;
}
#else
#define BY_SLOT(slot, name, function) [slot] = function,
static void *table[150] = {FUNCTIONS(BY_SLOT)};
#endif

int clIcdGetPlatformIDsKHR(unsigned room, struct object **ids, unsigned *n) {
	choose_words("");
	if (asked("FAKE_BROKEN"))
		fake_segv();
	if (ids)
		*ids = &platform;
	if (n)
		*n = 1;
	return 0;
}
