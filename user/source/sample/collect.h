/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread that empties the rings as they fill, so that nothing is lost while the main thread reads
 * symbols or waits for its output.
 */
#ifndef PSTAT_SOURCE_SAMPLE_COLLECT_H
#define PSTAT_SOURCE_SAMPLE_COLLECT_H

#include <pthread.h>

#include "source/sample/events.h"

/* Whose samples are kept. All zero: everyone's. */
struct filter {
	int pid, tid;
	bool has_cpu;
	int cpu;
	u64 cgroup;
};

struct collector {
	int news_fd;		/* an eventfd, which is readable when there is something to name */
	/* All the rest is under this while the thread runs. */
	pthread_mutex_t lock;
	struct samplers samplers;
	struct processes processes;
	struct stacks *stacks;
	struct filter filter;
	struct samples samples;	/* their stacks are nodes */
	/* private */
	struct ring_merge merge;
	bool is_confined, saw_tasks;
	pthread_t thread;
	int stop_fd;		/* -1 unless it runs */
};

/* Those that return a value give 0 or a negative errno. The samplers are the caller's to open. */
int collector_init(struct collector *collector, struct stacks *stacks, struct objects *objects,
		   const struct plan *plan);
void collector_free(struct collector *collector);
/* Either does nothing if that is already so. */
int collector_start(struct collector *collector);
void collector_stop(struct collector *collector);

/* With the lock held: take in all that has happened until now. */
void collector_drain(struct collector *collector);

#endif
