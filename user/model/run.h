/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The description of a run: what is counted, where, and on which machine.
 * A source fills it in. Everything after the source knows only this.
 */
#ifndef PSTAT_MODEL_RUN_H
#define PSTAT_MODEL_RUN_H

#include "lib/cpuset.h"
#include "model/constants.h"
#include "model/event.h"
#include "model/metric.h"
#include "model/run_peak.h"
#include "model/target.h"

#define MAX_COUNTERS	(1024 * 1024)	/* CPUs x events */
#define MAX_TARGETS	(64 * 1024)	/* at one time, with those that come and go */

/* A run of totals is read this often, unasked, if some of its counters must be renewed. */
#define UPKEEP_INTERVAL	(3600 * NSEC_PER_SEC)

/* For run.repeats: perf's CSV and JSON show that there were several runs, but not how many. */
#define REPEATS_UNKNOWN	INT32_MAX

/* What the user asked to count, which decides the default layout. */
enum request {
	REQUEST_EVENTS,
	REQUEST_DEFAULT,
	REQUEST_TOPDOWN,
	REQUEST_METRICS,
	REQUEST_NOTHING,	/* -n: only the time */
};

#define INTEL	"GenuineIntel"
#define AMD	"AuthenticAMD"

struct cpu_id {
	char vendor[16];	/* empty if unknown */
	char name[64];		/* empty if unknown */
	int family;
	int model;
	int stepping;
	u64 midr;		/* Arm's id register; 0 on x86 */
	bool no_perf_metrics;	/* its model has the PERF_METRICS register, but this guest has not */
};

struct run {
	struct event *events;
	int nr_events;
	struct target *targets;
	int nr_targets;
	enum aggr grain;	/* the finest scope that the targets can be sorted into */
	int nr_readings;	/* in a snapshot */
	int *free_readings;	/* those that no counter has now */
	int nr_free_readings;
	u64 generation;		/* goes up each time that a target comes or goes */
	int *spare_cpus;	/* offline when a run of the whole machine began */
	int nr_spare_cpus;
	enum request request;

	u64 start;		/* ns; above 0 only in an excerpt of perf's output */
	u64 interval;		/* ns between snapshots; 0: one, at the end */
	bool whole_run;		/* print totals unless -I is given */
	bool prescaled;		/* the readings are already corrected for multiplexing */
	bool from_perf_stat;	/* they are the figures that perf stat printed */
	bool ratio_only;	/* of enabled and running, only the ratio is known */
	bool controlled;	/* its counting can be switched off and on */
	bool in_passes;		/* some of its events have an event.pass, or are paced */
	enum aggr paced_by;	/* the scope whose cycles those go by */
	bool unscaled;		/* --no-scale: counts are shown as they were, however multiplexed */
	bool timed;		/* enabled times can be compared with an interval's length */
	bool per_task;		/* it followed a workload, not the machine */
	bool follows;		/* its counters with no parts are those of tasks or cgroups */
	bool target_unstated;	/* perf's output does not say which of the two */
	bool settled;		/* event.unsupported is final: a header may have been written */
	int nr_runs;		/* as asked for with -r */
	int repeats;		/* runs that perf averaged into each reading, or 0 */
	double elapsed_noise;	/* with @repeats: that of the elapsed time, in seconds */

	struct cpu_id cpu;
	struct cores cores;	/* empty if the file does not list them */
	struct constants constants;
	struct run_peak peak;
	unsigned int extras;	/* the EXTRA_* that its flags asked for */
	int smt;		/* 1, 0, or -1 if unknown */
	bool only_level1;	/* pstat has no deeper topdown for this CPU */
	char *cpu_list;		/* as given to -C, or NULL */
	char *command;		/* the workload, or NULL */
	char *experiment;	/* the same for the two commands of one diff --run; or NULL */
	char *pids, *tids;	/* as given to -p and -t, or NULL */
	bool no_inherit;	/* the tasks are followed without their children */
	char mode;		/* --all-user or --all-kernel, as a modifier; or 0 */
	bool names_mode;	/* the user did not ask for @mode, so the events' names show it */
	int nr_listed;		/* events that lists have named, before any was expanded */
	unsigned int split;	/* the kinds of owner that it has details for, as bits */
	enum owner_kind measured_by;	/* those whose traffic resctrl is to measure */
	int nr_turns;		/* sets of counters that take turns; 0 if none are planned */
	int turn;		/* the only one that is to be opened, or 0 for all */
	struct names cgroups;	/* by target_id.cgroup; "" stands for none. Empty without any. */

	/* From a recording: */
	struct metric_list metrics;	/* the formulas that it was made with */
	struct names selected;		/* the metrics that -M showed; empty without -M */

	/* From the catalogue, for this command line: */
	struct metric_list adopted;	/* the formulas that it calls for */
	struct names asked;		/* the ids that -M stands for, with its groups spelt out */
	struct names optional;		/* those of them that only a group has brought in */
};

/* How one run of the workload, or of the counters alone, ended. */
struct outcome {
	int status;		/* as a shell reports it; 0 without a workload */
	bool timed_out;		/* --timeout ended it, so the status is no failure */
	bool has_usage;
	u64 user;		/* the workload's CPU time, ns */
	u64 system;
};

static inline int outcome_failure(const struct outcome *outcome)
{
	return outcome->timed_out ? 0 : outcome->status;
}

void run_init(struct run *run);
void run_free(struct run *run);

/*
 * Both return the new index, or -1 after naming the limit that was passed. A new
 * target has no counter. A new event has no unit and a scale of 1, and is spelt as
 * it is named. These calls may move run->targets and run->events.
 */
int run_add_target(struct run *run, struct target_id id);
int run_add_event(struct run *run, const char *name);

bool run_has_cpu(const struct run *run, int cpu);

/* The counter of @event on @target, made for one CPU if it was not there. */
struct counter *run_add_counter(struct run *run, int target, int event);
/* Count @event nowhere. */
void run_drop_counters(struct run *run, int event);

/* --no-merge: give each PMU of an event that adds up several its own row, as "NAME [PMU]". */
void run_unmerge(struct run *run);

/* Leave out all but the cgroup at @index. */
void run_keep_cgroup(struct run *run, int index);

/* While the run goes on, a target comes to take @index, which is below MAX_TARGETS, or goes. */
struct target *run_target_comes(struct run *run, int index);
void run_target_goes(struct run *run, int index);

/* The event that has the counters for event @index: that one itself, unless it is a twin. */
static inline int run_counted_as(const struct run *run, int index)
{
	return run->events[index].twin < 0 ? index : run->events[index].twin;
}

/* Whether a live source asks the kernel for @event, in the present turn. */
static inline bool run_opens(const struct run *run, const struct event *event)
{
	const struct encoding *encoding = &event->encoding;

	return !event->unsupported && encoding->type != TYPE_TIMER &&
	       (!run->turn || !encoding->turn || encoding->turn == run->turn);
}

/* With --by, the counters of tasks are those of the CPUs, and only their records pick them out. */
static inline bool run_opens_on_tasks(const struct run *run)
{
	return run->per_task && !run->split;
}

/* The first kind of owner that a run is split by, which is the only one in a recording. */
static inline enum owner_kind run_split_by(const struct run *run)
{
	return run->split ? __builtin_ctz(run->split) : OWNER_NONE;
}

/*
 * Whether event @index is a part of the run's memory traffic. That is every controller of one
 * driver for each kind of memory: another driver would count the same traffic again.
 */
bool run_takes_traffic_from(const struct run *run, int index);

/* The first event that counts @spelling, or -1. */
int run_find_spelling(const struct run *run, const char *spelling);

/* Whether its figures come with a spread over runs. */
static inline bool run_repeated(const struct run *run)
{
	return run->nr_runs > 1 || run->repeats > 1;
}

#endif
