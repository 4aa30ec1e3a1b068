/* SPDX-License-Identifier: GPL-2.0 */
/* A task here is whose counts a line of output shows: a process, a thread or a cgroup. */
#ifndef PSTAT_CORE_TASK_H
#define PSTAT_CORE_TASK_H

#include "util/util.h"

enum task_kind {
	TASK_NONE,
	TASK_PROCESS,
	TASK_THREAD,
	TASK_CGROUP,
	TASK_CPU,		/* all the tasks that ran on one */
	TASK_OTHERS,		/* those that --limit leaves out, added up */
	TASK_UNATTRIBUTED,		/* the idle task, and what cannot be told to be anyone's */
	NR_TASK_KINDS,
};

struct task_id {
	enum task_kind kind;
	int pid;		/* of a process, or a thread's process; otherwise 0 */
	int tid;		/* of a thread; otherwise 0 */
	char *name;		/* other people's text, which may hold any byte; NULL if none */
};

/* "process", "thread", "cgroup" and so on: in --by, in keys and in recordings. */
extern const char * const task_kind_names[NR_TASK_KINDS];
/* OWNER_NONE if @word is none of those. */
enum task_kind task_kind_of(const char *word);

/* Never NULL: the two kinds that are no one in particular have names too. */
const char *task_id_name(const struct task_id *task);
void task_id_rename(struct task_id *task, const char *name);
/* @to is all zero, or has a name that is freed. */
void task_id_copy(struct task_id *to, const struct task_id *from);

/*
 * The traffic of a task is one of two events, which no PMU has: the source makes them. They
 * count bytes, and the metric takes whichever of them a task has.
 */
#define TRAFFIC_MEASURED	"measured-traffic"
#define TRAFFIC_ESTIMATED	"estimated-traffic"
#define TRAFFIC_METRIC		"traffic_mib_per_s"
#define TRAFFIC_BASIS		"traffic_basis"
#define CPU_METRIC		"cpus_utilized"

enum basis {
	BASIS_NONE,
	BASIS_MEASURED,
	BASIS_ESTIMATE,
};

/* "measured" or "estimate"; NULL for BASIS_NONE. */
const char *basis_word(enum basis basis);

#endif
