// SPDX-License-Identifier: GPL-2.0
/*
 * Yuen's interval, held against the order of the runs.
 *
 * That interval goes wrong where the runs have two modes. If trimming takes the rarer mode off each
 * side, chance looks like a change with no noise. If it leaves some of a far mode in, that hides a
 * change which every run shows. So each end must also agree with the gap between the sides, which
 * is how far one can be moved before more runs are out of order than chance would leave, as in
 * Smirnov's test. An end is no further out than the gap, and no further in than the gap less the
 * noise within a mode.
 */
#include <float.h>
#include <stdlib.h>
#include <sys/param.h>

#include "diff/shift.h"
#include "diff/student.h"
#include "util/util.h"

/* Means of the same runs in another order may differ in their last bits, which is no change. */
#define ROUNDING	(16 * DBL_EPSILON)

/*
 * Yuen's test is exact for no shape of noise, and the gaps add false alarms of their own. With this
 * part of the tail, the simulation in the tests stays within the whole of it.
 */
#define YUENS_PART	0.8

/*
 * How many of so many @tosses of a coin may come out wrong, with a probability of @tail at most;
 * or 0. Two modes that are equally likely are the worst case, and each run is then such a toss.
 */
static int most_strays(int tosses, double tail)
{
	double sum = 0;

	for (int nr = 0; ; nr++) {
		sum += exp(lgamma(tosses + 1) - lgamma(nr + 1) - lgamma(tosses - nr + 1) -
			   tosses * M_LN2);
		if (sum > tail)
			return MAX(nr - 1, 0);
	}
}

/* The run of this @rank from the least, if the side is thinned out evenly to @nr runs. */
static double ranked(const struct mean *mean, int rank, int nr)
{
	return mean->sorted[(2 * (u64)rank + 1) * mean->runs / (2 * (u64)nr)];
}

/* By how much @upper lies above @lower, but for a number of @strays on both sides together. */
static double gap(const struct mean *lower, const struct mean *upper, int strays)
{
	int nr = MIN(lower->runs, upper->runs);
	double widest = -INFINITY;

	for (int own = 0; own <= strays; own++)
		widest = fmax(widest, ranked(upper, own, nr) -
				      ranked(lower, nr - 1 - (strays - own), nr));
	return widest;
}

/* The width of the shortest half of the runs, which lies within one mode. */
static double shorth(const struct mean *mean)
{
	int span = (mean->runs - 1) / 2;
	double least = INFINITY;

	for (int i = 0; i + span < mean->runs; i++)
		least = fmin(least, mean->sorted[i + span] - mean->sorted[i]);
	return least;
}

/* The same as a gap, for the differences within pairs. */
static struct bounds paired_gaps(const struct mean *old, const struct mean *new, int strays)
{
	double *changes = xcalloc(new->runs, sizeof(*changes));
	struct bounds gaps;
	struct mean mean;

	for (int i = 0; i < new->runs; i++)
		changes[i] = new->series[i] - old->series[i];
	mean = mean_of_runs(changes, new->runs);
	gaps = (struct bounds){ mean.sorted[strays], mean.sorted[mean.runs - 1 - strays] };
	mean_free(&mean);
	free(changes);
	return gaps;
}

static void hold_against_order(struct bounds *bounds, const struct mean *old, const struct mean *new,
			       bool paired, double tail)
{
	/* A side that is longer, or that does not vary, leaves the tosses to the other. */
	bool alike = old->runs == new->runs && old->deviation > 0;
	int nr = MIN(old->runs, new->runs), strays = most_strays(alike ? 2 * nr : nr, tail);
	struct bounds gaps = { gap(old, new, strays), -gap(new, old, strays) };
	/* Both runs of a stray pair are out of order. */
	struct bounds in_pairs = paired ? paired_gaps(old, new, most_strays(2 * nr, tail) / 2) : gaps;
	double noise = (shorth(old) + shorth(new)) * student_quantile(tail, nr - 2);

	bounds->low = fmin(bounds->low, fmax(gaps.low, in_pairs.low));
	bounds->high = fmax(bounds->high, fmin(gaps.high, in_pairs.high));
	bounds->low = fmax(bounds->low, gaps.low - noise);
	bounds->high = fmin(bounds->high, gaps.high + noise);
}

struct bounds shift_bounds(const struct mean *old, const struct mean *new, bool paired, double tail)
{
	double rounding = ROUNDING * (fabs(old->value) + fabs(new->value));
	double change = new->value - old->value;
	bool has_runs = old->series && new->series;
	struct bounds bounds;

	if (!mean_can_be_tested(old) || !mean_can_be_tested(new))
		return (struct bounds){ NAN, NAN };
	paired &= has_runs && old->runs == new->runs;
	bounds = yuen_bounds(old, new, paired, has_runs ? YUENS_PART * tail : tail);
	if (has_runs)
		hold_against_order(&bounds, old, new, paired, tail);
	return (struct bounds){ fmin(bounds.low, change) - rounding, fmax(bounds.high, change) + rounding };
}
