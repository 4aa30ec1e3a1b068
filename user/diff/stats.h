/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Yuen's test: how far two trimmed means are apart. A fifth of the runs is left out at each end, so
 * outliers and skew do not sway it. With fewer than five runs, it is Welch's test.
 */
#ifndef PSTAT_DIFF_STATS_H
#define PSTAT_DIFF_STATS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>

/* Sums of the same numbers in another order may differ in their last bits, which is no change. */
#define ROUNDING	(16 * DBL_EPSILON)

/* What lies beyond each end of a 95% confidence interval. */
#define USUAL_TAIL	0.025

/*
 * Two runs that happen to agree look like no noise at all. Against a steadier data set with many
 * runs, they then show a change in about twice as many identical pairs as the interval allows for.
 */
#define LEAST_RUNS	3

/* One value, over the runs that have it. */
struct mean {
	double value;		/* trimmed, if there is a @series */
	double error;		/* the standard error of that; NAN without a spread */
	double plain;		/* with no run left out */
	double deviation;	/* the standard deviation of the runs, or NAN */
	int runs;		/* 0 if perf does not say how many */
	double *series;		/* each run's, in their order; NULL if perf printed only a mean */
	double *sorted;		/* the same, from the least */
	/* Of samples: */
	bool is_sampled;	/* a run has few, often none, so no run is trimmed */
	double least_error;	/* what the chance of being sampled gives by itself */
};

/* Both ends are NAN if it is not known. */
struct bounds {
	double low, high;
};

static inline double bounds_margin(struct bounds bounds)
{
	return (bounds.high - bounds.low) / 2;
}

static inline bool bounds_leave_out_zero(struct bounds bounds)
{
	return bounds.low > 0 || bounds.high < 0;
}

/* For qsort(). */
int compare_doubles(const void *a, const void *b);

/* Of those among the @nr @runs that are not NAN. mean_free() is due. */
struct mean mean_of_runs(const double *runs, int nr);
struct mean mean_of_samples(const double *runs, int nr, double least_error);
/* That of its runs, if each is multiplied by @scale and then gets @offset. */
struct mean mean_transformed(const struct mean *mean, double scale, double offset);
struct mean mean_as_printed(double value, double error, int runs);
void mean_free(struct mean *mean);

static inline bool mean_can_be_tested(const struct mean *mean)
{
	return mean->runs >= LEAST_RUNS && isfinite(mean->value) && isfinite(mean->error);
}

/*
 * The confidence interval of @new less @old, with a probability of @tail beyond each end. Both can
 * be tested. With @paired they have series of one length, and what two runs of the same index have
 * in common is no noise.
 */
struct bounds yuen_bounds(const struct mean *old, const struct mean *new, bool paired, double tail);

/* The same for any two means, whatever the shape of their noise. It includes their change. */
struct bounds shift_bounds(const struct mean *old, const struct mean *new, bool paired, double tail);

/* What Student's t exceeds with a probability of @tail, below a half. @freedom is at least 1. */
double student_quantile(double tail, double freedom);

#endif
