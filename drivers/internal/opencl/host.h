#include <stdint.h>

enum { MAX_FRAMES = 128 };

// A record is shared with the parent through a file, and so outlives the process.
// The text of /proc/self/maps follows it once frames has been filled.
struct record {
	int32_t phase;
	int32_t thread;   // the one that calls the driver
	int32_t signal;   // 0 if the driver called exit
	int32_t external; // another process sent the signal
	uint64_t host;    // an address in this program's own code
	uint64_t frames[MAX_FRAMES];
};

// host_run calls hostMain on a large stack, with crashes going to the file fd.
// It returns an errno.
int host_run(int fd);

void host_set_phase(int phase);
