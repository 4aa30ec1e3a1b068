/* SPDX-License-Identifier: GPL-2.0 */
/* The mean and the variance of a series, by Welford's running sums. */
#ifndef PSTAT_UTIL_SPREAD_H
#define PSTAT_UTIL_SPREAD_H

#include <math.h>

/* Starts as all zero. */
struct spread {
	int nr;
	double mean;
	double squares;
};

static inline void spread_add(struct spread *spread, double sample)
{
	double step = sample - spread->mean;

	spread->mean += step / ++spread->nr;
	spread->squares += step * (sample - spread->mean);
}

/* The standard error of the mean. */
static inline double spread_error(const struct spread *spread)
{
	return spread->nr > 1 ? sqrt(spread->squares / (spread->nr - 1) / spread->nr) : 0;
}

#endif
