// SPDX-License-Identifier: GPL-2.0
/* A buffer that the caches cannot hold, and passes over it that touch every line once. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "peak/allowance.h"
#include "peak/exercise.h"
#include "peak/sweep.h"

/* A cache may keep its own size of each pass: at this multiple, about 6%. */
#define CACHE_MULTIPLE	16
#define LEAST_MIB	64
#define USUAL_MIB	1024

static u64 last_level_cache_mib(void)
{
	static const int levels[] = {
		_SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE, _SC_LEVEL4_CACHE_SIZE,
	};
	long largest = 0;

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		largest = MAX(largest, sysconf(levels[i]));
	return howmany(largest, 1L << 20);
}

static int choose_size(struct exercise *exercise, u64 mib, struct reason *why)
{
	u64 least = MAX(LEAST_MIB, CACHE_MULTIPLE * exercise->cache_mib);
	u64 most = allowance_mib() / 2;

	exercise->mib = mib ?: MAX(least, MIN(USUAL_MIB, most));
	if (exercise->mib < least)
		return refuse(why, -1, "the caches would serve too much of %" PRIu64
			      " MiB: give --size %" PRIu64 " or more", exercise->mib, least);
	if (exercise->mib > most)
		return refuse(why, -1, "a buffer of %" PRIu64
			      " MiB is more than half of the available memory: free some, or lower --size",
			      exercise->mib);
	return 0;
}

/* On another socket, reading the buffer would also cause writes to its directory. */
static void stay_on_this_cpu(void)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(sched_getcpu(), &set);
	sched_setaffinity(0, sizeof(set), &set);
}

int exercise_init(struct exercise *exercise, u64 mib, struct reason *why)
{
	stay_on_this_cpu();
	exercise->cache_mib = last_level_cache_mib();
	if (choose_size(exercise, mib, why))
		return -1;
	exercise->buffer = mmap(NULL, exercise->mib << 20, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (exercise->buffer == MAP_FAILED)
		return refuse(why, -1, "cannot allocate %" PRIu64 " MiB: %s; lower --size",
			      exercise->mib, strerror(errno));
	/* Until it is written, every page is the one page of zeros, which stays cached. */
	sweeper_best()->write(exercise->buffer, exercise->mib << 20, SWEEP_FILL);
	return 0;
}

void exercise_free(struct exercise *exercise)
{
	munmap(exercise->buffer, exercise->mib << 20);
}

void exercise_read(const struct exercise *exercise)
{
	for (int pass = 0; pass < EXERCISE_PASSES; pass++)
		sweeper_best()->read(exercise->buffer, exercise->mib << 20);
}

void exercise_write(const struct exercise *exercise)
{
	for (int pass = 0; pass < EXERCISE_PASSES; pass++)
		sweeper_best()->write(exercise->buffer, exercise->mib << 20, SWEEP_FILL + 1 + pass);
}
