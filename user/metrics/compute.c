// SPDX-License-Identifier: GPL-2.0
/* Evaluating the bound metrics for one scope. An unknown count enters as NAN. */
#include <math.h>
#include <sys/param.h>

#include "metrics/context.h"

/* Room for the last bit of a share that is exactly 0, 100 or its threshold. */
#define ROUNDING		1e-9
/* Points by which multiplexing may move the sum of the level-1 shares from 100. */
#define WHOLE_TOLERANCE		5

struct traffic {
	double sum;		/* MiB */
	bool found;
	bool doubtful;
};

struct counts {
	const struct metrics *metrics;
	const struct scope *scope;
	const struct value *values;
	double seconds;
	struct traffic reads, writes;
	/* Of the counts that were taken for one figure: */
	bool doubtful;
	bool mistimed;
	const struct value *last;	/* or NULL */
	double least_skew, most_skew;
};

static inline void begin_figure(struct counts *counts, bool doubtful)
{
	counts->doubtful = doubtful;
	counts->mistimed = false;
	counts->last = NULL;
	counts->least_skew = INFINITY;
	counts->most_skew = -INFINITY;
}

/* An amount or a rate holds for the interval only if its counts do. */
static inline bool amount_doubtful(const struct counts *counts)
{
	return counts->doubtful || counts->mistimed;
}

/* A ratio of counts needs no more than that they cover the same time as each other. */
static inline bool ratio_doubtful(const struct counts *counts)
{
	return counts->doubtful ||
	       (counts->last && skew_matters(counts->last, counts->most_skew - counts->least_skew));
}

static inline double take_count(struct counts *counts, int event)
{
	const struct value *value = &counts->values[event];

	if (!value_counted(value))
		return NAN;
	counts->doubtful |= count_unsound(value);
	counts->mistimed |= value->flags & VALUE_MISTIMED;
	counts->last = value;
	counts->least_skew = MIN(counts->least_skew, value->skew);
	counts->most_skew = MAX(counts->most_skew, value->skew);
	return wide_to_double(value->count);
}

static inline double take(struct counts *counts, int event)
{
	if (event < 0)
		return NAN;
	return take_count(counts, event) * counts->metrics->run->events[event].scale;
}

/* Four metrics are made of these two sums. */
static void take_traffic(struct counts *counts)
{
	for (int i = 0; i < counts->metrics->nr_memory_events; i++) {
		const struct memory_event *memory = &counts->metrics->memory_events[i];
		struct traffic *traffic = memory->reads ? &counts->reads : &counts->writes;

		if (!counts->scope->cpus[memory->event])
			continue;
		begin_figure(counts, traffic->doubtful || memory->half);
		traffic->sum += take_count(counts, memory->event) * memory->to_mib;
		traffic->doubtful = amount_doubtful(counts);
		traffic->found = true;
	}
}

static double take_mib(struct counts *counts, const struct traffic *traffic)
{
	counts->doubtful |= traffic->doubtful;
	return traffic->found ? traffic->sum : NAN;
}

/* perf divides by its clock event, which on a hybrid part also covers the other PMU's CPUs. */
static double take_ghz(struct counts *counts, const struct binding *binding)
{
	const struct metrics *metrics = counts->metrics;
	double cycles = take(counts, binding->event);
	bool has_times = !metrics->run->ratio_only;

	if (metrics->clock >= 0 && !(*binding->pmu && has_times))
		return cycles / (take(counts, metrics->clock) * NSEC_PER_MSEC);
	return has_times ? cycles / wide_to_double(counts->values[binding->event].enabled) : NAN;
}

static double take_core_metric(struct counts *counts, const struct binding *binding)
{
	const int *event = counts->metrics->contexts[binding->context].event;
	const struct metric *metric = &metric_table[binding->metric];

	if (binding->metric == M_GHZ)
		return take_ghz(counts, binding);
	if (binding->metric == M_STALLS_PER_INSN)
		return fmax(take(counts, event[Q_STALLED_FRONTEND]),
			    take(counts, event[Q_STALLED_BACKEND])) / take(counts, binding->event);
	return (metric->share ? 100 : 1) * take(counts, event[metric->above]) /
	       take(counts, event[metric->below]);
}

static double take_metric(struct counts *counts, const struct binding *binding)
{
	switch (binding->metric) {
	case M_READ_MIB:
		return take_mib(counts, &counts->reads);
	case M_WRITE_MIB:
		return take_mib(counts, &counts->writes);
	case M_TOTAL_MIB:
		return take_mib(counts, &counts->reads) + take_mib(counts, &counts->writes);
	case M_MIB_PER_S:
		return (take_mib(counts, &counts->reads) + take_mib(counts, &counts->writes)) /
		       counts->seconds;
	case M_CPUS_UTILIZED:
		return take(counts, binding->event) / 1000 / counts->seconds;
	case M_RATE:
		return take(counts, binding->event) / counts->seconds;
	default:
		return take_core_metric(counts, binding);
	}
}

static bool out_of_range(double percent)
{
	return percent < -ROUNDING || percent > 100 + ROUNDING;
}

static void set_figure(struct figure *figure, double value, bool doubtful)
{
	*figure = (struct figure){ .value = NAN };
	if (isfinite(value)) {
		figure->value = value;
		figure->doubtful = doubtful;
	}
}

static bool past_threshold(const struct topdown_sums *sums, enum metric_id id)
{
	return 100 * sums->share[id] > metric_table[id].threshold + ROUNDING;
}

/* Shares that add up to a whole stand or fall together. */
static bool set_shares(const struct metric_context *context, const struct topdown_sums *sums,
		       int first, int last, bool doubtful, struct figure *figures)
{
	for (int id = first; id <= last; id++)
		doubtful |= out_of_range(100 * sums->share[id]);
	for (int id = first; id <= last; id++) {
		int top = metric_table[id].level == 1 ? id : (int)topdown_parent(id);
		struct figure *figure;

		if (context->binding[id] < 0)
			continue;
		figure = &figures[context->binding[id]];
		set_figure(figure, 100 * sums->share[id], doubtful);
		figure->slots = sums->slots;
		if (!doubtful && past_threshold(sums, id) && past_threshold(sums, top))
			figure->colour = top == M_RETIRING ? COLOUR_GREEN : COLOUR_RED;
	}
	return doubtful;
}

static void take_all(struct counts *counts, const struct metric_context *context,
		     const enum quantity *needs, struct topdown_sums *sums)
{
	for (; *needs; needs++)
		sums->count[*needs] = take(counts, context->event[*needs]);
}

/* Only Zen has the fifth share, and needs it only with SMT on. */
static bool misses_whole(const struct topdown_sums *sums)
{
	double whole = isnan(sums->share[M_SMT_CONTENTION]) ? 0 : sums->share[M_SMT_CONTENTION];

	for (int id = M_RETIRING; id <= M_BACKEND_BOUND; id++)
		whole += sums->share[id];
	return fabs(100 * whole - 100) > WHOLE_TOLERANCE;
}

static void compute_topdown(struct counts *counts, const struct metric_context *context,
			    struct figure *figures)
{
	struct topdown_sums sums;

	sums.smt = counts->metrics->run->smt == 1;
	sums.share[M_SMT_CONTENTION] = NAN;
	begin_figure(counts, context->level1->whole_cores && counts->scope->half_core);
	take_all(counts, context, context->level1->needs, &sums);
	context->level1->solve(&sums);
	counts->doubtful = set_shares(context, &sums, M_RETIRING, M_SMT_CONTENTION,
				      ratio_doubtful(counts) || misses_whole(&sums), figures);
	if (!context->level2)
		return;

	take_all(counts, context, context->level2->needs, &sums);
	context->level2->solve(&sums);
	for (int id = M_HEAVY_OPERATIONS; id < NR_METRICS; id += 2) {
		sums.share[id + 1] = sums.share[topdown_parent(id)] - sums.share[id];
		set_shares(context, &sums, id, id + 1, ratio_doubtful(counts), figures);
	}
}

void metrics_compute(const struct metrics *metrics, const struct scope *scope,
		     const struct value *values, u64 duration, bool rates, struct figure *figures)
{
	struct counts counts = {
		.metrics = metrics,
		.scope = scope,
		.values = values,
		.seconds = (double)duration / NSEC_PER_SEC,
	};

	if (rates)
		take_traffic(&counts);
	for (int i = 0; i < metrics->nr && metrics->bindings[i].metric < M_RETIRING; i++) {
		const struct binding *binding = &metrics->bindings[i];
		bool doubtful;
		double value;

		if (!rates && metric_is_rate(binding->metric))
			continue;
		begin_figure(&counts, false);
		value = take_metric(&counts, binding);
		doubtful = binding->metric <= M_RATE ? amount_doubtful(&counts) : ratio_doubtful(&counts);
		set_figure(&figures[i], value, doubtful ||
			   (metric_table[binding->metric].share && out_of_range(value)));
	}
	for (int i = 0; i < metrics->nr_contexts; i++)
		if (metrics->contexts[i].level1)
			compute_topdown(&counts, &metrics->contexts[i], figures);
}
