/* SPDX-License-Identifier: GPL-2.0 */
/* The buffer into which the kernel writes an event's records. */
#ifndef PSTAT_SOURCE_PERF_RING_H
#define PSTAT_SOURCE_PERF_RING_H

#include <linux/perf_event.h>

#include "util/util.h"

/* What kernel.perf_event_mlock_kb allows for each CPU by default. */
#define RING_BYTES	((size_t)512 * 1024)

struct ring {
	struct perf_event_mmap_page *control;	/* NULL if it is closed */
	char *data;
	size_t size;
	u64 head, tail;
	size_t filled;		/* the bytes that the kernel could not write to, before the last ring_sync() */
	u64 time;		/* of its oldest record, while it is merged */
	u64 *joined;		/* holds a record that wraps round the end */
};

struct task_record {
	struct perf_event_header header;
	int pid, parent_pid, tid, parent_tid;
};

struct comm_record {
	struct perf_event_header header;
	int pid, tid;
	char name[];
};

/* @size is a power of two. Returns 0 or a negative errno, which is -ENOMEM past the limit on locked memory. */
int ring_open(struct ring *ring, int fd, size_t size);
void ring_close(struct ring *ring);

/* Take in what has been written so far, and give the kernel back what has been read. */
void ring_sync(struct ring *ring);

const struct perf_event_header *ring_join(struct ring *ring);

/* The oldest record as of the last ring_sync(), or NULL. It stays until ring_drop(). */
static inline const struct perf_event_header *ring_peek(struct ring *ring)
{
	size_t at = ring->tail & (ring->size - 1);
	const struct perf_event_header *record;

	if (ring->tail == ring->head)
		return NULL;
	record = (const void *)(ring->data + at);
	return at + record->size <= ring->size ? record : ring_join(ring);
}

static inline void ring_drop(struct ring *ring, const struct perf_event_header *record)
{
	ring->tail += record->size;
}

/*
 * A task may be born on one CPU, map its code on a second and run on a third, so rings are merged
 * by time. Only records from before the heads were read are used: whatever led up to one of those
 * had been written by then.
 */
struct ring_merge {
	struct ring **heap;	/* with room for all; the first has the oldest record */
	int nr;			/* that have a record */
	int sample_time_at;	/* in 64-bit words of a sample */
	int words_after_time;	/* in any other record */
	u64 clock_offset;	/* as task_clock_offset() gives it */
	u64 horizon;
};

void merge_begin(struct ring_merge *merge);
/* This syncs @ring. */
void merge_add(struct ring_merge *merge, struct ring *ring);
/* The first ring's record has been used. Unless that ring @stays, no more of it is. */
void merge_advance(struct ring_merge *merge, bool stays);

#endif
