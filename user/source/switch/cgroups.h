/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that there are, by the ids that samples have for them. */
#ifndef PSTAT_SOURCE_SWITCH_CGROUPS_H
#define PSTAT_SOURCE_SWITCH_CGROUPS_H

#include <sys/queue.h>

#include "source/switch/entities.h"

/* That of the hierarchy's own root, where the idle task is. */
#define ROOT_CGROUP_ID	1

struct cgroup;

struct cgroups {
	struct entities *entities;
	/* private */
	void *tree;
	LIST_HEAD(, cgroup) list;
	struct entity *outside;	/* of all that the file system does not reach; NULL if it has all */
	char *above;		/* the path of its root, once that is known */
	char *within;		/* the name of the one that the plan is narrowed to, or NULL */
	struct last_seen *threads;
	bool walked;		/* since the last pruning */
};

static inline bool cgroups_are_needed(const struct plan *plan)
{
	return plan->split & BIT(TASK_CGROUP) || plan->cgroups.nr;
}

void cgroups_init(struct cgroups *cgroups, struct entities *entities);
void cgroups_free(struct cgroups *cgroups);

/* Say so if the kernel would put every task down to the root. */
void cgroups_note_if_merged(void);

/* A record has announced it, with its @path from the root. */
void cgroups_made(struct cgroups *cgroups, u64 id, const char *path);
/* NULL if the plan is narrowed to others. */
struct entity *cgroups_get(struct cgroups *cgroups, u64 id);

/*
 * A sample has the cgroup that its thread is in as it leaves the CPU, and no record tells of a
 * move. So say that the thread is in cgroup @id, and get the one that it has left, or 0.
 */
u64 cgroups_see_thread(struct cgroups *cgroups, int tid, u64 id);
void cgroups_fork(struct cgroups *cgroups, int tid, int parent_tid);

/* Forget those that have been removed, which no record tells. */
void cgroups_prune(struct cgroups *cgroups);

#endif
