/* SPDX-License-Identifier: GPL-2.0 */
/* Change points: where a series of noisy values moves from one level to another. */
#ifndef PSTAT_DIFF_LEVELS_H
#define PSTAT_DIFF_LEVELS_H

#include <stdbool.h>

struct level {
	int first, end;		/* of the values */
	double mean;
	bool is_gradual;	/* a slope explains it and the one before as well as a step does */
};

struct levels {
	/* What is known beforehand. Any may be 0. */
	double own_noise;	/* the standard error that each value has by itself */
	int own_freedom;	/* of that */
	double least_noise;
	double usual_noise;	/* what a few values with @own_noise are taken to have at most */
	double least_step;

	/* What is found */
	struct level *list;
	int nr;
	double noise;		/* the standard deviation of one value about its level */
	double freedom;		/* of that */
	bool *is_outlier;	/* per value: it lies far from both its neighbours, and makes no level */
};

/* There is at least one value. Noise alone makes a second level with a probability of about twice @tail. */
void levels_find(struct levels *levels, const double *values, int nr, double tail);
void levels_free(struct levels *levels);

#endif
