// SPDX-License-Identifier: GPL-2.0
/* The ring in which records wait to be pulled. It is allocated once, at OPEN. */
#include <linux/minmax.h>
#include <linux/overflow.h>
#include <linux/slab.h>

#include "queue.h"

/* The largest record must leave room for a queue. */
static_assert(PSTAT_MAX_COUNTERS * sizeof(struct pstat_value) +
	      PSTAT_MAX_CPUS * sizeof(struct pstat_sample) <= PSTAT_MAX_QUEUE_BYTES / 4);

int pstat_queue_init(struct pstat_queue *queue, unsigned int nr_buckets, unsigned int nr_events,
		     unsigned int max_depth)
{
	struct pstat_sample *sample;
	size_t record_size;

	queue->nr_buckets = nr_buckets;
	queue->sample_size = struct_size(sample, values, nr_events);
	record_size = nr_buckets * queue->sample_size;
	queue->depth = min_t(size_t, PSTAT_MAX_QUEUE_BYTES / record_size, max_depth);
	queue->slots = kvmalloc_array(queue->depth, record_size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	return queue->slots ? 0 : -ENOMEM;
}

void pstat_queue_uninit(struct pstat_queue *queue)
{
	kvfree(queue->slots);
}

struct pstat_sample *pstat_queue_at(const struct pstat_queue *queue, u64 index)
{
	return queue->slots + index % (queue->depth * queue->nr_buckets) * queue->sample_size;
}

/* A record that is partly pulled still takes up its place. */
unsigned int pstat_queue_records(const struct pstat_queue *queue)
{
	return DIV_ROUND_UP(queue->tail - queue->head, queue->nr_buckets);
}
