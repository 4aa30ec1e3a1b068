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
		if ((binding->metric == M_CPUS_UTILIZED || binding->metric > M_RATE) &&
		    plan->nr_bindings < MAX_REMARKS)
			plan->bindings[plan->nr_bindings++] = i;
	}
}

void rows_free(struct rows *rows)
{
	for (int i = 0; i < rows->nr_plans; i++)
		buf_free(&rows->plans[i].label);
	free(rows->plans);
	buf_free(&rows->prefix);
}

static void add_figure(struct row *row, const struct binding *binding, const struct figure *figure)
{
	const struct metric *metric = &metric_table[binding->metric];

	if (isnan(figure->value))
		return;
	row->remarks[row->nr_remarks++] = (struct remark){
		.value = figure->value,
		.unit = metric->unit ?: metric->title,
		.decimals = metric->decimals,
		.percent = metric->share,
		.doubtful = figure->doubtful,
		.colour = figure->colour,
	};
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

static void add_rate(const struct view *view, struct row *row)
{
	static const char * const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	double rate = value_amount(row->value, row->event) / rate_seconds(view, row);
	bool is_memory = row->plan->is_memory;
	size_t unit = 0;

	if (!isfinite(rate))
		return;
	for (; !is_memory && rate > 1000 && unit < ARRAY_SIZE(units) - 1; unit++)
		rate /= 1000;
	row->remarks[row->nr_remarks++] = (struct remark){
		.value = rate,
		.unit = is_memory ? "MiB/s" : units[unit],
		.decimals = is_memory ? 1 : 3,
		.doubtful = value_doubtful(row->value),
	};
}

static bool fill_row(const struct rows *rows, int scope, int event, struct row *row)
{
	const struct view *view = rows->view;
	const struct figure *figures = &row->result->figures[(size_t)scope * view->metrics.nr];

	row->event = &view->run->events[event];
	row->value = &row->result->interval->values[scope * view->run->nr_events + event];
	if (row->event->hidden || !(row->value->flags & VALUE_PRESENT))
		return false;
	row->scope = scope;
	row->cpus = view->scopes.list[scope].cpus[event];
	row->plan = &rows->plans[event];
	row->nr_remarks = 0;
	for (int i = 0; i < MAX_REMARKS && i < row->plan->nr_bindings; i++)
		add_figure(row, &view->metrics.bindings[row->plan->bindings[i]],
			   &figures[row->plan->bindings[i]]);
	if (!row->plan->nr_bindings && value_counted(row->value))
		add_rate(view, row);
	return true;
}

void rows_walk(struct printer *printer, const struct result *result,
	       void (*print)(struct printer *printer, const struct row *row))
{
	int nr_scopes = printer->view->scopes.nr, nr_events = printer->view->run->nr_events;
	/* perf lists CPUs under each event, but events under each core or socket. */
	bool by_event = printer->view->scopes.aggr == AGGR_CPU;
	struct row row = { .result = result };

	for (int i = 0; i < (by_event ? nr_events : nr_scopes); i++)
		for (int j = 0; j < (by_event ? nr_scopes : nr_events); j++)
			if (fill_row(&printer->rows, by_event ? j : i, by_event ? i : j, &row))
				print(printer, &row);
}

const char *row_absence(const struct row *row)
{
	if (value_counted(row->value))
		return NULL;
	return row->value->flags & VALUE_UNSUPPORTED ? "<not supported>" : "<not counted>";
}

void row_put_count(struct buf *out, const struct row *row, int decimals, int width,
		   const struct numerals *numerals)
{
	if (row->plan->multiplier)
		buf_decimal(out, row->value->count * row->plan->multiplier, 0, width, numerals);
	else
		buf_fixed(out, value_amount(row->value, row->event), decimals, width, numerals);
}

void row_put_running(struct buf *out, const struct row *row, const struct numerals *numerals)
{
	if (!numerals && row->value->running >= row->value->enabled)
		buf_text(out, "100.00");
	else
		buf_fixed(out, value_percent_running(row->value), 2, 0, numerals);
}
