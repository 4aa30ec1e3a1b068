// SPDX-License-Identifier: GPL-2.0
/* The table for --by: a line per owner, with the name last, since it may be of any length. */
#include <sys/param.h>

#include "util/fold.h"
#include "output/printer.h"
#include "aggr/roster.h"

#define ID_WIDTH	7
#define NAME_WIDTH	14	/* the least that is kept free on a terminal */

static void print_legend(struct printer *printer)
{
	buf_printf(printer->out, "# MiB/s: %s" ESTIMATE_LEGEND "\n",
		   printer->roster->ledger.measured >= 0 ? "measured by resctrl; " : "");
}

/* A terminal has room only for "core" and "atom". */
static const char *pmu_word(const struct printer *printer, const char *pmu)
{
	return printer->width && skip_prefix(pmu, "cpu_") ? skip_prefix(pmu, "cpu_") : pmu;
}

static void put_pmu(struct printer *printer, const char *pmu)
{
	const struct cores *pmus = &printer->columns.pmus;
	int width = 0;

	for (int i = 0; i < pmus->nr; i++)
		width = MAX(width, (int)strlen(pmu_word(printer, pmus->list[i].name)));
	if (!width)
		return;
	buf_char(printer->out, ' ');
	buf_word(printer->out, pmu_word(printer, pmu), width);
}

static void print_header(struct printer *printer)
{
	const struct columns *columns = &printer->columns;
	enum task_kind by = printer->view->scopes.by;
	struct buf *out = printer->out;
	size_t start;

	if (columns->has_basis)
		print_legend(printer);
	start = out->len;
	print_header_start(printer);
	buf_printf(out, "%*s ", TABLE_TIME_WIDTH - 1, "time");
	put_pmu(printer, "PMU");
	fit_table(printer, (struct margins){
		.left = (int)(out->len - start),
		.right = (by == TASK_CGROUP ? 0 : ID_WIDTH) + 1 + NAME_WIDTH,
		.least = BREVITY_TITLES,
	});
	fit_put_titles(printer, 0);
	if (by != TASK_CGROUP)
		buf_printf(out, "%*s ", ID_WIDTH, by == TASK_THREAD ? "TID" : "PID");
	buf_printf(out, "%s%s\n", by == TASK_CGROUP ? " " : "", task_kind_names[by]);
	for (int line = 1; line < printer->fit.nr_lines; line++) {
		fit_put_titles(printer, line);
		buf_end_line(out);
	}
}

/* The line began at @start. */
static void print_owner(struct printer *printer, const struct task_id *owner, size_t start)
{
	struct buf *out = printer->out;

	if (owner->pid)
		buf_decimal(out, owner->tid ?: owner->pid, 0, ID_WIDTH, NULL);
	else if (printer->view->scopes.by != TASK_CGROUP)
		buf_spaces(out, ID_WIDTH);
	buf_char(out, ' ');
	if (printer->width)
		buf_label_end(out, task_id_name(owner), printer->width - fold_width(buf_string(out) + start));
	else
		buf_label(out, task_id_name(owner), 0);
}

static void print_record(struct printer *printer, const struct flat *record)
{
	const struct scope *scope = &printer->view->scopes.list[record->scope];
	struct buf *out = printer->out;
	size_t start = out->len;

	print_timestamp(printer, record->result->interval);
	print_time(printer, record->result);
	buf_char(out, ' ');
	put_pmu(printer, record->pmu);
	fit_put_figures(printer, record, 0, false);
	print_owner(printer, &scope->task, start);
	print_doubt(printer, record, start);
	if (record->result->interval->gap)
		buf_text(out, "  (gap)");
	buf_char(out, '\n');
	for (int line = 1; scope->task.kind != TASK_UNATTRIBUTED && line < printer->fit.nr_lines; line++) {
		fit_put_figures(printer, record, line, false);
		buf_end_line(out);
	}
}

static void print_owners(struct printer *printer, const struct result *result)
{
	/* A blank line sets each interval's lines apart. */
	if (!result->nr_runs && printer->since_header > 1)
		buf_char(printer->out, '\n');
	columns_walk(printer, result, print_record);
}

const struct printer_ops owners_text = { .header = print_header, .print = print_owners };
