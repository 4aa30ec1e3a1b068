/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's group of counters, with a sample of them at each context switch. What they gain between
 * two samples is the outgoing task's.
 *
 * The group is also read with read(). What it gained before that is pending until a later record
 * names the task that ran.
 */
#ifndef PSTAT_SOURCE_SWITCH_PERCPU_H
#define PSTAT_SOURCE_SWITCH_PERCPU_H

#include "pmu/groups.h"
#include "source/perf/group.h"
#include "source/perf/ring.h"
#include "source/switch/entities.h"

/* A tick that stays on, as when we are stopped, costs what "perf record" does by default. */
#define TICK_PERIOD_NS	250000

/* What the kernel is to report, beside the counts. */
#define REPORT_TASKS	BIT(0)
#define REPORT_CGROUPS	BIT(1)
#define REPORT_REGISTER	BIT(2)	/* one of user mode, which the idle task does not have */

/* What read() gave, until the samples before it have been taken. */
struct queued_read {
	enum { READ_PLAIN, READ_BEFORE_ROTATION, READ_AFTER_ROTATION } kind;
	u64 time;		/* on the monotonic clock, just after it */
	struct group_values *values;
};

struct percpu {
	const struct entities *entities;
	const struct rotation *rotation;
	int target;
	unsigned int reports;	/* REPORT_* */
	struct group group;
	struct ring ring;

	struct reading *pending;	/* per counter of an entity */
	u64 time;		/* pending */
	bool lost;		/* the ring was full, so what is pending is that of many tasks */
	bool mixed;		/* it holds a switch that has no sample, for whatever reason */

	/* How far its records have been used */
	struct entity *entity;	/* of all that ran on it; NULL unless the plan is split so */
	int *own_readings;	/* per counter of an entity: the CPU's own, or -1 */
	bool closing;		/* its interval ends at its last read, as soon as that has a task */
	bool closed;		/* and that has happened: what follows is for the next */
	u64 closed_at;		/* the time of that read */
	bool broken;		/* its group has stopped, and is yet to be closed */
	int exiting;		/* the thread that began to exit there last */

	/* private */
	int tick_fd;
	bool ticking;
	int set;
	struct member *known;	/* the group's members, as of the values that were taken last */
	int nr_known;
	u64 enabled, switches;	/* as of those */
	struct queued_read reads[2];
	int first_read, nr_reads;
};

/* It is closed at first. */
void percpu_init(struct percpu *cpu, const struct entities *entities, int target,
		 const struct rotation *rotation, unsigned int reports);
void percpu_free(struct percpu *cpu);

/* Open it and start counting. Returns a descriptor to poll, or a negative errno. */
int percpu_open(struct percpu *cpu);
void percpu_close(struct percpu *cpu);

/*
 * Read the group, or go to the next event set between two reads. The earlier ones must have been
 * taken. They return false if the group has stopped, as when its CPU went offline.
 */
bool percpu_read(struct percpu *cpu);
bool percpu_rotate(struct percpu *cpu);
/* While @on, a clock writes samples without counts, which tell what task the CPU is running. */
void percpu_tick(struct percpu *cpu, bool on);

/* Add to what is pending: the reads before @time, or those before a sample, or the sample. */
void percpu_take_reads_until(struct percpu *cpu, u64 time);
void percpu_take_reads_before(struct percpu *cpu, const struct group_values *sample);
void percpu_take_sample(struct percpu *cpu, const struct group_values *sample);
/* Whether no switch is missing between what was taken last and @sample. */
bool percpu_leads_up_to(const struct percpu *cpu, const struct group_values *sample);

static inline bool percpu_has_taken_all(const struct percpu *cpu)
{
	return cpu->first_read == cpu->nr_reads;
}

#endif
