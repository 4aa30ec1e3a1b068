/* SPDX-License-Identifier: GPL-2.0 */
/* What it costs to run a program that prints intervals as "perf stat -x, -I" does. */
#ifndef PSTAT_VERIFY_COST_H
#define PSTAT_VERIFY_COST_H

#include "util/util.h"

/* The times are CPU time, in ns. What is unknown is NAN. */
struct cost {
	double start;		/* the program's, until it has printed its first interval */
	double own;		/* the program's, for each later interval */
	double workers;		/* that of the module's threads and the kernel's workers */
	double peak_kib;	/* its resident set */
};

/*
 * Run @argv, which is looked for in $PATH, for @intervals after its first, and then end it.
 * Returns 0, or -1 with @why.
 */
int cost_measure(struct cost *cost, const char * const *argv, int intervals, struct reason *why);

#endif
