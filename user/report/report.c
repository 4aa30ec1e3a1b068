// SPDX-License-Identifier: GPL-2.0
/* Holding a report's parts, and a table's columns and cells. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "report/report.h"

enum { FOR_ROWS, FOR_TABLE };

int table_add_columns(struct table *table, const struct column *columns, int nr)
{
	table->columns = xreallocarray(table->columns, table->nr_columns + nr, sizeof(*columns));
	memcpy(table->columns + table->nr_columns, columns, nr * sizeof(*columns));
	table->nr_columns += nr;
	return table->nr_columns - nr;
}

void table_grow(struct table *table, size_t more)
{
	table->room = 2 * (table->nr_cells + more);
	table->cells = xreallocarray(table->cells, table->room + SPARE_CELLS, sizeof(*table->cells));
}

void table_clear(struct table *table)
{
	table->nr_cells = 0;
	if (table->held[FOR_ROWS].nr)
		names_free(&table->held[FOR_ROWS]);
}

void table_free(struct table *table)
{
	for (int i = 0; table->placements && i < table->nr_columns; i++)
		buf_free(&table->placements[i].text);
	names_free(&table->held[FOR_ROWS]);
	names_free(&table->held[FOR_TABLE]);
	buf_free(&table->header);
	free(table->placements);
	free(table->columns);
	free(table->cells);
	*table = (struct table){};
}

struct cell table_printf(struct table *table, const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		out_of_memory();
	va_end(args);
	return cell_text(names_take(&table->held[FOR_ROWS], text));
}

const char *table_keep(struct table *table, const char *text)
{
	return names_take(&table->held[FOR_TABLE], xstrdup(text));
}

struct cell table_wide(struct table *table, u128 integer)
{
	u128 *wide = xcalloc(1, sizeof(*wide));

	*wide = integer;
	names_take(&table->held[FOR_ROWS], (char *)wide);
	return (struct cell){ .wide = wide, .type = CELL_WIDE };
}

void label_set(struct label *label, const char *text)
{
	label_free(label);
	label->text = xstrdup(text);
}

void label_free(struct label *label)
{
	free(label->text);
	label->text = NULL;
	buf_free(&label->rendered);
}

struct buf *report_add(struct report *report, struct part part)
{
	if (report->nr == report->room) {
		report->room = 2 * report->room + 4;
		report->parts = xreallocarray(report->parts, report->room, sizeof(part));
	}
	part.start = report->text.len;
	report->parts[report->nr++] = part;
	return &report->text;
}

int report_render(struct report *report, struct renderer *renderer)
{
	int ret = renderer->ops->render(renderer, report);

	for (int i = 0; i < report->nr; i++)
		if (report->parts[i].table)
			table_clear(report->parts[i].table);
	report->nr = 0;
	report->text.len = 0;
	return ret;
}

void report_free(struct report *report)
{
	free(report->parts);
	buf_free(&report->text);
	*report = (struct report){};
}
