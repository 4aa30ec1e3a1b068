// SPDX-License-Identifier: GPL-2.0
/* Mapping an event's buffer, and sharing it with the kernel. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/perf/ring.h"

int ring_open(struct ring *ring, int fd, size_t size)
{
	size_t page = getpagesize();
	void *map = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	*ring = (struct ring){};
	if (map == MAP_FAILED)
		return errno == EPERM ? -ENOMEM : -errno;
	ring->control = map;
	ring->data = (char *)map + page;
	ring->size = size;
	return 0;
}

void ring_close(struct ring *ring)
{
	if (ring->control)
		munmap(ring->control, getpagesize() + ring->size);
	free(ring->joined);
	*ring = (struct ring){};
}

void ring_sync(struct ring *ring)
{
	if (!ring->control)
		return;
	ring->filled = __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED) - ring->control->data_tail;
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
	ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

/* Records are a multiple of 8 bytes long, so the header itself never wraps. */
const struct perf_event_header *ring_join(struct ring *ring)
{
	size_t at = ring->tail & (ring->size - 1), first = ring->size - at;
	size_t size = ((const struct perf_event_header *)(ring->data + at))->size;

	if (!ring->joined)
		ring->joined = xreallocarray(NULL, UINT16_MAX + 1, 1);
	memcpy(ring->joined, ring->data + at, first);
	memcpy((char *)ring->joined + first, ring->data, size - first);
	return (const void *)ring->joined;
}

void merge_begin(struct ring_merge *merge)
{
	merge->horizon = clock_ns(CLOCK_MONOTONIC);
	merge->nr = 0;
}

/* Whether it has a record from before the horizon, whose time it then notes. */
static bool has_next(const struct ring_merge *merge, struct ring *ring)
{
	const struct perf_event_header *record = ring_peek(ring);
	const u64 *words = (const u64 *)record;

	if (!record)
		return false;
	ring->time = merge->clock_offset + words[record->type == PERF_RECORD_SAMPLE ? merge->sample_time_at :
						 record->size / (int)sizeof(u64) - 1 - merge->words_after_time];
	return ring->time <= merge->horizon;
}

void merge_add(struct ring_merge *merge, struct ring *ring)
{
	int at;

	ring_sync(ring);
	if (!has_next(merge, ring))
		return;
	for (at = merge->nr++; at && merge->heap[(at - 1) / 2]->time > ring->time; at = (at - 1) / 2)
		merge->heap[at] = merge->heap[(at - 1) / 2];
	merge->heap[at] = ring;
}

void merge_advance(struct ring_merge *merge, bool stays)
{
	struct ring **heap = merge->heap, *ring = stays && has_next(merge, *heap) ? *heap : heap[--merge->nr];
	int at = 0;

	for (int child; (child = 2 * at + 1) < merge->nr; at = child) {
		if (child + 1 < merge->nr && heap[child + 1]->time < heap[child]->time)
			child++;
		if (ring->time <= heap[child]->time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = ring;
}
