// SPDX-License-Identifier: GPL-2.0
/* Giving the figures that perf printed their ids, their weights and their rows of metrics. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "catalog/metrics.h"
#include "metrics/expr.h"
#include "source/import/printed_event.h"

/* With at most this many steps in a figure, a reading holds years of them. */
#define MAX_STEPS_HELD	1e9

/* Whether a formula or a flat record could take @id for something else. */
static bool is_taken(const struct plan *plan, const char *id)
{
	static const char *const keys[] = {
		"time", "duration", "duration_time", "cpu", "core", "die", "socket", "cpus", "pmu",
		"cgroup", "doubtful", "gap", "timestamp", "printed", "pipeline_slots", "low_ipc",
	};
	struct event_id event;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcmp(id, keys[i]))
			return true;
	for (const struct metric *row = general_metrics; row->id; row++)
		if (!strcmp(id, row->id))
			return true;
	for (int i = 0; i < plan->nr_events; i++)
		if (!strcasecmp(id, plan->events[i].id.base))
			return true;
	event_identify(&event, id, NULL);
	return catalog_event_name(&event) || expr_is_reserved(id);
}

static void rename_figure(struct printed *printed, int index, const char *prefix, int number)
{
	struct printed_figure *title = &printed->events[index].title;
	const struct metric *model = figure_model(title->id);
	char *id = number ? xasprintf("%.56s_%d", title->id, number) :
			    xasprintf("%s%.56s", prefix, title->id);

	title->percent |= model && model->flags & METRIC_PERCENT;
	title->kind = TITLE_VENDOR;
	snprintf(title->id, sizeof(title->id), "%s", id);
	free(id);
}

/* Give each figure an id of its own, and its event the spelling that its formula names. */
static void settle_id(struct printed *printed, int index, const char *name)
{
	struct plan *plan = printed->inventory->plan;
	struct printed_event *figure = &printed->events[index];
	struct event *event = &plan->events[index];
	char spelling[256];
	int number = 1;

	for (int i = 0; i < index; i++)
		number += !strcmp(plan->events[i].name, event->name);
	if (number > 1 && figure->title.kind == TITLE_GENERAL && !figure->in_table) {
		figure->title.kind = TITLE_NONE;
	} else if (number > 1) {
		rename_figure(printed, index, "", number);
		note("%s has several figures of one name, and does not say what each is of; number %d is kept as %s",
		     name, number, figure->title.id);
	} else if (!figure_model(figure->title.id) && is_taken(plan, figure->title.id)) {
		rename_figure(printed, index, "perf_", 0);
	}
	printed_spell(spelling, sizeof(spelling), event->id.pmu.name, figure->title.id,
		      event->id.exclude);
	event_set_spelling(event, spelling, &plan->machine.cores);
	event->id.traits |= EVENT_PRINTED | (figure->title.kind == TITLE_SHARE ? EVENT_TOPDOWN : 0);
}

static bool same_context(const struct event_id *a, const struct event_id *b)
{
	return a->exclude == b->exclude && !strcmp(pmu_label(&a->pmu), pmu_label(&b->pmu));
}

static bool can_weigh(const struct plan *plan, int weigher, int index)
{
	const struct event_id *id = &plan->events[weigher].id;

	if (plan->events[weigher].unsupported || !same_context(id, &plan->events[index].id) ||
	    !(event_id_is(id, "cycles") || event_id_is(id, "slots") ||
	      !strcasecmp(id->base, "cpu_clk_unhalted.core")))
		return false;
	for (int i = 0; i < plan->targets.nr; i++)
		if (target_counter(&plan->targets.list[i], index) &&
		    !target_counter(&plan->targets.list[i], weigher))
			return false;
	return true;
}

static void choose_weigher(struct printed *printed, int index)
{
	struct printed_event *figure = &printed->events[index];
	struct plan *plan = printed->inventory->plan;
	bool of_slots = figure->title.kind == TITLE_SHARE ||
			(figure->title.percent && skip_prefix(figure->title.id, "tma_"));

	for (int i = 0; of_slots && figure->weigher < 0 && i < plan->nr_events; i++)
		if (can_weigh(plan, i, index))
			figure->weigher = i;
	if (figure->weigher < 0)
		plan->events[index].id.traits |= EVENT_UNWEIGHTED;
}

/* Before Linux 6.1 the shares had no unit, and were fractions with two decimals. */
static bool shares_are_fractions(const struct printed *printed)
{
	for (int i = 0; i < printed->nr_events; i++) {
		const struct printed_event *figure = &printed->events[i];

		if (figure->title.kind == TITLE_SHARE &&
		    (figure->title.percent || figure->title.decimals < 2 || figure->most > 1.5))
			return false;
	}
	return true;
}

/* The events of one id, on several PMUs, share a formula. This is what it must allow for. */
static struct printed_event combined(const struct printed *printed, const char *id)
{
	struct printed_event all = {};

	for (int i = 0; i < printed->nr_events; i++) {
		const struct printed_event *figure = &printed->events[i];

		if (figure->title.kind == TITLE_NONE || strcmp(figure->title.id, id) != 0)
			continue;
		all.title = figure->title;
		all.offset = fmax(all.offset, ceil(-figure->least));
		all.most = fmax(all.most, figure->most);
		all.decimals = MAX(all.decimals, figure->decimals);
	}
	return all;
}

static void set_scale(struct printed *printed, int index)
{
	struct printed_event *figure = &printed->events[index];
	struct printed_event all = combined(printed, figure->title.id);
	int decimals = all.decimals;

	while (decimals && (all.most + all.offset) * pow(10, decimals) > MAX_STEPS_HELD)
		decimals--;
	figure->offset = all.offset;
	printed->inventory->plan->events[index].scale = pow(10, -decimals);
}

/* Add a row like @model, whose value is the figure of its id. */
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
	metric_list_add(&printed->inventory->plan->formulas.recorded, &row);
	free(threshold);
	free(formula);
	free(event);
}

/* A level that perf printed a part of has all its shares, and the others are unknown. */
static int add_unknown_share(struct printed *printed, int sibling, const char *id)
{
	struct plan *plan = printed->inventory->plan;
	const struct event_id *context = &plan->events[sibling].id;
	char spelling[256];
	int index;

	printed_spell(spelling, sizeof(spelling), context->pmu.name, id, context->exclude);
	for (int i = 0; i < plan->nr_events; i++)
		if (!strcmp(plan->events[i].spelling, spelling))
			return 0;
	index = plan_add_event(plan, spelling);
	if (index < 0)
		return -1;
	plan->events[index].id.traits |= EVENT_PRINTED | EVENT_TOPDOWN;
	printed_grow(printed);
	return 0;
}

static bool is_needed(const struct metric *share)
{
	return share->level == 1 && !(share->flags & METRIC_SMT_ONLY);
}

static int add_shares(struct printed *printed)
{
	struct metric_list *metrics = &printed->inventory->plan->formulas.recorded;
	double divisor = shares_are_fractions(printed) ? 1 : 100;
	bool any = false, whole = true;

	for (int i = 0; i < printed->nr_events; i++) {
		if (printed->events[i].title.kind != TITLE_SHARE)
			continue;
		any = true;
		for (const struct metric *share = printed_shares; share->id; share++)
			if (is_needed(share) && add_unknown_share(printed, i, share->id))
				return -1;
	}
	for (const struct metric *share = printed_shares; share->id; share++)
		whole &= !is_needed(share) || printed_has(printed, share->id);
	for (const struct metric *share = printed_shares; any && share->id; share++) {
		struct metric row = *share;

		/* A printed share of level 2 may stand under a level 1 that is computed. */
		row.method = row.level < 2 ? "printed" : NULL;
		/* Without the slots there is no verdict, which needs all of level 1. */
		row.whole = whole || row.level == 2 ? row.whole : NULL;
		if (row.flags & METRIC_HELPER) {
			row.flags |= METRIC_FALLBACK;
			metric_list_add(metrics, &row);
		} else if (is_needed(share) || printed_has(printed, row.id)) {
			add_metric(printed, &row, divisor);
		}
	}
	return 0;
}

static void add_other(struct printed *printed, const char *id)
{
	struct printed_event all = combined(printed, id);
	const struct metric *model = figure_model(id);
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

/* A total over intervals is a figure that perf did not print, so say how it is made. */
static void note_means(const struct printed *printed, const char *name)
{
	const struct plan *plan = printed->inventory->plan;

	for (int i = 0; !plan->whole_run && i < printed->nr_events; i++) {
		if (printed->events[i].in_table && printed->events[i].weigher < 0) {
			note("%s holds figures without counts, so over several intervals they are means by time, in which an idle interval weighs as much as a busy one",
			     name);
			return;
		}
	}
}

int printed_make_metrics(struct printed *printed, const char *name)
{
	struct plan *plan = printed->inventory->plan;

	printed_grow(printed);
	for (int i = 0; i < printed->nr_events; i++)
		if (printed->events[i].title.kind != TITLE_NONE)
			settle_id(printed, i, name);
	if (add_shares(printed))
		return -1;
	for (int i = 0; i < printed->nr_events; i++) {
		const struct printed_figure *title = &printed->events[i].title;

		if (title->kind == TITLE_NONE)
			continue;
		choose_weigher(printed, i);
		set_scale(printed, i);
		if (!metric_list_find(&plan->formulas.recorded, title->id))
			add_other(printed, title->id);
	}
	note_means(printed, name);
	return 0;
}
