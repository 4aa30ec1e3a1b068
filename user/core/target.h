/* SPDX-License-Identifier: GPL-2.0 */
/* A target is what events are counted on, and a counter is one event on one target. */
#ifndef PSTAT_CORE_TARGET_H
#define PSTAT_CORE_TARGET_H

#include "core/task.h"

enum target_kind {
	TARGET_CPUS,		/* one, or a core's, a die's, a socket's or all, added up */
	TARGET_TASK,
	TARGET_CGROUP,
	TARGET_RESCTRL,
	TARGET_CHANNEL,
	TARGET_OTHER,		/* of a kind that a later release has added */
};

/* Each is -1 where it is unknown or does not apply. */
struct target_id {
	int cpu;
	int socket;
	int die;
	int core;
	int thread;
	int cgroup;		/* index into plan.cgroups, or 0; no scope holds two */
	int node;
	/* These hold only with @cache_level, as few runs look them up. */
	int cache_level;
	int cache;		/* the first CPU that shares it */
	int cluster;
};

#define MAX_CACHE_LEVEL	4
#define NO_TARGET_ID	((struct target_id){ -1, -1, -1, -1, -1, 0, -1, 0, -1, -1 })

/* The built-in rows of aggr_keys[], from coarse to fine. */
enum aggr {
	AGGR_GLOBAL,
	AGGR_NODE,	/* may be a part of a socket, or hold several */
	AGGR_SOCKET,
	AGGR_DIE,
	AGGR_CACHE,	/* these two lie somewhere between a die and a core */
	AGGR_CLUSTER,
	AGGR_CORE,
	AGGR_CPU,
	AGGR_TASK,	/* a thread; or with --by, a task or cgroup of that kind */
	AGGR_CHANNEL,	/* a memory controller; it takes only some of a target's counters */
};

#define MAX_KEY_IDS	4

/* What targets are added up by. Those that agree in its ids fall into one scope. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which a row reads */
struct aggr_key {
	const char *name;	/* in headings, in flat records, and in --per-NAME */
	enum aggr grain;	/* how fine it is */
	const char *format;	/* of a scope's name, with a %d for each id */
	int nr_ids;
	size_t ids[MAX_KEY_IDS];	/* offsets in struct target_id */
	bool is_summed;		/* the module can add up by it, and --store takes it */
};

/* Up to an empty entry. */
extern const struct aggr_key aggr_keys[];

/* False, with @aggr untouched, if there is no key of that @name. */
bool aggr_find(const char *name, enum aggr *aggr);
/* False for a name that --store does not take. */
bool aggr_parse(const char *name, enum aggr *aggr);

/* Whether a scope is a CPU or a few, so that its socket's devices count for more than itself. */
static inline bool aggr_is_within_die(enum aggr aggr)
{
	return aggr_keys[aggr].grain > AGGR_DIE && aggr_keys[aggr].grain <= AGGR_CPU;
}

/* The order of two targets by the ids that count at @aggr; 0 if they fall in one scope. */
int target_id_compare(const struct target_id *a, const struct target_id *b, enum aggr aggr);
bool target_id_is_known(const struct target_id *id, enum aggr aggr);
void target_id_name(char *name, size_t size, const struct target_id *id, enum aggr aggr);

struct counter {
	int event;
	int reading;		/* its index in a snapshot */
	unsigned int cpus;	/* that it counts on; with 0, perf printed an empty row */
	/*
	 * The kernel's counters that it adds up: one for each CPU and memory controller. It is 0
	 * if the counter is enabled only while its task or cgroup runs.
	 */
	unsigned int parts;
};

struct target {
	enum target_kind kind;
	struct target_id id;
	struct task_id task;	/* it owns the name */
	bool renamed;		/* since the snapshot before */
	unsigned int nr_cpus;	/* of a sum of CPUs; 0 if only its counters tell */
	bool half_core;		/* a sum that holds one thread of a core without its sibling */
	/* It is of --by. Its counts are a part of what other targets count, so no scope adds them. */
	bool of_task;
	bool gone;		/* it has ended, and a later target may take its index */
	u64 since;		/* plan.generation when it came; 0 if it was there from the start */
	struct counter *counters;	/* in the order of their events */
	int nr_counters;
};

/* Declares @counter. */
#define for_each_counter(counter, target)				\
	for (const struct counter *(counter) = (target)->counters;	\
	     (counter) && (counter) < (target)->counters + (target)->nr_counters; (counter)++)

/* The targets at one time. Starts as all zero. */
struct targets {
	struct target *list;
	int nr;
	int nr_readings;	/* in a snapshot */
	u64 generation;		/* goes up each time that a target comes or goes */
	int *free_readings;	/* those that no counter has now */
	int nr_free_readings;
};

/* Declares @target. */
#define for_each_target(target, targets)				\
	for (const struct target *(target) = (targets)->list;		\
	     (target) && (target) < (targets)->list + (targets)->nr; (target)++)

/* For a source in which targets come and go, since those of a plan do not change. */
void targets_copy(struct targets *to, const struct targets *from);
void targets_free(struct targets *targets);
/* The counter of @event on target @index, made for one CPU if it was not there. */
struct counter *targets_add_counter(struct targets *targets, int index, int event);
/* Count @event nowhere. */
void targets_drop_counters(struct targets *targets, int event);
/* While the run goes on, a target comes to take @index, which is below MAX_TARGETS, or goes. */
struct target *targets_come(struct targets *targets, int index);
void targets_go(struct targets *targets, int index);

/* NULL if @event is not counted on @target. */
struct counter *target_counter(const struct target *target, int event);

/* Whether a scope adds its counts up. */
static inline bool target_in_scopes(const struct target *target)
{
	return !target->of_task && !target->gone;
}

#endif
