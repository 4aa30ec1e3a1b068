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
	u64 *joined;		/* holds a record that wraps round the end */
};

/* Returns 0 or a negative errno, which is -ENOMEM past the limit on locked memory. */
int ring_open(struct ring *ring, int fd);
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

#endif
