/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread that empties the rings as they fill, so that nothing is lost while the main thread waits
 * for its output.
 */
#ifndef PSTAT_SOURCE_SAMPLE_COLLECT_H
#define PSTAT_SOURCE_SAMPLE_COLLECT_H

#include "source/sample/events.h"
#include "source/sample/waits.h"

/* Whose samples are kept. All zero: everyone's. */
struct filter {
	int pid, tid;
	bool has_cpu;
	int cpu;
	u64 cgroup;
};

struct collector {
	/* While the thread runs, all is under the lock of @stacks. */
	struct samplers samplers;
	struct processes processes;
	struct stacks *stacks;
	struct waits waits;	/* with sampling.has_waits */
	struct filter filter;
	struct samples samples;	/* their stacks are nodes */
	/* private */
	struct ring_merge merge;
	bool is_confined, saw_tasks;
	int own_pid;
	pthread_t thread;
	int stop_fd;		/* -1 unless it runs */
};

/* The samplers are the caller's to open. */
void collector_init(struct collector *collector, struct stacks *stacks, const struct plan *plan);
void collector_free(struct collector *collector);
/* Either does nothing if that is already so. Returns 0 or a negative errno. */
int collector_start(struct collector *collector);
void collector_stop(struct collector *collector);

/* With the lock held: take in all that has happened until now. */
void collector_drain(struct collector *collector);

#endif
