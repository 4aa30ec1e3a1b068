// SPDX-License-Identifier: GPL-2.0
/* The table: a line per interval and scope, like vmstat's. */
#include <math.h>

#include "output/printer.h"

#define GUTTER		2

static const int scope_widths[] = {
	[AGGR_NODE] = 6, [AGGR_SOCKET] = 6, [AGGR_DIE] = 6, [AGGR_CORE] = 10, [AGGR_CPU] = 6,
	[AGGR_TASK] = 23, [AGGR_CHANNEL] = 16, [AGGR_CACHE] = 14, [AGGR_CLUSTER] = 12,
};

static void put_word(struct buf *out, const char *word, int width)
{
	buf_spaces(out, GUTTER);
	buf_word(out, word, width);
}

static void table_header(struct printer *printer)
{
	const struct scopes *scopes = &printer->view->scopes;
	struct buf *out = printer->out;

	print_printed_legend(printer);
	print_header_start(printer);
	buf_printf(out, "%*s", TABLE_TIME_WIDTH - 1, "time");
	if (scopes->aggr != AGGR_GLOBAL)
		put_word(out, scope_heading(scopes), scope_widths[scopes->aggr]);
	if (counts_cpus(scopes))
		put_word(out, "cpus", 0);
	if (printer->columns.cgroup_width)
		put_word(out, "cgroup", printer->columns.cgroup_width);
	if (printer->columns.pmus.nr)
		put_word(out, "PMU", printer->columns.pmu_width);
	for (int i = 0; i < printer->columns.nr; i++) {
		const struct column *column = &printer->columns.list[i];

		buf_spaces(out, GUTTER + column->width - text_width(column->named->title));
		buf_label(out, column->named->title, 0);
	}
	buf_char(out, '\n');
}

static noinline void put_cgroup(struct printer *printer, const struct flat *record)
{
	const char *cgroup = record_cgroup(printer, record);

	buf_spaces(printer->out, GUTTER);
	buf_label(printer->out, *cgroup ? cgroup : "-", printer->columns.cgroup_width);
}

static void put_scope(struct printer *printer, const struct flat *record)
{
	const struct scopes *scopes = &printer->view->scopes;
	const struct scope *scope = &scopes->list[record->scope];

	if (scopes->aggr == AGGR_TASK) {
		buf_spaces(printer->out, GUTTER);
		buf_label(printer->out, scope->name, scope_widths[AGGR_TASK]);
	} else if (scopes->aggr != AGGR_GLOBAL) {
		put_word(printer->out, scope->name, scope_widths[scopes->aggr]);
	}
	if (counts_cpus(scopes)) {
		buf_spaces(printer->out, GUTTER);
		buf_decimal(printer->out, scope->nr_cpus, 0, 4, NULL);
	}
	if (printer->columns.cgroup_width)
		put_cgroup(printer, record);
	if (printer->columns.pmus.nr)
		put_word(printer->out, *record->pmu ? record->pmu : "-", printer->columns.pmu_width);
}

static inline void put_cell(struct printer *printer, const struct column *column, double value,
			    enum colour colour)
{
	if (isnan(value)) {
		buf_spaces(printer->out, column->width - 1);
		buf_char(printer->out, '-');
		return;
	}
	print_coloured(printer, colour, value, column->decimals, column->width - !!column->suffix,
		       column->suffix);
}

static void print_noise(struct printer *printer, const struct flat *record)
{
	print_timestamp(printer, record->result->interval);
	buf_printf(printer->out, "%*s", TABLE_TIME_WIDTH, "+-");
	put_scope(printer, record);
	for (int i = 0; i < printer->columns.nr; i++) {
		buf_spaces(printer->out, GUTTER);
		put_cell(printer, &printer->columns.list[i], record_noise(printer, record, i),
			 COLOUR_NONE);
	}
	buf_char(printer->out, '\n');
}

static void print_record(struct printer *printer, const struct flat *record)
{
	struct buf *out = printer->out;
	bool marked = false;

	print_timestamp(printer, record->result->interval);
	print_time(printer, record->result);
	put_scope(printer, record);
	for (int i = 0; i < printer->columns.nr; i++) {
		const struct metric_value *figure = record->cells[i];

		/* The mark stands in the gutter, which keeps the columns straight. */
		buf_spaces(out, GUTTER - marked);
		put_cell(printer, &printer->columns.list[i], figure->value, figure->colour);
		marked = figure->doubtful;
		if (marked)
			buf_char(out, '?');
	}
	if (record->doubtful)
		buf_text(out, "  (doubtful)");
	if (record->result->interval->gap)
		buf_text(out, "  (gap)");
	buf_char(out, '\n');
	if (record->result->nr_runs > 1)
		print_noise(printer, record);
}

static void table_print(struct printer *printer, const struct result *result)
{
	columns_walk(printer, result, print_record);
}

const struct printer_ops columns_text = { .header = table_header, .print = table_print };
