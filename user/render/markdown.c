// SPDX-License-Identifier: GPL-2.0
/*
 * GitHub's and GitLab's Markdown. A name may come from a pull request's author, so none may end a
 * cell, make a link or an image, bring HTML in or notify anybody.
 */
#include <ctype.h>

#include "render/printer.h"

/* What needs no more than a pair of backticks around it. */
#define SAFE_IN_CODE	" _-+./:,=%'\"()>"
/* What means nothing to Markdown in the middle of a line. */
#define SAFE_IN_PROSE	" -+/,;=%'\"()?>"
#define ZERO_WIDTH	"&#8203;"

static bool is_sign(char c, const char *but)
{
	return isascii(c) && !isalnum(c) && !strchr(but, c);
}

static bool needs_escape(const char *text, const char *at)
{
	/* Within a word it is no emphasis. */
	if (*at == '_')
		return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
	/* As in "1.5" or at the end of a clause, but not in an address or an emoji's name. */
	if (*at == '.' || *at == ':')
		return at[1] && at[1] != ' ' && !(*at == '.' && isdigit((unsigned char)at[1]));
	return is_sign(*at, SAFE_IN_PROSE);
}

/*
 * An entity is never markup, where a backslash leaves it to each dialect. But mentions and
 * references to issues are found in the rendered text, outside of code, and so need breaking up.
 */
static void put_escaped(struct buf *out, const char *text, bool in_code)
{
	for (const char *at = text; *at; at++) {
		if (!needs_escape(text, at)) {
			buf_char(out, *at);
			continue;
		}
		buf_printf(out, "&#%d;", *at);
		if (!in_code && strchr("@#!:", *at))
			buf_text(out, ZERO_WIDTH);
	}
}

static void put_name(struct buf *out, const char *name)
{
	bool plain = *name;

	for (const char *at = name; *at; at++)
		plain &= !is_sign(*at, SAFE_IN_CODE);
	if (plain) {
		buf_printf(out, "`%s`", name);
		return;
	}
	buf_text(out, "<code>");
	put_escaped(out, name, true);
	buf_text(out, "</code>");
}

static void markdown_lay_out(struct printer *printer, struct table *table)
{
	struct buf *out = &table->header;

	(void)printer;
	buf_char(out, '\n');
	for (int i = 0; i < table->nr_columns; i++) {
		if (!table->columns[i].forms->title)
			continue;
		buf_text(out, "| ");
		put_escaped(out, table->columns[i].forms->title, false);
		buf_char(out, ' ');
	}
	buf_text(out, "|\n");
	for (int i = 0; i < table->nr_columns; i++)
		if (table->columns[i].forms->title)
			buf_text(out, table->columns[i].flags & COLUMN_LEFT ? "|:--" : "|--:");
	buf_text(out, "|\n");
}

/* What is aligned to the left is a name. */
static void put_cell(struct printer *printer, const struct column *column, const struct cell *cell)
{
	struct buf *out = printer->out, *text = printer->scratch;

	text->len = 0;
	text_put_cell(text, printer, cell, column->forms, column->flags);
	buf_text(out, "| ");
	if (column->flags & COLUMN_LEFT && text->len)
		put_name(out, buf_string(text));
	else
		put_escaped(out, buf_string(text), false);
	buf_text(out, cell->flags & CELL_DOUBTFUL ? " (doubtful) " : " ");
}

static void markdown_rows(struct printer *printer, struct table *table)
{
	for (size_t row = 0; row < table->nr_cells; row += table->nr_columns) {
		for (int i = 0; i < table->nr_columns; i++)
			if (table->columns[i].forms->title)
				put_cell(printer, &table->columns[i], &table->cells[row + i]);
		buf_text(printer->out, "|\n");
	}
}

static bool ends_line(const struct buf *out)
{
	return out->len && out->data[out->len - 1] == '\n';
}

/* Each line is a paragraph, and a finding is bold. */
static void markdown_text(struct printer *printer, enum part_type type, const char *text, size_t len)
{
	const char *bold = type == PART_FINDING ? "**" : "";
	struct buf *out = printer->out;
	char *rest;

	printer->scratch->len = 0;
	if (len)
		buf_add(printer->scratch, text, len);
	rest = (char *)buf_string(printer->scratch);
	if (type == PART_NAME) {
		put_name(out, rest);
		return;
	}
	while (rest && *rest) {
		const char *line = strsep(&rest, "\n");

		if (*line) {
			buf_printf(out, "%s%s", ends_line(out) ? "\n" : "", bold);
			put_escaped(out, line, false);
			buf_text(out, bold);
		}
		if (rest && !ends_line(out))
			buf_char(out, '\n');
	}
}

const struct syntax markdown_syntax = {
	.flag = "markdown", .format = FORMAT_TEXT,
	.lay_out = markdown_lay_out,
	.rows = markdown_rows,
	.text = markdown_text,
};
