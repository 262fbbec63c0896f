// The layer sees a program's OpenCL calls, and tells clfuzz of its builds and launches.
//
// It never runs in clfuzz itself: library.go copies its code into a shared library.
// So the code must be all in one section, and refer to nothing outside it but `state`.
// That rules out string literals, tables, and direct calls of libc. A test checks it.

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "layer.h"

#define LAYER __attribute__((section("clfuzz_layer"), no_sanitize("address"))) static

typedef void *handle;
typedef int32_t status;

enum { OUT_OF_HOST_MEMORY = -6, INVALID_VALUE = -30, INVALID_CONTEXT = -34, INVALID_QUEUE = -36, INVALID_MEMORY = -38,
       INVALID_PROGRAM = -44, INVALID_KERNEL = -48, INVALID_EVENT = -58 };

// An object is a kernel, a memory object or a sampler. Its entry lasts until its address is used again.
struct object {
	struct object *next;
	handle id;
	enum kind kind;
	struct argument *arguments;
	word skip, skipped; // launches to leave out, and those left out since the last that was reported
};

#define IMPORTS(X) X(socket) X(connect) X(send) X(recv) X(close) X(calloc) X(free) X(memcpy) X(strlen) \
	X(pthread_mutex_lock) X(pthread_mutex_unlock) X(__errno_location)

enum { BUCKETS = 4093 };

static struct {
#define POINTER(name) __typeof__(name) *name;
	IMPORTS(POINTER)
	struct sockaddr_un server;

	void *const *loader; // the table below ours; null if the loader knows no layers
	void *table[SLOTS];

	pthread_mutex_t lock;
	// hazards counts the reasons why waiting for a queue could be waiting for this very thread.
	long hazards;
	struct object *objects[BUCKETS];
} state;

// entry finds the real function. Every object starts with a pointer to its driver's table.
LAYER void *entry(handle object, enum slot slot) { return state.loader ? state.loader[slot] : (*(void ***)object)[slot]; }

// NEXT calls the real function, with the parameters of one of ours.
#define NEXT(ours, slot, object, ...) ((__typeof__(&ours))entry(object, slot))(object, ##__VA_ARGS__)
#define CALL(result, parameters, slot, object, ...) ((result(*) parameters)entry(object, slot))(object, ##__VA_ARGS__)

LAYER handle refuse(status *err, status code) {
	if (err) *err = code;
	return NULL;
}

// Objects

LAYER void lock(void) { state.pthread_mutex_lock(&state.lock); }
LAYER void unlock(void) { state.pthread_mutex_unlock(&state.lock); }

LAYER struct object *find(handle id) {
	struct object *o = state.objects[(uintptr_t)id % BUCKETS];
	while (o && o->id != id) o = o->next;
	return o;
}

LAYER handle remember(handle id, enum kind kind) {
	if (!id) return id;
	lock();
	struct object *o = find(id), **bucket = &state.objects[(uintptr_t)id % BUCKETS];
	if (!o && (o = state.calloc(1, sizeof *o))) o->id = id, o->next = *bucket, *bucket = o;
	if (o) {
		for (struct argument *a; (a = o->arguments); state.free(a)) o->arguments = a->next;
		o->kind = kind, o->skip = o->skipped = 0;
	}
	unlock();
	return id;
}

// put_argument needs the lock.
LAYER void put_argument(struct object *kernel, word index, enum kind kind, size_t size, const void *value) {
	if (!kernel) return;
	struct argument **at = &kernel->arguments;
	while (*at && (*at)->index != index) at = &(*at)->next;
	struct argument *old = *at, *a = state.calloc(1, sizeof *a + (value ? size : 0));
	if (old) *at = old->next, state.free(old);
	if (!a) return;
	a->index = index, a->kind = kind, a->size = size;
	if (value) state.memcpy(a + 1, value, size);
	a->next = *at, *at = a;
}

LAYER void add_hazards(long n) {
	lock();
	state.hazards += n;
	unlock();
}

// Conversations. If clfuzz has gone, each fails quietly and the program goes on.

struct call {
	int socket;
	word skip;
	// Of a launch: its queue, what it waits for, and our own last copy if that has yet to happen.
	handle queue, copy;
	uint32_t events;
	const handle *after;
};

LAYER void hang_up(struct call *c) {
	if (c->socket >= 0) state.close(c->socket);
	c->socket = -1;
}

LAYER void transfer(struct call *c, int sending, void *data, size_t size) {
	for (char *p = data; size && c->socket >= 0;) {
		ssize_t n = sending ? state.send(c->socket, p, size, MSG_NOSIGNAL) : state.recv(c->socket, p, size, 0);
		if (n > 0) p += n, size -= n;
		else if (n == 0 || *state.__errno_location() != EINTR) hang_up(c);
	}
}

LAYER void answer(struct call *c, status code, void *data, size_t size) {
	struct reply r;
	r.code = code, r.size = code ? 0 : size;
	transfer(c, 1, &r, sizeof r);
	transfer(c, 1, data, r.size);
}

LAYER void query(struct call *c, enum slot slot, handle object, uint32_t key) {
	status (*get)(handle, uint32_t, size_t, void *, size_t *) = entry(object, slot);
	size_t size = 0;
	status code = get(object, key, 0, NULL, &size);
	void *value = code ? NULL : state.calloc(1, size + 1);
	if (!code && size) code = value ? get(object, key, size, value, NULL) : OUT_OF_HOST_MEMORY;
	answer(c, code, value, size);
	state.free(value);
}

LAYER void snapshot(struct call *c, const word *w);

// tell sends a message, and serves requests until clfuzz has no more.
LAYER void tell(struct call *c, enum slot slot, word a, word b, word d, word e, word f, word g, word h, word i) {
	volatile struct message m; // filled word by word, so that the compiler keeps no template of it
	m.slot = slot;
	m.words[0] = a, m.words[1] = b, m.words[2] = d, m.words[3] = e, m.words[4] = f, m.words[5] = g, m.words[6] = h, m.words[7] = i;
	transfer(c, 1, (void *)&m, sizeof m);
	for (;;) {
		struct request r;
		transfer(c, 0, &r, sizeof r);
		if (c->socket < 0) return;
		if (r.operation == RESUME) {
			c->skip = r.words[0];
			return;
		}
		char *address = (char *)r.words[0];
		if (r.operation == PEEK) answer(c, 0, address, r.words[1] == TO_NUL ? state.strlen(address) : r.words[1]);
		else if (r.operation == QUERY) query(c, r.words[0], (handle)r.words[1], r.words[2]);
		else snapshot(c, r.words);
	}
}

LAYER void dial(struct call *c) {
	c->skip = 0, c->copy = NULL;
	c->socket = state.socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	while (c->socket >= 0 && state.connect(c->socket, (struct sockaddr *)&state.server, sizeof state.server))
		if (*state.__errno_location() != EINTR) hang_up(c);
}

#define TELL(c, slot, a, b, d, e, f, g, h, i, ...) tell(c, slot, (word)(a), (word)(b), (word)(d), (word)(e), (word)(f), (word)(g), (word)(h), (word)(i))
#define BEGIN(c, ...) (dial(c), TELL(c, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0))

LAYER status end(struct call *c, status code, handle made) {
	TELL(c, 0, (int64_t)code, made, 0, 0, 0, 0, 0, 0);
	hang_up(c);
	return code;
}

// Snapshots

struct content {
	word ticket, size;
};

LAYER void deliver(handle event, status code, void *data) {
	struct content *content = data;
	struct call c;
	BEGIN(&c, DELIVERY, content->ticket, (int64_t)code, content + 1, content->size);
	hang_up(&c);
	state.free(content);
}

LAYER handle hook_clCreateBuffer(handle, uint64_t, size_t, void *, status *);
LAYER status hook_clSetEventCallback(handle, status, void *, void *);

LAYER status copy_to(struct call *c, handle buffer, const word *w, handle *done) {
	handle memory = (handle)w[2];
	if (!w[4])
		return CALL(status, (handle, handle, handle, size_t, size_t, size_t, uint32_t, const handle *, handle *), COPY_BUFFER,
		            c->queue, memory, buffer, 0, 0, w[3], c->events, c->after, done);
	volatile size_t origin[3];
	origin[0] = 0, origin[1] = 0, origin[2] = 0;
	return CALL(status, (handle, handle, handle, const volatile size_t *, const word *, size_t, uint32_t, const handle *, handle *),
	            COPY_IMAGE_TO_BUFFER, c->queue, memory, buffer, origin, w + 4, 0, c->events, c->after, done);
}

LAYER void release(enum slot slot, handle object) {
	if (object) CALL(status, (handle), slot, object);
}

// wait_for also submits the events' commands, which may be in other queues.
LAYER status wait_for(uint32_t n, const handle *events) {
	return events && *events ? ((__typeof__(&wait_for))entry(*events, WAIT))(n, events) : INVALID_EVENT;
}

// snapshot delivers what a memory object holds when the launch begins. It goes by way of a
// buffer of our own, since the host may not be allowed to read the object. If waiting is
// not safe, the content is delivered later, and the launch is made to wait for the copy.
LAYER void snapshot(struct call *c, const word *w) {
	lock();
	uint32_t wait = state.hazards <= 0;
	unlock();
	struct content *content = state.calloc(1, sizeof *content + w[3]);
	handle buffer = NULL, copied = NULL, read = NULL;
	status code = content ? 0 : OUT_OF_HOST_MEMORY;
	if (!code) content->ticket = w[0], content->size = w[3];
	if (!code && wait && c->events) code = wait_for(c->events, c->after);
	if (!code) buffer = NEXT(hook_clCreateBuffer, CREATE_BUFFER, (handle)w[1], 1 /* CL_MEM_READ_WRITE */, w[3], NULL, &code);
	if (!code) code = copy_to(c, buffer, w, &copied);
	if (!code)
		code = CALL(status, (handle, handle, uint32_t, size_t, size_t, void *, uint32_t, handle *, handle *), READ_BUFFER,
		            c->queue, buffer, wait, 0, w[3], content + 1, 1, &copied, &read);
	if (code) state.free(content);
	else if (wait) deliver(read, 0, content);
	else code = NEXT(hook_clSetEventCallback, SET_CALLBACK, read, 0 /* CL_COMPLETE */, deliver, content);
	if (read && !wait) {
		release(RELEASE_EVENT, c->copy);
		c->copy = read, c->events = 1, c->after = &c->copy;
	} else {
		release(RELEASE_EVENT, read);
	}
	release(RELEASE_EVENT, copied);
	release(RELEASE_MEMORY, buffer);
	answer(c, code, NULL, 0);
}

// The calls that make objects

#define MAKER(name, slot, kind, invalid, parameters, first, ...) \
	LAYER handle hook_##name parameters { \
		return first ? remember(NEXT(hook_##name, slot, first, __VA_ARGS__), kind) : refuse(err, invalid); \
	}

MAKER(clCreateBuffer, CREATE_BUFFER, MEMORY, INVALID_CONTEXT,
      (handle c, uint64_t flags, size_t size, void *data, status *err), c, flags, size, data, err)
MAKER(clCreateBufferWithProperties, CREATE_BUFFER_3, MEMORY, INVALID_CONTEXT,
      (handle c, void *list, uint64_t flags, size_t size, void *data, status *err), c, list, flags, size, data, err)
MAKER(clCreateSubBuffer, CREATE_SUB_BUFFER, MEMORY, INVALID_MEMORY,
      (handle m, uint64_t flags, uint32_t type, void *region, status *err), m, flags, type, region, err)
MAKER(clCreateImage, CREATE_IMAGE, MEMORY, INVALID_CONTEXT,
      (handle c, uint64_t flags, void *format, void *shape, void *data, status *err), c, flags, format, shape, data, err)
MAKER(clCreateImageWithProperties, CREATE_IMAGE_3, MEMORY, INVALID_CONTEXT,
      (handle c, void *list, uint64_t flags, void *format, void *shape, void *data, status *err), c, list, flags, format, shape, data, err)
MAKER(clCreateImage2D, CREATE_IMAGE_2D, MEMORY, INVALID_CONTEXT,
      (handle c, uint64_t flags, void *format, size_t w, size_t h, size_t row, void *data, status *err), c, flags, format, w, h, row, data, err)
MAKER(clCreateImage3D, CREATE_IMAGE_3D, MEMORY, INVALID_CONTEXT,
      (handle c, uint64_t flags, void *format, size_t w, size_t h, size_t d, size_t row, size_t slice, void *data, status *err),
      c, flags, format, w, h, d, row, slice, data, err)
MAKER(clCreateSampler, CREATE_SAMPLER, SAMPLER, INVALID_CONTEXT,
      (handle c, uint32_t normalized, uint32_t addressing, uint32_t filter, status *err), c, normalized, addressing, filter, err)
MAKER(clCreateSamplerWithProperties, CREATE_SAMPLER_2, SAMPLER, INVALID_CONTEXT, (handle c, void *list, status *err), c, list, err)
MAKER(clCreateKernel, CREATE_KERNEL, KERNEL, INVALID_PROGRAM, (handle p, const char *name, status *err), p, name, err)

LAYER status hook_clCreateKernelsInProgram(handle program, uint32_t room, handle *kernels, uint32_t *count) {
	if (!program) return INVALID_PROGRAM;
	uint32_t own;
	if (!count && kernels) count = &own;
	status code = NEXT(hook_clCreateKernelsInProgram, CREATE_KERNELS, program, room, kernels, count);
	for (uint32_t i = 0; !code && kernels && i < *count && i < room; i++) remember(kernels[i], KERNEL);
	return code;
}

LAYER handle hook_clCloneKernel(handle kernel, status *err) {
	if (!kernel) return refuse(err, INVALID_KERNEL);
	handle clone = remember(NEXT(hook_clCloneKernel, CLONE_KERNEL, kernel, err), KERNEL);
	lock();
	struct object *from = find(kernel);
	for (struct argument *a = from ? from->arguments : NULL; a; a = a->next)
		put_argument(find(clone), a->index, a->kind, a->size, a->kind == NO_VALUE || a->kind == SVM ? NULL : a + 1);
	unlock();
	return clone;
}

// Events that the program itself completes, or acts on

LAYER handle hook_clCreateUserEvent(handle context, status *err) {
	if (!context) return refuse(err, INVALID_CONTEXT);
	handle event = NEXT(hook_clCreateUserEvent, CREATE_USER_EVENT, context, err);
	add_hazards(event != NULL);
	return event;
}

LAYER status hook_clSetUserEventStatus(handle event, status value) {
	status code = event ? NEXT(hook_clSetUserEventStatus, SET_USER_EVENT, event, value) : INVALID_EVENT;
	add_hazards(-!code);
	return code;
}

// A callback may launch a kernel, and must not wait.
LAYER status hook_clSetEventCallback(handle event, status when, void *callback, void *data) {
	add_hazards(1);
	return event ? NEXT(hook_clSetEventCallback, SET_CALLBACK, event, when, callback, data) : INVALID_EVENT;
}

// Arguments

LAYER status hook_clSetKernelArg(handle kernel, uint32_t index, size_t size, const void *value) {
	status code = kernel ? NEXT(hook_clSetKernelArg, SET_ARG, kernel, index, size, value) : INVALID_KERNEL;
	if (code) return code;
	handle id = NULL;
	if (value && size == sizeof id) state.memcpy(&id, value, sizeof id);
	lock();
	struct object *o = find(id);
	put_argument(find(kernel), index, o && o->kind != KERNEL ? o->kind : value ? BYTES : NO_VALUE, size, value);
	unlock();
	return code;
}

LAYER status note_svm(status code, handle kernel, word index) {
	lock();
	if (!code) put_argument(find(kernel), index, SVM, 0, NULL);
	unlock();
	return code;
}

LAYER status hook_clSetKernelArgSVMPointer(handle kernel, uint32_t index, const void *pointer) {
	return kernel ? note_svm(NEXT(hook_clSetKernelArgSVMPointer, SET_SVM_ARG, kernel, index, pointer), kernel, index) : INVALID_KERNEL;
}

// This call names the SVM that a kernel reaches through other pointers than its arguments.
LAYER status hook_clSetKernelExecInfo(handle kernel, uint32_t key, size_t size, const void *value) {
	status code = kernel ? NEXT(hook_clSetKernelExecInfo, SET_EXEC_INFO, kernel, key, size, value) : INVALID_KERNEL;
	return key == 0x11B6 /* CL_KERNEL_EXEC_INFO_SVM_PTRS */ ? note_svm(code, kernel, UINT32_MAX) : code;
}

// Builds

LAYER status hook_clBuildProgram(handle program, uint32_t n, handle *devices, const char *options, void *notify, void *data) {
	if (!program) return INVALID_PROGRAM;
	struct call c;
	BEGIN(&c, BUILD, program, n && devices ? *devices : NULL, options);
	return end(&c, NEXT(hook_clBuildProgram, BUILD, program, n, devices, options, notify, data), program);
}

LAYER status hook_clCompileProgram(handle program, uint32_t n, handle *devices, const char *options,
                                   uint32_t count, handle *headers, const char **names, void *notify, void *data) {
	if (!program) return INVALID_PROGRAM;
	struct call c;
	BEGIN(&c, COMPILE, program, n && devices ? *devices : NULL, options, headers && names ? count : 0, headers, names);
	return end(&c, NEXT(hook_clCompileProgram, COMPILE, program, n, devices, options, count, headers, names, notify, data), program);
}

LAYER handle hook_clLinkProgram(handle context, uint32_t n, handle *devices, const char *options,
                                uint32_t count, handle *inputs, void *notify, void *data, status *err) {
	if (!context) return refuse(err, INVALID_CONTEXT);
	struct call c;
	BEGIN(&c, LINK, options, inputs ? count : 0, inputs);
	handle program = NEXT(hook_clLinkProgram, LINK, context, n, devices, options, count, inputs, notify, data, err);
	end(&c, 0, program);
	return program;
}

// A program may keep a binary that it built, and load it again. These two let clfuzz know it by its source.

LAYER status hook_clGetProgramInfo(handle program, uint32_t key, size_t room, void *value, size_t *size) {
	status code = program ? NEXT(hook_clGetProgramInfo, PROGRAM_INFO, program, key, room, value, size) : INVALID_PROGRAM;
	if (!code && value && key == 0x1166 /* CL_PROGRAM_BINARIES */) {
		struct call c;
		BEGIN(&c, PROGRAM_INFO, program, value);
		hang_up(&c);
	}
	return code;
}

LAYER handle hook_clCreateProgramWithBinary(handle context, uint32_t n, handle *devices, size_t *sizes, void **binaries, status *each, status *err) {
	if (!context) return refuse(err, INVALID_CONTEXT);
	handle program = NEXT(hook_clCreateProgramWithBinary, CREATE_FROM_BINARY, context, n, devices, sizes, binaries, each, err);
	if (program) {
		struct call c;
		BEGIN(&c, CREATE_FROM_BINARY, program, *binaries, *sizes);
		hang_up(&c);
	}
	return program;
}

// Launches

LAYER status hook_clEnqueueNDRangeKernel(handle queue, handle kernel, uint32_t dims, const size_t *offset, const size_t *global,
                                         const size_t *local, uint32_t events, const handle *after, handle *event) {
	if (!queue) return INVALID_QUEUE;
	lock();
	struct object *k = find(kernel);
	int skip = !k || k->skip;
	word skipped = k ? k->skipped : 0;
	if (k && k->skip) k->skip--, k->skipped++;
	else if (k) k->skipped = 0;
	unlock();
	if (skip) return NEXT(hook_clEnqueueNDRangeKernel, LAUNCH, queue, kernel, dims, offset, global, local, events, after, event);
	struct call c;
	c.queue = queue, c.events = events, c.after = after;
	BEGIN(&c, LAUNCH, queue, kernel, dims, offset, global, local, k->arguments, skipped);
	status code = end(&c, NEXT(hook_clEnqueueNDRangeKernel, LAUNCH, queue, kernel, dims, offset, global, local, c.events, c.after, event), NULL);
	release(RELEASE_EVENT, c.copy);
	lock();
	k->skip = c.skip;
	unlock();
	return code;
}

// The specification defines a task as this launch.
LAYER status hook_clEnqueueTask(handle queue, handle kernel, uint32_t events, const handle *after, handle *event) {
	size_t one = 1;
	return hook_clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, events, after, event);
}

// The loader's side. The hooks are also exported under their own names, for LD_PRELOAD.

#define HOOKS(X) \
	X(clCreateBuffer, CREATE_BUFFER) X(clCreateBufferWithProperties, CREATE_BUFFER_3) X(clCreateSubBuffer, CREATE_SUB_BUFFER) \
	X(clCreateImage, CREATE_IMAGE) X(clCreateImageWithProperties, CREATE_IMAGE_3) X(clCreateImage2D, CREATE_IMAGE_2D) \
	X(clCreateImage3D, CREATE_IMAGE_3D) X(clCreateSampler, CREATE_SAMPLER) X(clCreateSamplerWithProperties, CREATE_SAMPLER_2) \
	X(clCreateKernel, CREATE_KERNEL) X(clCreateKernelsInProgram, CREATE_KERNELS) X(clCloneKernel, CLONE_KERNEL) \
	X(clCreateUserEvent, CREATE_USER_EVENT) X(clSetUserEventStatus, SET_USER_EVENT) X(clSetEventCallback, SET_CALLBACK) \
	X(clSetKernelArg, SET_ARG) X(clSetKernelArgSVMPointer, SET_SVM_ARG) X(clSetKernelExecInfo, SET_EXEC_INFO) \
	X(clBuildProgram, BUILD) X(clCompileProgram, COMPILE) X(clLinkProgram, LINK) X(clGetProgramInfo, PROGRAM_INFO) \
	X(clCreateProgramWithBinary, CREATE_FROM_BINARY) X(clEnqueueNDRangeKernel, LAUNCH) X(clEnqueueTask, TASK)

LAYER status hook_clGetLayerInfo(uint32_t key, size_t room, void *value, size_t *size) {
	if (key != 0x4240 /* CL_LAYER_API_VERSION */ || (value && room < sizeof(uint32_t))) return INVALID_VALUE;
	if (value) *(uint32_t *)value = 100;
	if (size) *size = sizeof(uint32_t);
	return 0;
}

LAYER status hook_clInitLayer(uint32_t count, void *const *loader, uint32_t *own_count, void ***own) {
	if (!loader || !own_count || !own || count < SLOTS) return INVALID_VALUE;
	void *volatile *table = state.table;
	state.memcpy(state.table, loader, sizeof state.table);
#define INSTALL(name, slot) table[slot] = hook_##name;
	HOOKS(INSTALL)
	state.loader = loader;
	*own_count = SLOTS, *own = state.table;
	return 0;
}

// What follows is not part of the library.

extern const char __start_clfuzz_layer[], __stop_clfuzz_layer[];

struct layer_layout layer_layout(void) {
#define IMPORT(name) {#name, &state.name},
#define EXPORT(name, ...) {#name, hook_##name},
	static const struct layer_symbol imports[] = {IMPORTS(IMPORT){0}}, exports[] = {HOOKS(EXPORT) EXPORT(clGetLayerInfo) EXPORT(clInitLayer){0}};
	return (struct layer_layout){__start_clfuzz_layer, __stop_clfuzz_layer, (char *)&state, (char *)(&state + 1), &state.server, imports, exports};
}
