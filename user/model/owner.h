/* SPDX-License-Identifier: GPL-2.0 */
/* An owner is whose counts a line of output shows: a process, a thread or a cgroup. */
#ifndef PSTAT_MODEL_OWNER_H
#define PSTAT_MODEL_OWNER_H

#include "lib/util.h"

enum owner_kind {
	OWNER_NONE,
	OWNER_PROCESS,
	OWNER_THREAD,
	OWNER_CGROUP,
	OWNER_CPU,		/* all the tasks that ran on one */
	OWNER_OTHERS,		/* those that --limit leaves out, added up */
	OWNER_NOBODY,		/* the idle task, and what cannot be told to be anyone's */
	NR_OWNER_KINDS,
};

struct owner {
	enum owner_kind kind;
	int pid;		/* of a process, or a thread's process; otherwise 0 */
	int tid;		/* of a thread; otherwise 0 */
	char *name;		/* other people's text, which may hold any byte; NULL if none */
};

/* "process", "thread", "cgroup" and so on: in --by, in keys and in recordings. */
extern const char * const owner_words[NR_OWNER_KINDS];
/* OWNER_NONE if @word is none of those. */
enum owner_kind owner_kind_of(const char *word);

/* Never NULL: the two kinds that are no one in particular have names too. */
const char *owner_name(const struct owner *owner);
void owner_rename(struct owner *owner, const char *name);
/* @to is all zero, or has a name that is freed. */
void owner_copy(struct owner *to, const struct owner *from);

/*
 * The traffic of an owner is one of two events, which no PMU has: the source makes them. They
 * count bytes, and the metric takes whichever of them an owner has.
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
