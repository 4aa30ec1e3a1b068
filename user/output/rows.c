// SPDX-License-Identifier: GPL-2.0
/* Putting each event's count and its derived figures into a row. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/printer.h"

#define UNIT_WIDTH	4
#define NAME_WIDTH	32
#define CGROUP_WIDTH	16
#define PERF_WIDTH	120	/* of perf's columns, with a time and a share of it */
#define NARROW_NAME	24

static void put_json_names(struct buf *label, const struct event *event, const char *name,
			   const char *cgroup)
{
	if (!(event->id.traits & EVENT_PRINTED)) {
		buf_text(label, "\", \"unit\" : ");
		buf_json(label, event->unit);
		buf_text(label, ", \"event\" : ");
		buf_json(label, name);
	} else {
		buf_text(label, "\"printed\" : true");
		if (event->id.pmu.hybrid)
			buf_printf(label, ", \"pmu\" : \"%s\"", event->id.pmu.name);
	}
	if (cgroup) {
		buf_text(label, ", \"cgroup\" : ");
		buf_json(label, cgroup);
	}
}

/* @cgroup is NULL in a run that has none. As in perf, it comes after the event. */
static void make_label(struct rows *rows, int index, const struct style *style, const char *cgroup)
{
	const struct event *event = &rows->view->plan->events[index];
	char *printed = !event->id.pmu.hybrid ? xstrdup(PRINTED_LABEL) :
			xasprintf(PRINTED_LABEL " (%s)", event->id.pmu.name);
	const char *name = event->id.traits & EVENT_PRINTED ? printed :
			   rows->rplans[index].name ?: event->name;
	struct buf *label = &rows->rplans[index].label;

	label->len = 0;
	if (style->json) {
		put_json_names(label, event, name, cgroup);
	} else if (style->separator) {
		buf_text(label, style->separator);
		buf_csv(label, event->unit, style->separator);
		buf_text(label, style->separator);
		buf_csv(label, name, style->separator);
		buf_text(label, style->separator);
		if (cgroup) {
			buf_csv_label(label, cgroup, style->separator);
			buf_text(label, style->separator);
		}
	} else {
		buf_char(label, ' ');
		buf_label(label, event->unit, rows->unit_width);
		buf_char(label, ' ');
		buf_label(label, name, rows->name_width);
		if (cgroup) {
			buf_char(label, ' ');
			buf_label(label, cgroup, rows->cgroup_width);
		}
	}
	rows->rplans[index].label_width = text_width(buf_string(label));
	free(printed);
}

static bool is_plain(const char *separator)
{
	for (; separator && *separator; separator++)
		if (isalpha((unsigned char)*separator) || strchr(" /<>%:", *separator))
			return false;
	return true;
}

static void init_kind(struct remark_kind *kind, const char *unit, int decimals,
		      const struct style *style)
{
	*kind = (struct remark_kind){ .unit = xstrdup(unit), .decimals = decimals };
	if (style->json)
		buf_json(&kind->label, unit);
	else
		buf_label(&kind->label, unit, 0);
}

static void init_plain_kinds(struct remark_kind *kinds, const struct style *style)
{
	static const char * const rates[] = { "/sec", "K/sec", "M/sec", "G/sec" };

	init_kind(&kinds[KIND_NONE], "", 0, style);
	init_kind(&kinds[KIND_MIB_PER_SECOND], "MiB/s", 1, style);
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		init_kind(&kinds[KIND_PER_SECOND + i], rates[i], 3, style);
}

static bool is_added(const struct binding *binding)
{
	return binding->metric->flags & (METRIC_USERS | METRIC_RESTATES);
}

/* Scripts find what they have asked for by its id. */
static const char *unit_of(const struct binding *binding)
{
	if (is_added(binding) && (binding->asked || binding->flagged))
		return binding->id;
	return binding->metric->unit ?: metric_title(binding->metric);
}

static void add_binding(struct rows *rows, const struct binding *binding, const struct style *style)
{
	int index = binding_index(&rows->view->metrics, binding);
	struct remark_kind *kind = &rows->kinds[NR_PLAIN_KINDS + index];
	struct row_plan *rplan = &rows->rplans[rows->rplans[binding->event].row];
	const struct metric *metric = binding->metric;
	/* Each kind of core keeps its own figures. */
	char *unit = xasprintf(rplan->name ? "%s (%s)" : "%s", unit_of(binding), pmu_label(binding->pmu));

	init_kind(kind, unit, metric->decimals, style);
	free(unit);
	kind->percent = metric->flags & METRIC_PERCENT;
	kind->added = is_added(binding);
	/* The rows of printed figures come after all others, and do not change those. */
	rows->has_shares |= kind->percent && !binding_is_printed(&rows->view->metrics, binding);
	rows->is_special |= binding_is_printed(&rows->view->metrics, binding);
	rplan->has_rate &= kind->added && !(binding->flagged && binding->group & GROUP_POWER);
	rplan->bindings = xreallocarray(rplan->bindings, rplan->nr_bindings + 1, sizeof(index));
	rplan->bindings[rplan->nr_bindings++] = index;
}

/* --hybrid-merge: an event goes in the row of the first that is the same on another PMU. */
static void merge_event(struct rows *rows, int index)
{
	const struct event *events = rows->view->plan->events, *event = &events[index];
	const char *terms = skip_prefix(event->name, event->id.pmu.name);
	struct row_plan *rplan = &rows->rplans[index];

	if (!event->id.pmu.hybrid || !rplan->counted)
		return;
	rplan->name = terms && *terms == '/' ?
		      xasprintf("%s%s", event->id.base, exclude_modifiers(event->id.exclude)) :
		      xstrdup(event->name);
	rows->is_special = true;
	for (int i = 0; i < index; i++) {
		struct row_plan *last = &rows->rplans[i];

		if (last->name && !last->next && !strcmp(last->name, rplan->name) &&
		    strcmp(events[i].id.pmu.name, event->id.pmu.name) != 0 &&
		    strcmp(events[last->row].id.pmu.name, event->id.pmu.name) != 0) {
			last->next = index;
			rplan->row = last->row;
			return;
		}
	}
}

static void plan_event(struct rows *rows, int index, const struct style *style)
{
	const struct event *event = &rows->view->plan->events[index];
	bool in_lines = event->id.memory.vendors && !*event->unit;
	bool printed = event->id.traits & EVENT_PRINTED;
	struct row_plan *rplan = &rows->rplans[index];

	rplan->row = index;
	rplan->counted = rows->view->metrics.event_shown[index] && !printed;
	if (style->merges_hybrid)
		merge_event(rows, index);
	make_label(rows, index, style, NULL);
	rplan->has_rate = !event->gauge && !printed;
	rplan->is_memory = in_lines || !strcmp(event->unit, "MiB");
	rplan->rate_scale = in_lines ? event_mib_per_count(event) : event->scale;
	if (event->scale == floor(event->scale) && event->scale <= UINT32_MAX)
		rplan->multiplier = (u64)event->scale;
}

static int longest_name(const struct view *view)
{
	int width = 0;

	for (int i = 0; i < view->plan->nr_events; i++)
		if (view->metrics.event_shown[i])
			width = MAX(width, text_width(view->plan->events[i].name));
	return width;
}

void rows_init(struct rows *rows, const struct view *view, const struct style *style, int width)
{
	const struct metrics *metrics = &view->metrics;
	const struct plan *plan = view->plan;
	bool cgroups = scopes_have_cgroups(&view->scopes, plan);

	*rows = (struct rows){
		.view = view,
		.rplans = xcalloc(plan->nr_events, sizeof(*rows->rplans)),
		.nr_plans = plan->nr_events,
		.kinds = xcalloc(NR_PLAIN_KINDS + metrics->nr, sizeof(*rows->kinds)),
		.nr_kinds = NR_PLAIN_KINDS + metrics->nr,
		.remarks = xcalloc(1 + metrics->nr, sizeof(*rows->remarks)),
		.plain_separator = is_plain(style->separator),
		.is_special = cgroups,
		.narrow = width && width < PERF_WIDTH,
		.unit_width = UNIT_WIDTH,
		.cgroup_width = CGROUP_WIDTH,
		.empty_fields = 5 + plan_repeated(plan) + cgroups,
	};
	rows->name_width = rows->narrow ? MIN(longest_name(view), NARROW_NAME) : NAME_WIDTH;
	init_plain_kinds(rows->kinds, style);
	if (style->separator)
		buf_printf(&rows->always, "%s100.00%s", style->separator, style->separator);
	for (int i = 0; i < plan->nr_events; i++)
		rows->unit_width = MAX(rows->unit_width, text_width(plan->events[i].unit));
	for (int i = 0; i < plan->cgroups.nr; i++)
		rows->cgroup_width = MAX(rows->cgroup_width, text_width(plan->cgroups.list[i]));
	for (int i = 0; i < plan->nr_events; i++)
		plan_event(rows, i, style);
	/*
	 * Figures from -M and --metric come after those that perf would print, so that no old
	 * field moves.
	 */
	for (int added = 0; added <= 1; added++)
		for (int i = 0; i < metrics->nr_shown; i++)
			if (binding_in_rows(metrics->shown[i]) &&
			    is_added(metrics->shown[i]) == added)
				add_binding(rows, metrics->shown[i], style);
}

void rows_forget_endings(struct rows *rows)
{
	for (int i = 0; i < rows->nr_kinds; i++)
		for (int mark = 0; mark < NR_MARKS; mark++)
			rows->kinds[i].endings[mark].len = 0;
}

void rows_free(struct rows *rows)
{
	for (int i = 0; i < rows->nr_plans; i++) {
		buf_free(&rows->rplans[i].label);
		free(rows->rplans[i].bindings);
		free(rows->rplans[i].name);
	}
	for (int i = 0; i < rows->nr_kinds; i++) {
		free(rows->kinds[i].unit);
		buf_free(&rows->kinds[i].label);
		for (int mark = 0; mark < NR_MARKS; mark++)
			buf_free(&rows->kinds[i].endings[mark]);
	}
	free(rows->rplans);
	free(rows->kinds);
	free(rows->remarks);
	buf_free(&rows->always);
	buf_free(&rows->ran);
	buf_free(&rows->notes);
	buf_free(&rows->prefix);
}

/* As in perf, "/sec" is per second of the clock event if there is one: per CPU second. */
static __always_inline double rate_seconds(const struct view *view, const struct row *row)
{
	int clock = view->metrics.clock;
	const struct value *value;

	if (clock < 0 || row->rplan->is_memory)
		return (double)row->result->interval->duration / NSEC_PER_SEC;
	value = &row->result->interval->values[row->scope * view->plan->nr_events + clock];
	return value_amount(value, &view->plan->events[clock]) / 1000;
}

/* Each format adds the marks of the count itself. */
static inline bool rate_is_doubtful(const struct rows *rows, const struct row *row)
{
	return row->value->flags & VALUE_PADDED ||
	       (row->value->running < row->value->enabled &&
		count_unsound(&rows->view->metrics, row->value, row->result->interval->duration));
}

/* Make the event's rate the row's first remark. Returns 0 if it is unknown, and else 1. */
static __always_inline int find_rate(struct rows *rows, struct row *row)
{
	double rate = wide_to_double(row->value->count) * row->rplan->rate_scale /
		      rate_seconds(rows->view, row);
	int kind = row->rplan->is_memory ? KIND_MIB_PER_SECOND : KIND_PER_SECOND;

	if (!value_counted(row->value) || !isfinite(rate))
		return 0;
	if (rows->view->plan->unscaled)
		rate *= value_scaling(row->value);
	if (row->value->flags & VALUE_OWN_TIME)
		rate /= value_pace(row->value);
	for (; kind >= KIND_PER_SECOND && kind < NR_PLAIN_KINDS - 1 && rate > 1000; kind++)
		rate /= 1000;
	*row->remarks = (struct remark){
		rate, &rows->kinds[kind], rate_is_doubtful(rows, row), COLOUR_NONE
	};
	return 1;
}

/* Add the known figures to the @nr remarks that the row has. Returns how many it then has. */
static __always_inline int find_figures(struct rows *rows, struct row *row, int nr)
{
	const struct metric_value *figures =
		&row->result->figures[(size_t)row->scope * rows->view->metrics.nr];

	for (int i = 0; i < row->rplan->nr_bindings; i++) {
		int binding = row->rplan->bindings[i];
		const struct metric_value *figure = &figures[binding];

		if (!isnan(figure->value))
			row->remarks[nr++] = (struct remark){
				figure->value, &rows->kinds[NR_PLAIN_KINDS + binding],
				figure->doubtful, figure->colour
			};
	}
	return nr;
}

static const struct value *merge_values(struct rows *rows, const struct value *first, int event)
{
	rows->merged = *first;
	for (int next = rows->rplans[event].next; next; next = rows->rplans[next].next)
		value_add(&rows->merged, first + next - event);
	return &rows->merged;
}

static __always_inline bool fill_row(struct rows *rows, int scope, int event, bool special,
				     struct row *row)
{
	const struct view *view = rows->view;

	row->event = &view->plan->events[event];
	row->value = &row->result->interval->values[scope * view->plan->nr_events + event];
	if (special && rows->rplans[event].next)
		row->value = merge_values(rows, row->value, event);
	if (!(row->value->flags & VALUE_PRESENT))
		return false;
	row->scope = scope;
	row->rplan = &rows->rplans[event];
	row->nr_remarks = find_figures(rows, row, row->rplan->has_rate ? find_rate(rows, row) : 0);
	if (!row->nr_remarks)
		*row->remarks = (struct remark){ .kind = &rows->kinds[KIND_NONE] };
	return true;
}

/* The rows of the @printed figures or else of the counts, each with its scope's cgroup. */
static noinline void walk_special(struct printer *printer, const struct result *result,
				  bool printed,
				  void (*print)(struct printer *printer, const struct row *row))
{
	const struct view *view = printer->view;
	int nr_scopes = view->scopes.nr, nr_events = view->plan->nr_events;
	bool by_event = view->scopes.aggr == AGGR_CPU && !printed;
	struct rows *rows = &printer->rows;
	struct row row = { .result = result };

	for (int i = 0; i < nr_scopes * nr_events; i++) {
		int scope = by_event ? i % nr_scopes : i / nr_events;
		int event = by_event ? i / nr_scopes : i % nr_events;

		row.remarks = rows->remarks;
		if (!view->metrics.event_shown[event] || rows->rplans[event].counted == printed ||
		    rows->rplans[event].row != event || !fill_row(rows, scope, event, true, &row))
			continue;
		if (scopes_have_cgroups(&view->scopes, view->plan))
			make_label(rows, event, &printer->style,
				   scope_cgroup(&view->scopes, view->plan, scope));
		if (!printed)
			print(printer, &row);
		for (int left = printed ? row.nr_remarks : 0; left; left--, row.remarks++)
			print(printer, &row);
	}
}

void rows_walk(struct printer *printer, const struct result *result,
	       void (*print)(struct printer *printer, const struct row *row),
	       void (*print_figure)(struct printer *printer, const struct row *row))
{
	int nr_scopes = printer->view->scopes.nr, nr_events = printer->view->plan->nr_events;
	struct rows *rows = &printer->rows;
	struct row row;

	if (rows->is_special) {
		walk_special(printer, result, false, print);
		walk_special(printer, result, true, print_figure);
		return;
	}
	row.result = result;
	row.remarks = rows->remarks;
	/* perf lists CPUs under each event, but events under each core or socket. */
	if (printer->view->scopes.aggr == AGGR_CPU) {
		for (int event = 0; event < nr_events; event++)
			for (int scope = 0; rows->rplans[event].counted && scope < nr_scopes;
			     scope++)
				if (fill_row(rows, scope, event, false, &row))
					print(printer, &row);
		return;
	}
	for (int scope = 0; scope < nr_scopes; scope++)
		for (int event = 0; event < nr_events; event++)
			if (rows->rplans[event].counted && fill_row(rows, scope, event, false, &row))
				print(printer, &row);
}
