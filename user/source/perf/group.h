/* SPDX-License-Identifier: GPL-2.0 */
/* Events that perf_event_open() counts together on one CPU or task; often just one. */
#ifndef PSTAT_SOURCE_PERF_GROUP_H
#define PSTAT_SOURCE_PERF_GROUP_H

#include "core/record.h"
#include "source/perf/attr.h"

struct member {
	const struct event *event;	/* NULL for a sampling event */
	struct reading *reading;	/* goes on from one descriptor to the next */
	int fd;
	u64 count, enabled, running;	/* as this descriptor last gave them */
};

struct group {
	struct member *members;		/* the first leads */
	int nr;
	int cpu;			/* -1 for a task */
	int pid;			/* a thread, or a cgroup's descriptor, or else -1 */
	bool inherit;			/* a task's children are counted with it */
	bool at_exec;			/* the task's next exec starts the group */
	bool at_once;			/* it needs no start */
	bool whole;			/* it is read at once, even if its events were not grouped */
	bool pinned;			/* even if its leader's event is not */
	bool monotonic;			/* its records are timed by that clock */
	bool is_off;			/* it is counted on demand, and there is none */
	bool open;
	bool faulty;			/* counts were lost; for the caller to clear */

	/* In an evlist: */
	u64 last_enabled;		/* the leader's reading at the last snapshot */
	bool is_imc;			/* of the module's PMU */
	bool replaced;			/* it is closed, because other groups count its events */
	struct group *parts;		/* of a merged group: those that it replaces */
	int nr_parts;
	struct reader *reader;		/* the thread that reads it on its own CPU, or NULL */
	struct group_values *fetched;	/* by that thread */
	ssize_t fetched_size;
};

/* Declares "member". */
#define for_each_member(group)					\
	for (struct member *member = (group)->members;		\
	     member < (group)->members + (group)->nr; member++)

/* What read() and PERF_SAMPLE_READ give. An event that is read alone has its count in @nr. */
struct group_values {
	u64 nr, enabled, running;
	u64 counts[];
};

#define MAX_GROUP_VALUES	(sizeof(struct group_values) / sizeof(u64) + MAX_EVENTS)

static inline size_t group_values_size(int nr)
{
	return sizeof(struct group_values) + nr * sizeof(u64);
}

static inline bool group_is_of_task(const struct group *group)
{
	return group->cpu < 0;
}

static inline bool group_is_of_cgroup(const struct group *group)
{
	return group->cpu >= 0 && group->pid >= 0;
}

/* These return 0 or a negative errno. */
int group_add(struct group *group, const struct event *event, struct reading *reading);
int group_add_sampler(struct group *group, struct perf_event_attr *attr);
/* Open all members of a closed group, or none. */
int group_open(struct group *group);
int group_enable(const struct group *group);
/* Put the cause of such an error, and its fix, in @why. Returns @err. */
int group_explain(int err, const struct event *event, struct reason *why);

/* Add a member to a closed group. */
void group_add_closed(struct group *group, const struct event *event, struct reading *reading);
/* Close member @index. Those behind it move up, as they do in the kernel. */
void group_remove(struct group *group, int index);
/* Open all members and start them, or leave the group closed. */
void group_reopen(struct group *group);
void group_close(struct group *group);

/* Whether @event, which the group has refused, opens in its place by itself. */
bool group_opens_alone(const struct group *group, const struct event *event);
/* Start the open group for a moment, to see whether there are enough free counters for it. */
bool group_gets_counters(struct group *group);
/*
 * Read the leader's descriptor, and return the size of the @values, or -1. A pinned group that has
 * no counters gives 0. This changes nothing, so any thread may do it.
 */
ssize_t group_fetch(const struct group *group, struct group_values *values);

/* These return 0, or -1 after printing an error. */
int group_start(struct group *group);
int group_stop(struct group *group);
/* Add what was counted since the last call to the members' readings. */
int group_read(struct group *group);
/* The same from group.fetched, which must be newer than the last call and than the descriptors. */
int group_take_fetched(struct group *group);
/* Read, and close the group if it has stopped for good, as when its CPU went offline. */
int group_check(struct group *group);

#endif
