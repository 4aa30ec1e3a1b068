// SPDX-License-Identifier: GPL-2.0
/* Adding counts up, over scopes and over time. */
#include <stdlib.h>
#include <string.h>

#include "core/interval.h"

void interval_free(struct interval *interval)
{
	free(interval->values);
	interval->values = NULL;
}

void interval_clear(struct interval *interval)
{
	*interval = (struct interval){
		.nr_values = interval->nr_values,
		.values = interval->values,
	};
	memset(interval->values, 0, interval->nr_values * sizeof(*interval->values));
}

void value_add_noisy_count(struct value *sum, u128 count, float noise)
{
	double held = wide_to_double(sum->count), added = wide_to_double(count);

	/*
	 * Each part's noise is weighted by its count. That takes the parts to rise and fall
	 * together, which gives the largest noise that the sum can have.
	 */
	if (held + added > 0)
		sum->noise = (float)((sum->noise * held + noise * added) / (held + added));
	sum->count += count;
}

/* Marks that stop mattering once a sum of intervals is long enough. */
#define PASSING_MARKS	(READING_LATE | VALUE_STARVED | VALUE_MISTIMED)

/* A late reading only moves counts to the next interval, which the sum may or may not hold. */
static noinline void review_marks(struct value *sum)
{
	sum->flags &= ~PASSING_MARKS;
	if (starving_matters(sum))
		sum->flags |= VALUE_STARVED;
	if (!(sum->flags & VALUE_OWN_TIME) && skew_matters(sum, sum->skew))
		sum->flags |= VALUE_MISTIMED;
}

void value_add(struct value *sum, const struct value *value)
{
	bool first = !sum->flags;

	value_add_count(sum, value->count, value->noise);
	sum->enabled += value->enabled;
	sum->running += value->running;
	sum->starved += value->starved;
	sum->skew += value->skew;
	sum->flags |= value->flags;
	if (sum->flags & PASSING_MARKS && !first)
		review_marks(sum);
}

void interval_add(struct interval *sum, const struct interval *next)
{
	sum->time = next->time;
	sum->duration += next->duration;
	sum->paused += next->paused;
	sum->wall = next->wall;
	for (int i = 0; i < sum->nr_values; i++) {
		if (next->values[i].flags & VALUE_GAUGE)
			sum->values[i].count = 0;
		value_add(&sum->values[i], &next->values[i]);
	}
}
