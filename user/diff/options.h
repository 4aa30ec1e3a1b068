/* SPDX-License-Identifier: GPL-2.0 */
/* What pstat-read diff was asked for, and its two kinds of comparison. */
#ifndef PSTAT_DIFF_OPTIONS_H
#define PSTAT_DIFF_OPTIONS_H

#include "diff/gate.h"
#include "diff/table.h"
#include "util/input.h"
#include "aggr/aggr.h"

enum { OLD, NEW, NR_SIDES };

struct diff_options {
	bool ratio;
	bool sorted;
	bool baseline_only;
	bool significant;
	bool markdown;
	bool experiment;		/* --run has just made the two files */
	double shell_time;		/* seconds of each run that went to starting its shell */
	struct selection selection;	/* --time, -M and --metric */
	struct table_style style;
	struct gate *gates;
	int nr_gates;
};

/* Whether a flag lets the table have the rows and the text that released output must not gain. */
static inline bool wants_details(const struct diff_options *options)
{
	return options->significant || options->experiment;
}

/* Both return the exit status. */
int diff_counts(const struct diff_options *options, struct input inputs[NR_SIDES]);
int diff_profiles(const struct diff_options *options, struct input inputs[NR_SIDES]);

/* For qsort(): the largest result first, deltas by their size, and NAN last. */
static inline int compare_results(double a, double b)
{
	a = isnan(a) ? -1 : fabs(a);
	b = isnan(b) ? -1 : fabs(b);
	return (a < b) - (a > b);
}

/* @new / @old, or NAN where that is no figure. */
static inline double ratio_of(double new, double old)
{
	return old > 0 && isfinite(new / old) ? new / old : NAN;
}

#endif
