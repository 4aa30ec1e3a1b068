// SPDX-License-Identifier: GPL-2.0
/* Rows as text, in perf stat's columns. */
#include "output/printer.h"

#define TIME_WIDTH	16
#define COUNT_WIDTH	18
#define VALUE_WIDTH	8
#define REMARK_WIDTH	35	/* " # ", the value and its unit */

static const int scope_widths[] = {
	[AGGR_SOCKET] = 6, [AGGR_DIE] = 8, [AGGR_CORE] = 15, [AGGR_CPU] = 10,
};

static void text_header(struct printer *printer)
{
	const struct scopes *scopes = &printer->view->scopes;
	struct buf *out = printer->out;

	print_header_start(printer);
	buf_printf(out, "%*s ", TIME_WIDTH - 1, "time");
	if (scopes->aggr != AGGR_GLOBAL)
		buf_printf(out, "%-*s %s", scope_widths[scopes->aggr],
			   scopes->aggr == AGGR_CPU ? "CPU" : aggr_name(scopes->aggr),
			   counts_cpus(scopes) ? "cpus " : "");
	buf_printf(out, "%*s unit events\n", COUNT_WIDTH, "counts");
}

static void print_scope(struct printer *printer, const struct row *row)
{
	const struct scopes *scopes = &printer->view->scopes;
	const char *name = scopes->list[row->scope].name;

	if (scopes->aggr == AGGR_GLOBAL)
		return;
	buf_text(printer->out, name);
	buf_spaces(printer->out, scope_widths[scopes->aggr] - (int)strlen(name));
	buf_char(printer->out, ' ');
	if (counts_cpus(scopes)) {
		buf_decimal(printer->out, row_cpus(printer, row), 0, 4, NULL);
		buf_char(printer->out, ' ');
	}
}

static void print_remark(struct printer *printer, const struct remark *remark)
{
	const struct remark_kind *kind = remark->kind;
	/* perf lines up the decimal points of two- and three-decimal figures. */
	int width = VALUE_WIDTH - (kind->decimals == 2);
	char suffix = kind->percent ? '%' : width < VALUE_WIDTH ? ' ' : 0;
	int used = 3 + width + !!suffix + 1 + (int)strlen(kind->unit);

	buf_text(printer->out, " # ");
	print_coloured(printer, remark->colour, remark->value, kind->decimals, width, suffix);
	buf_char(printer->out, ' ');
	buf_text(printer->out, kind->unit);
	buf_spaces(printer->out, REMARK_WIDTH - used);
}

static void print_notes(struct printer *printer, const struct row *row)
{
	const struct value *value = row->value;
	bool doubtful = value_doubtful(value);
	struct buf *out = printer->out;

	if (row->result->nr_runs > 1 && value->count) {
		buf_text(out, "  ( +-");
		buf_fixed(out, value->noise, 2, 6, &printer->numerals);
		buf_text(out, "% )");
	}
	if (value->running < value->enabled) {
		buf_text(out, "  (");
		buf_fixed(out, value_percent_running(value), 2, 0, &printer->numerals);
		buf_text(out, "%)");
	}
	for (int i = 0; i < row->nr_remarks; i++)
		doubtful |= row->remarks[i].doubtful;
	if (doubtful)
		buf_text(out, "  (doubtful)");
	if (row->result->interval->gap)
		buf_text(out, "  (gap)");
}

static void print_row(struct printer *printer, const struct row *row)
{
	const char *absence = row_absence(row);
	struct buf *out = printer->out;

	print_timestamp(printer, row->result->interval);
	if (!row->result->nr_runs) {
		buf_decimal(out, row->result->interval->time, 9, TIME_WIDTH, NULL);
		buf_char(out, ' ');
	}
	print_scope(printer, row);
	if (absence)
		buf_printf(out, "%*s", COUNT_WIDTH, absence);
	else
		row_put_count(out, row, 2, COUNT_WIDTH, &printer->numerals);
	buf_append(out, &row->plan->label);
	for (int i = 0; i < row->nr_remarks; i++)
		print_remark(printer, &row->remarks[i]);
	if (!row->nr_remarks)
		buf_spaces(out, REMARK_WIDTH);
	print_notes(printer, row);
	while (out->data[out->len - 1] == ' ')
		out->len--;
	buf_char(out, '\n');
}

static void text_print(struct printer *printer, const struct result *result)
{
	rows_walk(printer, result, print_row);
}

const struct printer_ops rows_text = { .header = text_header, .print = text_print };
