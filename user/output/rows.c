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

static void init_kinds(struct remark_kind *kinds)
{
	static const char * const rates[] = { "/sec", "K/sec", "M/sec", "G/sec" };

	for (int id = 0; id < NR_METRICS; id++) {
		kinds[id].unit = metric_table[id].unit ?: metric_table[id].title;
		kinds[id].decimals = metric_table[id].decimals;
		kinds[id].percent = metric_table[id].share;
	}
	kinds[KIND_NONE].unit = "";
	kinds[KIND_MIB_PER_SECOND] = (struct remark_kind){ .unit = "MiB/s", .decimals = 1 };
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		kinds[KIND_PER_SECOND + i] = (struct remark_kind){ .unit = rates[i], .decimals = 3 };
}

void rows_init(struct rows *rows, const struct view *view, const struct style *style)
{
	const struct run *run = view->run;
	int unit_width = UNIT_WIDTH;

	*rows = (struct rows){
		.view = view,
		.plans = xcalloc(run->nr_events, sizeof(*rows->plans)),
		.nr_plans = run->nr_events,
		.plain_separator = is_plain(style->separator),
	};
	init_kinds(rows->kinds);
	if (style->separator)
		buf_printf(&rows->always, "%s100.00%s", style->separator, style->separator);
	for (int i = 0; i < run->nr_events; i++)
		unit_width = MAX(unit_width, text_width(run->events[i].unit));
	for (int i = 0; i < run->nr_events; i++) {
		const struct event *event = &run->events[i];
		struct row_plan *plan = &rows->plans[i];

		make_label(&plan->label, event, style, unit_width);
		plan->is_memory = !strcmp(event->unit, "MiB");
		if (event->scale == floor(event->scale) && event->scale <= UINT32_MAX)
			plan->multiplier = (u64)event->scale;
	}
	for (int i = 0; i < view->metrics.nr; i++) {
		const struct binding *binding = &view->metrics.bindings[i];
		struct row_plan *plan = &rows->plans[binding->event];

		rows->has_shares |= metric_table[binding->metric].share;
		/* A row works out its own rate. */
		if (!metric_is_rate(binding->metric) && plan->nr_bindings < MAX_REMARKS)
			plan->bindings[plan->nr_bindings++] = i;
	}
}

void rows_free(struct rows *rows)
{
	for (int i = 0; i < rows->nr_plans; i++)
		buf_free(&rows->plans[i].label);
	free(rows->plans);
	for (int i = 0; i < NR_KINDS; i++)
		for (int mark = 0; mark < NR_MARKS; mark++)
			buf_free(&rows->kinds[i].endings[mark]);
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

/* The next two fill row->remarks, and return how many there are. */
static int find_rate(struct rows *rows, struct row *row)
{
	double rate = value_amount(row->value, row->event) / rate_seconds(rows->view, row);
	int kind = row->plan->is_memory ? KIND_MIB_PER_SECOND : KIND_PER_SECOND;

	if (!value_counted(row->value) || !isfinite(rate))
		return 0;
	for (; kind >= KIND_PER_SECOND && kind < NR_KINDS - 1 && rate > 1000; kind++)
		rate /= 1000;
	*row->remarks = (struct remark){
		rate, &rows->kinds[kind], value_doubtful(row->value), COLOUR_NONE
	};
	return 1;
}

static int find_figures(struct rows *rows, struct row *row)
{
	const struct metrics *metrics = &rows->view->metrics;
	const struct figure *figures = &row->result->figures[(size_t)row->scope * metrics->nr];
	int nr = 0;

	for (int i = 0; i < MAX_REMARKS && i < row->plan->nr_bindings; i++) {
		int binding = row->plan->bindings[i];
		const struct figure *figure = &figures[binding];

		if (isnan(figure->value))
			continue;
		row->remarks[nr++] = (struct remark){
			figure->value, &rows->kinds[metrics->bindings[binding].metric],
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
	if (row->event->hidden || !(row->value->flags & VALUE_PRESENT))
		return false;
	row->scope = scope;
	row->plan = &rows->plans[event];
	row->nr_remarks = row->plan->nr_bindings ? find_figures(rows, row) : find_rate(rows, row);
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
	for (int i = 0; i < (by_event ? nr_events : nr_scopes); i++)
		for (int j = 0; j < (by_event ? nr_scopes : nr_events); j++)
			if (fill_row(&printer->rows, by_event ? j : i, by_event ? i : j, &row))
				print(printer, &row);
}
