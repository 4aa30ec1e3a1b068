// SPDX-License-Identifier: GPL-2.0
/* Choosing the series of a view, adding intervals to them, and printing them. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "output/series.h"

static const struct export {
	const char *name;
	int decimals;
	const char *help;
} exports[NR_EXPORTS] = {
	[X_MEMORY] = { "pstat_memory_bytes_total", 0, "Bytes read from or written to DRAM." },
	[X_LEVEL1] = { "pstat_topdown_slots_total", 0, "Pipeline slots by level-1 category." },
	[X_LEVEL2] = { "pstat_topdown_level2_slots_total", 0,
		       "Pipeline slots by level-2 category." },
	[X_EVENTS] = { "pstat_events_total", 0, "Events, corrected for multiplexing." },
	[X_EVENT_BYTES] = { "pstat_event_bytes_total", 0, "Events that measure data." },
	[X_EVENT_SECONDS] = { "pstat_event_seconds_total", 9, "Events that measure time." },
	[X_EVENT_JOULES] = { "pstat_event_joules_total", 6, "Events that measure energy." },
	[X_ENABLED] = { "pstat_event_enabled_seconds_total", 9,
			"Time for which an event was enabled, summed over CPUs." },
	[X_RUNNING] = { "pstat_event_running_seconds_total", 9,
			"Time for which an event held a counter, summed over CPUs." },
	[X_CGROUP_SECONDS] = { "pstat_cgroup_cpu_seconds_total", 9, "CPU time of a cgroup's tasks." },
	[X_CGROUP_TRAFFIC] = { "pstat_cgroup_traffic_bytes_total", 0,
			       "Memory traffic, measured by resctrl or estimated from cache misses." },
	[X_CGROUP_EVENTS] = { "pstat_cgroup_events_total", 0,
			      "A cgroup's events, corrected for multiplexing." },
	[X_CGROUP_LEVEL1] = { "pstat_cgroup_topdown_slots_total", 0,
			      "A cgroup's pipeline slots by level-1 category." },
};

/* The units of sysfs, in Prometheus's base units. */
static const struct unit {
	const char *name;
	enum export_id export;
	double factor;
} units[] = {
	{ "",		X_EVENTS,		1 },
	{ "Bytes",	X_EVENT_BYTES,		1 },
	{ "MiB",	X_EVENT_BYTES,		BYTES_PER_MIB },
	{ "ns",		X_EVENT_SECONDS,	1e-9 },
	{ "msec",	X_EVENT_SECONDS,	1e-3 },
	{ "Joules",	X_EVENT_JOULES,		1 },
};

struct total {
	double value;
	bool known;
};

struct series {
	enum export_id export;
	int source;		/* the index of a binding for memory and slots, or else of an event */
	double factor;
	char *labels;		/* all but the scope's */
	struct total *totals;	/* per slot */
};

void export_add_label(struct buf *labels, const char *key, const char *value)
{
	struct buf printable = {};

	buf_label(&printable, value, 0);
	buf_printf(labels, "%s%s=\"", labels->len ? "," : "", key);
	for (const char *c = buf_string(&printable); *c; c++) {
		if (*c == '"' || *c == '\\')
			buf_char(labels, '\\');
		buf_char(labels, *c);
	}
	buf_char(labels, '"');
	buf_free(&printable);
}

static bool has_series(const struct series_set *set, enum export_id export, const char *labels)
{
	for (int i = 0; i < set->nr; i++)
		if (set->list[i].export == export && !strcmp(set->list[i].labels, labels))
			return true;
	return false;
}

static void add_series(struct series_set *set, enum export_id export, int source, double factor,
		       const char *labels)
{
	char *unique = xstrdup(labels);

	/* An event may be named twice, and a repeated series spoils the whole scrape. */
	for (int copy = 2; has_series(set, export, unique); copy++) {
		free(unique);
		unique = xasprintf("%s,copy=\"%d\"", labels, copy);
	}
	set->list = xreallocarray(set->list, set->nr + 1, sizeof(*set->list));
	set->list[set->nr++] = (struct series){
		.export = export,
		.source = source,
		.factor = factor,
		.labels = unique,
		.totals = xcalloc(set->nr_slots, sizeof(struct total)),
	};
}

static void add_category(struct series_set *set, enum export_id export, int index)
{
	const struct binding *binding = &set->view->metrics.bindings[index];
	const struct metric *metric = binding->metric;
	struct buf labels = {};

	export_add_label(&labels, "category", metric->id);
	if (binding->pmu->hybrid)
		export_add_label(&labels, "pmu", binding->pmu->name);
	if (binding->exclude & EXCLUDE_KERNEL)
		export_add_label(&labels, "mode", "user");
	else if (binding->exclude & EXCLUDE_USER)
		export_add_label(&labels, "mode", "kernel");
	add_series(set, export, index, 0.01, buf_string(&labels));
	buf_free(&labels);
}

static const struct unit *find_unit(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(units[i].name, name))
			return &units[i];
	return NULL;
}

static void add_event(struct series_set *set, int index)
{
	const struct event *event = &set->view->plan->events[index];
	const struct unit *unit = find_unit(event->unit);
	struct buf labels = {};

	export_add_label(&labels, "event", event->name);
	add_series(set, X_ENABLED, index, 1e-9, buf_string(&labels));
	add_series(set, X_RUNNING, index, 1e-9, buf_string(&labels));
	if (!unit) {
		export_add_label(&labels, "unit", event->unit);
		unit = find_unit("");
	}
	add_series(set, unit->export, index, unit->factor, buf_string(&labels));
	buf_free(&labels);
}

static void choose_series(struct series_set *set)
{
	const struct metrics *metrics = &set->view->metrics;
	const struct plan *plan = set->view->plan;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];
		int index = binding_index(metrics, binding);

		if (!strcmp(binding->id, "read_mib"))
			add_series(set, X_MEMORY, index, BYTES_PER_MIB, "direction=\"read\"");
		else if (!strcmp(binding->id, "write_mib"))
			add_series(set, X_MEMORY, index, BYTES_PER_MIB, "direction=\"write\"");
		else if (!strcmp(binding->id, "total_mib") &&
			 plan->events[binding->event].id.memory.flow == FLOW_BOTH)
			add_series(set, X_MEMORY, index, BYTES_PER_MIB, "direction=\"both\"");
		else if (binding->metric->level && binding->metric->level <= 2)
			add_category(set, binding->metric->level == 1 ? X_LEVEL1 : X_LEVEL2, index);
		else if (binding->asked && !set->view->by && !(binding->group & GROUP_PEAK) &&
			 metrics_find(metrics, binding->metric->id) == binding)
			note("--prometheus exports only counters, so not %s: compute it in a query, from its events",
			     binding->metric->id);
	}
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];

		if (metrics->event_shown[i] && !event->unsupported)
			add_event(set, i);
	}
}

/* Topdown's events are left out, which keeps a cgroup to about ten series. */
static void choose_cgroup_series(struct series_set *set)
{
	const struct metrics *metrics = &set->view->metrics;
	const struct plan *plan = set->view->plan;

	add_series(set, X_CGROUP_SECONDS, metrics->clock, find_unit("msec")->factor, "");
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];
		bool measured = !strcmp(event->spelling, TRAFFIC_MEASURED);
		struct buf labels = {};

		if (!metrics->event_shown[i] || event->unsupported)
			continue;
		if (event->id.traits & EVENT_TRAFFIC) {
			export_add_label(&labels, "basis",
					 basis_word(measured ? BASIS_MEASURED : BASIS_ESTIMATE));
			add_series(set, X_CGROUP_TRAFFIC, i, BYTES_PER_MIB, buf_string(&labels));
		} else if (!*event->unit && !catalog_is_topdown(&metrics->plan->machine.cpu, &event->id)) {
			export_add_label(&labels, "event", event->name);
			add_series(set, X_CGROUP_EVENTS, i, 1, buf_string(&labels));
		}
		buf_free(&labels);
	}
	for (int i = 0; i < metrics->nr_shown; i++)
		if (metrics->shown[i]->metric->level == 1)
			add_category(set, X_CGROUP_LEVEL1, binding_index(metrics, metrics->shown[i]));
}

void series_init(struct series_set *set, const struct view *view, int nr_slots)
{
	*set = (struct series_set){
		.view = view,
		.slots = xcalloc(nr_slots, sizeof(*set->slots)),
		.nr_slots = nr_slots,
	};
	if (view->scopes.by == TASK_CGROUP)
		choose_cgroup_series(set);
	else
		choose_series(set);
}

void series_free(struct series_set *set)
{
	for (int i = 0; i < set->nr; i++) {
		free(set->list[i].labels);
		free(set->list[i].totals);
	}
	for (int i = 0; i < set->nr_slots; i++)
		free(set->slots[i]);
	free(set->slots);
	free(set->list);
}

void series_assign(struct series_set *set, int slot, const char *labels)
{
	free(set->slots[slot]);
	set->slots[slot] = labels ? xstrdup(labels) : NULL;
	for (int i = 0; i < set->nr; i++)
		set->list[i].totals[slot] = (struct total){};
}

/* The next three add one scope's interval to @total, and return whether it was sound. */
static bool count_memory(struct total *total, double factor, const struct metric_value *figure,
			 const struct value *value)
{
	if (!(value->flags & VALUE_PRESENT) && isnan(figure->value))
		return true;
	if (!isnan(figure->value)) {
		total->value += figure->value * factor;
		total->known = true;
	}
	/* A frozen total would read as an idle machine. */
	if (value->flags & READING_DEAD)
		total->known = false;
	return !isnan(figure->value) && !figure->doubtful;
}

static bool count_event(struct total *total, const struct series *series,
			const struct event *event, const struct value *value, bool unsound)
{
	double amount = value_amount(value, event);

	if (!(value->flags & VALUE_PRESENT))
		return true;
	if (series->export == X_ENABLED)
		amount = wide_to_double(value->enabled);
	else if (series->export == X_RUNNING)
		amount = wide_to_double(value->running);
	total->value += amount * series->factor;
	total->known = (total->known || value_counted(value)) && !(value->flags & READING_DEAD);
	return series->export == X_ENABLED || series->export == X_RUNNING || value_rested(value) ||
	       (value_counted(value) && !unsound);
}

/*
 * A doubtful share may be negative, and a counter cannot carry a mark. With such a
 * share, or an unknown one, the whole level sits this interval out and keeps its ratios.
 */
static bool count_slots(struct total *total, const struct series *series,
			const struct metrics *metrics, const struct metric_value *figures)
{
	const struct binding *own = &metrics->bindings[series->source];
	const struct metric_value *figure = &figures[series->source];

	if (isnan(figure->value))
		return true;
	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *other = &metrics->bindings[i];

		if (other->context == own->context && other->metric->level == own->metric->level &&
		    (figures[i].doubtful || isnan(figures[i].value)))
			return false;
	}
	total->value += fmax(figure->value, 0) * figure->slots * series->factor;
	total->known = true;
	return true;
}

static bool count(const struct view *view, const struct series *series,
		  const struct result *result, size_t scope, struct total *total)
{
	const struct value *values = &result->interval->values[scope * view->plan->nr_events];
	const struct metric_value *figures = &result->figures[scope * view->metrics.nr];
	int source = series->source;

	if (view->scopes.list[scope].task.kind == TASK_UNATTRIBUTED && series->export != X_CGROUP_TRAFFIC)
		return true;
	if (series->export >= X_EVENTS && series->export != X_CGROUP_LEVEL1)
		return count_event(total, series, &view->plan->events[source], &values[source],
				   value_unsound(&view->metrics, &values[source],
						 result->interval->duration));
	if (series->export == X_MEMORY)
		return count_memory(total, series->factor, &figures[source],
				    &values[view->metrics.bindings[source].event]);
	return count_slots(total, series, &view->metrics, figures);
}

unsigned int series_count(struct series_set *set, const struct result *result, int scope, int slot)
{
	unsigned int unsound = 0;

	for (int i = 0; i < set->nr; i++)
		if (!count(set->view, &set->list[i], result, scope, &set->list[i].totals[slot]))
			unsound |= BIT(set->list[i].export);
	return unsound;
}

const char *export_name(enum export_id id)
{
	return exports[id].name;
}

void export_print_heading(struct buf *text, const char *name, const char *type, const char *help)
{
	buf_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* Returns whether the export has any known series. */
static bool print_export(const struct series_set *set, enum export_id id, struct buf *text)
{
	const struct export *export = &exports[id];
	bool any = false;

	for (int i = 0; i < set->nr; i++) {
		const struct series *series = &set->list[i];

		for (int slot = 0; series->export == id && slot < set->nr_slots; slot++) {
			if (!series->totals[slot].known)
				continue;
			if (!any)
				export_print_heading(text, export->name, "counter", export->help);
			any = true;
			buf_printf(text, "%s{%s%s%s} %.*f\n", export->name, series->labels,
				   *series->labels && *set->slots[slot] ? "," : "", set->slots[slot],
				   export->decimals, series->totals[slot].value);
		}
	}
	return any;
}

unsigned int series_print(const struct series_set *set, struct buf *text)
{
	unsigned int shown = 0;

	for (int id = 0; id < NR_EXPORTS; id++)
		if (print_export(set, id, text))
			shown |= BIT(id);
	return shown;
}
