/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_TIMELINE_H
#define PSTAT_TIMELINE_H

#include <linux/interrupt.h>
#include <linux/ktime.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "queue.h"

/* One CPU, as the timeline sees it. Written under the timeline's lock. */
struct pstat_cpu_state {
	const struct pstat_value *values;	/* its latest sums */
	unsigned int bucket;
	bool active;		/* it has counters, so records wait for it */
	u32 lacking;		/* the flag for each record while it lacks counters, or 0 */
	u32 flags;		/* for the next record */
	u64 tick;		/* the last one that it was read for */
	ktime_t time;		/* of that reading */
	ktime_t deadline;	/* of its next one, or KTIME_MAX; may be read without the lock */
};

/* What a sampler hands in. @values must stay as they are until its next reading is in. */
struct pstat_reading {
	const struct pstat_value *values;
	ktime_t time;
	u32 flags;
};

struct pstat_timeline;

/* Both are called without the lock. */
struct pstat_timeline_ops {
	/* Read, from this CPU, every CPU whose deadline is not after @due. May sleep. */
	void (*rescue)(struct pstat_timeline *timeline, ktime_t due);
	/* Tell the client that there are records to pull. */
	int (*wake)(struct pstat_timeline *timeline, gfp_t gfp);
};

struct pstat_timeline {
	/* Set by the owner before pstat_timeline_init(). */
	const struct pstat_timeline_ops *ops;
	unsigned int nr_events;
	unsigned int nr_cpus;
	u64 interval;		/* 0 for none */
	u64 latency;

	struct pstat_cpu_state *cpus;
	struct delayed_work watchdog;
	struct tasklet_struct waker;

	raw_spinlock_t lock;	/* guards the CPUs' states and the rest */
	struct pstat_queue queue;
	bool ticking;
	bool woken;		/* the client knows that it should pull */
	ktime_t start;
	ktime_t watched_until;
	u64 tick;		/* the record being gathered */
	u64 last_seq;		/* the record last queued */
	ktime_t last_time;	/* and its time */
	unsigned int active;	/* CPUs */
	unsigned int arrived;	/* CPUs that have been read for this tick */
};

int pstat_timeline_init(struct pstat_timeline *timeline);
int pstat_timeline_alloc_queue(struct pstat_timeline *timeline, unsigned int nr_buckets);
void pstat_timeline_uninit(struct pstat_timeline *timeline);

/* For the session, which serialises them. */
void pstat_timeline_start(struct pstat_timeline *timeline, ktime_t start);
void pstat_timeline_stop(struct pstat_timeline *timeline);
bool pstat_timeline_is_full(struct pstat_timeline *timeline);
void pstat_timeline_record(struct pstat_timeline *timeline, ktime_t time);
void pstat_timeline_mark(struct pstat_timeline *timeline, ktime_t time);
u64 pstat_timeline_queued(struct pstat_timeline *timeline);
void pstat_timeline_dequeue(struct pstat_timeline *timeline, u64 samples, bool more);

/* For a CPU's sampler. */
void pstat_timeline_set_cpu(struct pstat_timeline *timeline, struct pstat_cpu_state *state,
			     bool active, u32 lacking);
void pstat_timeline_post(struct pstat_timeline *timeline, struct pstat_cpu_state *state,
			 const struct pstat_reading *reading);
void pstat_timeline_arrive(struct pstat_timeline *timeline, struct pstat_cpu_state *state,
			   const struct pstat_reading *reading);
void pstat_timeline_arrive_in_irq(struct pstat_timeline *timeline, struct pstat_cpu_state *state,
				  const struct pstat_reading *reading);

#endif
