/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A plan says what is counted, for whom, and on which machine. It is made from a command line or
 * from a file's header, and does not change after that. Nothing after the source looks at the
 * real machine, so a replay prints what the live run printed.
 */
#ifndef PSTAT_CORE_PLAN_H
#define PSTAT_CORE_PLAN_H

#include "util/cpuset.h"
#include "core/event.h"
#include "core/machine.h"
#include "core/metric.h"
#include "core/target.h"

#define MAX_COUNTERS	(1024 * 1024)	/* CPUs x events */
#define MAX_TARGETS	(64 * 1024)	/* at one time, with those that come and go */

/* A run of totals is read this often, unasked, if some of its counters must be renewed. */
#define UPKEEP_INTERVAL	(3600 * NSEC_PER_SEC)

/* For plan.repeats: perf's CSV and JSON show that there were several runs, but not how many. */
#define REPEATS_UNKNOWN	INT32_MAX

/* What the user asked to count, which decides the default layout. */
enum request {
	REQUEST_EVENTS,
	REQUEST_DEFAULT,
	REQUEST_TOPDOWN,
	REQUEST_METRICS,
	REQUEST_NOTHING,	/* -n: only the time */
};

/* The metrics that a plan has beside the built-in ones, and those that are to be shown. */
struct formulas {
	/* From a recording: */
	struct metric_list recorded;	/* the formulas that it was made with */
	struct names selected;		/* the metrics that -M showed; empty without -M */

	/* From the catalogue, for this command line: */
	struct metric_list adopted;	/* the formulas that it calls for */
	struct names asked;		/* the ids that -M stands for, with its groups spelt out */
	struct names optional;		/* those of them that only a group has brought in */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are few, so its members go by topic */
struct plan {
	struct machine machine;

	/* What is counted */
	struct event *events;
	int nr_events;
	int nr_listed;		/* events that lists have named, before any was expanded */
	int nr_sets;		/* event sets that share the counters; 0 if none are planned */
	enum request request;
	unsigned int groups;	/* the GROUP_* of metrics that its flags asked for */
	char mode;		/* --all-user or --all-kernel, as a modifier; or 0 */
	bool explains;		/* --explain: topdown below level 1 is counted only while it is of use */
	bool names_mode;	/* the user did not ask for @mode, so the events' names show it */
	struct formulas formulas;
	struct sampling sampling;

	/* For whom */
	struct targets targets;	/* those at the start; a record has the present ones */
	char *cpu_list;		/* as given to -C, or NULL */
	char *command;		/* the workload, or NULL */
	char *label;		/* as given to record --label, or NULL */
	char *pids, *tids;	/* as given to -p and -t, or NULL */
	struct names cgroups;	/* by target_id.cgroup; "" stands for none. Empty without any. */
	enum aggr grain;	/* the finest scope that the targets can be sorted into */
	bool per_task;		/* it follows tasks, not the machine */
	bool has_sizes;		/* those are its command's, whose peak memory and I/O are among its totals */
	bool follows;		/* its counters with no parts are those of tasks or cgroups */
	bool no_inherit;	/* the tasks are followed without their children */
	bool target_unstated;	/* perf's output does not say whether it follows tasks */
	unsigned int split;	/* the kinds of task that it has targets for, as bits */
	enum task_kind measured_by;	/* those whose traffic resctrl is to measure */

	/* When */
	u64 start;		/* ns; above 0 only in an excerpt of perf's output */
	u64 interval;		/* ns between snapshots; 0: one, at the end */
	char *experiment;	/* the same for the commands of one diff --run; or NULL */
	bool sequential;	/* that chose the number of runs as it went */
	bool whole_run;		/* print totals unless -I is given */
	bool controlled;	/* its counting can be switched off and on */
	bool in_passes;		/* some of its events have an event.pass, or are paced */
	int nr_runs;		/* as asked for with -r */
	enum aggr paced_by;	/* the scope whose cycles those go by */

	/* What its readings are */
	bool prescaled;		/* already corrected for multiplexing */
	bool unscaled;		/* --no-scale: to be shown as they are, however multiplexed */
	bool timed;		/* enabled times can be compared with an interval's length */
	bool from_perf_stat;	/* the values that perf stat printed */
	bool ratio_only;	/* of enabled and running, only the ratio is known */
	int repeats;		/* runs that perf averaged into each reading, or 0 */
	double elapsed_noise;	/* with @repeats: that of the elapsed time, in seconds */
};

void plan_init(struct plan *plan);
void plan_free(struct plan *plan);

/*
 * Both return the new index, or -1 after naming the limit that was passed. A new
 * target has no counter. A new event has no unit and a scale of 1, and is spelt as
 * it is named. These calls may move plan->targets and plan->events.
 */
int plan_add_target(struct plan *plan, struct target_id id);
int plan_add_event(struct plan *plan, const char *name);

/* Whether the machine has any of its events. */
bool plan_has_supported(const struct plan *plan);
bool plan_has_cpu(const struct plan *plan, int cpu);

/* --no-merge: give each PMU of an event that adds up several its own row, as "NAME [PMU]". */
void plan_unmerge(struct plan *plan);

/* Leave out all but the cgroup at @index. */
void plan_keep_cgroup(struct plan *plan, int index);

/* The event that has the counters for event @index: that one itself, unless it is a twin. */
static inline int plan_counted_as(const struct plan *plan, int index)
{
	return plan->events[index].twin < 0 ? index : plan->events[index].twin;
}

/* With --by, the counters of tasks are those of the CPUs, and only their records pick them out. */
static inline bool plan_opens_on_tasks(const struct plan *plan)
{
	return plan->per_task && !plan->split;
}

/* The first kind of task that a run is split by, which is the only one in a recording. */
static inline enum task_kind plan_split_by(const struct plan *plan)
{
	return plan->split ? __builtin_ctz(plan->split) : TASK_NONE;
}

/*
 * Whether event @index is a part of the run's memory traffic. That is every controller of one
 * driver for each kind of memory: another driver would count the same traffic again.
 */
bool plan_takes_traffic_from(const struct plan *plan, int index);

/* The first event that counts @spelling, or -1. */
int plan_find_spelling(const struct plan *plan, const char *spelling);

/* The same, or -1 if the machine cannot count it. */
int plan_find_counted(const struct plan *plan, const char *spelling);

/* Whether its values come with a spread over runs. */
static inline bool plan_repeated(const struct plan *plan)
{
	return plan->nr_runs > 1 || plan->repeats > 1;
}

#endif
