// SPDX-License-Identifier: GPL-2.0
/* The table on a terminal: no wider than that, and with a row for what a whole socket has. */
#include <sys/param.h>

#include "util/fold.h"
#include "output/printer.h"

#define TIME_WIDTH	7
#define MOST_NAME_WIDTH	24

/* The fields between the time and the figures. One that the run lacks has no width. */
enum field {
	FIELD_SCOPE,
	FIELD_CGROUP,
	FIELD_PMU,
	NR_FIELDS,
};

/* A socket's row has no columns, so each figure says what it is. */
static const struct wording {
	const char *id;
	const char *before, *after;
	int width, decimals;
} wordings[] = {
	{ "read_mib_per_s",	"read ",	"",		6, 0 },
	{ "write_mib_per_s",	"write ",	"",		6, 0 },
	{ "mib_per_s",		"total ",	" MiB/s",	6, 0 },
	{ "percent_of_peak",	"",		"% of peak",	3, 0 },
	{ "package_watts",	"package ",	" W",		0, 1 },
	{ "dram_watts",		"DRAM ",	" W",		0, 1 },
};

static int field_width(const struct printer *printer, enum field field)
{
	const struct scopes *scopes = &printer->view->scopes;
	int width = 0;

	if (field == FIELD_PMU)
		return printer->columns.pmus.nr ? printer->columns.pmu_width : 0;
	if (field == FIELD_CGROUP)
		return MIN(printer->columns.cgroup_width, MOST_NAME_WIDTH);
	for (int i = 0; i < scopes->nr; i++)
		width = MAX(width, text_width(scopes->list[i].name));
	return MIN(width, MOST_NAME_WIDTH);
}

static void put_field(struct buf *out, const char *text, int width)
{
	if (!width)
		return;
	buf_spaces(out, 2);
	buf_label_end(out, text, width);
	buf_spaces(out, width - text_width(text));
}

static void put_fields(struct printer *printer, const char * const texts[NR_FIELDS])
{
	for (int field = 0; field < NR_FIELDS; field++)
		put_field(printer->out, texts[field], printer->field_widths[field]);
	buf_char(printer->out, ' ');
}

static void print_header(struct printer *printer)
{
	const char *headings[NR_FIELDS] = { scope_heading(&printer->view->scopes), "cgroup", "PMU" };
	const struct plan_peak *peak = &printer->view->plan->machine.peak;
	struct buf *out = printer->out;
	size_t start;

	for (int field = 0; field < NR_FIELDS; field++) {
		printer->field_widths[field] = field_width(printer, field);
		/* Names such as S0 speak for themselves. */
		if (text_width(headings[field]) > printer->field_widths[field])
			headings[field] = "";
	}
	print_printed_legend(printer);
	if (printer->columns.has_peak)
		buf_printf(out, "# The %s peak is %.0f MiB/s.\n", peak_adjective(peak->basis),
			   peak->mib_per_s);
	start = out->len;
	print_header_start(printer);
	buf_printf(out, "%*s", TIME_WIDTH - 1, "time");
	put_fields(printer, headings);
	fit_table(printer, (struct margins){ .left = (int)(out->len - start) });
	for (int line = 0; line < printer->fit.nr_lines; line++) {
		fit_put_titles(printer, line);
		buf_end_line(out);
	}
}

static void put_time(struct printer *printer, const struct result *result, bool noise)
{
	u64 time = result->interval->time;
	double seconds = (double)time / NSEC_PER_SEC;

	print_timestamp(printer, result->interval);
	if (noise || follows_intervals(printer, result) || !time)
		buf_printf(printer->out, "%*s", TIME_WIDTH, noise ? "+-" : "summary");
	else
		buf_fixed(printer->out, seconds,
			  seconds < 999.9 ? 3 : seconds < 9999 ? 2 : seconds < 99999, TIME_WIDTH, NULL);
}

static void put_worded(struct printer *printer, const struct column *column, double value,
		       bool doubtful)
{
	struct wording wording = { .before = "", .decimals = column->decimals };
	struct buf *out = printer->out;

	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++)
		if (!strcmp(wordings[i].id, column->named->id))
			wording = wordings[i];
	buf_printf(out, "  %s", wording.before);
	if (isnan(value))
		buf_printf(out, "%*s", wording.width, "-");
	else
		buf_fixed(out, value, wording.decimals, wording.width, &printer->numerals);
	buf_text(out, wording.after ?: " ");
	buf_label(out, wording.after ? "" : column->named->title, 0);
	buf_text(out, doubtful ? "?" : "");
}

static void put_socket(struct printer *printer, const struct flat *record, bool noise)
{
	const int *widths = printer->field_widths;

	buf_spaces(printer->out, 2);
	buf_word(printer->out, record_name(printer, record), widths[FIELD_SCOPE] ?: widths[FIELD_PMU]);
	for (int i = 0; i < printer->columns.nr; i++)
		if (printer->columns.list[i].apart)
			put_worded(printer, &printer->columns.list[i],
				   noise ? record_noise(printer, record, i) : record->cells[i]->value,
				   !noise && record->cells[i]->doubtful);
}

static void print_lines(struct printer *printer, const struct flat *record, bool noise)
{
	int nr_lines = record->of_socket ? 1 : printer->fit.nr_lines;
	struct buf *out = printer->out;
	size_t start = out->len;

	put_time(printer, record->result, noise);
	if (record->of_socket)
		put_socket(printer, record, noise);
	else
		put_fields(printer, (const char *[]){ record_name(printer, record),
						      record_cgroup(printer, record), record->pmu });
	for (int line = 0; !record->of_socket && line < nr_lines; line++) {
		if (line) {
			buf_end_line(out);
			start = out->len;
		}
		fit_put_figures(printer, record, line, noise);
	}
	if (!noise)
		print_doubt(printer, record, start);
	if (!noise && record->result->interval->gap)
		buf_text(out, "  (gap)");
	buf_end_line(out);
}

static void print_record(struct printer *printer, const struct flat *record)
{
	if (!record->of_socket && !printer->fit.nr)
		return;
	print_lines(printer, record, false);
	if (record->result->nr_runs > 1)
		print_lines(printer, record, true);
}

static void print_records(struct printer *printer, const struct result *result)
{
	columns_walk(printer, result, print_record);
}

const struct printer_ops terminal_text = { .header = print_header, .print = print_records };
