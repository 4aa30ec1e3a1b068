/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that have been seen, from their birth to their last switch. */
#ifndef PSTAT_SOURCE_SWITCH_TASKS_H
#define PSTAT_SOURCE_SWITCH_TASKS_H

#include <sys/queue.h>

#include "source/switch/entities.h"

/* What mbm.c knows of a thread. */
struct placement {
	u64 monitor;		/* the serial number of the one that it is in, or 0 */
	u64 since;
	u64 checked;		/* when resctrl was last asked about it */
	bool taken;		/* it is not ours to move */
	bool queued;
};

struct task {
	int tid, pid;
	char *name;		/* NULL if it is not known */
	struct entity *process, *thread;	/* NULL unless the plan is split that way */
	struct placement placement;
	bool wanted;		/* the plan is of all tasks, or it is one of those that it follows */
	/* private */
	u64 first_seen, named;
	u64 exited;		/* when it was last heard of since it began to exit, or 0 */

	TAILQ_ENTRY(task) link;
};

TAILQ_HEAD(task_list, task);

struct tasks {
	struct entities *entities;
	int workload;		/* its process id, or 0 */
	/* private */
	void *tree;
	struct task_list living, exited;
	int nr;
};

void tasks_init(struct tasks *tasks, struct entities *entities);
void tasks_free(struct tasks *tasks);

/* Each of these is told what a record of @time says. Times are on the monotonic clock. */
struct task *tasks_get(struct tasks *tasks, int pid, int tid, u64 time);
void tasks_fork(struct tasks *tasks, int pid, int tid, int parent_pid, int parent_tid, u64 time);
void tasks_rename(struct tasks *tasks, int pid, int tid, const char *name, bool by_exec, u64 time);
void tasks_exit(struct tasks *tasks, int pid, int tid, u64 time);

/* NULL if it is not known. */
struct task *tasks_find(const struct tasks *tasks, int tid);

/* Forget those that have exited and can have no record after @time. */
void tasks_reap(struct tasks *tasks, u64 time);
/* Look for some of those whose exit went unseen. */
void tasks_prune(struct tasks *tasks, u64 time);

#endif
