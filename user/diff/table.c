// SPDX-License-Identifier: GPL-2.0
/* One call per cell, whatever the format. libsmartcols aligns the text. */
#include <libsmartcols.h>
#include <stdlib.h>

#include "diff/table.h"

/* A figure in CSV and JSON has at least this many decimals. */
#define DATA_DECIMALS	6

static void init_text(struct diff_table *table)
{
	numerals_init(&table->numerals, true);
	table->text = scols_new_table();
	table->failed = !table->text;
	if (table->failed)
		return;
	/* No name is to be cut to a terminal's width. */
	scols_table_set_termforce(table->text, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table->text, "  ");
	for (int i = 0; i < table->nr_columns; i++) {
		const struct table_column *column = &table->columns[i];

		if (column->title && !scols_table_new_column(table->text, column->title, 0,
							     column->numeric ? SCOLS_FL_RIGHT : 0))
			table->failed = true;
	}
}

static void print_line(struct diff_table *table)
{
	if (table->style.json)
		buf_char(&table->line, '}');
	puts(buf_string(&table->line));
	table->line.len = 0;
}

static void print_csv_header(struct diff_table *table)
{
	for (int i = 0; i < table->nr_columns; i++) {
		if (!table->columns[i].key)
			continue;
		if (table->line.len)
			buf_text(&table->line, table->style.separator);
		buf_csv(&table->line, table->columns[i].key, table->style.separator);
	}
	print_line(table);
}

void diff_table_init(struct diff_table *table, const struct table_style *style,
		     const struct table_column *columns, int nr_columns)
{
	*table = (struct diff_table){ .style = *style, .columns = columns, .nr_columns = nr_columns };
	if (table_is_text(style))
		init_text(table);
	else if (style->separator)
		print_csv_header(table);
}

static void add_text_cell(struct diff_table *table, const char *cell)
{
	if (!table->failed && !table->nr_shown)
		table->row = scols_table_new_line(table->text, NULL);
	if (!table->row || scols_line_set_data(table->row, table->nr_shown, cell))
		table->failed = true;
	table->nr_shown++;
}

static void add_data_cell(struct diff_table *table, const char *key, const char *cell)
{
	if (table->style.json)
		buf_printf(&table->line, "%s\"%s\" : ", table->nr_shown ? ", " : "{", key);
	else if (table->nr_shown)
		buf_text(&table->line, table->style.separator);
	buf_text(&table->line, table->style.json && !*cell ? "null" : cell);
	table->nr_shown++;
}

/* Move table->cell into the row. */
static void end_cell(struct diff_table *table)
{
	const struct table_column *column = &table->columns[table->next++];
	bool text = table_is_text(&table->style);

	if (text && column->title)
		add_text_cell(table, buf_string(&table->cell));
	else if (!text && column->key)
		add_data_cell(table, column->key, buf_string(&table->cell));
	table->cell.len = 0;
	if (table->next < table->nr_columns)
		return;
	if (!text)
		print_line(table);
	table->next = 0;
	table->nr_shown = 0;
}

void diff_table_text(struct diff_table *table, const char *text)
{
	if (table->style.json)
		buf_json(&table->cell, text);
	else if (table->style.separator)
		buf_csv(&table->cell, text, table->style.separator);
	else
		buf_text(&table->cell, text);
	end_cell(table);
}

void diff_table_flag(struct diff_table *table, bool flag)
{
	buf_text(&table->cell, flag ? "true" : "false");
	end_cell(table);
}

void diff_table_count(struct diff_table *table, u128 count, bool negative, bool sign)
{
	bool text = table_is_text(&table->style);

	if (count && (negative || (sign && text)))
		buf_char(&table->cell, negative ? '-' : '+');
	buf_decimal(&table->cell, count, 0, 0, text ? &table->numerals : NULL);
	end_cell(table);
}

void diff_table_figure(struct diff_table *table, double value, struct figure_style style)
{
	if (isfinite(value) && table_is_text(&table->style)) {
		if (style.sign && value * pow(10, style.decimals) > 0.5)
			buf_char(&table->cell, '+');
		buf_fixed(&table->cell, value, style.decimals, 0, &table->numerals);
		buf_text(&table->cell, style.suffix ?: "");
	} else if (isfinite(value)) {
		buf_fixed(&table->cell, value,
			  style.decimals > DATA_DECIMALS ? style.decimals : DATA_DECIMALS, 0, NULL);
	}
	end_cell(table);
}

/* The library pads a row whose last cells are empty. */
static void print_trimmed(char *text, FILE *out)
{
	for (char *line = strsep(&text, "\n"); line; line = strsep(&text, "\n")) {
		size_t len = strlen(line);

		while (len && line[len - 1] == ' ')
			len--;
		line[len] = '\0';
		if (len)
			fprintf(out, "%s\n", line);
	}
}

int diff_table_finish(struct diff_table *table)
{
	char *text = NULL;

	if (table->text && !table->failed)
		table->failed = scols_print_table_to_string(table->text, &text);
	print_trimmed(text, table->style.aside ? stderr : stdout);
	free(text);
	scols_unref_table(table->text);
	buf_free(&table->cell);
	buf_free(&table->line);
	return table->failed ? fail("out of memory") : 0;
}
