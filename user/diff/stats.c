// SPDX-License-Identifier: GPL-2.0
/* Trimmed means, and the interval of their difference, after Yuen (Biometrika 61, 1974). */
#include <stdlib.h>
#include <sys/param.h>

#include "diff/stats.h"
#include "util/spread.h"
#include "util/util.h"

#define PRECISION	1e-11
#define MAX_STEPS	10000
/* From here on the quantiles change only in their sixth digit, and lgamma() runs out of its own. */
#define MAX_FREEDOM	1e6

/*
 * Yuen's test is exact for no shape of noise, and the gaps add false alarms of their own. With this
 * part of the tail, the simulation in the tests stays within the whole of it.
 */
#define YUENS_PART	0.8

/* The logarithm of the beta function. */
static double log_beta(double a, double b)
{
	return lgamma(a) + lgamma(b) - lgamma(a + b);
}

/* 1 + d1 / (1 + d2 / (1 + ...)), by Lentz's products. It converges fast below the mean of x. */
static double continued_fraction(double x, double a, double b)
{
	double value = 1, upper = 1, lower = 0;

	for (int step = 1; step < MAX_STEPS; step++) {
		double m = floor(step / 2.0);
		double term = x * (step % 2 ? -(a + m) * (a + b + m) : m * (b - m)) /
			      ((a + step - 1) * (a + step));

		upper = 1 + term / upper;
		lower = 1 / (1 + term * lower);
		value *= upper * lower;
		if (step % 2 && fabs(upper * lower - 1) < PRECISION / 1000)
			break;
	}
	return value;
}

static double incomplete_beta(double x, double a, double b)
{
	double front = exp(a * log(x) + b * log1p(-x) - log_beta(a, b));

	if (x < (a + 1) / (a + b + 2))
		return front / a / continued_fraction(x, a, b);
	return 1 - front / b / continued_fraction(1 - x, b, a);
}

/*
 * With n degrees of freedom, the tail beyond t is half of the incomplete beta function
 * I(x; n/2, 1/2) at x = n / (n + t^2). The formulas are those of NIST's Digital Library of
 * Mathematical Functions, 8.17.4 and 8.17.22.
 */
static double tail_beyond(double t, double freedom)
{
	return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5) / 2;
}

static double density(double t, double freedom)
{
	return exp(-(freedom + 1) / 2 * log1p(t * t / freedom) - log_beta(freedom / 2, 0.5)) /
	       sqrt(freedom);
}

/* The tail is convex, so Newton's steps from zero climb to the answer and never pass it. */
double student_quantile(double tail, double freedom)
{
	double t = 0, step = INFINITY;

	freedom = fmin(freedom, MAX_FREEDOM);
	for (int i = 0; i < MAX_STEPS && step > PRECISION * t; i++) {
		step = (tail_beyond(t, freedom) - tail) / density(t, freedom);
		t += step;
	}
	return t;
}

/* At each end. */
static int nr_trimmed(const struct mean *mean)
{
	return mean->series && !mean->is_sampled ? mean->runs / 5 : 0;
}

static int nr_kept(const struct mean *mean)
{
	return mean->runs - 2 * nr_trimmed(mean);
}

/* A run that is trimmed counts as the nearest that is kept. */
static double winsorized(const struct mean *mean, int run)
{
	int low = nr_trimmed(mean), high = mean->runs - 1 - low;

	return fmin(fmax(mean->series[run], mean->sorted[low]), mean->sorted[high]);
}

/* That of @mean or, with a @partner, of the difference between the two. */
static double standard_error(const struct mean *mean, const struct mean *partner)
{
	struct spread spread = {};

	for (int i = 0; i < mean->runs; i++)
		spread_add(&spread, winsorized(mean, i) - (partner ? winsorized(partner, i) : 0));
	return sqrt(spread.squares / nr_kept(mean) / (nr_kept(mean) - 1));
}

int compare_doubles(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

/* @mean says only whether they are samples. */
static struct mean fill_mean(struct mean mean, const double *runs, int nr)
{
	struct spread all = {}, kept = {};

	mean.series = xcalloc(2 * (size_t)nr, sizeof(double));
	mean.sorted = mean.series + nr;
	for (int i = 0; i < nr; i++) {
		if (isnan(runs[i]))
			continue;
		mean.series[mean.runs] = runs[i];
		mean.sorted[mean.runs++] = runs[i];
		spread_add(&all, runs[i]);
	}
	qsort(mean.sorted, mean.runs, sizeof(*mean.sorted), compare_doubles);
	for (int i = 0; i < nr_kept(&mean); i++)
		spread_add(&kept, mean.sorted[nr_trimmed(&mean) + i]);

	mean.value = mean.runs ? kept.mean : NAN;
	mean.plain = mean.runs ? all.mean : NAN;
	mean.error = mean.runs > 1 ? standard_error(&mean, NULL) : NAN;
	mean.deviation = mean.runs > 1 ? spread_error(&all) * sqrt(mean.runs) : NAN;
	return mean;
}

struct mean mean_of_runs(const double *runs, int nr)
{
	return fill_mean((struct mean){}, runs, nr);
}

struct mean mean_of_samples(const double *runs, int nr, double least_error)
{
	return fill_mean((struct mean){ .is_sampled = true, .least_error = least_error }, runs, nr);
}

struct mean mean_transformed(const struct mean *mean, double scale, double offset)
{
	struct mean result = { .is_sampled = mean->is_sampled, .least_error = fabs(scale) * mean->least_error };
	double *runs;

	if (!mean->series)
		return mean_as_printed(scale * mean->value + offset, fabs(scale) * mean->error, mean->runs);
	runs = xcalloc(mean->runs, sizeof(*runs));
	for (int i = 0; i < mean->runs; i++)
		runs[i] = scale * mean->series[i] + offset;
	result = fill_mean(result, runs, mean->runs);
	free(runs);
	return result;
}

struct mean mean_as_printed(double value, double error, int runs)
{
	return (struct mean){
		.value = value,
		.error = error,
		.plain = value,
		.deviation = runs > 1 ? error * sqrt(runs) : NAN,
		.runs = runs,
	};
}

void mean_free(struct mean *mean)
{
	free(mean->series);
}

/*
 * Satterthwaite's formula gives too many where a few runs stand against many, so then the fewer
 * runs set the number, after Hsu.
 */
static double freedom_of(const struct mean *old, const struct mean *new, double error)
{
	if (nr_kept(old) != nr_kept(new))
		return MIN(nr_kept(old), nr_kept(new)) - 1;
	return (nr_kept(old) - 1) / (pow(old->error / error, 4) + pow(new->error / error, 4));
}

struct bounds yuen_bounds(const struct mean *old, const struct mean *new, bool paired, double tail)
{
	double error = paired ? standard_error(new, old) : hypot(old->error, new->error);
	double change = new->value - old->value, margin = 0, freedom = nr_kept(new) - 1;

	if (!paired && error > 0)
		freedom = freedom_of(old, new, error);
	error = fmax(error, hypot(old->least_error, new->least_error));
	/* Where nothing varies, as with some exact counts, every change is beyond the noise. */
	if (error > 0)
		margin = error * student_quantile(tail, freedom);
	return (struct bounds){ change - margin, change + margin };
}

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

/* The run of this @rank from the least, if the data set is thinned out evenly to @nr runs. */
static double ranked(const struct mean *mean, int rank, int nr)
{
	return mean->sorted[(2 * (u64)rank + 1) * mean->runs / (2 * (u64)nr)];
}

/* By how much @upper lies above @lower, but for a number of @strays on both data sets together. */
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

/*
 * Yuen's interval goes wrong where the runs have two modes. If trimming takes the rarer mode off
 * each data set, chance looks like a change with no noise. If it leaves some of a far mode in, that
 * hides a change which every run shows. So each end must also agree with the gap between the data
 * sets, which is how far one can be moved before more runs are out of order than chance would
 * leave, as in Smirnov's test. An end is no further out than the gap, and no further in than the
 * gap less the noise within a mode.
 */
static void hold_against_order(struct bounds *bounds, const struct mean *old, const struct mean *new,
			       bool paired, double tail)
{
	/* A data set that is longer, or that does not vary, leaves the tosses to the other. */
	bool alike = old->runs == new->runs && old->deviation > 0;
	int nr = MIN(old->runs, new->runs), strays = most_strays(alike ? 2 * nr : nr, tail);
	struct bounds gaps = { gap(old, new, strays), -gap(new, old, strays) };
	/* Both runs of a stray pair are out of order. */
	struct bounds in_pairs = paired ? paired_gaps(old, new, most_strays(2 * nr, tail) / 2) : gaps;
	double noise = (shorth(old) + shorth(new)) * student_quantile(tail, nr - 2);

	bounds->low = fmin(bounds->low, fmax(gaps.low, in_pairs.low));
	bounds->high = fmax(bounds->high, fmin(gaps.high, in_pairs.high));
	/* The gaps cross where the modes have other weights in each data set, and then either may be right. */
	bounds->low = fmax(bounds->low, fmin(gaps.low, gaps.high) - noise);
	bounds->high = fmin(bounds->high, fmax(gaps.low, gaps.high) + noise);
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
	if (has_runs && !new->is_sampled)
		hold_against_order(&bounds, old, new, paired, tail);
	return (struct bounds){ fmin(bounds.low, change) - rounding,
				fmax(bounds.high, change) + rounding };
}
