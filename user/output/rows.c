// SPDX-License-Identifier: GPL-2.0
/* Putting each event's count and its derived figures into a row. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/printer.h"

#define UNIT_WIDTH	4
#define NAME_WIDTH	32

static void make_label(struct buf *label, const struct event *event, const struct style *style,
		       int unit_width)
{
	if (style->json) {
		buf_text(label, "\", \"unit\" : ");
		buf_json(label, event->unit);
		buf_text(label, ", \"event\" : ");
		buf_json(label, event->name);
	} else if (style->separator) {
		buf_text(label, style->separator);
		buf_csv(label, event->unit, style->separator);
		buf_text(label, style->separator);
		buf_csv(label, event->name, style->separator);
		buf_text(label, style->separator);
	} else {
		buf_char(label, ' ');
		buf_label(label, event->unit, unit_width);
		buf_char(label, ' ');
		buf_label(label, event->name, NAME_WIDTH);
	}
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
	*kind = (struct remark_kind){ .unit = unit, .decimals = decimals };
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

static bool is_added(const struct metric *metric)
{
	return metric->flags & (METRIC_USERS | METRIC_RESTATES);
}

static void add_binding(struct rows *rows, const struct binding *binding, const struct style *style)
{
	int index = binding_index(&rows->view->metrics, binding);
	struct remark_kind *kind = &rows->kinds[NR_PLAIN_KINDS + index];
	struct row_plan *plan = &rows->plans[binding->event];
	const struct metric *metric = binding->metric;

	init_kind(kind, is_added(metric) ? binding->id : metric->unit ?: metric_title(metric),
		  metric->decimals, style);
	kind->percent = metric->flags & METRIC_PERCENT;
	kind->added = is_added(metric);
	rows->has_shares |= kind->percent;
	plan->has_rate &= kind->added;
	plan->bindings = xreallocarray(plan->bindings, plan->nr_bindings + 1, sizeof(index));
	plan->bindings[plan->nr_bindings++] = index;
}

void rows_init(struct rows *rows, const struct view *view, const struct style *style)
{
	const struct metrics *metrics = &view->metrics;
	const struct run *run = view->run;
	int unit_width = UNIT_WIDTH;

	*rows = (struct rows){
		.view = view,
		.plans = xcalloc(run->nr_events, sizeof(*rows->plans)),
		.nr_plans = run->nr_events,
		.kinds = xcalloc(NR_PLAIN_KINDS + metrics->nr, sizeof(*rows->kinds)),
		.nr_kinds = NR_PLAIN_KINDS + metrics->nr,
		.remarks = xcalloc(1 + metrics->nr, sizeof(*rows->remarks)),
		.plain_separator = is_plain(style->separator),
	};
	init_plain_kinds(rows->kinds, style);
	if (style->separator)
		buf_printf(&rows->always, "%s100.00%s", style->separator, style->separator);
	for (int i = 0; i < run->nr_events; i++)
		unit_width = MAX(unit_width, text_width(run->events[i].unit));
	for (int i = 0; i < run->nr_events; i++) {
		const struct event *event = &run->events[i];
		struct row_plan *plan = &rows->plans[i];

		make_label(&plan->label, event, style, unit_width);
		plan->label_width = text_width(buf_string(&plan->label));
		plan->has_rate = !event->gauge;
		plan->is_memory = !strcmp(event->unit, "MiB");
		if (event->scale == floor(event->scale) && event->scale <= UINT32_MAX)
			plan->multiplier = (u64)event->scale;
	}
	/*
	 * Figures from -M and --metric come after those that perf would print, so that no old
	 * field moves.
	 */
	for (int added = 0; added <= 1; added++)
		for (int i = 0; i < metrics->nr_shown; i++)
			if (binding_in_rows(metrics->shown[i]) &&
			    is_added(metrics->shown[i]->metric) == added)
				add_binding(rows, metrics->shown[i], style);
}

void rows_free(struct rows *rows)
{
	for (int i = 0; i < rows->nr_plans; i++) {
		buf_free(&rows->plans[i].label);
		free(rows->plans[i].bindings);
	}
	for (int i = 0; i < rows->nr_kinds; i++) {
		buf_free(&rows->kinds[i].label);
		for (int mark = 0; mark < NR_MARKS; mark++)
			buf_free(&rows->kinds[i].endings[mark]);
	}
	free(rows->plans);
	free(rows->kinds);
	free(rows->remarks);
	buf_free(&rows->always);
	buf_free(&rows->prefix);
}

/* As in perf, "/sec" is per second of the clock event if there is one: per CPU second. */
static double rate_seconds(const struct view *view, const struct row *row)
{
	int clock = view->metrics.clock;
	const struct value *value;

	if (clock < 0 || row->plan->is_memory)
		return (double)row->result->interval->duration / NSEC_PER_SEC;
	value = &row->result->interval->values[row->scope * view->run->nr_events + clock];
	return value_amount(value, &view->run->events[clock]) / 1000;
}

/* Make the event's rate the row's first remark. Returns 0 if it is unknown, and else 1. */
static int find_rate(struct rows *rows, struct row *row)
{
	double rate = value_amount(row->value, row->event) / rate_seconds(rows->view, row);
	int kind = row->plan->is_memory ? KIND_MIB_PER_SECOND : KIND_PER_SECOND;

	if (!value_counted(row->value) || !isfinite(rate))
		return 0;
	for (; kind >= KIND_PER_SECOND && kind < NR_PLAIN_KINDS - 1 && rate > 1000; kind++)
		rate /= 1000;
	*row->remarks = (struct remark){
		rate, &rows->kinds[kind], value_doubtful(row->value), COLOUR_NONE
	};
	return 1;
}

/* Add the known figures to the @nr remarks that the row has. Returns how many it then has. */
static int find_figures(struct rows *rows, struct row *row, int nr)
{
	const struct figure *figures =
		&row->result->figures[(size_t)row->scope * rows->view->metrics.nr];

	for (int i = 0; i < row->plan->nr_bindings; i++) {
		int binding = row->plan->bindings[i];
		const struct figure *figure = &figures[binding];

		if (!isnan(figure->value))
			row->remarks[nr++] = (struct remark){
				figure->value, &rows->kinds[NR_PLAIN_KINDS + binding],
				figure->doubtful, figure->colour
			};
	}
	return nr;
}

static bool fill_row(struct rows *rows, int scope, int event, struct row *row)
{
	const struct view *view = rows->view;

	row->event = &view->run->events[event];
	row->value = &row->result->interval->values[scope * view->run->nr_events + event];
	if (!view->metrics.event_shown[event] || !(row->value->flags & VALUE_PRESENT))
		return false;
	row->scope = scope;
	row->plan = &rows->plans[event];
	row->nr_remarks = find_figures(rows, row, row->plan->has_rate ? find_rate(rows, row) : 0);
	if (!row->nr_remarks)
		*row->remarks = (struct remark){ .kind = &rows->kinds[KIND_NONE] };
	return true;
}

void rows_walk(struct printer *printer, const struct result *result,
	       void (*print)(struct printer *printer, const struct row *row))
{
	int nr_scopes = printer->view->scopes.nr, nr_events = printer->view->run->nr_events;
	/* perf lists CPUs under each event, but events under each core or socket. */
	bool by_event = printer->view->scopes.aggr == AGGR_CPU;
	struct row row;

	row.result = result;
	row.remarks = printer->rows.remarks;
	for (int i = 0; i < (by_event ? nr_events : nr_scopes); i++)
		for (int j = 0; j < (by_event ? nr_scopes : nr_events); j++)
			if (fill_row(&printer->rows, by_event ? j : i, by_event ? i : j, &row))
				print(printer, &row);
}
