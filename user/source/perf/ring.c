// SPDX-License-Identifier: GPL-2.0
/* Mapping an event's buffer, and sharing it with the kernel. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/perf/ring.h"

int ring_open(struct ring *ring, int fd)
{
	size_t page = getpagesize();
	void *map = mmap(NULL, page + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	*ring = (struct ring){};
	if (map == MAP_FAILED)
		return errno == EPERM ? -ENOMEM : -errno;
	ring->control = map;
	ring->data = (char *)map + page;
	ring->size = RING_BYTES;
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
