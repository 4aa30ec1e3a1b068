// SPDX-License-Identifier: GPL-2.0
/* The table for --by: a line per owner, with the name last, since it may be of any length. */
#include "output/brief.h"
#include "output/printer.h"
#include "pipeline/roster.h"

#define ID_WIDTH	7

static void print_legend(struct printer *printer)
{
	buf_printf(printer->out, "# MiB/s: %s" ESTIMATE_LEGEND "\n",
		   printer->roster->ledger.measured >= 0 ? "measured by resctrl; " : "");
}

static void print_header(struct printer *printer)
{
	const struct columns *columns = &printer->columns;
	enum owner_kind by = printer->view->scopes.by;
	struct buf *out = printer->out;

	if (columns->has_basis)
		print_legend(printer);
	print_header_start(printer);
	buf_printf(out, "%*s ", TABLE_TIME_WIDTH - 1, "time");
	if (columns->pmus.nr)
		buf_word(out, " PMU", 1 + columns->pmu_width);
	for (int i = 0; i < columns->nr; i++) {
		struct brief brief = brief_of(columns->list[i].named);

		buf_char(out, ' ');
		brief_put_title(out, &brief);
	}
	if (by != OWNER_CGROUP)
		buf_printf(out, "%*s ", ID_WIDTH, by == OWNER_THREAD ? "TID" : "PID");
	buf_printf(out, "%s%s\n", by == OWNER_CGROUP ? " " : "", owner_words[by]);
}

static void print_owner(struct printer *printer, const struct owner *owner)
{
	struct buf *out = printer->out;

	if (owner->pid)
		buf_decimal(out, owner->tid ?: owner->pid, 0, ID_WIDTH, NULL);
	else if (printer->view->scopes.by != OWNER_CGROUP)
		buf_spaces(out, ID_WIDTH);
	buf_char(out, ' ');
	buf_label(out, owner_name(owner), 0);
}

static void print_record(struct printer *printer, const struct record *record)
{
	const struct scope *scope = &printer->view->scopes.list[record->scope];
	const struct columns *columns = &printer->columns;
	struct buf *out = printer->out;

	print_timestamp(printer, record->result->interval);
	print_time(printer, record->result);
	buf_char(out, ' ');
	if (columns->pmus.nr) {
		buf_char(out, ' ');
		buf_word(out, record->pmu, columns->pmu_width);
	}
	for (int i = 0; i < columns->nr; i++) {
		struct brief brief = brief_of(columns->list[i].named);
		enum colour colour = record->cells[i]->colour;

		buf_char(out, ' ');
		begin_colour(printer, colour);
		brief_put_figure(out, &brief, record->cells[i], scope, &printer->numerals);
		end_colour(printer, colour);
	}
	print_owner(printer, &scope->owner);
	if (record->doubtful)
		buf_text(out, "  (doubtful)");
	if (record->result->interval->gap)
		buf_text(out, "  (gap)");
	buf_char(out, '\n');
}

static void print_owners(struct printer *printer, const struct result *result)
{
	/* A blank line sets each interval's lines apart. */
	if (!result->nr_runs && printer->since_header > 1)
		buf_char(printer->out, '\n');
	columns_walk(printer, result, print_record);
}

const struct printer_ops owners_text = { .header = print_header, .print = print_owners };
