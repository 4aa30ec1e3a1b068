/* SPDX-License-Identifier: GPL-2.0 */
/* What a thread that is off the CPU waits for, and where. It is not stopped for that. */
#ifndef PSTAT_SOURCE_SAMPLE_BLOCKED_H
#define PSTAT_SOURCE_SAMPLE_BLOCKED_H

#include "core/event.h"
#include "source/sample/stacks.h"

/* How much a sleep says of why a program does nothing, from the least on. */
enum sleep_kind {
	SLEEP_FOR_CHILD,	/* or for a thread's end */
	SLEEP_ON_FUTEX,		/* as the idle threads of a pool do */
	SLEEP_OTHER,
};

struct wait {
	enum timer state;	/* TIMER_IO_WAIT, TIMER_LOCK_WAIT or TIMER_SLEEP */
	enum sleep_kind kind;
	u32 node;
	u32 spot;		/* from its instruction and stack pointers; 0 if those are unknown */
};

enum sighting {
	SEEN_ENDED,
	SEEN_RUNNING,		/* or runnable */
	SEEN_WOKEN,		/* it woke at once, so its wait has only its spot */
	SEEN_WAKING,		/* it woke meanwhile, so its wait has no callers and may be misjudged */
	SEEN_WAITING,
};

struct blocked {
	struct stacks *stacks;
	struct processes *processes;
	const struct sampling *sampling;
	int pid, tid, in_proc;
	bool skips_sleep;	/* only waits for I/O are of interest */
};

/* With the lock of the stacks held. @wait is set unless the thread has ended or is running. */
enum sighting blocked_look(const struct blocked *thread, struct wait *wait);

#endif
