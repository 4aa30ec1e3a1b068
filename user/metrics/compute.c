// SPDX-License-Identifier: GPL-2.0
/* One scope's figures for one interval, each with the doubt that its counts bring. */
#include <sys/param.h>

#include "metrics/evaluator.h"

/* A percentage that is this near to 0 or 100 is printed as that, so it is that. */
#define ROUNDING		0.05
/* Points by which multiplexing may move the sum of the level-1 shares from 100. */
#define WHOLE_TOLERANCE		5
/* Times that are each within 1 / this of the interval's agree with each other too. */
#define HARMLESS_SKEW		128
/* Counts from two passes make a ratio while those differ in length by at most 1 / this. */
#define PASS_TOLERANCE		4

struct counts {
	const struct metrics *metrics;
	struct evaluator *evaluator;
	const struct scope *scope;
	const struct value *values;
	u64 duration;
	bool starved;		/* some event has had no turn on a counter, or is filtered */
	bool suspect;		/* some count may be doubtful; otherwise no figure need ask */
};

/* One that is not enabled at all lacks a turn if its task ran only in other passes. */
static bool had_no_turn(const struct value *value)
{
	return (value->enabled || value->flags & VALUE_MISTIMED) && !value->running &&
	       !(value->flags & (VALUE_UNSUPPORTED | READING_DEAD));
}

static __always_inline double load_count(struct counts *counts, const struct term *term)
{
	const struct value *value = &counts->values[term->event];

	if (!value_counted(value)) {
		counts->starved |= had_no_turn(value);
		return value_rested(value) ? 0 : NAN;
	}
	if (value->flags & VALUE_PADDED || value_unsound(counts->metrics, value, counts->duration) ||
	    fabs(value->skew) * HARMLESS_SKEW > wide_to_double(value->enabled))
		counts->suspect = true;
	if (!value->count && count_is_filtered(counts->metrics, counts->values, term->event)) {
		counts->suspect = true;
		counts->starved = true;
	}
	return wide_to_double(value->count) * term->factor;
}

/* A sum leaves out the events that are counted only in other scopes. */
static noinline double load_sum(struct counts *counts, const struct operand *operand)
{
	bool found = false;
	double sum = 0;

	counts->suspect |= operand->partial | operand->unweighted;
	for (int i = 0; i < operand->nr_terms; i++) {
		const struct term *term = &operand->terms[i];
		double count;

		if (!counts->scope->cpus[term->event])
			continue;
		found = true;
		count = load_count(counts, term);
		if (operand->query == QUERY_AGGR_NR)
			count = counts->scope->parts[term->event] ?: counts->scope->cpus[term->event];
		else if (operand->query == QUERY_ENABLED_NS && !isnan(count))
			count = wide_to_double(counts->values[term->event].enabled);
		sum += count;
	}
	return found ? sum : NAN;
}

static void run_schedule(struct counts *counts, const struct schedule *schedule)
{
	const struct instruction *code = schedule->code, *end = code + schedule->nr_instructions;
	const struct operand *operands = counts->metrics->operands.list;
	double *values = counts->evaluator->values;

	for (int i = 0; i < schedule->operands.nr; i++) {
		const struct operand *operand = &operands[schedule->operands.list[i]];
		bool plain = operand->nr_terms == 1 && operand->query == QUERY_VALUE &&
			     !operand->partial;

		values[operand->step] = plain ? load_count(counts, operand->terms) :
						load_sum(counts, operand);
	}
	for (; code < end; code++)
		values[code->result] = op_evaluate(code->op, values[code->a], values[code->b],
						   values[code->c]);
}

static bool term_doubtful(const struct counts *counts, const struct operand *operand,
			  const struct value *value, bool in_ratio)
{
	if (operand->partial ||
	    count_is_filtered(counts->metrics, counts->values, operand->terms->event))
		return true;
	if (operand->unweighted && counts->scope->parts[operand->terms->event] > 1)
		return true;
	return in_ratio ? count_unsound(counts->metrics, value, counts->duration) :
			  value_unsound(counts->metrics, value, counts->duration);
}

/*
 * An amount or a rate holds for the interval only if its counts do. A ratio of counts
 * needs no more than that they cover the same time as each other.
 */
static noinline bool counts_doubtful(const struct counts *counts, const struct sources *sources)
{
	const struct operand *operands = counts->metrics->operands.list;
	double least = INFINITY, most = 0, tolerance = TIME_TOLERANCE;

	for (int i = 0; i < sources->operands.nr; i++) {
		const struct operand *operand = &operands[sources->operands.list[i]];

		for (int term = 0; term < operand->nr_terms; term++) {
			const struct value *value = &counts->values[operand->terms[term].event];

			if (!value_counted(value))
				continue;
			if (term_doubtful(counts, operand, value, sources->is_ratio) ||
			    (sources->is_rate && value->flags & VALUE_PADDED))
				return true;
			if (value->flags & VALUE_OWN_TIME && sources->is_rate)
				continue;
			if (value->flags & VALUE_OWN_TIME)
				tolerance = PASS_TOLERANCE;
			least = MIN(least, value_coverage(value));
			most = MAX(most, value_coverage(value));
		}
	}
	return sources->is_ratio && (most - least) * tolerance > least;
}

/* That of the counts in a rate, which are from one pass wherever they fit. */
static noinline double pace_of(const struct counts *counts, const struct sources *sources)
{
	const struct operand *operands = counts->metrics->operands.list;
	double weighed = 0, sum = 0;

	for (int i = 0; i < sources->operands.nr; i++) {
		const struct operand *operand = &operands[sources->operands.list[i]];

		for (int term = 0; term < operand->nr_terms; term++) {
			const struct value *value = &counts->values[operand->terms[term].event];

			if (!(value->flags & VALUE_OWN_TIME) || !value_counted(value))
				continue;
			sum += wide_to_double(value->count);
			weighed += wide_to_double(value->count) / value_pace(value);
		}
	}
	return weighed > 0 ? sum / weighed : 1;
}

static inline double value_of(const struct counts *counts, const struct binding *binding)
{
	double value = counts->evaluator->values[binding->value];

	return binding->metric->scale == 0 ? value : binding->metric->scale * value;
}

static inline bool out_of_range(double percent)
{
	return percent < -ROUNDING || percent > 100 + ROUNDING;
}

static inline double within_range(double percent)
{
	return out_of_range(percent) ? percent : percent < 0 ? 0 : percent > 100 ? 100 : percent;
}

static inline void set_figure(struct metric_value *figure, double value, bool doubtful)
{
	bool known = isfinite(value);

	*figure = (struct metric_value){ .value = known ? value : NAN, .doubtful = known && doubtful };
}

static bool misses_whole(const struct counts *counts, const int *shares, int nr)
{
	double whole = 0;

	for (int i = 0; i < nr; i++) {
		const struct binding *share = &counts->metrics->bindings[shares[i]];
		double value = value_of(counts, share);

		if (!isnan(value) || !(share->metric->flags & METRIC_SMT_ONLY))
			whole += value;
	}
	return fabs(whole - 100) > WHOLE_TOLERANCE;
}

/* The parts of one whole stand or fall together. */
static noinline void doubt_siblings(const struct counts *counts, const int *shares, int nr,
				    int share)
{
	const struct sources *sources = counts->evaluator->sources;

	for (int i = 0; i < nr; i++)
		if (sources[shares[i]].parent == sources[share].parent)
			counts->evaluator->doubts[shares[i]] = true;
}

/* The @nr @shares are one level of one context's topdown, whose upper levels are done. */
static void judge_level(const struct counts *counts, const int *shares, int nr)
{
	const struct binding *bindings = counts->metrics->bindings;
	const struct sources *sources = counts->evaluator->sources;
	bool *doubts = counts->evaluator->doubts;
	bool all = (counts->suspect && counts_doubtful(counts, &sources[*shares])) ||
		   (bindings[*shares].metric->level == 1 && misses_whole(counts, shares, nr));

	for (int i = 0; i < nr; i++) {
		int parent = sources[shares[i]].parent;

		doubts[shares[i]] = all || (parent >= 0 && doubts[parent]);
	}
	for (int i = 0; i < nr; i++) {
		const struct binding *share = &bindings[shares[i]];

		if (out_of_range(value_of(counts, share)) ||
		    (counts->scope->half_core && share->metric->flags & METRIC_WHOLE_CORES))
			doubt_siblings(counts, shares, nr, shares[i]);
	}
}

static noinline void judge_estimates(const struct counts *counts, const int *shares, int nr)
{
	bool *doubts = counts->evaluator->doubts;

	for (int i = 0; i < nr; i++) {
		const struct sources *sources = &counts->evaluator->sources[shares[i]];

		doubts[shares[i]] =
			(counts->suspect && counts_doubtful(counts, sources)) ||
			(sources->parent >= 0 && doubts[sources->parent]) ||
			out_of_range(value_of(counts, &counts->metrics->bindings[shares[i]]));
	}
}

static void compute_shares(const struct counts *counts, const struct indices *shares,
			   struct metric_value *figures)
{
	const struct binding *bindings = counts->metrics->bindings;
	const double *values = counts->evaluator->values;

	for (int first = 0, end; first < shares->nr; first = end) {
		const struct binding *lead = &bindings[shares->list[first]];

		for (end = first + 1; end < shares->nr; end++)
			if (bindings[shares->list[end]].context != lead->context ||
			    bindings[shares->list[end]].metric->level != lead->metric->level)
				break;
		if (lead->metric->level <= LAST_EXACT_LEVEL)
			judge_level(counts, shares->list + first, end - first);
		else
			judge_estimates(counts, shares->list + first, end - first);
	}
	for (int i = 0; i < shares->nr; i++) {
		const struct binding *share = &bindings[shares->list[i]];
		struct metric_value *figure = &figures[shares->list[i]];
		bool doubtful = counts->evaluator->doubts[shares->list[i]];

		set_figure(figure, within_range(value_of(counts, share)), doubtful);
		figure->slots = values[share->whole];
		if (!doubtful && is_true(values[share->threshold]))
			figure->colour = share->metric->flags & METRIC_GOOD ? COLOUR_GREEN :
									      COLOUR_RED;
	}
}

static inline bool percent_is_wrong(const struct counts *counts, const struct metric *metric,
				    double percent)
{
	if (metric->flags & METRIC_OF_PEAK)
		return percent > PEAK_EXCEEDED || counts->metrics->peak_exceeded;
	return out_of_range(percent);
}

static inline void compute_other(const struct counts *counts, int index, struct metric_value *figure)
{
	const struct binding *binding = &counts->metrics->bindings[index];
	const struct sources *sources = &counts->evaluator->sources[index];
	double value = value_of(counts, binding);
	bool doubtful = (counts->suspect && counts_doubtful(counts, sources)) ||
			(binding->metric->flags & METRIC_PERCENT &&
			 percent_is_wrong(counts, binding->metric, value));

	if (counts->metrics->plan->in_passes && sources->is_rate)
		value /= pace_of(counts, sources);
	for (int i = 0; i < sources->percentages.nr; i++)
		doubtful |= counts->evaluator->doubts[sources->percentages.list[i]];
	if ((binding->metric->flags & (METRIC_PERCENT | METRIC_OF_PEAK)) == METRIC_PERCENT)
		value = within_range(value);
	counts->evaluator->doubts[index] = doubtful;
	set_figure(figure, value, doubtful);
}

static bool lacks_a_count(const struct counts *counts, const struct sources *sources)
{
	for (int i = 0; i < sources->operands.nr; i++) {
		const struct operand *operand = &counts->metrics->operands.list[sources->operands.list[i]];

		if (count_is_filtered(counts->metrics, counts->values, operand->terms->event))
			return true;
		for (int term = 0; term < operand->nr_terms; term++)
			if (had_no_turn(&counts->values[operand->terms[term].event]))
				return true;
	}
	return false;
}

/* A longer run or no filter would have given these, which tells them from those that nothing could. */
static noinline void mark_unknown(const struct counts *counts, const struct indices *computed,
				  struct metric_value *figures)
{
	for (int i = 0; i < computed->nr; i++) {
		int index = computed->list[i];

		figures[index].doubtful |= isnan(figures[index].value) &&
					   lacks_a_count(counts, &counts->evaluator->sources[index]);
	}
}

/* Counts that ran for different times make no figure, whatever is shown of them. */
static noinline const struct value *scale_values(const struct metrics *metrics,
						 const struct value *values)
{
	struct evaluator *evaluator = metrics->evaluator;

	if (!evaluator->scaled)
		evaluator->scaled = xcalloc(metrics->plan->nr_events, sizeof(*values));
	for (int i = 0; i < metrics->plan->nr_events; i++) {
		evaluator->scaled[i] = values[i];
		evaluator->scaled[i].count = (u128)(wide_to_double(values[i].count) *
						    value_scaling(&values[i]));
	}
	return evaluator->scaled;
}

void metrics_compute(const struct metrics *metrics, const struct scope *scope,
		     const struct value *values, u64 duration, bool for_rows,
		     struct metric_value *figures)
{
	struct evaluator *evaluator = metrics->evaluator;
	const struct schedule *schedule = for_rows ? &evaluator->for_rows : &evaluator->all;
	struct counts counts = { metrics, evaluator, scope, values, duration, false, false };

	if (metrics->plan->unscaled)
		counts.values = scale_values(metrics, values);
	evaluator->values[metrics->seconds] = duration ? (double)duration / NSEC_PER_SEC : NAN;
	evaluator->values[metrics->peak] = scope->peak;
	run_schedule(&counts, schedule);
	if (schedule->shares.nr)
		compute_shares(&counts, &schedule->shares, figures);
	for (int i = 0; i < schedule->others.nr; i++)
		compute_other(&counts, schedule->others.list[i],
			      &figures[schedule->others.list[i]]);
	if (counts.starved && !metrics->plan->from_perf_stat) {
		mark_unknown(&counts, &schedule->shares, figures);
		mark_unknown(&counts, &schedule->others, figures);
	}
}
