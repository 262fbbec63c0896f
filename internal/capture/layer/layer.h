// What the layer and the Go code that serves it agree on.

#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

typedef uint64_t word;

// Places in the table of functions, as cl_khr_icd fixes them.
enum slot {
	PLATFORM_INFO = 1, DEVICE_INFO = 3, QUEUE_INFO = 12, CREATE_BUFFER = 14, CREATE_IMAGE_2D = 15, CREATE_IMAGE_3D = 16,
	RELEASE_MEMORY = 18, MEMORY_INFO = 20, IMAGE_INFO = 21, CREATE_SAMPLER = 22, SAMPLER_INFO = 25,
	CREATE_FROM_BINARY = 27, BUILD = 30, PROGRAM_INFO = 32, CREATE_KERNEL = 34, CREATE_KERNELS = 35, SET_ARG = 38,
	KERNEL_INFO = 39, WAIT = 41, RELEASE_EVENT = 44, READ_BUFFER = 48, COPY_BUFFER = 50, COPY_IMAGE_TO_BUFFER = 54,
	LAUNCH = 59, TASK = 60, SET_CALLBACK = 81, CREATE_SUB_BUFFER = 82, CREATE_USER_EVENT = 84, SET_USER_EVENT = 85,
	CREATE_IMAGE = 96, COMPILE = 98, LINK = 99, CREATE_SAMPLER_2 = 133, SET_SVM_ARG = 134, SET_EXEC_INFO = 135,
	CLONE_KERNEL = 137, CREATE_BUFFER_3 = 146, CREATE_IMAGE_3 = 147, SLOTS = 149,
	DELIVERY = SLOTS, // no function: the content of a memory object has arrived
};

// The layer opens a conversation with a message, answers requests until it is told to
// resume, makes the call, and does the same again with a message that holds the result.
struct message {
	word slot, words[8];
};

enum operation {
	RESUME,   // words: how many launches of this kernel to leave out next
	PEEK,     // address, size or TO_NUL
	QUERY,    // slot, object, key
	SNAPSHOT, // ticket, context, memory object, size, and for an image its three sides
};

#define TO_NUL UINT64_MAX

struct request {
	word operation, words[7];
};

// A reply is followed by size bytes.
struct reply {
	int64_t code;
	word size;
};

enum kind { BYTES, NO_VALUE, MEMORY, SAMPLER, SVM, KERNEL };

// An argument is followed by its bytes, unless it has no value.
struct argument {
	struct argument *next;
	word index, kind, size;
};

// The rest describes the layer to the code that makes a library of it.

struct layer_symbol {
	const char *name;
	const void *address;
};

struct layer_layout {
	const char *code, *code_end, *state, *state_end;
	const struct sockaddr_un *server;
	// Each list ends in a null name. An import's address is that of the pointer to be filled.
	const struct layer_symbol *imports, *exports;
};

struct layer_layout layer_layout(void);
