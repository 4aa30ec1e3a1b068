// SPDX-License-Identifier: GPL-2.0
/*
 * The threads of a calibration. All follow one timetable, by the clock, so none waits for another.
 * In each slot of it, the whole crew or one node's members either read or write. The slots come
 * round several times, and each figure is from its best slot, since other work can only lower it.
 */
#include <errno.h>
#include <inttypes.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/cpuset.h"
#include "peak/measure.h"
#include "peak/sweep.h"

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
struct effort {
	double mib;		/* after the lead-in */
	u64 cpu_ns;
};

struct timetable {
	const struct crew *crew;
	int teams[MAX_NODES + 1];	/* WHOLE, and each node that is measured alone */
	int nr_teams;
	int nr_slots;			/* 0 calls it off */
	u64 start, slot_ns;
	sem_t ready, go;
};

struct worker {
	pthread_t thread;
	struct timetable *timetable;
	const struct member *member;
	char *buffer;
	size_t size, next;
	struct effort *efforts;		/* by slot */
	bool unbound;			/* its memory may be on another node */
	struct reason failure;		/* empty if there is none */
};

static enum direction direction_of(int slot)
{
	return slot % NR_DIRECTIONS;
}

static int team_of(const struct timetable *timetable, int slot)
{
	return timetable->teams[slot / NR_DIRECTIONS % timetable->nr_teams];
}

static bool takes_part(const struct worker *worker, int slot)
{
	int team = team_of(worker->timetable, slot);

	return team == WHOLE || team == worker->member->node;
}

static u64 start_of(const struct timetable *timetable, int slot)
{
	return timetable->start + slot * timetable->slot_ns;
}

static u64 counted_ns(const struct timetable *timetable)
{
	return timetable->slot_ns - timetable->slot_ns / LEAD_IN_DIVISOR;
}

static void sleep_until(u64 ns)
{
	struct timespec until = to_timespec(ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

static int pin(int cpu)
{
	cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = {};

	CPU_SET_S(cpu, sizeof(set), set);
	return sched_setaffinity(0, sizeof(set), set);
}

/* Touching a page first is not enough: a node full of cached files passes it on to the next. */
static long bind_to_node(const struct worker *worker)
{
	unsigned long mask[NODE_MASK_LONGS] = {};
	int node = worker->member->node;

	mask[node / LONG_BITS] = 1UL << node % LONG_BITS;
	/* The kernel takes one bit less than it is told. */
	return syscall(SYS_mbind, worker->buffer, worker->size, MPOL_BIND, mask, NODE_MASK_BITS + 1, 0);
}

static int prepare(struct worker *worker)
{
	const struct crew *crew = worker->timetable->crew;
	void *buffer;

	if (pin(worker->member->cpu))
		return refuse(&worker->failure, -1, "cannot run on CPU %d: %s; did it go offline?",
			      worker->member->cpu, strerror(errno));
	worker->size = crew->mib << 20;
	buffer = mmap(NULL, worker->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffer == MAP_FAILED)
		return refuse(&worker->failure, -1, "cannot allocate %" PRIu64
			      " MiB: %s; free some memory, or raise 'ulimit -v'",
			      crew->mib * crew->nr, strerror(errno));
	worker->buffer = buffer;
	worker->unbound = crew->numa && worker->member->node != NO_NODE && bind_to_node(worker);
	madvise(buffer, worker->size, MADV_HUGEPAGE);
	/* Until it is written, every page is the one page of zeros, which stays cached. */
	sweeper_best()->write(buffer, worker->size, SWEEP_FILL);
	return 0;
}

/* Each slot goes on where the last one stopped, so even a brief one finds nothing in the caches. */
static void work_slot(struct worker *worker, int slot)
{
	const struct sweeper *sweeper = sweeper_best();
	u64 end = start_of(worker->timetable, slot + 1), from = end - counted_ns(worker->timetable);
	u64 cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	double mib = 0;

	for (u64 before = clock_ns(CLOCK_MONOTONIC), after; before < end; before = after) {
		if (direction_of(slot) == DIRECTION_READ)
			sweeper->read(worker->buffer + worker->next, STRIDE);
		else
			sweeper->write(worker->buffer + worker->next, STRIDE, SWEEP_FILL + slot);
		worker->next = (worker->next + STRIDE) % worker->size;
		after = clock_ns(CLOCK_MONOTONIC);
		/* A stride across either end of the counted time counts for its part within. */
		if (after > MAX(before, from))
			mib += (double)STRIDE_MIB * (MIN(after, end) - MAX(before, from)) /
			       (after - before);
	}
	worker->efforts[slot] = (struct effort){ mib, clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns };
}

static void *work(void *arg)
{
	struct worker *worker = arg;
	struct timetable *timetable = worker->timetable;

	prepare(worker);
	sem_post(&timetable->ready);
	while (sem_wait(&timetable->go))
		;
	for (int slot = 0; slot < timetable->nr_slots; slot++) {
		if (!takes_part(worker, slot))
			continue;
		sleep_until(start_of(timetable, slot));
		work_slot(worker, slot);
	}
	return NULL;
}

/* Returns how many threads there are. Each has prepared its buffer, or has a failure. */
static int hire(struct timetable *timetable, struct worker *workers)
{
	pthread_attr_t attr;
	int nr;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	for (nr = 0; nr < timetable->crew->nr; nr++) {
		struct worker *worker = &workers[nr];
		int err;

		*worker = (struct worker){ .timetable = timetable, .member = &timetable->crew->members[nr] };
		err = pthread_create(&worker->thread, &attr, work, worker);
		if (err) {
			reason_set(&worker->failure,
				   "cannot start a thread for each CPU: %s; raise 'ulimit -u' or the cgroup's pids.max",
				   strerror(err));
			break;
		}
	}
	pthread_attr_destroy(&attr);
	for (int i = 0; i < nr; i++)
		while (sem_wait(&timetable->ready))
			;
	return nr;
}

/* A node that has the whole crew is not measured again. */
static void draw_up(struct timetable *timetable, u64 began)
{
	const struct crew *crew = timetable->crew;
	u64 left, per_round;

	timetable->teams[timetable->nr_teams++] = WHOLE;
	for (int node = 0; node < MAX_NODES; node++)
		if (crew_count(crew, node) && crew_count(crew, node) < crew->nr)
			timetable->teams[timetable->nr_teams++] = node;
	timetable->start = clock_ns(CLOCK_MONOTONIC);
	left = TOTAL_NS - MIN(timetable->start - began, TOTAL_NS - LEAST_NS);
	per_round = timetable->nr_teams * NR_DIRECTIONS;
	timetable->nr_slots = per_round * MAX(left / USUAL_SLOT_NS / per_round, 1);
	timetable->slot_ns = left / timetable->nr_slots;
}

static void follow(const struct timetable *timetable, void (*progress)(int percent, const char *step))
{
	for (int slot = 0; slot < timetable->nr_slots; slot++) {
		const char *verb = direction_of(slot) == DIRECTION_READ ? "reading" : "writing";
		int team = team_of(timetable, slot);
		char *step = team == WHOLE ? xstrdup(verb) : xasprintf("%s on node %d", verb, team);

		sleep_until(start_of(timetable, slot));
		progress(100 * slot / timetable->nr_slots, step);
		free(step);
	}
	sleep_until(start_of(timetable, timetable->nr_slots));
}

/*
 * Find the best slots of @team, and lower *@share to the part of those that its threads ran for.
 * A slot that some thread missed altogether, as after Ctrl-Z, is no measurement.
 */
static int evaluate(const struct timetable *timetable, const struct worker *workers, int team,
		    struct throughput *best, double *share)
{
	double shares[NR_DIRECTIONS] = {};

	for (int slot = 0; slot < timetable->nr_slots; slot++) {
		double mib = 0, cpu_ns = 0, rate;
		bool missed = false;

		if (team_of(timetable, slot) != team)
			continue;
		best->nr_cpus = 0;
		for (int i = 0; i < timetable->crew->nr; i++) {
			if (!takes_part(&workers[i], slot))
				continue;
			best->nr_cpus++;
			mib += workers[i].efforts[slot].mib;
			cpu_ns += workers[i].efforts[slot].cpu_ns;
			missed |= !workers[i].efforts[slot].mib;
		}
		rate = mib * NSEC_PER_SEC / counted_ns(timetable);
		if (!missed && rate > best->mib_per_s[direction_of(slot)]) {
			best->mib_per_s[direction_of(slot)] = rate;
			shares[direction_of(slot)] = cpu_ns / best->nr_cpus / timetable->slot_ns;
		}
	}
	*share = MIN(*share, MIN(shares[DIRECTION_READ], shares[DIRECTION_WRITE]));
	if (best->mib_per_s[DIRECTION_READ] < 1 || best->mib_per_s[DIRECTION_WRITE] < 1)
		return fail("the calibration was stopped or starved of CPU time: run it again");
	return 0;
}

static int conclude(const struct timetable *timetable, const struct worker *workers,
		    struct calibration *calibration)
{
	const struct crew *crew = timetable->crew;
	bool unbound = false;
	double share = 1;

	for (int i = 0; i < crew->nr; i++) {
		if (*workers[i].failure.text)
			return fail("%s", workers[i].failure.text);
		unbound |= workers[i].unbound;
	}
	*calibration = (struct calibration){};
	for (int i = 0; i < timetable->nr_teams; i++) {
		int team = timetable->teams[i];

		if (evaluate(timetable, workers, team,
			     team == WHOLE ? &calibration->whole : &calibration->of_node[team], &share))
			return -1;
	}
	for (int node = 0; node < MAX_NODES; node++)
		if (crew_count(crew, node) == crew->nr)
			calibration->of_node[node] = calibration->whole;
	if (unbound)
		note("the kernel would not bind memory to a node, so the figures may be low: calibrate outside the container");
	calibration->disturbed = share < UNDISTURBED;
	if (calibration->disturbed)
		note("other work took %.0f%% of the CPUs' time, so the figures may be low: calibrate again when the machine is idle",
		     100 * (1 - share));
	return 0;
}

int measure_memory(const struct crew *crew, struct calibration *calibration,
		   void (*progress)(int percent, const char *step))
{
	struct worker *workers = xcalloc(crew->nr, sizeof(*workers));
	struct timetable timetable = { .crew = crew };
	u64 began = clock_ns(CLOCK_MONOTONIC);
	bool failed = false;
	int nr, err;

	sem_init(&timetable.ready, 0, 0);
	sem_init(&timetable.go, 0, 0);
	if (progress)
		progress(0, "filling the buffers");
	nr = hire(&timetable, workers);
	for (int i = 0; i < crew->nr; i++)
		failed |= *workers[i].failure.text;
	if (!failed)
		draw_up(&timetable, began);
	for (int i = 0; i < nr; i++)
		workers[i].efforts = xcalloc(timetable.nr_slots + 1, sizeof(struct effort));
	for (int i = 0; i < nr; i++)
		sem_post(&timetable.go);
	if (progress) {
		follow(&timetable, progress);
		progress(100, NULL);
	}
	for (int i = 0; i < nr; i++)
		pthread_join(workers[i].thread, NULL);

	err = conclude(&timetable, workers, calibration);
	for (int i = 0; i < nr; i++) {
		if (workers[i].buffer)
			munmap(workers[i].buffer, workers[i].size);
		free(workers[i].efforts);
	}
	free(workers);
	return err;
}
