/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_QUEUE_H
#define PSTAT_QUEUE_H

#include <linux/types.h>

#include "pstat.h"

static inline struct pstat_value pstat_value_add(const struct pstat_value *a,
						 const struct pstat_value *b)
{
	return (struct pstat_value){
		.count = a->count + b->count,
		.scaled = a->scaled + b->scaled,
		.enabled = a->enabled + b->enabled,
		.running = a->running + b->running,
		.starved = a->starved + b->starved,
	};
}

/* One bucket of one record. */
struct pstat_sample {
	u64 seq;
	u64 time;
	u32 bucket;
	u32 flags;
	struct pstat_value values[];
};

/*
 * Samples head to tail - 1 are queued. The owner serialises changes to head and
 * tail. A queued sample is never written, so it can be read without that lock.
 */
struct pstat_queue {
	void *slots;
	size_t sample_size;
	unsigned int nr_buckets;
	unsigned int depth;	/* in records */
	u64 head;
	u64 tail;
};

int pstat_queue_init(struct pstat_queue *queue, unsigned int nr_buckets, unsigned int nr_events,
		     unsigned int max_depth);
void pstat_queue_uninit(struct pstat_queue *queue);
struct pstat_sample *pstat_queue_at(const struct pstat_queue *queue, u64 index);
unsigned int pstat_queue_records(const struct pstat_queue *queue);

#endif
