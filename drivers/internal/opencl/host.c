// Makes the process a host from which no driver can vanish without a backtrace.
//
// A driver's libraries find sigaction, signal, pthread_create and exit here
// before they find libc's. Until host_run, these only pass the call on.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "_cgo_export.h" // and so host.h

_Static_assert(sizeof(void *) == sizeof(uint64_t), "clfuzz needs a 64-bit host");

enum { STACK_SIZE = 64 << 20, SIGNAL_STACK_SIZE = 128 << 10 };

static struct record *record;
static int record_fd;
static pid_t host_pid;
static sigset_t fatal; // the signals that are recorded
static sigset_t kept;  // the signals whose handling a driver may not change
static pthread_key_t signal_stack_key;

// NEXT is the definition that ours hides.
#define NEXT(name) ({ \
	static __typeof__(name) *next; \
	if (!__atomic_load_n(&next, __ATOMIC_RELAXED)) \
		__atomic_store_n(&next, (__typeof__(name) *)dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED); \
	next; \
})

static int hosting(void) { return host_pid && host_pid == getpid(); }

// begin_record lets only the first thread through. The stack is walked after it,
// straight into the file, because the walk may itself fault in generated code.
static void begin_record(int number, int external) {
	static int taken;
	while (__atomic_exchange_n(&taken, 1, __ATOMIC_SEQ_CST))
		pause();
	record->signal = number;
	record->external = external;
	static char text[16 << 10];
	int maps = open("/proc/self/maps", O_RDONLY);
	off_t end = sizeof *record;
	for (ssize_t n; (n = read(maps, text, sizeof text)) > 0 && pwrite(record_fd, text, n, end) == n;)
		end += n;
}

// undo_wild_call steps back from a call to an address that holds no code, where no walk can start.
static void undo_wild_call(void *address, mcontext_t *m) {
#if defined(__x86_64__)
	if (m->gregs[REG_RIP] == (greg_t)address) {
		m->gregs[REG_RIP] = *(greg_t *)m->gregs[REG_RSP] - 1;
		m->gregs[REG_RSP] += sizeof(greg_t);
	}
#elif defined(__aarch64__)
	if (m->pc == (uintptr_t)address)
		m->pc = m->regs[30] - 4;
#endif
}

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
	if (hosting()) {
		begin_record(number, info->si_code <= 0 && info->si_pid != host_pid);
		if (number == SIGSEGV && info->si_code > 0)
			undo_wild_call(info->si_addr, &((ucontext_t *)context)->uc_mcontext);
		backtrace((void **)record->frames, MAX_FRAMES);
	}
	_exit(128 + number);
}

// exit skips the driver's destructors, which race with its other threads.
void exit(int status) {
	if (hosting()) {
		pthread_sigmask(SIG_BLOCK, &fatal, NULL);
		begin_record(0, 0);
		backtrace((void **)record->frames, MAX_FRAMES);
	} else {
		NEXT(exit)(status);
	}
	_exit(status);
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
	return NEXT(sigaction)(number, hosting() && sigismember(&kept, number) == 1 ? NULL : action, old);
}

sighandler_t signal(int number, sighandler_t handler) {
	return hosting() && sigismember(&kept, number) == 1 ? SIG_DFL : NEXT(signal)(number, handler);
}

static void free_signal_stack(void *memory) {
	sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
	munmap(memory, SIGNAL_STACK_SIZE);
}

struct start {
	void *(*function)(void *);
	void *argument;
};

// start_thread lets the handler run on this thread, even once its stack has overflowed.
static void *start_thread(void *p) {
	struct start start = *(struct start *)p;
	free(p);
	stack_t stack;
	if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
		void *memory = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (memory != MAP_FAILED) {
			sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_SIZE}, NULL);
			pthread_setspecific(signal_stack_key, memory);
		}
	}
	pthread_sigmask(SIG_UNBLOCK, &fatal, NULL);
	// Not a tail call: a backtrace is cut off at this frame.
	void *volatile result = start.function(start.argument);
	return result;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *), void *argument) {
	if (!hosting())
		return NEXT(pthread_create)(thread, attributes, function, argument);
	struct start *start = malloc(sizeof *start);
	if (!start)
		return EAGAIN;
	*start = (struct start){function, argument};
	int err = NEXT(pthread_create)(thread, attributes, start_thread, start);
	if (err)
		free(start);
	return err;
}

static void take_signals(void) {
	static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGFPE};
	static const int requests[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT};
	struct sigaction action = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
		sigaction(faults[i], &action, NULL);
		sigaddset(&fatal, faults[i]);
	}
	kept = fatal;
	// Division by zero must not trap in a kernel, and PoCL sees to that with a handler.
	sigdelset(&kept, SIGFPE);
	for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
		signal(requests[i], SIG_DFL);
		sigaddset(&kept, requests[i]);
	}
}

static void *call_go(void *unused) {
	record->thread = syscall(SYS_gettid);
	hostMain();
	return NULL;
}

int host_run(int fd) {
	if (ftruncate(fd, sizeof *record) != 0)
		return errno;
	record = mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (record == MAP_FAILED)
		return errno;
	record_fd = fd;
	record->host = (uint64_t)host_run;
	void *frame;
	backtrace(&frame, 1); // loads the unwinder, which a signal handler could not
	setvbuf(stdout, NULL, _IONBF, 0);
	pthread_key_create(&signal_stack_key, free_signal_stack);
	take_signals();
	host_pid = getpid();

	// As the default, this also serves the threads on which a driver generates code.
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_setattr_default_np(&attributes);
	pthread_t thread;
	int err = pthread_create(&thread, &attributes, call_go, NULL);
	return err ? err : pthread_join(thread, NULL);
}

void host_set_phase(int phase) { record->phase = phase; }
