// SPDX-License-Identifier: GPL-2.0
/*
 * The threads of a calibration. All follow one schedule, by the clock, so none waits for another.
 * In each slot of it, all threads or those of one node either read or write. The slots come round
 * several times, and each rate is from its best slot, since other work can only lower it.
 */
#include <errno.h>
#include <inttypes.h>
#include <linux/mempolicy.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/cpuset.h"
#include "peak/loops.h"
#include "peak/workers.h"

#define TOTAL_NS	(10 * NSEC_PER_SEC)
/* What is left for the slots, however long the buffers took to fill. */
#define LEAST_NS	(5 * NSEC_PER_SEC)
#define USUAL_SLOT_NS	(400 * NSEC_PER_MSEC)
/* This part of a slot is not counted: threads wake, clocks rise and the caches turn over. */
#define LEAD_IN_DIVISOR	8
/* Threads that ran for less of their slot than this had company on their CPUs. */
#define UNDISTURBED	0.9

#define STRIDE		((size_t)STRIDE_MIB << 20)
#define STACK_SIZE	((size_t)256 << 10)
#define WHOLE		MAX_NODES	/* in place of a node */

/* One thread's part in one slot. */
struct result {
	double mib;		/* after the lead-in */
	u64 cpu_ns;
};

struct schedule {
	const struct workers *workers;
	int nodes[MAX_NODES + 1];	/* WHOLE, and each node that is measured alone */
	int nr_nodes;
	int nr_slots;			/* 0 calls it off */
	u64 start, slot_ns;
	sem_t ready, go;
};

struct thread {
	pthread_t id;
	struct schedule *schedule;
	struct worker worker;
	char *buffer;
	size_t size, next;
	struct result *results;		/* by slot */
	bool unbound;			/* its memory may be on another node */
	struct reason failure;		/* empty if there is none */
};

static enum direction direction_of(int slot)
{
	return slot % NR_DIRECTIONS;
}

static int node_of(const struct schedule *schedule, int slot)
{
	return schedule->nodes[slot / NR_DIRECTIONS % schedule->nr_nodes];
}

static bool takes_part(const struct thread *thread, int slot)
{
	int node = node_of(thread->schedule, slot);

	return node == WHOLE || node == thread->worker.node;
}

static u64 start_of(const struct schedule *schedule, int slot)
{
	return schedule->start + slot * schedule->slot_ns;
}

static u64 counted_ns(const struct schedule *schedule)
{
	return schedule->slot_ns - schedule->slot_ns / LEAD_IN_DIVISOR;
}

static void sleep_until(u64 ns)
{
	struct timespec until = to_timespec(ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

/* Touching a page first is not enough: a node full of cached files passes it on to the next. */
static long bind_to_node(const struct thread *thread)
{
	unsigned long mask[NODE_MASK_LONGS] = {};
	int node = thread->worker.node;

	mask[node / LONG_BITS] = 1UL << node % LONG_BITS;
	/* The kernel takes one bit less than it is told. */
	return syscall(SYS_mbind, thread->buffer, thread->size, MPOL_BIND, mask,
		       NODE_MASK_BITS + 1, 0);
}

static int prepare(struct thread *thread)
{
	const struct workers *workers = thread->schedule->workers;
	void *buffer;

	if (!cpuset_pin(pthread_self(), thread->worker.cpu))
		return refuse(&thread->failure, -1, "cannot run on CPU %d; did it go offline?",
			      thread->worker.cpu);
	thread->size = workers->mib << 20;
	buffer = mmap(NULL, thread->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffer == MAP_FAILED)
		return refuse(&thread->failure, -1, "cannot allocate %" PRIu64
			      " MiB: %s; free some memory, or raise 'ulimit -v'",
			      workers->mib * workers->nr, strerror(errno));
	thread->buffer = buffer;
	thread->unbound = workers->numa && thread->worker.node != NO_NODE && bind_to_node(thread);
	madvise(buffer, thread->size, MADV_HUGEPAGE);
	/* Until it is written, every page is the one page of zeros, which stays cached. */
	mem_loop_best()->write(buffer, thread->size, MEM_LOOP_FILL);
	return 0;
}

/* Each slot goes on where the last one stopped, so even a brief one finds nothing in the caches. */
static void work_slot(struct thread *thread, int slot)
{
	const struct mem_loop *loop = mem_loop_best();
	u64 end = start_of(thread->schedule, slot + 1), from = end - counted_ns(thread->schedule);
	u64 cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	double mib = 0;

	for (u64 before = clock_ns(CLOCK_MONOTONIC), after; before < end; before = after) {
		if (direction_of(slot) == DIRECTION_READ)
			loop->read(thread->buffer + thread->next, STRIDE);
		else
			loop->write(thread->buffer + thread->next, STRIDE, MEM_LOOP_FILL + slot);
		thread->next = (thread->next + STRIDE) % thread->size;
		after = clock_ns(CLOCK_MONOTONIC);
		/* A stride across either end of the counted time counts for its part within. */
		if (after > MAX(before, from))
			mib += (double)STRIDE_MIB * (MIN(after, end) - MAX(before, from)) /
			       (after - before);
	}
	thread->results[slot] = (struct result){ mib, clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns };
}

static void *work(void *arg)
{
	struct thread *thread = arg;
	struct schedule *schedule = thread->schedule;

	prepare(thread);
	sem_post(&schedule->ready);
	while (sem_wait(&schedule->go))
		;
	for (int slot = 0; slot < schedule->nr_slots; slot++) {
		if (!takes_part(thread, slot))
			continue;
		sleep_until(start_of(schedule, slot));
		work_slot(thread, slot);
	}
	return NULL;
}

/* Returns how many threads there are. Each has prepared its buffer, or has a failure. */
static int start_threads(struct schedule *schedule, struct thread *threads)
{
	const struct workers *workers = schedule->workers;
	pthread_attr_t attr;
	int nr;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	for (nr = 0; nr < workers->nr; nr++) {
		struct thread *thread = &threads[nr];
		int err;

		*thread = (struct thread){ .schedule = schedule, .worker = workers->list[nr] };
		err = pthread_create(&thread->id, &attr, work, thread);
		if (err) {
			reason_set(&thread->failure,
				   "cannot start a thread for each CPU: %s; raise 'ulimit -u' or the cgroup's pids.max",
				   strerror(err));
			break;
		}
	}
	pthread_attr_destroy(&attr);
	for (int i = 0; i < nr; i++)
		while (sem_wait(&schedule->ready))
			;
	return nr;
}

/* A node that has all the CPUs is not measured again. */
static void make_schedule(struct schedule *schedule, u64 began)
{
	const struct workers *workers = schedule->workers;
	u64 left, per_round;

	schedule->nodes[schedule->nr_nodes++] = WHOLE;
	for (int node = 0; node < MAX_NODES; node++)
		if (workers_on_node(workers, node) && workers_on_node(workers, node) < workers->nr)
			schedule->nodes[schedule->nr_nodes++] = node;
	schedule->start = clock_ns(CLOCK_MONOTONIC);
	left = TOTAL_NS - MIN(schedule->start - began, TOTAL_NS - LEAST_NS);
	per_round = schedule->nr_nodes * NR_DIRECTIONS;
	schedule->nr_slots = per_round * MAX(left / USUAL_SLOT_NS / per_round, 1);
	schedule->slot_ns = left / schedule->nr_slots;
}

static void show_progress(const struct schedule *schedule,
			  void (*progress)(int percent, const char *step))
{
	for (int slot = 0; slot < schedule->nr_slots; slot++) {
		const char *verb = direction_of(slot) == DIRECTION_READ ? "reading" : "writing";
		int node = node_of(schedule, slot);
		char *step = node == WHOLE ? xstrdup(verb) : xasprintf("%s on node %d", verb, node);

		sleep_until(start_of(schedule, slot));
		progress(100 * slot / schedule->nr_slots, step);
		free(step);
	}
	sleep_until(start_of(schedule, schedule->nr_slots));
}

/*
 * Find the best slots of @node, and lower *@fraction to the part of those that its threads ran for.
 * A slot that some thread missed altogether, as after Ctrl-Z, is no measurement.
 */
static int evaluate(const struct schedule *schedule, const struct thread *threads, int node,
		    struct calibration *calibration, double *fraction)
{
	struct throughput *best = node == WHOLE ? &calibration->whole : &calibration->of_node[node];
	double fractions[NR_DIRECTIONS] = {};

	for (int slot = 0; slot < schedule->nr_slots; slot++) {
		double mib = 0, cpu_ns = 0, rate;
		bool missed = false;

		if (node_of(schedule, slot) != node)
			continue;
		best->nr_cpus = 0;
		for (int i = 0; i < schedule->workers->nr; i++) {
			if (!takes_part(&threads[i], slot))
				continue;
			best->nr_cpus++;
			mib += threads[i].results[slot].mib;
			cpu_ns += threads[i].results[slot].cpu_ns;
			missed |= !threads[i].results[slot].mib;
		}
		rate = mib * NSEC_PER_SEC / counted_ns(schedule);
		if (!missed && rate > best->mib_per_s[direction_of(slot)]) {
			best->mib_per_s[direction_of(slot)] = rate;
			fractions[direction_of(slot)] = cpu_ns / best->nr_cpus / schedule->slot_ns;
		}
	}
	*fraction = MIN(*fraction, MIN(fractions[DIRECTION_READ], fractions[DIRECTION_WRITE]));
	if (best->mib_per_s[DIRECTION_READ] < 1 || best->mib_per_s[DIRECTION_WRITE] < 1)
		return fail("the calibration was stopped or starved of CPU time: run it again");
	return 0;
}

static int conclude(const struct schedule *schedule, const struct thread *threads,
		    struct calibration *calibration)
{
	const struct workers *workers = schedule->workers;
	bool unbound = false;
	double fraction = 1;

	for (int i = 0; i < workers->nr; i++) {
		if (*threads[i].failure.text)
			return fail("%s", threads[i].failure.text);
		unbound |= threads[i].unbound;
	}
	*calibration = (struct calibration){};
	for (int i = 0; i < schedule->nr_nodes; i++) {
		int node = schedule->nodes[i];

		if (evaluate(schedule, threads, node, calibration, &fraction))
			return -1;
	}
	for (int node = 0; node < MAX_NODES; node++)
		if (workers_on_node(workers, node) == workers->nr)
			calibration->of_node[node] = calibration->whole;
	if (unbound)
		note("the kernel would not bind memory to a node, so the peak may be low: calibrate outside the container");
	calibration->disturbed = fraction < UNDISTURBED;
	if (calibration->disturbed)
		note("other work took %.0f%% of the CPUs' time, so the peak may be low: calibrate again when the machine is idle",
		     100 * (1 - fraction));
	return 0;
}

int measure_memory(const struct workers *workers, struct calibration *calibration,
		   void (*progress)(int percent, const char *step))
{
	struct thread *threads = xcalloc(workers->nr, sizeof(*threads));
	struct schedule schedule = { .workers = workers };
	u64 began = clock_ns(CLOCK_MONOTONIC);
	bool failed = false;
	int nr, err;

	sem_init(&schedule.ready, 0, 0);
	sem_init(&schedule.go, 0, 0);
	if (progress)
		progress(0, "filling the buffers");
	nr = start_threads(&schedule, threads);
	for (int i = 0; i < workers->nr; i++)
		failed |= *threads[i].failure.text;
	if (!failed)
		make_schedule(&schedule, began);
	for (int i = 0; i < nr; i++)
		threads[i].results = xcalloc(schedule.nr_slots + 1, sizeof(struct result));
	for (int i = 0; i < nr; i++)
		sem_post(&schedule.go);
	if (progress) {
		show_progress(&schedule, progress);
		progress(100, NULL);
	}
	for (int i = 0; i < nr; i++)
		pthread_join(threads[i].id, NULL);

	err = conclude(&schedule, threads, calibration);
	for (int i = 0; i < nr; i++) {
		if (threads[i].buffer)
			munmap(threads[i].buffer, threads[i].size);
		free(threads[i].results);
	}
	free(threads);
	return err;
}
