// SPDX-License-Identifier: GPL-2.0
/* Trimmed means, and the interval of their difference, after Yuen (Biometrika 61, 1974). */
#include <stdlib.h>
#include <sys/param.h>

#include "diff/student.h"
#include "diff/yuen.h"
#include "util/spread.h"
#include "util/util.h"

/* At each end. */
static int nr_trimmed(const struct mean *mean)
{
	return mean->series ? mean->runs / 5 : 0;
}

static int nr_kept(const struct mean *mean)
{
	return mean->runs - 2 * nr_trimmed(mean);
}

/* A run that is trimmed counts as the nearest that is kept. */
static double winsorized(const struct mean *mean, int run)
{
	int cut = nr_trimmed(mean);

	return fmin(fmax(mean->series[run], mean->sorted[cut]), mean->sorted[mean->runs - 1 - cut]);
}

/* That of @mean or, with a @partner, of the difference between the two. */
static double standard_error(const struct mean *mean, const struct mean *partner)
{
	struct spread spread = {};

	for (int i = 0; i < mean->runs; i++)
		spread_add(&spread, winsorized(mean, i) - (partner ? winsorized(partner, i) : 0));
	return sqrt(spread.squares / nr_kept(mean) / (nr_kept(mean) - 1));
}

static int ascending(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

struct mean mean_of_runs(const double *runs, int nr)
{
	struct mean mean = { .series = xcalloc(2 * (size_t)nr, sizeof(double)) };
	struct spread all = {}, kept = {};

	mean.sorted = mean.series + nr;
	for (int i = 0; i < nr; i++) {
		if (isnan(runs[i]))
			continue;
		mean.series[mean.runs] = runs[i];
		mean.sorted[mean.runs++] = runs[i];
		spread_add(&all, runs[i]);
	}
	qsort(mean.sorted, mean.runs, sizeof(*mean.sorted), ascending);
	for (int i = 0; i < nr_kept(&mean); i++)
		spread_add(&kept, mean.sorted[nr_trimmed(&mean) + i]);

	mean.value = mean.runs ? kept.mean : NAN;
	mean.plain = mean.runs ? all.mean : NAN;
	mean.error = mean.runs > 1 ? standard_error(&mean, NULL) : NAN;
	mean.deviation = mean.runs > 1 ? spread_error(&all) * sqrt(mean.runs) : NAN;
	return mean;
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
	double change = new->value - old->value, margin = 0;

	/* Where nothing varies, as with some exact counts, every change is beyond the noise. */
	if (error > 0)
		margin = error * student_quantile(tail, paired ? nr_kept(new) - 1 :
								 freedom_of(old, new, error));
	return (struct bounds){ change - margin, change + margin };
}
