// The OpenCL calls that clfuzz makes. Every object of an installable client
// driver starts with a pointer to its table of functions, whose order is fixed
// by cl_khr_icd; so neither a loader nor its headers are needed.

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef void *handle;

// Under version 2.0 of cl_khr_icd the table may hold only a tag. The driver then gives its
// functions by name, and each object's second word is what we gave to its platform.
struct dispatch_data {
	void *(*find)(handle platform, const char *name);
	handle platform;
};

struct object {
	void **table;
	struct dispatch_data *data;
};

static inline int is_tagged(handle object) { return (uintptr_t)((struct object *)object)->table[0] == 0x4F50454E434C3331; }

static inline int32_t set_dispatch_data(void *set, void *find, handle platform) {
	struct dispatch_data *data = malloc(sizeof *data);
	*data = (struct dispatch_data){find, platform};
	return ((int32_t(*)(handle, void *))set)(platform, data);
}

static inline void *function_of(struct object *object, int slot) {
	static const char *const slot_names[150] = {
	    [1] = "clGetPlatformInfo", [2] = "clGetDeviceIDs", [3] = "clGetDeviceInfo", [4] = "clCreateContext",
	    [9] = "clCreateCommandQueue", [14] = "clCreateBuffer", [15] = "clCreateImage2D", [16] = "clCreateImage3D",
	    [18] = "clReleaseMemObject", [22] = "clCreateSampler", [24] = "clReleaseSampler", [26] = "clCreateProgramWithSource",
	    [27] = "clCreateProgramWithBinary", [29] = "clReleaseProgram", [30] = "clBuildProgram",
	    [32] = "clGetProgramInfo", [33] = "clGetProgramBuildInfo", [34] = "clCreateKernel", [37] = "clReleaseKernel", [38] = "clSetKernelArg",
	    [42] = "clGetEventInfo", [44] = "clReleaseEvent", [47] = "clFinish", [48] = "clEnqueueReadBuffer",
	    [51] = "clEnqueueReadImage", [59] = "clEnqueueNDRangeKernel", [96] = "clCreateImage", [138] = "clCreateProgramWithIL",
	};
	if (is_tagged(object) && slot_names[slot])
		return object->data->find(object->data->platform, slot_names[slot]);
	return object->table[slot];
}

#define ENTRY(object, slot) function_of(object, slot)

// ICD defines a function that passes its arguments on to a slot of the first one's table.
#define ICD(slot, result, name, parameters, first, ...) \
	static inline result name parameters { return ((result(*) parameters)ENTRY(first, slot))(first, ##__VA_ARGS__); }

ICD(2, int32_t, get_devices, (handle p, uint64_t type, uint32_t room, handle *ids, uint32_t *n), p, type, room, ids, n)
ICD(9, handle, create_queue, (handle c, handle d, uint64_t flags, int32_t *err), c, d, flags, err)
ICD(14, handle, create_buffer, (handle c, uint64_t flags, size_t size, void *data, int32_t *err), c, flags, size, data, err)
ICD(15, handle, create_image_2d,
    (handle c, uint64_t flags, uint32_t *format, size_t w, size_t h, size_t pitch, void *data, int32_t *err),
    c, flags, format, w, h, pitch, data, err)
ICD(16, handle, create_image_3d,
    (handle c, uint64_t flags, uint32_t *format, size_t w, size_t h, size_t d, size_t row, size_t slice, void *data, int32_t *err),
    c, flags, format, w, h, d, row, slice, data, err)
ICD(22, handle, create_sampler, (handle c, uint32_t normalized, uint32_t addressing, uint32_t filter, int32_t *err),
    c, normalized, addressing, filter, err)
ICD(26, handle, create_program, (handle c, uint32_t n, char **texts, size_t *sizes, int32_t *err), c, n, texts, sizes, err)
ICD(27, handle, create_program_with_binary,
    (handle c, uint32_t n, handle *ids, size_t *sizes, void **binaries, int32_t *each, int32_t *err), c, n, ids, sizes, binaries, each, err)
ICD(138, handle, create_program_with_il, (handle c, void *il, size_t size, int32_t *err), c, il, size, err)
ICD(30, int32_t, build_program, (handle p, uint32_t n, handle *ids, char *options, void *notify, void *user),
    p, n, ids, options, notify, user)
ICD(33, int32_t, get_build_info, (handle p, handle d, uint32_t key, size_t room, void *value, size_t *size),
    p, d, key, room, value, size)
ICD(34, handle, create_kernel, (handle p, char *name, int32_t *err), p, name, err)
ICD(38, int32_t, set_arg, (handle k, uint32_t index, size_t size, void *value), k, index, size, value)
ICD(47, int32_t, finish, (handle q), q)
ICD(48, int32_t, read_buffer,
    (handle q, handle m, uint32_t block, size_t offset, size_t size, void *data, uint32_t n, handle *after, handle *event),
    q, m, block, offset, size, data, n, after, event)
ICD(51, int32_t, read_image,
    (handle q, handle m, uint32_t block, size_t *origin, size_t *region, size_t row, size_t slice, void *data,
     uint32_t n, handle *after, handle *event),
    q, m, block, origin, region, row, slice, data, n, after, event)
ICD(59, int32_t, enqueue_kernel,
    (handle q, handle k, uint32_t dims, size_t *offset, size_t *global, size_t *local, uint32_t n, handle *after, handle *event),
    q, k, dims, offset, global, local, n, after, event)

enum { PLATFORM_INFO = 1, DEVICE_INFO = 3, PROGRAM_INFO = 32, EVENT_INFO = 42 };

static inline int32_t get_info(int slot, handle object, uint32_t key, size_t room, void *value, size_t *size) {
	return ((int32_t(*)(handle, uint32_t, size_t, void *, size_t *))ENTRY(object, slot))(object, key, room, value, size);
}

enum { RELEASE_MEMORY = 18, RELEASE_SAMPLER = 24, RELEASE_PROGRAM = 29, RELEASE_KERNEL = 37, RELEASE_EVENT = 44 };

static inline void release(int slot, handle object) { ((int32_t(*)(handle))ENTRY(object, slot))(object); }

typedef void notify_fn(const char *message, const void *data, size_t size, void *user);

static inline void print_notice(const char *message, const void *data, size_t size, void *user) {
	fprintf(stderr, "%s\n", message);
}

static inline handle create_context(handle platform, handle device, int32_t *err) {
	intptr_t properties[] = {0x1084 /* CL_CONTEXT_PLATFORM */, (intptr_t)platform, 0};
	return ((handle(*)(intptr_t *, uint32_t, handle *, notify_fn *, void *, int32_t *))ENTRY(platform, 4))(
	    properties, 1, &device, print_notice, NULL, err);
}

static inline void *find_extension(void *finder, const char *name) { return ((void *(*)(const char *))finder)(name); }

static inline int32_t get_platforms(void *entry, uint32_t room, handle *ids, uint32_t *n) {
	return ((int32_t(*)(uint32_t, handle *, uint32_t *))entry)(room, ids, n);
}

// An image_description is a cl_image_desc.
typedef struct {
	uint32_t kind;
	size_t width, height, depth, layers, row_pitch, slice_pitch;
	uint32_t mip_levels, samples;
	handle buffer;
} image_description;

ICD(96, handle, create_image, (handle c, uint64_t flags, uint32_t *format, image_description *d, void *data, int32_t *err),
    c, flags, format, d, data, err)
