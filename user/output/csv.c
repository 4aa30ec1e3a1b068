// SPDX-License-Identifier: GPL-2.0
/* CSV: perf stat's rows, and one flat record per interval and scope. */
#include <math.h>

#include "output/printer.h"

#define TIME_WIDTH	16

static void separate(struct printer *printer)
{
	const char *separator = printer->style.separator;

	if (separator[1])
		buf_text(printer->out, separator);
	else
		buf_char(printer->out, *separator);
}

static void put_field(struct printer *printer, const char *text)
{
	if (printer->rows.plain_separator)
		buf_text(printer->out, text);
	else
		buf_csv(printer->out, text, printer->style.separator);
}

static void put_scope(struct printer *printer, int scope, unsigned int cpus)
{
	const struct scopes *scopes = &printer->view->scopes;

	if (scopes->aggr == AGGR_GLOBAL)
		return;
	put_field(printer, scopes->list[scope].name);
	separate(printer);
	if (counts_cpus(scopes)) {
		buf_integer(printer->out, cpus);
		separate(printer);
	}
}

static void end_record(struct printer *printer, const struct interval *interval)
{
	if (printer->style.timestamp) {
		struct buf stamp = {};

		separate(printer);
		if (interval->wall)
			buf_utc(&stamp, interval->wall);
		put_field(printer, buf_string(&stamp));
		buf_free(&stamp);
	}
	buf_char(printer->out, '\n');
}

static void begin_row(struct printer *printer, const struct row *row)
{
	const struct buf *prefix = &printer->rows.prefix;

	if (prefix->len)
		buf_add(printer->out, prefix->data, prefix->len);
	put_scope(printer, row->scope, row->cpus);
}

/* @remark may be NULL. */
static void end_row(struct printer *printer, const struct row *row, const struct remark *remark)
{
	static const char * const marks[] = { "", "doubtful", "gap", "doubtful gap" };
	const struct interval *interval = row->result->interval;
	bool doubtful = value_doubtful(row->value) || (remark && remark->doubtful);

	if (remark)
		buf_fixed(printer->out, remark->value, remark->decimals, 0, NULL);
	separate(printer);
	if (remark)
		put_field(printer, remark->unit);
	/* In every row or in none, and in none where a script written for perf has no use for it. */
	if (printer->rows.has_shares || printer->style.timestamp) {
		separate(printer);
		put_field(printer, marks[doubtful + 2 * interval->gap]);
	}
	end_record(printer, interval);
}

static void print_row(struct printer *printer, const struct row *row)
{
	const struct run *run = printer->view->run;
	const char *absence = row_absence(row);
	struct buf *out = printer->out;

	begin_row(printer, row);
	if (absence)
		put_field(printer, absence);
	else
		row_put_count(out, row, 2, 0, NULL);
	buf_add(out, row->plan->label.data, row->plan->label.len);
	if (run_repeated(run)) {
		buf_fixed(out, row->value->noise, 2, 0, NULL);
		buf_char(out, '%');
		separate(printer);
	}
	if (!run->ratio_only)
		buf_integer(out, row->value->running);
	separate(printer);
	row_put_running(out, row, NULL);
	separate(printer);
	end_row(printer, row, row->nr_remarks ? row->remarks : NULL);

	for (int i = 1; i < row->nr_remarks; i++) {
		begin_row(printer, row);
		for (int field = 0; field < 5 + run_repeated(run); field++)
			separate(printer);
		end_row(printer, row, &row->remarks[i]);
	}
}

static void print_rows(struct printer *printer, const struct result *result)
{
	const char *separator = printer->style.separator;
	int width = printer->rows.plain_separator ? TIME_WIDTH : 0;
	struct buf *prefix = &printer->rows.prefix;

	prefix->len = 0;
	if (!result->nr_runs)
		buf_decimal(prefix, result->interval->time, 9, width, NULL);
	else if (printer->style.intervals && !printer->style.no_csv_summary)
		buf_printf(prefix, "%*s", width, "summary");
	if (prefix->len)
		buf_text(prefix, separator);
	rows_walk(printer, result, print_row);
}

const struct printer_ops rows_csv = { .print = print_rows };

static void put_heading(struct printer *printer, const char *name, const char *suffix)
{
	struct buf heading = {};

	buf_printf(&heading, "%s%s", name, suffix);
	separate(printer);
	put_field(printer, buf_string(&heading));
	buf_free(&heading);
}

static void print_headings(struct printer *printer, bool summary)
{
	const struct columns *columns = &printer->columns;
	const struct view *view = printer->view;

	(void)summary;
	put_field(printer, "time");
	put_heading(printer, "duration", "");
	if (view->scopes.aggr != AGGR_GLOBAL)
		put_heading(printer, aggr_name(view->scopes.aggr), "");
	if (counts_cpus(&view->scopes))
		put_heading(printer, "cpus", "");
	if (columns->hybrid)
		put_heading(printer, "pmu", "");
	for (int i = 0; i < columns->nr; i++)
		put_heading(printer, columns->list[i].named->id, "");
	for (int i = 0; run_repeated(view->run) && i < columns->nr; i++)
		put_heading(printer, columns->list[i].named->id, NOISE_SUFFIX);
	put_heading(printer, "doubtful", "");
	put_heading(printer, "gap", "");
	if (printer->style.timestamp)
		put_heading(printer, "timestamp", "");
	buf_char(printer->out, '\n');
}

static void put_seconds(struct printer *printer, u64 ns)
{
	if (ns)
		buf_decimal(printer->out, ns, 9, 0, NULL);
	separate(printer);
}

static void put_number(struct printer *printer, double value)
{
	if (!isnan(value))
		buf_fixed(printer->out, value, DATA_DECIMALS, 0, NULL);
	separate(printer);
}

static void print_record(struct printer *printer, const struct record *record)
{
	const struct interval *interval = record->result->interval;
	int nr = printer->columns.nr;

	put_seconds(printer, follows_intervals(printer, record->result) ? 0 : interval->time);
	put_seconds(printer, interval->duration);
	put_scope(printer, record->scope, printer->view->scopes.list[record->scope].nr_cpus);
	if (printer->columns.hybrid) {
		put_field(printer, record->pmu);
		separate(printer);
	}
	for (int i = 0; i < nr; i++)
		put_number(printer, record->cells[i]->value);
	for (int i = 0; run_repeated(printer->view->run) && i < nr; i++)
		put_number(printer, record_noise(record, i));
	buf_integer(printer->out, record->doubtful);
	separate(printer);
	buf_integer(printer->out, interval->gap);
	end_record(printer, interval);
}

static void print_records(struct printer *printer, const struct result *result)
{
	columns_walk(printer, result, print_record);
}

const struct printer_ops columns_csv = { .header = print_headings, .print = print_records };
