// SPDX-License-Identifier: GPL-2.0
/*
 * Optimal partitioning (Jackson and others, IEEE Signal Processing Letters 12, 2005): of all ways to
 * cut the series, that with the least squares, where each cut costs a penalty.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "diff/levels.h"
#include "diff/stats.h"
#include "util/util.h"

/* So many standard deviations are no longer noise. */
#define FAR		4
/* With fewer values, steps and outliers cannot be told from the noise between them. */
#define SEVERAL		8
/* The noise within a file says only so much about that between files. */
#define MOST_OWN_FREEDOM	4
#define OWN_FACTOR	3
/* In variances: by how much a step must fit better than a slope. */
#define CLEAR_STEP	4

/*
 * From the differences of neighbours, which a step spoils only once and a slope hardly at all. They
 * overlap, so each gives two thirds of a degree of freedom (von Neumann, 1941).
 */
static void find_noise(struct levels *levels, const double *values, int nr)
{
	double *steps = xcalloc(nr, sizeof(*steps)), squares = 0;
	int kept = 0;

	for (int i = 1; i < nr; i++)
		steps[i - 1] = fabs(values[i] - values[i - 1]);
	qsort(steps, nr - 1, sizeof(*steps), compare_doubles);
	/* Two thirds of normal differences are within their standard deviation. */
	for (; kept < nr - 1 && steps[kept] <= FAR * steps[(nr - 2) * 2 / 3]; kept++)
		squares += steps[kept] * steps[kept];
	levels->noise = kept ? sqrt(squares / kept / 2) : 0;
	if (nr < SEVERAL && levels->own_freedom)
		levels->noise = fmin(levels->noise, fmax(OWN_FACTOR * levels->own_noise, levels->usual_noise));
	levels->noise = fmax(levels->noise, fmax(levels->own_noise, levels->least_noise));
	levels->freedom = fmax(kept * 2.0 / 3, 1) + MIN(levels->own_freedom, MOST_OWN_FREEDOM);
	free(steps);
}

/* An outlier is replaced by the nearer of its neighbours. */
static void tame_outliers(struct levels *levels, double *values, int nr)
{
	double far = fmax(FAR * levels->noise, levels->least_step);

	for (int i = 1; nr >= SEVERAL && i < nr - 1; i++) {
		double nearest = fmin(fmax(values[i], fmin(values[i - 1], values[i + 1])), fmax(values[i - 1], values[i + 1]));

		levels->is_outlier[i] = fabs(values[i] - nearest) > far;
		values[i] = levels->is_outlier[i] ? nearest : values[i];
	}
}

static double mean_between(const double *values, int first, int end)
{
	double sum = 0;

	for (int i = first; i < end; i++)
		sum += values[i];
	return sum / (end - first);
}

/* A level takes its sum squared, over its length, from the squares of all values. */
static void partition(struct levels *levels, const double *values, int nr, double penalty)
{
	double *sums = xcalloc(nr + 1, sizeof(*sums)), *gains = xcalloc(nr + 1, sizeof(*gains));
	int *starts = xcalloc(nr + 1, sizeof(*starts));

	for (int end = 1; end <= nr; end++) {
		sums[end] = sums[end - 1] + (values[end - 1] - *values);
		gains[end] = sums[end] * sums[end] / end;
		for (int first = 1; first < end; first++) {
			double sum = sums[end] - sums[first], gain = gains[first] + sum * sum / (end - first) - penalty;

			if (gain > gains[end]) {
				gains[end] = gain;
				starts[end] = first;
			}
		}
	}
	for (int end = nr; end; end = starts[end])
		levels->nr++;
	levels->list = xcalloc(levels->nr, sizeof(*levels->list));
	for (int end = nr, i = levels->nr; end; end = starts[end])
		levels->list[--i] = (struct level){ starts[end], end, mean_between(values, starts[end], end), false };
	free(starts);
	free(gains);
	free(sums);
}

static double step_to(const struct level *level)
{
	return fabs(level->mean - level[-1].mean);
}

/* From the smallest on. */
static void merge_small_steps(struct levels *levels, const double *values)
{
	while (levels->nr > 1) {
		struct level *end = levels->list + levels->nr, *least = levels->list + 1;

		for (struct level *level = least; level < end; level++)
			least = step_to(level) < step_to(least) ? level : least;
		if (step_to(least) > fmax(levels->least_step, ROUNDING * fabs(least->mean)))
			return;
		least[-1].end = least->end;
		least[-1].mean = mean_between(values, least[-1].first, least->end);
		memmove(least, least + 1, (end - least - 1) * sizeof(*least));
		levels->nr--;
	}
}

/* Compare what a step and a straight line take from the squares of two levels. */
static bool is_gradual(const struct levels *levels, const struct level *level, const double *values)
{
	int first = level[-1].first, nr = level->end - first;
	double by_step = pow(step_to(level), 2) * (level->first - first) * (level->end - level->first) / nr;
	double products = 0, squares = 0;

	for (int i = 0; i < nr; i++) {
		products += (i - (nr - 1) / 2.0) * (values[first + i] - level->mean);
		squares += pow(i - (nr - 1) / 2.0, 2);
	}
	return nr > 2 && by_step <= products * products / squares + CLEAR_STEP * levels->noise * levels->noise;
}

/* The penalty is that of a t test at each place between two values, which share @tail (Bonferroni). */
void levels_find(struct levels *levels, const double *values, int nr, double tail)
{
	double *tamed = xmemdup(values, nr * sizeof(*values));

	levels->is_outlier = xcalloc(nr, sizeof(bool));
	find_noise(levels, values, nr);
	tame_outliers(levels, tamed, nr);
	partition(levels, tamed, nr, pow(levels->noise * student_quantile(tail / MAX(nr - 1, 1), levels->freedom), 2));
	merge_small_steps(levels, tamed);
	for (int i = 1; i < levels->nr; i++)
		levels->list[i].is_gradual = is_gradual(levels, &levels->list[i], tamed);
	free(tamed);
}

void levels_free(struct levels *levels)
{
	free(levels->is_outlier);
	free(levels->list);
}
