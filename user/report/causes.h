/* SPDX-License-Identifier: GPL-2.0 */
/* The rules by which elapsed time is put down to causes, for one run and for the change between two. */
#ifndef PSTAT_REPORT_CAUSES_H
#define PSTAT_REPORT_CAUSES_H

#include "util/util.h"

enum cause {
	CAUSE_CPU,
	CAUSE_KERNEL,
	CAUSE_PAGE_FAULTS,
	CAUSE_RUNNABLE,		/* from here on, off the CPU */
	CAUSE_IO,
	CAUSE_LOCK,
	CAUSE_SLEEP,
	NR_CAUSES,
};

extern const struct cause_words {
	const char *id;
	const char *past;	/* completes "It" */
	const char *doing;	/* completes "It spends more time" */
	const char *metric;	/* that measures it, if it is off the CPU */
	const char *advice;
} causes[NR_CAUSES];

/* What is known of a run. The rest is NAN. */
struct time_use {
	double cpus;		/* how many it kept busy */
	double user, system;	/* CPU time, in seconds */
	double faults;
	double in_faults;	/* the part of its samples in the kernel that handle those */
	double measured[NR_CAUSES];	/* by the metrics of causes[] */
};

/* Whether it is known what it waits for. Otherwise all time off the CPU passes for CAUSE_SLEEP. */
bool causes_know_waits(const struct time_use *use);
/* Set the @percents of the elapsed time. False if not even the time on a CPU is known. */
bool causes_split(const struct time_use *use, double percents[NR_CAUSES]);

#endif
