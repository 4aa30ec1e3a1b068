/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample has the cgroup that its thread is in at the end of a stretch, and no record tells of a
 * move. So one is found from the cgroup that the thread was in before.
 */
#ifndef PSTAT_SOURCE_SWITCH_MOVES_H
#define PSTAT_SOURCE_SWITCH_MOVES_H

#include "util/util.h"

struct moves {
	struct last_seen *threads;
};

/* It begins with the threads that there are. */
void moves_init(struct moves *moves);
void moves_free(struct moves *moves);

void moves_fork(struct moves *moves, int tid, int parent_tid);
/* The thread is in @cgroup. Returns the one that it has left, or 0. */
u64 moves_see(struct moves *moves, int tid, u64 cgroup);

#endif
