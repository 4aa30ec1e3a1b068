/* SPDX-License-Identifier: GPL-2.0 */
/* Events that perf_event_open() counts together on one CPU or task; often just one. */
#ifndef PSTAT_SOURCE_PERF_GROUP_H
#define PSTAT_SOURCE_PERF_GROUP_H

#include <sys/types.h>

#include "core/plan.h"
#include "core/record.h"

struct member {
	struct event *event;
	struct reading *reading;	/* goes on from one descriptor to the next */
	int fd;
	u64 count, enabled, running;	/* as this descriptor last gave them */
};

/* Where a group counts. */
struct place {
	int cpu;			/* -1 for a task */
	int pid;			/* a thread, or a cgroup's descriptor, or else -1 */
	bool inherit;			/* a task's children are counted with it */
	bool at_exec;			/* the task's next exec starts the group */
};

struct group {
	struct member *members;		/* the first leads */
	int nr;
	struct place place;
	bool whole;			/* it is read at once, even if its events were not grouped */
	bool open;
	bool faulty;			/* counts were lost; for the caller to clear */
};

/* A group gives { nr, enabled, running, counts... }, a lone event its count for nr. */
#define ANSWER_HEAD	3

/* What the descriptor of a group's leader gave. */
struct answer {
	u64 *data;			/* with room for the head and for each member */
	ssize_t size;			/* in bytes; -1 if there is no answer */
};

static inline bool group_is_of_task(const struct group *group)
{
	return group->place.cpu < 0;
}

static inline bool group_is_of_cgroup(const struct group *group)
{
	return group->place.cpu >= 0 && group->place.pid >= 0;
}

/* Open one more member, not yet counting. Returns 0 or a negative errno. */
int group_add(struct group *group, struct event *event, struct reading *reading);
/* The same for a group that is closed, and whose members will open with group_reopen(). */
void group_add_closed(struct group *group, struct event *event, struct reading *reading);
/* Open all members of a closed group, not yet counting. Returns 0 or a negative errno. */
int group_open(struct group *group);
/* Open all members and start them, or leave the group closed. */
void group_reopen(struct group *group);
void group_close(struct group *group);

/* Whether @event, which the group has refused, opens in its place by itself. */
bool group_opens_alone(const struct group *group, struct event *event);
/* Start the open group for a moment, to see whether there are enough free counters for it. */
bool group_gets_counters(struct group *group);
/* The half of group_read() that asks the kernel. It changes nothing, so any thread may do it. */
void group_ask(const struct group *group, struct answer *answer);

/* These return 0, or -1 after printing an error. */
int group_start(struct group *group);
int group_stop(struct group *group);
/* Add what was counted since the last call to the members' readings. */
int group_read(struct group *group);
/* The same, from an answer that is newer than the last call and than the descriptors. */
int group_take(struct group *group, const struct answer *answer);
/* Read, and close the group if it has stopped for good, as when its CPU went offline. */
int group_check(struct group *group);

#endif
