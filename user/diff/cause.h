/* SPDX-License-Identifier: GPL-2.0 */
/* What accounts for a change of the elapsed time. */
#ifndef PSTAT_DIFF_CAUSE_H
#define PSTAT_DIFF_CAUSE_H

#include "diff/pair.h"

enum cause_kind {
	CAUSE_UNKNOWN,
	CAUSE_WAITING,		/* the CPU time did not follow */
	CAUSE_PARALLELISM,	/* the same, with several CPUs at work */
	CAUSE_CLOCK,		/* the CPU time followed, but the cycles did not */
	CAUSE_INSTRUCTIONS,
	CAUSE_RETIRING,		/* the same as far as topdown tells, without instructions */
	CAUSE_SHARE,		/* a node of topdown */
	CAUSE_IPC,		/* the cycles of an instruction, where topdown does not tell more */
	CAUSE_USER,		/* these two are all that is known without hardware counters */
	CAUSE_SYSTEM,
	CAUSE_CPU_TIME,		/* and this, where even they are not known or have not changed */
};

struct cause {
	enum cause_kind kind;
	/* What shows it, added up over PMUs and cgroups; NULL with CAUSE_UNKNOWN. */
	const struct item *item;
	double values[NR_SIDES];
	bool alone;		/* with CAUSE_INSTRUCTIONS: stalls have no great part in it */
};

/* For an elapsed time that has changed. */
struct cause cause_find(const struct comparison *comparison);

/* A quantity that is sound in both files, with all its rows added up. */
struct total {
	const struct item *item;	/* of its first row; NULL if it is not known */
	double values[NR_SIDES];
	bool changed;			/* in some row, beyond the noise */
};

/* @name is as in a gate. */
struct total total_of(const struct comparison *comparison, const char *name);

#endif
