// SPDX-License-Identifier: GPL-2.0
/* Statistics over runs. Noise is the standard error of the mean, as in perf stat -r. */
#include <math.h>
#include <stdlib.h>

#include "aggr/summary.h"

static size_t nr_mvals(const struct view *view)
{
	return (size_t)view->scopes.nr * view->metrics.nr;
}

void view_compute(const struct view *view, const struct interval *interval, bool for_rows,
		  struct metric_value *mvals)
{
	for (size_t i = 0; i < (size_t)view->scopes.nr; i++)
		metrics_compute(&view->metrics, &view->scopes.list[i],
				&interval->values[i * view->plan->nr_events], interval->duration,
				for_rows, &mvals[i * view->metrics.nr]);
}

void summary_init(struct summary *summary, const struct view *view)
{
	*summary = (struct summary){ .view = view };
	scopes_init_interval(&view->scopes, view->plan, &summary->sum);
	summary->mvals = xcalloc(nr_mvals(view), sizeof(*summary->mvals));
	summary->spreads.values = xcalloc(summary->sum.nr_values, sizeof(struct spread));
	summary->spreads.mvals = xcalloc(nr_mvals(view), sizeof(struct spread));
}

void summary_free(struct summary *summary)
{
	interval_free(&summary->sum);
	free(summary->mvals);
	free(summary->spreads.values);
	free(summary->spreads.mvals);
	free(summary->durations);
}

void summary_add(struct summary *summary, const struct interval *total,
		 const struct outcome *outcome)
{
	struct spreads *spreads = &summary->spreads;

	outcome_add(&summary->outcome, summary->nr_runs, outcome);
	summary->durations = xreallocarray(summary->durations, summary->nr_runs + 1, sizeof(u64));
	summary->durations[summary->nr_runs++] = total->duration;
	summary->sum.time = total->time;
	summary->sum.duration += total->duration;
	summary->sum.wall = total->wall;
	for (int i = 0; i < total->nr_values; i++)
		value_add(&summary->sum.values[i], &total->values[i]);
	summary->outcome.status = summary->outcome.status ?: outcome->status;

	spread_add(&spreads->elapsed, (double)total->duration / NSEC_PER_SEC);
	for (int i = 0; i < total->nr_values; i++)
		spread_add(&spreads->values[i], wide_to_double(total->values[i].count));
	view_compute(summary->view, total, false, summary->mvals);
	for (size_t i = 0; i < nr_mvals(summary->view); i++)
		if (!isnan(summary->mvals[i].value))
			spread_add(&spreads->mvals[i], summary->mvals[i].value);
}

static void average_runs(struct summary *summary, struct result *result)
{
	const struct spreads *spreads = &summary->spreads;
	struct interval *sum = &summary->sum;
	int nr = summary->nr_runs;

	sum->duration = mean_of(sum->duration, nr);
	sum->time = sum->duration;
	outcome_divide(&result->outcome, nr);
	result->elapsed_noise = spread_error(&spreads->elapsed);
	for (int i = 0; i < sum->nr_values; i++) {
		const struct spread *spread = &spreads->values[i];
		struct value *value = &sum->values[i];

		value->count = mean_of(value->count, nr);
		value->enabled = mean_of(value->enabled, nr);
		value->running = mean_of(value->running, nr);
		value->starved = mean_of(value->starved, nr);
		value->skew /= nr;
		if (spread->mean > 0)
			value->noise = (float)(100 * spread_error(spread) / spread->mean);
	}
	view_compute(summary->view, sum, false, summary->mvals);
	for (size_t i = 0; i < nr_mvals(summary->view); i++)
		summary->mvals[i].noise = spread_error(&spreads->mvals[i]);
}

/* Add, in quadrature, how far each metric moves between @mvals and the present counts. */
static void add_shift(struct summary *summary, struct metric_value *shifted)
{
	view_compute(summary->view, &summary->sum, false, shifted);
	for (size_t i = 0; i < nr_mvals(summary->view); i++) {
		struct metric_value *mval = &summary->mvals[i];
		double shift = shifted[i].value - mval->value;

		if (isfinite(shift))
			mval->noise = hypot(mval->noise, shift);
	}
}

/* perf keeps only each count's noise: shift each in turn to find that of the metrics. */
static void propagate_noise(struct summary *summary, double elapsed_noise)
{
	const struct view *view = summary->view;
	struct metric_value *shifted = xcalloc(nr_mvals(view), sizeof(*shifted));
	u128 *counts = xcalloc(view->scopes.nr, sizeof(*counts));
	struct interval *sum = &summary->sum;
	size_t stride = view->plan->nr_events;
	u64 duration = sum->duration;

	for (size_t event = 0; event < stride; event++) {
		for (int i = 0; i < view->scopes.nr; i++) {
			struct value *value = &sum->values[i * stride + event];

			counts[i] = value->count;
			value->count += value->count * (u64)fmin(value->noise * 1e4, 1e9) / 1000000;
		}
		add_shift(summary, shifted);
		for (int i = 0; i < view->scopes.nr; i++)
			sum->values[i * stride + event].count = counts[i];
	}
	sum->duration += (u64)fmin(elapsed_noise * NSEC_PER_SEC, (double)INT64_MAX);
	add_shift(summary, shifted);
	sum->duration = duration;
	free(counts);
	free(shifted);
}

void summary_finish(struct summary *summary, struct result *result)
{
	const struct plan *plan = summary->view->plan;

	*result = (struct result){
		.view = summary->view,
		.interval = &summary->sum,
		.mvals = summary->mvals,
		.nr_runs = summary->nr_runs,
		.outcome = summary->outcome,
	};
	if (summary->nr_runs > 1) {
		result->durations = summary->durations;
		average_runs(summary, result);
	} else if (plan->repeats > 1) {
		result->nr_runs = plan->repeats;
		result->elapsed_noise = plan->elapsed_noise;
		propagate_noise(summary, plan->elapsed_noise);
	}
}
