/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the records of all CPUs in the order of their times, and crediting the counts. */
#ifndef PSTAT_SOURCE_SWITCH_RECORDS_H
#define PSTAT_SOURCE_SWITCH_RECORDS_H

#include "source/switch/cgroups.h"
#include "source/switch/mbm.h"
#include "source/switch/percpu.h"

struct records {
	struct percpu *cpus;
	int nr_cpus;
	struct entities entities;
	struct tasks tasks;
	struct cgroups cgroups;
	struct mbm *mbm;	/* or NULL */
	struct entity *nobody;
	bool lost;		/* some counts could be given to no one; for the caller to clear */
	/* private */
	unsigned int reports;	/* of each CPU */
	struct task outsider;	/* stands for every task outside our PID namespace */
	struct task nameless;	/* and for those of which only the cgroup is known */
	struct ring_merge merge;
	int *clocks, nr_clocks;	/* events */
	int estimate;		/* the event, or -1 */
};

/* Declares "cpu". */
#define for_each_cpu(records) \
	for (struct percpu *cpu = (records)->cpus; cpu < (records)->cpus + (records)->nr_cpus; cpu++)

/* Tasks and cgroups come and go in @targets, and get their readings in @snapshot. */
void records_init(struct records *records, const struct plan *plan, struct targets *targets,
		  struct snapshot *snapshot);
/* For the next of the targets, which begin with the CPUs. */
void records_add_cpu(struct records *records, const struct rotation *rotation);
void records_free(struct records *records);

/* Use all that has happened so far, and take every queued read. */
void records_drain(struct records *records);
/* Give what is pending to nobody, as no record will name its task. */
void records_abandon(struct records *records, struct percpu *cpu);

#endif
