// SPDX-License-Identifier: GPL-2.0
/*
 * A printed metric travels as a reading whose count is the metric times a weight, and whose
 * enabled time is that weight. So any sum of readings gives their weighted mean. A topdown
 * node is weighted by the cycles where the file has them, and all else by time.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "metrics/expr.h"
#include "source/import/printed.h"

/* A formula names a metric's event as this and the metric's id. */
#define PRINTED_PREFIX	"printed."
/* With at most this many steps in a metric, a reading holds years of them. */
#define MAX_STEPS_HELD	1e9
#define MAX_DECIMALS	6
#define NS_PER_WEIGHT	1e5
#define CYCLES_PER_WEIGHT	4096
#define LEAST_WEIGHT	100	/* so that it can carry a percentage of running time */

/*
 * A rate only restates the count beside it. perf prints a ratio of zero if the event to
 * divide by was not counted.
 */
static bool is_wanted(const struct perf_row *row, const struct printed_value *metric)
{
	if (isnan(metric->value) || row->flags)
		return false;
	return !*row->event || (metric->kind != TITLE_RATE &&
				(metric->kind != TITLE_GENERAL || metric->value != 0));
}

static void spell(char name[NAME_ROOM], const char *pmu, const char *id, unsigned int exclude)
{
	snprintf(name, NAME_ROOM, "%s%s" PRINTED_PREFIX "%s%s%s", pmu, *pmu ? "/" : "", id,
		 *pmu ? "/" : "", exclude_modifiers(exclude));
}

static int decimals_needed(const struct printed_value *metric)
{
	int decimals = MIN(metric->decimals, MAX_DECIMALS);

	/* JSON gives every metric six. */
	while (metric->decimals == MAX_DECIMALS && decimals > 1 &&
	       fmod(round(metric->value * pow(10, decimals)), 10) == 0)
		decimals--;
	return decimals;
}

static void describe(struct printed *printed, const struct perf_row *row,
		     const struct printed_value *metric, struct counter *counter)
{
	struct printed_event *event = &printed->events[counter->event];

	printed->plan->events[counter->event].id.traits |= EVENT_PRINTED;
	counter->parts = 1;
	if (event->title.kind == TITLE_NONE)
		event->title = *metric;
	event->least = fmin(event->least, metric->value);
	event->most = fmax(event->most, metric->value);
	event->decimals = MAX(event->decimals, decimals_needed(metric));
	event->in_table = row->in_table;
}

/* The PMU of the row's metrics, which take their modifiers from the cores' last event; or NULL. */
static const char *follow_row(struct printed *printed, const struct perf_row *row,
			      struct event_id *id)
{
	if (row->names_group)
		memcpy(printed->group_pmu, row->pmu, sizeof(row->pmu));
	if (!*row->event)
		return printed->group_pmu;
	event_identify(id, row->event, NULL);
	if (id->kind != PMU_CORE)
		return NULL;
	printed->core_exclude = id->exclude;
	return pmu_label(&id->pmu);
}

int printed_add(struct printed *printed, const struct perf_row *row, const struct counter *counter)
{
	bool first_pass = !printed->readings;
	struct event_id id;
	const char *pmu;

	if (!first_pass && !printed->plan->formulas.recorded.nr)
		return 0;
	if (!first_pass && counter)
		printed->readings[counter->reading].amount = number_value(&row->count);
	pmu = follow_row(printed, row, &id);
	for (int i = 0; i < row->metrics.nr; i++) {
		const struct printed_value *metric = &row->metrics.list[i];
		char name[NAME_ROOM];
		struct counter *own;

		if (!is_wanted(row, metric))
			continue;
		spell(name, pmu ?: "", metric->id, pmu ? printed->core_exclude : 0);
		own = counter_map_get(printed->map, row, name, first_pass);
		if (first_pass && !own)
			return -1;
		if (first_pass)
			describe(printed, row, metric, own);
		else if (own)
			printed->readings[own->reading] = (struct printed_reading){
				metric->value, row->tail.doubtful ? -1 : row_running_ratio(row)
			};
	}
	return 0;
}

bool printed_has(const struct printed *printed, const char *id)
{
	for (int i = 0; i < printed->plan->nr_events; i++)
		if (!strcmp(printed->events[i].title.id, id))
			return true;
	return false;
}

/* Whether a formula or a flat record could take @id for something else. */
static bool is_taken(const struct plan *plan, const char *id)
{
	static const char *const keys[] = {
		"time", "duration", "duration_time", "cpu", "core", "die", "socket", "cpus", "pmu",
		"cgroup", "doubtful", "gap", "timestamp", "printed", "pipeline_slots", "low_ipc",
		NULL
	};
	struct event_id event;

	for (const struct metric *row = general_metrics; row->id; row++)
		if (!strcmp(id, row->id))
			return true;
	for (int i = 0; i < plan->nr_events; i++)
		if (!strcasecmp(id, plan->events[i].id.base))
			return true;
	event_identify(&event, id, NULL);
	return span_in(span_of(id), keys) || catalog_event_name(&event) || expr_is_reserved(id);
}

static void rename_metric(struct printed *printed, int index, const char *prefix, int number)
{
	struct printed_value *title = &printed->events[index].title;
	const struct metric *model = title_model(title->id);
	char *id = number ? xasprintf("%.56s_%d", title->id, number) :
			    xasprintf("%s%.56s", prefix, title->id);

	title->percent |= model && model->flags & METRIC_PERCENT;
	title->kind = TITLE_VENDOR;
	snprintf(title->id, sizeof(title->id), "%s", id);
	free(id);
}

/* Give each metric an id of its own, and its event the spelling that its formula names. */
static void settle_id(struct printed *printed, int index, const char *name)
{
	struct plan *plan = printed->plan;
	struct printed_event *metric = &printed->events[index];
	struct event *event = &plan->events[index];
	char spelling[NAME_ROOM];
	int number = 1;

	for (int i = 0; i < index; i++)
		number += !strcmp(plan->events[i].name, event->name);
	if (number > 1 && metric->title.kind == TITLE_GENERAL && !metric->in_table) {
		metric->title.kind = TITLE_NONE;
	} else if (number > 1) {
		rename_metric(printed, index, "", number);
		note("%s has several values of one name, and does not say what each is of; number %d is kept as %s",
		     name, number, metric->title.id);
	} else if (!title_model(metric->title.id) && is_taken(plan, metric->title.id)) {
		rename_metric(printed, index, "perf_", 0);
	}
	spell(spelling, event->id.pmu.name, metric->title.id, event->id.exclude);
	event_set_spelling(event, spelling, &plan->machine.cores);
	event->id.traits |= EVENT_PRINTED;
	if (metric->title.kind == TITLE_TOPDOWN)
		event->id.traits |= EVENT_TOPDOWN;
}

static bool same_context(const struct event_id *a, const struct event_id *b)
{
	return a->exclude == b->exclude && !strcmp(pmu_label(&a->pmu), pmu_label(&b->pmu));
}

static bool can_weigh(const struct plan *plan, int weight_event, int index)
{
	const struct event_id *id = &plan->events[weight_event].id;

	if (plan->events[weight_event].unsupported || !same_context(id, &plan->events[index].id) ||
	    !(event_id_is(id, "cycles") || event_id_is(id, "slots") ||
	      !strcasecmp(id->base, "cpu_clk_unhalted.core")))
		return false;
	for_each_target(target, &plan->targets)
		if (target_counter(target, index) && !target_counter(target, weight_event))
			return false;
	return true;
}

static void choose_weight(struct printed *printed, int index)
{
	struct printed_event *metric = &printed->events[index];
	struct plan *plan = printed->plan;
	bool of_slots = metric->title.kind == TITLE_TOPDOWN ||
			(metric->title.percent && skip_prefix(metric->title.id, "tma_"));

	metric->weight_event = -1;
	for (int i = 0; of_slots && metric->weight_event < 0 && i < plan->nr_events; i++)
		if (can_weigh(plan, i, index))
			metric->weight_event = i;
	if (metric->weight_event < 0)
		plan->events[index].id.traits |= EVENT_UNWEIGHTED;
}

/* Before Linux 6.1 the nodes had no unit, and were fractions with two decimals. */
static bool topdown_is_in_fractions(const struct printed *printed)
{
	for (int i = 0; i < printed->plan->nr_events; i++) {
		const struct printed_event *metric = &printed->events[i];

		if (metric->title.kind == TITLE_TOPDOWN &&
		    (metric->title.percent || metric->title.decimals < 2 || metric->most > 1.5))
			return false;
	}
	return true;
}

/* The events of one id, on several PMUs, share a formula. This is what it must allow for. */
static struct printed_event combined(const struct printed *printed, const char *id)
{
	struct printed_event all = {};

	for (int i = 0; i < printed->plan->nr_events; i++) {
		const struct printed_event *metric = &printed->events[i];

		if (metric->title.kind == TITLE_NONE || strcmp(metric->title.id, id) != 0)
			continue;
		all.title = metric->title;
		all.offset = fmax(all.offset, ceil(-metric->least));
		all.most = fmax(all.most, metric->most);
		all.decimals = MAX(all.decimals, metric->decimals);
	}
	return all;
}

static void set_scale(struct printed *printed, int index)
{
	struct printed_event *metric = &printed->events[index];
	struct printed_event all = combined(printed, metric->title.id);
	int decimals = all.decimals;

	while (decimals && (all.most + all.offset) * pow(10, decimals) > MAX_STEPS_HELD)
		decimals--;
	metric->offset = all.offset;
	printed->plan->events[index].scale = pow(10, -decimals);
}

/* Add a row like @model, whose value is the metric of its id. */
static void add_metric(struct printed *printed, const struct metric *model, double divisor)
{
	struct metric row = *model;
	char *event = xasprintf(PRINTED_PREFIX "%s", row.id);
	char *formula = xasprintf("(%s - %.0f) / %.0f", event, combined(printed, row.id).offset,
				  divisor);
	const char *own = row.threshold ? strstr(row.threshold, row.id) : NULL;
	/* The id may also be that of a formula whose events the file lacks. */
	char *threshold = !own ? NULL : xasprintf("%.*s%s%s", (int)(own - row.threshold),
						  row.threshold, formula, own + strlen(row.id));

	row.beside = event;
	row.formula = formula;
	row.threshold = threshold;
	row.flags |= METRIC_FALLBACK;
	metric_list_add(&printed->plan->formulas.recorded, &row);
	free(threshold);
	free(formula);
	free(event);
}

/* A level that perf printed a part of has all its nodes, and the others are unknown. */
static int add_unknown_node(struct printed *printed, int sibling, const char *id)
{
	struct plan *plan = printed->plan;
	const struct event_id *context = &plan->events[sibling].id;
	char spelling[NAME_ROOM];
	int index;

	spell(spelling, context->pmu.name, id, context->exclude);
	if (plan_find_spelling(plan, spelling) >= 0)
		return 0;
	index = plan_add_event(plan, spelling);
	if (index < 0)
		return -1;
	plan->events[index].id.traits |= EVENT_PRINTED | EVENT_TOPDOWN;
	return 0;
}

static bool is_needed(const struct metric *node)
{
	return node->level == 1 && !(node->flags & METRIC_SMT_ONLY);
}

static int add_topdown_nodes(struct printed *printed)
{
	struct metric_list *metrics = &printed->plan->formulas.recorded;
	double divisor = topdown_is_in_fractions(printed) ? 1 : 100;
	bool any = false, whole = true;

	for (int i = 0; i < printed->plan->nr_events; i++) {
		if (printed->events[i].title.kind != TITLE_TOPDOWN)
			continue;
		any = true;
		for (const struct metric *node = printed_nodes; node->id; node++)
			if (is_needed(node) && add_unknown_node(printed, i, node->id))
				return -1;
	}
	for (const struct metric *node = printed_nodes; node->id; node++)
		whole &= !is_needed(node) || printed_has(printed, node->id);
	for (const struct metric *node = printed_nodes; any && node->id; node++) {
		struct metric row = *node;

		/* A printed node of level 2 may stand under a level 1 that is computed. */
		row.method = row.level < 2 ? "printed" : NULL;
		/* Without the slots there is no verdict, which needs all of level 1. */
		row.whole = whole || row.level == 2 ? row.whole : NULL;
		if (row.flags & METRIC_HELPER) {
			row.flags |= METRIC_FALLBACK;
			metric_list_add(metrics, &row);
		} else if (is_needed(node) || printed_has(printed, row.id)) {
			add_metric(printed, &row, divisor);
		}
	}
	return 0;
}

static void add_other(struct printed *printed, const char *id)
{
	struct printed_event all = combined(printed, id);
	const struct metric *model = title_model(id);
	char *unit = xasprintf("%s%s%s", all.title.unit, *all.title.unit ? "  " : "", id);
	struct metric row = {
		.id = id,
		.unit = unit,
		.decimals = all.decimals,
		.flags = all.title.percent ? METRIC_PERCENT : 0,
	};

	add_metric(printed, model ?: &row, 1);
	free(unit);
}

/* A total over intervals is a metric that perf did not print, so say how it is made. */
static void note_means(const struct printed *printed, const char *name)
{
	const struct plan *plan = printed->plan;

	for (int i = 0; !plan->whole_run && i < printed->plan->nr_events; i++) {
		if (printed->events[i].in_table && printed->events[i].weight_event < 0) {
			note("%s holds metrics without counts, so over several intervals they are means by time, in which an idle interval weighs as much as a busy one",
			     name);
			return;
		}
	}
}

int printed_finish(struct printed *printed, const char *name)
{
	struct plan *plan = printed->plan;

	for (int i = 0; i < printed->plan->nr_events; i++)
		if (printed->events[i].title.kind != TITLE_NONE)
			settle_id(printed, i, name);
	if (add_topdown_nodes(printed))
		return -1;
	for (int i = 0; i < printed->plan->nr_events; i++) {
		const struct printed_value *title = &printed->events[i].title;

		if (title->kind == TITLE_NONE)
			continue;
		choose_weight(printed, i);
		set_scale(printed, i);
		if (!metric_list_find(&plan->formulas.recorded, title->id))
			add_other(printed, title->id);
	}
	note_means(printed, name);
	printed->readings = xcalloc(plan->targets.nr_readings, sizeof(*printed->readings));
	*printed->group_pmu = '\0';
	printed->core_exclude = 0;
	return 0;
}

static void add_reading(const struct printed *printed, const struct target *target,
			const struct counter *counter, struct reading *reading, u64 duration)
{
	const struct printed_event *metric = &printed->events[counter->event];
	double scale = printed->plan->events[counter->event].scale;
	double ratio = printed->readings[counter->reading].ratio;
	double steps = round((printed->readings[counter->reading].amount + metric->offset) / scale);
	double amount = metric->title.kind == TITLE_NONE || metric->weight_event < 0 ?
		(double)duration / NS_PER_WEIGHT :
		printed->readings[target_counter(target, metric->weight_event)->reading].amount /
		CYCLES_PER_WEIGHT;
	u64 weight = (u64)fmin(fmax(amount, LEAST_WEIGHT), 0x1p62 / fmax(steps, 1));

	/* A metric beyond all that a count can hold stays unknown. */
	if (!weight || steps < 0)
		return;
	reading->count += (u64)steps * weight;
	reading->enabled += weight;
	reading->running += (u64)ceil((double)weight * fabs(ratio));
	reading->flags = ratio < 0 ? READING_DOUBTFUL : 0;
}

void printed_end_interval(struct printed *printed, struct reading *readings, u64 duration)
{
	const struct plan *plan = printed->plan;

	if (!plan->formulas.recorded.nr)
		return;
	for_each_target(target, &plan->targets)
		for_each_counter(counter, target)
			if (printed->readings[counter->reading].ratio != 0)
				add_reading(printed, target, counter, &readings[counter->reading],
					    duration);
	memset(printed->readings, 0, plan->targets.nr_readings * sizeof(*printed->readings));
}
