// SPDX-License-Identifier: GPL-2.0
/*
 * One scope's metric values for one interval, each with the doubt that its counts bring. What has
 * to be loaded and computed for them is worked out once per plan.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "metrics/internal.h"

/* A percentage that is this near to 0 or 100 is printed as that, so it is that. */
#define ROUNDING		0.05
/* Points by which multiplexing may move the sum of the level-1 nodes from 100. */
#define WHOLE_TOLERANCE		5
/* Times that are each within 1 / this of the interval's agree with each other too. */
#define HARMLESS_SKEW		128
/* Counts from two passes make a ratio while those differ in length by at most 1 / this. */
#define PASS_TOLERANCE		4
/*
 * Down to this level, the parts of a node add up to it. Those below are estimates that may
 * overlap, so that one being off says nothing of the others.
 */
#define LAST_EXACT_LEVEL	2

/* An operand, with what it takes if it is one event's count and no more. */
struct load {
	const struct operand *operand;
	bool is_count, is_time;		/* the latter for that event's enabled_ns() */
	int event, result;
	double factor;
};

/* A step that computes, with the place of its result. */
struct instruction {
	enum op op;
	int result, a, b, c;
};

/* All that is needed for some of the bindings. Each list ends with an empty entry. */
struct schedule {
	struct load *loads;
	struct instruction *code;
	struct binding **nodes;		/* the first of each set of siblings, after its parent */
	struct binding **others;
	bool *needed;			/* per binding: it is among those */
};

struct counts {
	const struct metrics *metrics;
	const struct scope *scope;
	const struct value *values;
	u64 duration;
	bool starved;		/* some event has never been on a counter, or is filtered */
	bool suspect;		/* some count may be doubtful; otherwise no metric need ask */
};

/* Whether @other is a topdown node of the same slots as @node, and on its level or above. */
static bool stands_with(const struct binding *node, const struct binding *other)
{
	return other->metric->level && other->metric->level <= node->metric->level &&
	       other->context == node->context;
}

/*
 * Find @node's parent and the sibling before it. An exact node is in doubt with all of its level
 * and of the levels above, so their steps are added to @roots.
 */
static void link_node(struct metrics *metrics, struct binding *node, struct indices *roots)
{
	const struct metric *metric = node->metric;
	struct binding *other;

	for (other = metrics->bindings; other < metrics->bindings + metrics->nr; other++) {
		if (!stands_with(node, other))
			continue;
		if (metric->level <= LAST_EXACT_LEVEL)
			indices_add(roots, other->value);
		if (other->metric->level < metric->level &&
		    !strcmp(other->metric->id, metric->parent ?: ""))
			node->parent = other;
	}
	for (other = metrics->bindings; metric->level <= LAST_EXACT_LEVEL && other < node; other++) {
		if (other->context == node->context && other->metric->level == metric->level &&
		    other->parent == node->parent && !other->sibling) {
			other->sibling = node;
			node->follows = true;
		}
	}
}

static const struct operand *operand_at(const struct metrics *metrics, int index)
{
	const struct step *step = &metrics->program.steps[index];

	return step->op == OP_OPERAND && step->operand >= 0 ? &metrics->operands[step->operand] :
							      NULL;
}

/* @percentage_at gives, for each step, the percentage that has it for its value, or NULL. */
static void trace(struct metrics *metrics, struct binding *binding, struct binding **percentage_at)
{
	int degree = metrics->program.steps[binding->value].degree, level = binding->metric->level;
	struct indices roots = {}, steps = {};

	binding->is_ratio = !degree || level;
	indices_add(&roots, binding->value);
	if (level)
		link_node(metrics, binding, &roots);
	program_reach(&metrics->program, roots.list, roots.nr, &steps);
	for (int i = 0; i < steps.nr; i++) {
		const struct operand *operand = operand_at(metrics, steps.list[i]);
		const struct binding *other = percentage_at[steps.list[i]];

		for (int term = 0; operand && term < operand->terms.nr; term++)
			terms_add(&binding->counts, operand->terms.list[term]);
		if (level)
			continue;
		binding->is_rate |= degree ? degree == 1 && steps.list[i] == metrics->seconds :
					     operand && operand->terms.list->event == metrics->clock;
		if (other && other != binding)
			indices_add(&binding->percentages, binding_index(metrics, other));
	}
	free(steps.list);
	free(roots.list);
}

/* The shown bindings, and those whose values decide their doubt. To be freed. */
static bool *find_needed(const struct metrics *metrics, bool for_rows)
{
	bool *needed = xcalloc(metrics->nr, sizeof(*needed));
	const struct binding *bindings = metrics->bindings;

	for (int i = 0; i < metrics->nr; i++) {
		if (!bindings[i].shown || (for_rows && !binding_in_rows(&bindings[i])))
			continue;
		needed[i] = true;
		for (int j = 0; j < bindings[i].percentages.nr; j++)
			needed[bindings[i].percentages.list[j]] = true;
	}
	for (int i = 0; i < metrics->nr; i++)
		for (int j = 0; needed[i] && bindings[i].metric->level && j < metrics->nr; j++)
			needed[j] |= stands_with(&bindings[i], &bindings[j]);
	return needed;
}

static struct load load_of(const struct operand *operand)
{
	const struct term *term = operand->terms.list;
	bool single = operand->terms.nr == 1 && !term->partial && !term->unweighted;

	return (struct load){
		operand, single && operand->query == QUERY_VALUE,
		single && operand->query == QUERY_ENABLED_NS, term->event, operand->step, term->factor
	};
}

static void schedule_steps(struct schedule *schedule, struct metrics *metrics,
			   const struct indices *roots)
{
	int nr_loads = 0, nr_instructions = 0;
	struct indices steps = {};

	program_reach(&metrics->program, roots->list, roots->nr, &steps);
	schedule->loads = xcalloc(steps.nr + 1, sizeof(*schedule->loads));
	schedule->code = xcalloc(steps.nr + 1, sizeof(*schedule->code));
	for (int i = 0; i < steps.nr; i++) {
		const struct step *step = &metrics->program.steps[steps.list[i]];

		if (operand_at(metrics, steps.list[i]))
			schedule->loads[nr_loads++] = load_of(&metrics->operands[step->operand]);
		else if (step->op >= OP_ADD)
			schedule->code[nr_instructions++] = (struct instruction){
				step->op, steps.list[i], step->args[0], step->args[1], step->args[2]
			};
	}
	free(steps.list);
}

/* A percentage comes before the metrics that name it, since they take its doubt. */
static int by_step(const void *a, const void *b)
{
	const struct binding *x = *(struct binding * const *)a, *y = *(struct binding * const *)b;

	return x->value - y->value ?: x->percentages.nr - y->percentages.nr;
}

static void schedule_init(struct schedule *schedule, struct metrics *metrics, bool for_rows)
{
	int nr_nodes = 0, nr_others = 0;
	struct indices roots = {};

	schedule->needed = find_needed(metrics, for_rows);
	schedule->nodes = xcalloc(metrics->nr + 1, sizeof(struct binding *));
	schedule->others = xcalloc(metrics->nr + 1, sizeof(struct binding *));
	for (int i = 0; i < metrics->nr; i++) {
		struct binding *binding = &metrics->bindings[i];

		if (!schedule->needed[i])
			continue;
		if (!binding->metric->level)
			schedule->others[nr_others++] = binding;
		else if (!binding->follows)
			schedule->nodes[nr_nodes++] = binding;
		indices_add(&roots, binding->value);
		indices_add(&roots, binding->whole);
		indices_add(&roots, binding->threshold);
	}
	qsort(schedule->others, nr_others, sizeof(struct binding *), by_step);
	schedule_steps(schedule, metrics, &roots);
	free(roots.list);
}

void schedules_init(struct metrics *metrics)
{
	struct binding **percentage_at = xcalloc(metrics->program.nr, sizeof(struct binding *));

	for (int i = 0; i < metrics->nr; i++)
		if (metrics->bindings[i].metric->flags & METRIC_PERCENT)
			percentage_at[metrics->bindings[i].value] = &metrics->bindings[i];
	percentage_at[STEP_UNKNOWN] = NULL;
	for (int i = 0; i < metrics->nr; i++)
		trace(metrics, &metrics->bindings[i], percentage_at);
	free(percentage_at);

	metrics->schedules = xcalloc(2, sizeof(*metrics->schedules));
	schedule_init(&metrics->schedules[false], metrics, false);
	schedule_init(&metrics->schedules[true], metrics, true);
	metrics->scaled = xcalloc(metrics->plan->nr_events, sizeof(*metrics->scaled));
	metrics->values = xcalloc(metrics->program.nr, sizeof(*metrics->values));
	for (int i = 0; i < metrics->program.nr; i++)
		metrics->values[i] = metrics->program.steps[i].constant;
}

void schedules_free(struct metrics *metrics)
{
	for (int i = 0; metrics->schedules && i < 2; i++) {
		free(metrics->schedules[i].loads);
		free(metrics->schedules[i].code);
		free(metrics->schedules[i].nodes);
		free(metrics->schedules[i].others);
		free(metrics->schedules[i].needed);
	}
	for (int i = 0; i < metrics->nr; i++) {
		free(metrics->bindings[i].counts.list);
		free(metrics->bindings[i].percentages.list);
	}
	free(metrics->schedules);
	free(metrics->scaled);
	free(metrics->values);
}

/* One that is not enabled at all has missed its counter if its task ran only in other passes. */
static bool never_ran(const struct value *value)
{
	return (value->enabled || value->flags & VALUE_MISTIMED) && !value->running &&
	       !(value->flags & (VALUE_UNSUPPORTED | READING_DEAD));
}

static noinline double load_count(struct counts *counts, const struct term *term)
{
	const struct value *value = &counts->values[term->event];

	if (!value_counted(value)) {
		counts->starved |= never_ran(value);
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
static noinline double load_operand(struct counts *counts, const struct operand *operand)
{
	const struct term *term = operand->terms.list, *end = term + operand->terms.nr;
	const struct scope *scope = counts->scope;
	bool found = false;
	double sum = 0;

	counts->suspect |= term->partial | term->unweighted;
	for (; term < end; term++) {
		double count;

		if (!scope->cpus[term->event])
			continue;
		found = true;
		count = load_count(counts, term);
		if (operand->query == QUERY_AGGR_NR)
			count = scope->parts[term->event] ?: scope->cpus[term->event];
		else if (operand->query == QUERY_ENABLED_NS && !isnan(count))
			count = wide_to_double(counts->values[term->event].enabled);
		sum += count;
	}
	return found ? sum : NAN;
}

/*
 * Whether load_count() would find nothing to note, and 63 bits hold it all. This test halves
 * the cost of a load.
 */
static inline bool is_ordinary(const struct value *value)
{
	_Static_assert(MIN_PERCENT_RUNNING <= 25, "a quarter of the time must not be thin");
	u64 enabled = (u64)value->enabled, running = (u64)value->running;

	return !((value->count | value->enabled | value->running) >> 64) &&
	       !(value->flags & (READING_MARKS | VALUE_STARVED | VALUE_MISTIMED | VALUE_PADDED)) &&
	       (int64_t)value->count > 0 && running > enabled / 4 &&
	       fabs(value->skew) * HARMLESS_SKEW <= (double)(int64_t)enabled;
}

static inline double load_value(struct counts *counts, const struct load *load,
				const struct value *value)
{
	if (load->is_count)
		return is_ordinary(value) ? (double)(int64_t)value->count * load->factor :
					    load_count(counts, load->operand->terms.list);
	if (load->is_time && is_ordinary(value) && counts->scope->cpus[load->event])
		return (double)(int64_t)value->enabled;
	return load_operand(counts, load->operand);
}

static void run_schedule(struct counts *counts, const struct schedule *schedule)
{
	const struct value *events = counts->values;
	double *values = counts->metrics->values;

	for (const struct load *load = schedule->loads; load->operand; load++)
		values[load->result] = load_value(counts, load, &events[load->event]);
	for (const struct instruction *code = schedule->code; code->op; code++)
		values[code->result] = op_evaluate(code->op, values[code->a], values[code->b],
						   values[code->c]);
}

static bool term_doubtful(const struct counts *counts, const struct term *term,
			  const struct binding *binding)
{
	const struct value *value = &counts->values[term->event];

	if (term->partial || (term->unweighted && counts->scope->parts[term->event] > 1) ||
	    (binding->is_rate && value->flags & VALUE_PADDED) ||
	    count_is_filtered(counts->metrics, counts->values, term->event))
		return true;
	return binding->is_ratio ? count_unsound(counts->metrics, value, counts->duration) :
				   value_unsound(counts->metrics, value, counts->duration);
}

/*
 * An amount or a rate holds for the interval only if its counts do. A ratio of counts
 * needs no more than that they cover the same time as each other.
 */
static noinline bool counts_doubtful(const struct counts *counts, const struct binding *binding)
{
	double least = INFINITY, most = 0, tolerance = TIME_TOLERANCE;

	for (int i = 0; i < binding->counts.nr; i++) {
		const struct term *term = &binding->counts.list[i];
		const struct value *value = &counts->values[term->event];

		if (!value_counted(value))
			continue;
		if (term_doubtful(counts, term, binding))
			return true;
		if (value->flags & VALUE_OWN_TIME && binding->is_rate)
			continue;
		if (value->flags & VALUE_OWN_TIME)
			tolerance = PASS_TOLERANCE;
		least = MIN(least, value_coverage(value));
		most = MAX(most, value_coverage(value));
	}
	return binding->is_ratio && (most - least) * tolerance > least;
}

/* That of the counts in a rate, which are from one pass wherever they fit. */
static noinline double pace_of(const struct counts *counts, const struct binding *rate)
{
	double weighed = 0, sum = 0;

	for (int i = 0; i < rate->counts.nr; i++) {
		const struct value *value = &counts->values[rate->counts.list[i].event];

		if (!(value->flags & VALUE_OWN_TIME) || !value_counted(value))
			continue;
		sum += wide_to_double(value->count);
		weighed += wide_to_double(value->count) / value_pace(value);
	}
	return weighed > 0 ? sum / weighed : 1;
}

static inline bool out_of_range(double percent)
{
	return percent < -ROUNDING || percent > 100 + ROUNDING;
}

static inline bool in_range(double percent)
{
	return percent >= 0 && percent <= 100;
}

/* What rounding alone has put out of range is brought back. */
static inline double within_range(double percent)
{
	if (in_range(percent) || out_of_range(percent))
		return percent;
	return percent < 0 ? 0 : percent > 100 ? 100 : percent;
}

static inline struct metric_value result_of(double value, bool doubtful)
{
	bool known = isfinite(value);

	return (struct metric_value){ .value = known ? value : NAN, .doubtful = known && doubtful };
}

/* The parts of one whole, from @first on, stand or fall together. */
static bool siblings_doubtful(const struct counts *counts, const struct binding *first)
{
	double whole = 0;

	if ((first->parent && first->parent->doubted) ||
	    (counts->suspect && counts_doubtful(counts, first)))
		return true;
	for (const struct binding *node = first; node; node = node->sibling) {
		double value = counts->metrics->values[node->value] * node->scale;

		if (out_of_range(value) ||
		    (counts->scope->half_core && node->metric->flags & METRIC_WHOLE_CORES))
			return true;
		if (!isnan(value) || !(node->metric->flags & METRIC_SMT_ONLY))
			whole += value;
	}
	return first->metric->level == 1 && fabs(whole - 100) > WHOLE_TOLERANCE;
}

static void compute_siblings(const struct counts *counts, struct binding *first,
			     struct metric_value *results)
{
	const double *values = counts->metrics->values;
	bool doubtful = siblings_doubtful(counts, first);

	for (struct binding *node = first; node; node = node->sibling) {
		struct metric_value *result = &results[binding_index(counts->metrics, node)];

		node->doubted = doubtful;
		*result = result_of(within_range(values[node->value] * node->scale), doubtful);
		result->slots = values[node->whole];
		if (!doubtful && is_true(values[node->threshold]))
			result->colour = node->metric->flags & METRIC_GOOD ? COLOUR_GREEN :
									     COLOUR_RED;
	}
}

static inline struct metric_value compute_other(const struct counts *counts, struct binding *binding)
{
	const struct metrics *metrics = counts->metrics;
	double value = metrics->values[binding->value] * binding->scale;
	bool doubtful = counts->suspect && counts_doubtful(counts, binding);
	unsigned int kind = binding->metric->flags & (METRIC_PERCENT | METRIC_OF_PEAK);

	if (kind == METRIC_PERCENT)
		doubtful |= out_of_range(value);
	else if (kind & METRIC_PERCENT)
		doubtful |= value > PEAK_EXCEEDED || metrics->peak_exceeded;
	if (binding->is_rate && metrics->plan->in_passes)
		value /= pace_of(counts, binding);
	for (int i = 0; i < binding->percentages.nr; i++)
		doubtful |= metrics->bindings[binding->percentages.list[i]].doubted;
	binding->doubted = doubtful;
	return result_of(kind == METRIC_PERCENT ? within_range(value) : value, doubtful);
}

/* A longer run or no filter would have given a value, unlike one that nothing could give. */
static noinline bool lacks_a_count(const struct counts *counts, const struct binding *binding)
{
	for (int i = 0; i < binding->counts.nr; i++) {
		int event = binding->counts.list[i].event;

		if (never_ran(&counts->values[event]) ||
		    count_is_filtered(counts->metrics, counts->values, event))
			return true;
	}
	return false;
}

/* Counts that ran for different times make no metric, whatever is shown of them. */
static noinline const struct value *scale_values(const struct metrics *metrics,
						 const struct value *values)
{
	for (int i = 0; i < metrics->plan->nr_events; i++) {
		metrics->scaled[i] = values[i];
		metrics->scaled[i].count = (u128)(wide_to_double(values[i].count) *
						  value_scaling(&values[i]));
	}
	return metrics->scaled;
}

void metrics_compute(const struct metrics *metrics, const struct scope *scope,
		     const struct value *values, u64 duration, bool for_rows,
		     struct metric_value *results)
{
	const struct schedule *schedule = &metrics->schedules[for_rows];
	struct counts counts = { metrics, scope, values, duration, false, false };

	if (metrics->plan->unscaled)
		counts.values = scale_values(metrics, values);
	metrics->values[metrics->seconds] = duration ? (double)duration / NSEC_PER_SEC : NAN;
	metrics->values[metrics->peak] = scope->peak;
	run_schedule(&counts, schedule);
	for (struct binding **first = schedule->nodes; *first; first++)
		compute_siblings(&counts, *first, results);
	for (struct binding **other = schedule->others; *other; other++)
		results[binding_index(metrics, *other)] = compute_other(&counts, *other);
	if (!counts.starved || metrics->plan->from_perf_stat)
		return;
	for (int i = 0; i < metrics->nr; i++)
		if (schedule->needed[i] && isnan(results[i].value))
			results[i].doubtful = lacks_a_count(&counts, &metrics->bindings[i]);
}
