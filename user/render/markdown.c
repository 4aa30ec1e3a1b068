// SPDX-License-Identifier: GPL-2.0
/* Markdown, for a pull request. */
#include "render/printer.h"

static void put_escaped(struct buf *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_[]<>|&~$", *text))
			buf_char(out, '\\');
		buf_char(out, *text);
	}
}

static void markdown_lay_out(struct printer *printer, struct table *table)
{
	struct buf *out = &table->header;

	(void)printer;
	for (int i = 0; i < table->nr_columns; i++)
		if (table->columns[i].forms->title)
			buf_printf(out, "| %s ", table->columns[i].forms->title);
	buf_text(out, "|\n");
	for (int i = 0; i < table->nr_columns; i++)
		if (table->columns[i].forms->title)
			buf_text(out, table->columns[i].flags & COLUMN_LEFT ? "|---" : "|--:");
	buf_text(out, "|\n");
}

static void markdown_rows(struct printer *printer, struct table *table)
{
	struct buf *out = printer->out, *text = printer->scratch;

	for (size_t i = 0; i < table->nr_cells; i++) {
		const struct column *column = &table->columns[i % table->nr_columns];

		if (column->forms->title) {
			text->len = 0;
			text_put_cell(text, printer, &table->cells[i], column->forms, column->flags);
			buf_text(out, "| ");
			put_escaped(out, buf_string(text));
			buf_text(out, table->cells[i].flags & CELL_DOUBTFUL ? "? " : " ");
		}
		if (column == &table->columns[table->nr_columns - 1])
			buf_text(out, "|\n");
	}
}

static void markdown_lines(struct printer *printer, const char *text, size_t len)
{
	printer->scratch->len = 0;
	if (len)
		buf_add(printer->scratch, text, len);
	put_escaped(printer->out, buf_string(printer->scratch));
}

const struct syntax markdown_syntax = {
	.format = FORMAT_TEXT, .lay_out = markdown_lay_out, .rows = markdown_rows, .text = markdown_lines,
};
