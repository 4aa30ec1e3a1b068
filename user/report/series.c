// SPDX-License-Identifier: GPL-2.0
/* Choosing the series of a view, and adding intervals to them. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "report/series.h"

static const struct family_row {
	const char *name;
	int decimals;
	const char *help;
} family_rows[NR_FAMILIES] = {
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
	[X_DOUBTFUL] = { "pstat_doubtful_seconds_total", 9,
			 "Time in which some series of a metric could not be relied on." },
	[X_PEAK] = { "pstat_memory_peak_bytes_per_second", 3, "The most that DRAM can move." },
	[X_PERCENT_OF_PEAK] = { "pstat_memory_percent_of_peak", 3,
				"DRAM traffic in the last interval, unless it or the peak is doubtful." },
	[X_CGROUP_DOUBTFUL] = { "pstat_cgroup_doubtful_seconds_total", 9,
				"Time in which some series of a cgroup could not be relied on." },
	[X_UPDATED] = { "pstat_last_update_timestamp_seconds", 3, "When the counters were last read." },
};

/* The units of sysfs, in Prometheus's base units. */
static const struct unit {
	const char *name;
	enum family_id family;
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

struct counter_series {
	enum family_id family;
	int source;		/* the index of a binding for memory and slots, or else of an event */
	double factor;
	struct labels labels;	/* all but the slot's */
	struct total *totals;	/* per slot */
};

void families_init(struct table tables[NR_FAMILIES], const char *scope)
{
	const char * const keys[NR_LABELS + 1] = {
		"metric", "direction", "category", "pmu", "mode", "event", "unit", "basis", "copy",
		scope, "cgroup", "index", "value",
	};

	for (int id = 0; id < NR_FAMILIES; id++) {
		tables[id] = (struct table){ .name = family_rows[id].name, .help = family_rows[id].help };
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			table_add_columns(&tables[id], &(struct column){ .key = keys[i] }, 1);
	}
}

void family_put(struct table tables[NR_FAMILIES], enum family_id id, const struct labels *own,
		const struct labels *slot, double value)
{
	if (isnan(value))
		return;
	for (int i = 0; i < NR_LABELS; i++)
		table_put(&tables[id], cell_text(own && own->of[i] ? own->of[i] : slot ? slot->of[i] : NULL));
	table_put(&tables[id], cell_number(value, family_rows[id].decimals, 0));
}

static bool are_alike(const struct labels *a, const struct labels *b)
{
	for (int i = 0; i < L_COPY; i++)
		if (strcmp(a->of[i] ?: "", b->of[i] ?: "") != 0)
			return false;
	return true;
}

static void add_series(struct series_set *set, enum family_id family, int source, double factor,
		       struct labels labels)
{
	int copy = 1;

	/* An event may be named twice, and a repeated series spoils the whole scrape. */
	for (int i = 0; i < set->nr; i++)
		copy += set->list[i].family == family && are_alike(&set->list[i].labels, &labels);
	if (copy > 1)
		labels.of[L_COPY] = names_take(&set->held, xasprintf("%d", copy));
	set->list = xreallocarray(set->list, set->nr + 1, sizeof(*set->list));
	set->list[set->nr++] = (struct counter_series){
		family, source, factor, labels, xcalloc(set->nr_slots, sizeof(struct total)),
	};
}

static void add_category(struct series_set *set, enum family_id family, int index)
{
	const struct binding *binding = &set->view->metrics.bindings[index];

	add_series(set, family, index, 0.01, (struct labels){ {
		[L_CATEGORY] = binding->metric->id,
		[L_PMU] = binding->pmu->hybrid ? binding->pmu->name : NULL,
		[L_MODE] = binding->exclude & EXCLUDE_KERNEL ? "user" :
			   binding->exclude & EXCLUDE_USER ? "kernel" : NULL,
	} });
}

static const struct unit *find_unit(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(units[i].name, name))
			return &units[i];
	return NULL;
}

/* Names that print alike are the same label. */
static struct labels event_labels(struct series_set *set, const struct event *event)
{
	struct buf name = {};

	buf_label(&name, event->name, 0);
	return (struct labels){ .of[L_EVENT] = names_take(&set->held, (char *)buf_string(&name)) };
}

static void add_event(struct series_set *set, int index)
{
	const struct event *event = &set->view->plan->events[index];
	const struct unit *unit = find_unit(event->unit);
	struct labels labels = event_labels(set, event);

	add_series(set, X_ENABLED, index, 1e-9, labels);
	add_series(set, X_RUNNING, index, 1e-9, labels);
	labels.of[L_UNIT] = unit ? NULL : event->unit;
	unit = unit ?: find_unit("");
	add_series(set, unit->family, index, unit->factor, labels);
}

static const char *direction_of(const struct plan *plan, const struct binding *binding)
{
	if (!strcmp(binding->id, "total_mib") && plan->events[binding->event].id.memory.flow == FLOW_BOTH)
		return "both";
	return !strcmp(binding->id, "read_mib") ? "read" : !strcmp(binding->id, "write_mib") ? "write" : NULL;
}

static void choose_series(struct series_set *set)
{
	const struct metrics *metrics = &set->view->metrics;
	const struct plan *plan = set->view->plan;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];
		struct labels labels = { .of[L_DIRECTION] = direction_of(plan, binding) };
		int index = binding_index(metrics, binding);

		if (labels.of[L_DIRECTION])
			add_series(set, X_MEMORY, index, BYTES_PER_MIB, labels);
		else if (binding->metric->level && binding->metric->level <= 2)
			add_category(set, binding->metric->level == 1 ? X_LEVEL1 : X_LEVEL2, index);
		else if (binding->asked && !set->view->by && !(binding->group & GROUP_PEAK) &&
			 metrics_find(metrics, binding->metric->id) == binding)
			note("--prometheus exports only counters, so not %s: compute it in a query, from its events",
			     binding->metric->id);
	}
	for (int i = 0; i < plan->nr_events; i++)
		if (metrics->event_shown[i] && !plan->events[i].unsupported)
			add_event(set, i);
}

/* Topdown's events are left out, which keeps a cgroup to about ten series. */
static void choose_cgroup_series(struct series_set *set)
{
	const struct metrics *metrics = &set->view->metrics;
	const struct plan *plan = set->view->plan;

	add_series(set, X_CGROUP_SECONDS, metrics->clock, find_unit("msec")->factor, (struct labels){});
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];
		enum basis basis = strcmp(event->spelling, TRAFFIC_MEASURED) ? BASIS_ESTIMATE : BASIS_MEASURED;

		if (!metrics->event_shown[i] || event->unsupported)
			continue;
		if (event->id.traits & EVENT_TRAFFIC)
			add_series(set, X_CGROUP_TRAFFIC, i, BYTES_PER_MIB,
				   (struct labels){ .of[L_BASIS] = basis_word(basis) });
		else if (!*event->unit && !catalog_is_topdown(&plan->machine.cpu, &event->id))
			add_series(set, X_CGROUP_EVENTS, i, 1, event_labels(set, event));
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
	for (int i = 0; i < set->nr; i++)
		free(set->list[i].totals);
	names_free(&set->held);
	free(set->slots);
	free(set->list);
}

void series_reset(struct series_set *set, int slot)
{
	for (int i = 0; i < set->nr; i++)
		set->list[i].totals[slot] = (struct total){};
}

/* The next three add one scope's interval to @total, and return whether it was sound. */
static bool count_memory(struct total *total, double factor, const struct metric_value *mval,
			 const struct value *value)
{
	if (!(value->flags & VALUE_PRESENT) && isnan(mval->value))
		return true;
	if (!isnan(mval->value)) {
		total->value += mval->value * factor;
		total->known = true;
	}
	/* A frozen total would read as an idle machine. */
	if (value->flags & READING_DEAD)
		total->known = false;
	return !isnan(mval->value) && !mval->doubtful;
}

static bool count_event(struct total *total, const struct counter_series *series,
			const struct event *event, const struct value *value, bool unsound)
{
	double amount = value_amount(value, event);

	if (!(value->flags & VALUE_PRESENT))
		return true;
	if (series->family == X_ENABLED)
		amount = wide_to_double(value->enabled);
	else if (series->family == X_RUNNING)
		amount = wide_to_double(value->running);
	total->value += amount * series->factor;
	total->known = (total->known || value_counted(value)) && !(value->flags & READING_DEAD);
	return series->family == X_ENABLED || series->family == X_RUNNING || value_rested(value) ||
	       (value_counted(value) && !unsound);
}

/*
 * A doubtful node may be negative, and a counter cannot carry a mark. With such a
 * node, or an unknown one, the whole level sits this interval out and keeps its ratios.
 */
static bool count_slots(struct total *total, const struct counter_series *series,
			const struct metrics *metrics, const struct metric_value *mvals)
{
	const struct binding *own = &metrics->bindings[series->source];
	const struct metric_value *mval = &mvals[series->source];

	if (isnan(mval->value))
		return true;
	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *other = &metrics->bindings[i];

		if (other->context == own->context && other->metric->level == own->metric->level &&
		    (mvals[i].doubtful || isnan(mvals[i].value)))
			return false;
	}
	total->value += fmax(mval->value, 0) * mval->slots * series->factor;
	total->known = true;
	return true;
}

static bool count(const struct view *view, const struct counter_series *series,
		  const struct result *result, int scope, struct total *total)
{
	const struct value *values = result_values(result, scope);
	const struct metric_value *mvals = result_mvals(result, scope);
	int source = series->source;

	if (view->scopes.list[scope].task.kind == TASK_UNATTRIBUTED && series->family != X_CGROUP_TRAFFIC)
		return true;
	if (series->family >= X_EVENTS && series->family != X_CGROUP_LEVEL1)
		return count_event(total, series, &view->plan->events[source], &values[source],
				   value_unsound(&view->metrics, &values[source],
						 result->interval->duration));
	if (series->family == X_MEMORY)
		return count_memory(total, series->factor, &mvals[source],
				    &values[view->metrics.bindings[source].event]);
	return count_slots(total, series, &view->metrics, mvals);
}

unsigned int series_count(struct series_set *set, const struct result *result, int scope, int slot)
{
	unsigned int unsound = 0;

	for (int i = 0; i < set->nr; i++)
		if (!count(set->view, &set->list[i], result, scope, &set->list[i].totals[slot]))
			unsound |= BIT(set->list[i].family);
	return unsound;
}

void series_put(const struct series_set *set, struct table tables[NR_FAMILIES])
{
	for (const struct counter_series *series = set->list; series < set->list + set->nr; series++)
		for (int slot = 0; slot < set->nr_slots; slot++)
			if (series->totals[slot].known)
				family_put(tables, series->family, &series->labels, &set->slots[slot],
					   series->totals[slot].value);
}
