/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The description of a run: what is counted, where, and on which machine.
 * A source fills it in. Everything after the source knows only this.
 */
#ifndef PSTAT_MODEL_RUN_H
#define PSTAT_MODEL_RUN_H

#include "lib/util.h"

#define MAX_CPUS	8192
#define MAX_EVENTS	1024
#define MAX_COUNTERS	(1024 * 1024)	/* CPUs x events */
#define MAX_NAME	1024		/* bytes in an event's name */

/* For run.repeats: perf's CSV and JSON show that there were several runs, but not how many. */
#define REPEATS_UNKNOWN	INT32_MAX

/* From coarse to fine. */
enum aggr {
	AGGR_GLOBAL,
	AGGR_SOCKET,
	AGGR_DIE,
	AGGR_CORE,
	AGGR_CPU,
};

/*
 * Where readings are taken: one CPU, or the core, socket or machine that perf
 * has already added up. An unknown id is -1.
 */
struct place {
	int cpu;
	int socket;
	int die;
	int core;
	int thread;
};

#define EXCLUDE_USER	BIT(0)
#define EXCLUDE_KERNEL	BIT(1)
#define EXCLUDE_HV	BIT(2)
/* As in perf, the cores' events leave virtual machines out, unless one of these is set. */
#define EXCLUDE_HOST	BIT(3)	/* :G */
#define INCLUDE_GUEST	BIT(4)	/* :GH */

/* How to open an event; only a live run has this. */
struct counter {
	u32 type;
	u64 config[3];
	unsigned int exclude;
	bool exclude_guest;
	bool on_device;		/* counts for a device or a socket, not for its CPU */
	int leader;		/* index of its group's leader, or -1 */
	bool any_cpu;		/* also wanted on CPUs that come online later */
};

struct event {
	char *name;		/* as printed */
	char *meaning;		/* the name that metrics go by: before any name= */
	char *unit;		/* may be empty */
	double scale;		/* count x scale is in @unit */
	unsigned int *cpus;	/* per place: CPUs counted there, 0 if none */
	/*
	 * The event that this one is added to: its own index, except for the
	 * later controllers of an event that several PMUs serve.
	 */
	int head;
	int twin;		/* -1, or the event whose counter this one shares */
	bool unsupported;
	bool hidden;		/* left out by report -e; still feeds metrics */
	struct counter counter;
};

/* What the user asked to count, which decides the default layout. */
enum request {
	REQUEST_EVENTS,
	REQUEST_DEFAULT,
	REQUEST_TOPDOWN,
};

struct cpu_id {
	char vendor[16];	/* empty if unknown */
	char name[64];		/* empty if unknown */
	int family;
	int model;
};

struct run {
	struct event *events;
	int nr_events;
	struct place *places;
	int nr_places;
	int *spare_cpus;	/* offline when a run of the whole machine began */
	int nr_spare_cpus;
	enum aggr grain;	/* what one place is */
	enum request request;

	u64 start;		/* ns; above 0 only in an excerpt of perf's output */
	u64 interval;		/* ns between snapshots; 0: one, at the end */
	bool whole_run;		/* print totals unless -I is given */
	bool prescaled;		/* reading.scaled and .starved are filled in */
	bool ratio_only;	/* of enabled and running, only the ratio is known */
	bool timed;		/* an interval and its enabled times are on the same scale */
	bool per_task;		/* perf followed a workload, not the machine */
	bool settled;		/* .unsupported is final: a header may have been written */
	int nr_runs;		/* as asked for with -r */
	int repeats;		/* runs that perf averaged into each reading, or 0 */
	double elapsed_noise;	/* with @repeats: that of the elapsed time, in seconds */

	struct cpu_id cpu;
	int smt;		/* 1, 0, or -1 if unknown */
	bool only_level1;	/* pstat has no deeper topdown for this CPU */
	char *cpu_list;		/* as given to -C, or NULL */
	char *command;		/* the workload, or NULL */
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
 * Both return the new index, or -1 after naming the limit that was passed.
 * A new place has every id at -1 and no event; a new event has no unit,
 * scale 1, and counts nowhere. Either call may move run->events.
 */
int run_add_place(struct run *run);
int run_add_event(struct run *run, const char *name);

/* Whether its figures come with a spread over runs. */
static inline bool run_repeated(const struct run *run)
{
	return run->nr_runs > 1 || run->repeats > 1;
}

void event_set_unit(struct event *event, const char *unit, double scale);

#endif
