// SPDX-License-Identifier: GPL-2.0
/* This is looked at for each switch, so a thread has one place, which it may lose to another. */
#include <stdlib.h>

#include "pmu/cgroups.h"
#include "source/switch/moves.h"

#define NR_PLACES	32768

struct last_seen {
	int tid;
	u64 cgroup;
};

u64 moves_see(struct moves *moves, int tid, u64 cgroup)
{
	struct last_seen *place = &moves->threads[tid % NR_PLACES];
	u64 left = place->tid == tid && place->cgroup != cgroup ? place->cgroup : 0;

	*place = (struct last_seen){ tid, cgroup };
	return left;
}

void moves_fork(struct moves *moves, int tid, int parent_tid)
{
	const struct last_seen *parent = &moves->threads[parent_tid % NR_PLACES];

	moves_see(moves, tid, parent->tid == parent_tid ? parent->cgroup : 0);
}

static void see_threads(const char *name, u64 id, void *moves)
{
	FILE *threads = cgroup_open_threads(name);
	char line[32];

	while (threads && fgets(line, sizeof(line), threads))
		moves_see(moves, (int)strtol(line, NULL, 10), id);
	if (threads)
		fclose(threads);
}

void moves_init(struct moves *moves)
{
	moves->threads = xcalloc(NR_PLACES, sizeof(*moves->threads));
	if (cgroups_root())
		cgroups_walk(see_threads, moves);
}

void moves_free(struct moves *moves)
{
	free(moves->threads);
}
