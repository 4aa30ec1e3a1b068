// SPDX-License-Identifier: GPL-2.0
/* Reading the rings' records in the order of their times. */
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "pmu/tasks.h"
#include "source/perf/attr.h"
#include "source/sample/collect.h"

/*
 * A file is opened soon after it is mapped, while it is still there, and sooner if others just were.
 * To be woken for each record would make a shell's loop of brief commands 12% slower.
 */
#define LEAST_WAIT_MS	1
#define MOST_WAIT_MS	16

struct lost_record {
	struct perf_event_header header;
	u64 id, nr;
};

struct throttle_record {
	struct perf_event_header header;
	u64 time, id;
};

void collector_init(struct collector *collector, struct stacks *stacks, const struct plan *plan)
{
	const struct sampling *sampling = &plan->sampling;

	*collector = (struct collector){
		.processes = { .objects = &stacks->objects, .has_data = sampling->key == SORT_DATA },
		.stacks = stacks,
		.samples = NO_SAMPLES,
		.merge = {
			.heap = xcalloc((size_t)sampling->plan->targets.nr * RINGS_PER_CPU, sizeof(struct ring *)),
			.sample_time_at = SAMPLE_TIME_AT,
			.words_after_time = WORDS_AFTER_TIME,
			.clock_offset = task_clock_offset(),
		},
		.is_confined = tasks_are_confined(),
		.own_pid = getpid(),
		.stop_fd = -1,
	};
	samplers_init(&collector->samplers, plan);
	waits_init(&collector->waits, plan, stacks, &collector->processes);
}

void collector_free(struct collector *collector)
{
	collector_stop(collector);
	samplers_close(&collector->samplers);
	waits_free(&collector->waits);
	processes_free(&collector->processes);
	samples_free(&collector->samples);
	free(collector->merge.heap);
}

/*
 * The idle task has the id 0, but so has each task outside our PID namespace. Our own reading of
 * symbols would lead the profile of a quiet machine.
 */
static bool is_wanted(const struct collector *collector, const struct sample *sample, int cpu)
{
	const struct filter *filter = &collector->filter;

	return (sample->tid || collector->is_confined) &&
	       (filter->pid ? filter->pid == sample->pid : sample->pid != collector->own_pid) &&
	       (!filter->tid || filter->tid == sample->tid) && (!filter->has_cpu || filter->cpu == cpu) &&
	       (!filter->cgroup || filter->cgroup == sample->cgroup);
}

static void take_sample(struct collector *collector, const struct perf_event_header *record, int cpu)
{
	const struct sampling *sampling = &collector->samplers.plan->sampling;
	struct sample sample;
	int event = samplers_parse(&collector->samplers, record, &sample);
	u32 node;

	if (event == SIDE_BAND || !is_wanted(collector, &sample, cpu))
		return;
	node = stacks_add(collector->stacks, &collector->processes, sampling, &sample);
	samples_add_hit(&collector->samples, &(struct hit){ node, event, 1, sample.period });
	if (sampling->plan->events[event].id.traits & EVENT_CLOCK)
		*(sample.mode == PERF_RECORD_MISC_KERNEL ? &collector->waits.in_kernel :
							   &collector->waits.in_user_mode) += sample.period;
}

static bool is_side_band(const struct collector *collector, const struct cpu_ring *ring)
{
	return (ring - collector->samplers.rings) % RINGS_PER_CPU == RING_SIDE_BAND;
}

static void take_record(struct collector *collector, struct cpu_ring *ring,
			const struct perf_event_header *record, u64 wall_at_zero)
{
	int event;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		take_sample(collector, record, ring->cpu);
		break;
	case PERF_RECORD_LOST:
		collector->samples.lost += ((const struct lost_record *)record)->nr - ring->was_full;
		ring->was_full = false;
		if (is_side_band(collector, ring))
			processes_doubt(&collector->processes);
		break;
	case PERF_RECORD_THROTTLE:
		event = samplers_event(&collector->samplers, ((const struct throttle_record *)record)->id);
		if (event != SIDE_BAND)
			collector->samples.throttled[event]++;
		break;
	default:
		collector->saw_tasks = true;
		processes_take(&collector->processes, record, wall_at_zero + ring->ring.time);
		if (record->type == PERF_RECORD_FORK && collector->samplers.plan->sampling.has_waits)
			threads_take_fork(&collector->waits.threads, (const void *)record, ring->ring.time);
	}
}

/* The kernel tells of a loss only with the next record that it writes, and there may be none. */
static void check_full(struct collector *collector, struct cpu_ring *ring)
{
	size_t most = is_side_band(collector, ring) ? PATH_MAX : collector->samplers.most_record;

	if (ring->was_full || ring->ring.filled + most <= ring->ring.size)
		return;
	ring->was_full = true;
	collector->samples.lost++;
}

void collector_drain(struct collector *collector)
{
	struct samplers *samplers = &collector->samplers;
	struct ring_merge *merge = &collector->merge;
	u64 wall_at_zero;

	merge_begin(merge);
	wall_at_zero = clock_ns(CLOCK_REALTIME) - merge->horizon;
	for (int i = 0; i < samplers->nr_rings; i++) {
		merge_add(merge, &samplers->rings[i].ring);
		check_full(collector, &samplers->rings[i]);
	}
	while (merge->nr) {
		struct ring *ring = *merge->heap;
		const struct perf_event_header *record = ring_peek(ring);

		take_record(collector, container_of(ring, struct cpu_ring, ring), record, wall_at_zero);
		ring_drop(ring, record);
		merge_advance(merge, true);
	}
	for (int i = 0; i < samplers->nr_rings; i++) {
		ring_sync(&samplers->rings[i].ring);
		check_full(collector, &samplers->rings[i]);
	}
	processes_reap(&collector->processes);
}

/* It is rounded up, so that polling is then due. */
static int timeout_for(const struct waits *waits, int ms)
{
	u64 now;

	if (!waits->due)
		return ms;
	now = clock_ns(CLOCK_MONOTONIC);
	return (int)MIN((u64)ms, howmany(waits->due - MIN(now, waits->due), NSEC_PER_MSEC));
}

static void *collect(void *arg)
{
	struct collector *collector = arg;
	int nr = collector->samplers.nr_rings, wait = LEAST_WAIT_MS, timeout = wait;
	struct pollfd *fds = xcalloc(nr + 1, sizeof(*fds));

	for (int i = 0; i <= nr; i++)
		fds[i] = (struct pollfd){ i < nr ? collector->samplers.rings[i].fd : collector->stop_fd,
					  POLLIN, 0 };
	while (poll(fds, nr + 1, timeout) < 0 || !fds[nr].revents) {
		pthread_mutex_lock(&collector->stacks->lock);
		collector->saw_tasks = false;
		collector_drain(collector);
		wait = collector->saw_tasks ? LEAST_WAIT_MS : MIN(2 * wait, MOST_WAIT_MS);
		waits_poll(&collector->waits, &collector->samples, false);
		timeout = timeout_for(&collector->waits, wait);
		if (collector->stacks->has_news && !collector->stacks->is_muted)
			eventfd_write(collector->stacks->news_fd, 1);
		pthread_mutex_unlock(&collector->stacks->lock);
	}
	free(fds);
	return NULL;
}

int collector_start(struct collector *collector)
{
	int err;

	if (collector->stop_fd >= 0)
		return 0;
	collector->stop_fd = eventfd(0, EFD_CLOEXEC);
	err = collector->stop_fd < 0 ? -errno : thread_start(&collector->thread, 0, collect, collector);
	if (err)
		close_fd(&collector->stop_fd);
	return err;
}

void collector_stop(struct collector *collector)
{
	if (collector->stop_fd < 0)
		return;
	eventfd_write(collector->stop_fd, 1);
	pthread_join(collector->thread, NULL);
	close_fd(&collector->stop_fd);
}
