// SPDX-License-Identifier: GPL-2.0
/* Replaying a file into a sink that keeps its summary. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/catalog.h"
#include "diff/side.h"
#include "metrics/adopt.h"

struct collector {
	struct sink sink;
	struct side *side;
	const struct view *view;
};

static struct item *add_item(struct side *side, enum item_kind kind, const char *name,
			     const char *title)
{
	struct item *item = &side->items[side->nr_items++];

	*item = (struct item){
		.kind = kind,
		.name = xstrdup(name),
		.title = xstrdup(title),
		.pmu = "",
		.cgroup = "",
		.unit = "",
		.unknown = "unknown",
	};
	return item;
}

static void add_elapsed(struct side *side, const struct result *result)
{
	struct item *item = add_item(side, ITEM_TIME, "elapsed", "Elapsed");
	u64 duration = result->interval->duration;

	item->meaning = xstrdup(item->name);
	item->unit = "s";
	item->value = duration ? (double)duration / NSEC_PER_SEC : NAN;
	item->noise = result->elapsed_noise;
	item->decimals = 6;
}

static void add_event(struct side *side, const struct event *event, const struct value *value,
		      bool unsound)
{
	struct item *item = add_item(side, ITEM_EVENT, event->name, event->name);
	const char *known = catalog_event_name(&event->id);

	item->meaning = known ? xasprintf("%s:%u", known, event->id.exclude) :
				xstrdup(event->spelling);
	item->pmu = pmu_label(&event->id.pmu);
	item->unit = event->unit;
	item->event = event;
	item->unknown = value->flags & VALUE_UNSUPPORTED ? "not supported" : "not counted";
	item->value = value_counted(value) ? value_amount(value, event) : NAN;
	item->noise = item->value * value->noise / 100;
	item->doubtful = value_counted(value) && unsound;
	item->whole = value_counted(value) && event->scale == 1;
	item->count = value->count;
	item->decimals = floor(event->scale) == event->scale ? 0 : 2;
}

static void add_metric(struct side *side, const struct binding *binding,
		       const struct figure *figure, bool printed)
{
	struct item *item = add_item(side, ITEM_METRIC, binding->id, binding->title);
	const struct metric *metric = binding->metric;

	/*
	 * An id has modifiers only if its file has several sets, so match on them apart from
	 * the id.
	 */
	item->meaning = xasprintf("%.*s:%u", binding->id_len, binding->id, binding->exclude);
	item->formula = metric->flags & METRIC_USERS ? xstrdup(metric->formula) : NULL;
	item->pmu = pmu_label(binding->pmu);
	item->share = metric->flags & METRIC_PERCENT;
	item->unit = item->share ? "%" : "";
	item->asked = binding->asked;
	item->value = figure->value;
	item->noise = figure->noise;
	item->doubtful = figure->doubtful;
	item->decimals = metric->decimals;
	item->printed = printed;
	side->has_printed |= printed;
}

static int collect_begin(struct sink *sink, const struct view *view)
{
	container_of(sink, struct collector, sink)->view = view;
	return 0;
}

/* There is one scope, or one for each cgroup. Those list only what was counted for them. */
static void add_scope(struct side *side, const struct view *view, const struct result *result,
		      int index)
{
	const struct scope *scope = &view->scopes.list[index];
	const struct metrics *metrics = &view->metrics;
	const struct run *run = view->run;
	const struct value *values = &result->interval->values[(size_t)index * run->nr_events];
	bool all = view->scopes.nr == 1;
	int first = side->nr_items;

	for (int i = 0; i < run->nr_events; i++)
		if (metrics->event_shown[i] && !(run->events[i].id.traits & EVENT_PRINTED) &&
		    (all || scope->cpus[i]))
			add_event(side, &run->events[i], &values[i],
				  value_unsound(metrics, &values[i], result->interval->duration));
	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];

		if (!strcmp(binding->id, side->items->name))
			side->items->asked = true;
		else if (all || scope->cpus[binding->event])
			add_metric(side, binding, result_figure(view, result, index, binding),
				   binding_is_printed(metrics, binding));
	}
	for (int i = first; run->cgroups.nr && i < side->nr_items; i++)
		side->items[i].cgroup = run->cgroups.list[scope->id.cgroup];
}

static int collect_summary(struct sink *sink, const struct result *result)
{
	struct collector *collector = container_of(sink, struct collector, sink);
	const struct view *view = collector->view;
	size_t per_scope = view->run->nr_events + view->metrics.nr;
	struct side *side = collector->side;

	side->repeated = result->nr_runs > 1;
	side->status = result->outcome.status;
	side->items = xcalloc(1 + view->scopes.nr * per_scope, sizeof(*side->items));
	add_elapsed(side, result);
	for (int i = 0; i < view->scopes.nr; i++)
		add_scope(side, view, result, i);
	return 0;
}

bool item_is(const struct item *item, const char *name)
{
	size_t len = strlen(name);

	if (!item)
		return false;
	if (item->event)
		return event_matches(item->event, name);
	/* "ipc" is also "ipc:u" and "ipc:k". */
	return !strcasecmp(item->title, name) ||
	       (!strncasecmp(item->name, name, len) && strchr(":", item->name[len]));
}

int side_load(struct side *side, struct input *in, const struct selection *selection)
{
	static const struct sink_ops ops = {
		.begin = collect_begin,
		.summary = collect_summary,
	};
	struct collector collector = { .sink.ops = &ops, .side = side };
	struct pipeline pipe;
	int err;

	*side = (struct side){ .replay = replay_open(in) };
	if (!side->replay)
		return -1;
	if (adopt_for_file(&side->replay->run, &selection->metrics))
		return -1;
	err = pipeline_init(&pipe, &side->replay->run, selection);
	if (!err) {
		/*
		 * A metric that this file lacks is only noted: the other may have it, and a
		 * gate on it fails anyway.
		 */
		metrics_note_unmet(&pipe.view.metrics, &selection->metrics, in->name);
		err = pipeline_replay(&pipe, side->replay, &collector.sink);
	}
	err = pipeline_close(&pipe, err) ?: err;
	if (err)
		return err;
	if (side->status)
		note("warning: the workload in %s failed, with status %d", in->name, side->status);
	return 0;
}

void side_free(struct side *side)
{
	for (int i = 0; i < side->nr_items; i++) {
		free(side->items[i].name);
		free(side->items[i].title);
		free(side->items[i].meaning);
		free(side->items[i].formula);
	}
	free(side->items);
	if (side->replay)
		side->replay->ops->close(side->replay);
}
