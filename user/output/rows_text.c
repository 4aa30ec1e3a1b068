// SPDX-License-Identifier: GPL-2.0
/* Rows as text, in perf stat's columns. */
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>

#include "util/fold.h"
#include "output/printer.h"

#define VALUE_WIDTH	8
#define MOST_ON_A_LINE	2	/* remarks */

static const int scope_widths[] = {
	[AGGR_NODE] = 6, [AGGR_SOCKET] = 6, [AGGR_DIE] = 8, [AGGR_CORE] = 15, [AGGR_CPU] = 10,
	[AGGR_TASK] = 23, [AGGR_CHANNEL] = 16, [AGGR_CACHE] = 17, [AGGR_CLUSTER] = 15,
};

/* perf's, and those for a terminal that has no room for them. A remark has its " # " in it. */
static const struct measures {
	int time, time_decimals, count, remark, running_decimals;
} all_measures[] = { { 16, 9, 18, 35, 2 }, { 8, 3, 15, 26, 0 } };

static const struct measures *measures_of(const struct printer *printer)
{
	return &all_measures[printer->rows.narrow];
}

static int scope_width(const struct printer *printer)
{
	const struct scopes *scopes = &printer->view->scopes;
	int width = (int)strlen(scope_heading(scopes));

	if (!printer->rows.narrow)
		return scope_widths[scopes->aggr];
	/* The last has the longest numbers. */
	return MAX(width, scopes->aggr < AGGR_TASK ? (int)strlen(scopes->list[scopes->nr - 1].name) :
						     scope_widths[scopes->aggr]);
}

static void text_header(struct printer *printer)
{
	const struct scopes *scopes = &printer->view->scopes;
	struct buf *out = printer->out;

	print_header_start(printer);
	buf_printf(out, "%*s ", measures_of(printer)->time - 1, "time");
	if (scopes_are_named(scopes))
		buf_printf(out, "%-*s %s", scope_width(printer), scope_heading(scopes),
			   counts_cpus(scopes) ? "cpus " : "");
	buf_printf(out, "%*s unit events\n", measures_of(printer)->count, "counts");
}

static void print_scope(struct printer *printer, const struct row *row)
{
	const struct scopes *scopes = &printer->view->scopes;
	const struct scope *scope = &scopes->list[row->scope];
	const char *name = scope->name;
	enum pmu_kind kind = row->event->id.kind;
	char socket[16];

	if (!scopes_are_named(scopes))
		return;
	/* That CPU is only where the socket's device is read. */
	if (printer->width && (kind == PMU_MEMORY || kind == PMU_POWER) && scope->id.socket >= 0 &&
	    scopes->aggr > AGGR_DIE && scopes->aggr <= AGGR_CPU) {
		snprintf(socket, sizeof(socket), "S%d", scope->id.socket);
		name = socket;
	}
	if (scopes->aggr == AGGR_TASK)
		buf_label(printer->out, name, scope_widths[AGGR_TASK]);
	else
		buf_word(printer->out, name, scope_width(printer));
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
	int used = 3 + width + !!suffix + 1 + (int)kind->label.len;

	buf_text(printer->out, " # ");
	print_coloured(printer, remark->colour, remark->value, kind->decimals, width, suffix);
	buf_char(printer->out, ' ');
	buf_append(printer->out, &kind->label);
	buf_spaces(printer->out, measures_of(printer)->remark - used);
}

/* On a terminal, notes move left into the remark's padding, and "?" stands for "(doubtful)". */
static void end_with_notes(struct printer *printer, size_t start, struct buf *notes, bool doubtful,
			   bool gap)
{
	static const char words[] = "  (doubtful)";
	struct buf *out = printer->out;
	size_t padded = out->len;
	int room = INT_MAX;

	if (printer->width) {
		while (out->data[out->len - 1] == ' ')
			out->len--;
		room = printer->width - fold_width(buf_string(out) + start);
	}
	if (doubtful)
		buf_text(notes, (int)(notes->len + strlen(words)) <= room ? words : " ?");
	if (gap)
		buf_text(notes, "  (gap)");
	buf_spaces(out, MIN((int)(padded - out->len), room - (int)notes->len));
	buf_append(out, notes);
	buf_end_line(out);
}

/*
 * Print the noise, the share of time and the marks: those of the count, and of its first
 * @nr_remarks remarks.
 */
static void print_notes(struct printer *printer, const struct row *row, int nr_remarks, size_t start)
{
	const struct value *value = row->value;
	bool doubtful = value_doubtful(value);
	struct buf *out = &printer->rows.notes;

	out->len = 0;
	if (row->result->nr_runs > 1 && value->count) {
		buf_text(out, "  ( +-");
		buf_fixed(out, value->noise, 2, 6, &printer->numerals);
		buf_text(out, "% )");
	}
	if (value->running < value->enabled) {
		buf_text(out, "  (");
		buf_fixed(out, value_percent_running(value),
			  measures_of(printer)->running_decimals, 0, &printer->numerals);
		buf_text(out, "%)");
	}
	for (int i = 0; i < nr_remarks; i++)
		doubtful |= row->remarks[i].doubtful;
	end_with_notes(printer, start, out, doubtful, row->result->interval->gap);
}

static void begin_line(struct printer *printer, const struct row *row)
{
	print_timestamp(printer, row->result->interval);
	if (!row->result->nr_runs) {
		const struct measures *measures = measures_of(printer);
		u64 time = row->result->interval->time;

		buf_decimal(printer->out, printer->rows.narrow ? time / NSEC_PER_MSEC : time,
			    measures->time_decimals, measures->time, NULL);
		buf_char(printer->out, ' ');
	}
	print_scope(printer, row);
}

/* As in perf, a further remark has a line of its own, with blanks for the count and the event. */
static void print_further_remark(struct printer *printer, const struct row *row,
				 const struct remark *remark)
{
	size_t start = printer->out->len;

	begin_line(printer, row);
	buf_spaces(printer->out, measures_of(printer)->count + row->rplan->label_width);
	print_remark(printer, remark);
	printer->rows.notes.len = 0;
	end_with_notes(printer, start, &printer->rows.notes, remark->doubtful, false);
}

static void print_row(struct printer *printer, const struct row *row)
{
	const char *absence = row_absence(row);
	struct buf *out = printer->out;
	size_t start = out->len;
	int nr = 0;

	begin_line(printer, row);
	if (absence)
		buf_printf(out, "%*s", measures_of(printer)->count, absence);
	else
		row_put_count(out, row, 2, measures_of(printer)->count, &printer->numerals);
	buf_append(out, &row->rplan->label);
	while (nr < row->nr_remarks && nr < (printer->width ? 1 : MOST_ON_A_LINE) &&
	       !(nr && row->remarks[nr].kind->added))
		print_remark(printer, &row->remarks[nr++]);
	if (!nr)
		buf_spaces(out, measures_of(printer)->remark);
	print_notes(printer, row, nr, start);
	for (; nr < row->nr_remarks; nr++)
		print_further_remark(printer, row, &row->remarks[nr]);
}

static void print_figure(struct printer *printer, const struct row *row)
{
	begin_line(printer, row);
	buf_spaces(printer->out, measures_of(printer)->count);
	buf_append(printer->out, &row->rplan->label);
	print_remark(printer, row->remarks);
	if (row->remarks->doubtful)
		buf_text(printer->out, "  (doubtful)");
	buf_end_line(printer->out);
}

static void text_print(struct printer *printer, const struct result *result)
{
	rows_walk(printer, result, print_row, print_figure);
}

const struct printer_ops rows_text = { .header = text_header, .print = text_print };
