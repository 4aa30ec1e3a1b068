// SPDX-License-Identifier: GPL-2.0
/*
 * /proc has a waiting thread's state, its function in the kernel, and its system call with the
 * stack pointer. The last takes the right to trace it, which one has over one's own children.
 */
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "source/sample/blocked.h"

#define STACK_COPY	(16 * 1024)
#define MOST_TEXT	256
#define NR_ARGUMENTS	6
/* The usual mutex of three states has this while others wait for it. */
#define CONTENDED	2
#define SPOT_MIXER	0x9e3779b1
#define NO_CALL		(-1)

struct call {
	long number;
	u64 arguments[NR_ARGUMENTS];
	u64 sp, pc;
};

/* It is empty if the file cannot be read. */
static void read_text(const struct blocked *thread, const char *file, char text[MOST_TEXT])
{
	ssize_t len;
	int fd;

	snprintf(text, MOST_TEXT, "/proc/%d/task/%d/%s", thread->in_proc, thread->in_proc, file);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	len = fd < 0 ? 0 : read(fd, text, MOST_TEXT - 1);
	text[len > 0 ? len : 0] = '\0';
	if (fd >= 0)
		close(fd);
}

/* "NUMBER ARGUMENT... SP PC", with no arguments outside a call; or "running". */
static struct call read_call(const struct blocked *thread, bool *is_running)
{
	struct call call = { .number = NO_CALL };
	char text[MOST_TEXT], *at;

	read_text(thread, "syscall", text);
	*is_running = *text == 'r';
	if (!*text || *is_running)
		return call;
	call.number = strtol(text, &at, 10);
	for (int i = 0; call.number >= 0 && i < NR_ARGUMENTS; i++)
		call.arguments[i] = strtoull(at, &at, 16);
	call.sp = strtoull(at, &at, 16);
	call.pc = strtoull(at, NULL, 16);
	return call;
}

/* Locks, condition variables and joins all wait on a futex, and only their callers tell them apart. */
static struct wait futex_wait(const struct call *call, const char * const callers[NR_CALLERS])
{
	static const struct {
		const char *part;
		struct wait wait;
	} known[] = {
		{ "lll_lock", { .state = TIMER_LOCK_WAIT } },
		{ "take_gil", { .state = TIMER_LOCK_WAIT } },
		{ "join", { .state = TIMER_SLEEP, .kind = SLEEP_FOR_CHILD } },
		{ "cond", { .state = TIMER_SLEEP, .kind = SLEEP_ON_FUTEX } },
		{ "mutex", { .state = TIMER_LOCK_WAIT } },
		{ "rwlock", { .state = TIMER_LOCK_WAIT } },
	};
	u64 op = call->arguments[1] & FUTEX_CMD_MASK;
	bool is_lock = op == FUTEX_LOCK_PI || (op == FUTEX_WAIT && call->arguments[2] == CONTENDED);

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		for (int nth = 0; nth < NR_CALLERS; nth++)
			if (callers[nth] && strcasestr(callers[nth], known[i].part))
				return known[i].wait;
	return (struct wait){ .state = is_lock ? TIMER_LOCK_WAIT : TIMER_SLEEP, .kind = SLEEP_ON_FUTEX };
}

static struct wait wait_in_call(const struct call *call, struct wait otherwise)
{
	switch (call->number) {
	case SYS_flock:
	case SYS_fcntl:
	case SYS_semop:
	case SYS_semtimedop:
		return (struct wait){ .state = TIMER_LOCK_WAIT };
	case SYS_io_getevents:
	case SYS_io_pgetevents:
		return (struct wait){ .state = TIMER_IO_WAIT };
	default:
		return otherwise;
	}
}

/* A parent waits for vfork() as it would for a disk. */
static struct wait wait_in_kernel(const char *wchan, char state)
{
	if (!strcmp(wchan, "do_wait") || !strcmp(wchan, "kernel_clone") || strstr(wchan, "vfork") ||
	    strstr(wchan, "sigsuspend"))
		return (struct wait){ .state = TIMER_SLEEP, .kind = SLEEP_FOR_CHILD };
	if (state == 'D')
		return (struct wait){ .state = strstr(wchan, "mmap") || strstr(wchan, "rwsem") ? TIMER_LOCK_WAIT : TIMER_IO_WAIT };
	return (struct wait){ .state = TIMER_SLEEP, .kind = strstr(wchan, "futex") ? SLEEP_ON_FUTEX : SLEEP_OTHER };
}

/* Returns how much it has copied, which is nothing if the thread has moved on meanwhile. */
static size_t copy_stack(const struct blocked *thread, const struct call *call, void *copy, bool *has_woken)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is another process's */
	struct iovec ours = { copy, STACK_COPY }, theirs = { (void *)call->sp, STACK_COPY };
	ssize_t size = process_vm_readv(thread->tid, &ours, 1, &theirs, 1, 0);
	struct call again = read_call(thread, has_woken);

	*has_woken |= again.sp != call->sp || again.pc != call->pc;
	return size < 0 || *has_woken ? 0 : size;
}

static char read_state(const struct blocked *thread)
{
	char text[MOST_TEXT];
	const char *after_name;

	read_text(thread, "stat", text);
	after_name = strrchr(text, ')');
	return after_name && after_name[1] ? after_name[2] : 'X';
}

/* Returns whether it is still in that wait. */
static bool describe(const struct blocked *thread, const struct call *call, char state, struct wait *wait)
{
	u64 stack[STACK_COPY / sizeof(u64)];
	struct sample sample = { .pid = thread->pid, .ip = call->pc, .sp = call->sp, .stack = stack };
	bool is_futex = call->number == SYS_futex && state != 'D', has_woken = false;
	const char *callers[NR_CALLERS] = {};
	char wchan[MOST_TEXT];
	u32 node;

	read_text(thread, "wchan", wchan);
	sample.stack_size = call->sp ? copy_stack(thread, call, stack, &has_woken) : 0;
	node = stacks_add_blocked(thread->stacks, thread->processes, thread->sampling, &sample,
				  *wchan && strcmp(wchan, "0") != 0 ? wchan : NULL, is_futex ? callers : NULL);
	*wait = is_futex ? futex_wait(call, callers) : wait_in_call(call, wait_in_kernel(wchan, state));
	wait->node = node;
	return !has_woken;
}

/* The call is read first, so that a brief wait is as likely to be caught as a long one. */
enum sighting blocked_look(const struct blocked *thread, struct wait *wait)
{
	bool is_running;
	struct call call = read_call(thread, &is_running);
	char state = is_running ? 'R' : read_state(thread);
	enum sighting seen = SEEN_WAITING;

	*wait = (struct wait){ .state = TIMER_SLEEP };
	/* A call without a stack is of the kernel's own threads, which wait on behalf of others. */
	if (strchr("ZX", state))
		seen = SEEN_ENDED;
	else if (state == 'R')
		seen = call.sp ? SEEN_WOKEN : SEEN_RUNNING;
	else if ((!thread->skips_sleep || state == 'D') && (call.sp || call.number == NO_CALL))
		seen = describe(thread, &call, state, wait) ? SEEN_WAITING : SEEN_WAKING;
	wait->spot = (u32)(call.pc * SPOT_MIXER + call.sp);
	return seen;
}
