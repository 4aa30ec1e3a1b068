// SPDX-License-Identifier: GPL-2.0
/* Filtering and printing the lines of pstat-read list. */
#include <libsmartcols.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/listing.h"
#include "util/stream.h"

#define INDENT	8

bool listing_wants(const struct listing *listing, const struct listed *line)
{
	const char * const texts[] = {
		line->name, line->kind, line->detail, line->description, line->groups
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (texts[i] && strcasestr(texts[i], listing->filter))
			return true;
	return false;
}

static void print_json(const struct listed *line)
{
	const char * const members[][2] = {
		{ "name", line->name }, { "kind", line->kind }, { "detail", line->detail ?: "" },
		{ "description", line->description }, { "groups", line->groups },
		{ "pmu", line->pmu }, { "encoding", line->encoding }, { "formula", line->formula },
	};
	struct buf out = {};

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		if (!members[i][1])
			continue;
		buf_printf(&out, "%s\"%s\" : ", i ? ", " : "{", members[i][0]);
		buf_json(&out, members[i][1]);
	}
	printf("%s}\n", buf_string(&out));
	buf_free(&out);
}

/* A vendor's names and descriptions are too long to stand side by side on a terminal. */
static void print_paragraph(const struct listed *line, int columns)
{
	char *words = xstrdup(line->detail ?: ""), *rest = words;
	struct buf out = {};
	int used = columns;

	buf_printf(&out, "%s  (%s)", line->name, line->kind);
	for (const char *word; (word = strsep(&rest, "\n "));) {
		if (!*word)
			continue;
		if (used + 1 + text_width(word) > columns) {
			buf_char(&out, '\n');
			buf_spaces(&out, INDENT - 1);
			used = INDENT - 1;
		}
		buf_char(&out, ' ');
		buf_label(&out, word, 0);
		used += 1 + text_width(word);
	}
	puts(buf_string(&out));
	buf_free(&out);
	free(words);
}

static struct libscols_table *table_of(struct listing *listing)
{
	if (!listing->table) {
		listing->table = scols_new_table();
		scols_table_new_column(listing->table, "NAME", 0, 0);
		scols_table_new_column(listing->table, "KIND", 0, 0);
		scols_table_new_column(listing->table, "DETAIL", 0, 0);
	}
	return listing->table;
}

void listing_add(struct listing *listing, struct listed line)
{
	const char * const cells[] = { line.name, line.kind, line.detail ?: "" };
	struct libscols_line *row;

	if (!listing_wants(listing, &line))
		return;
	listing->nr++;
	if (listing->json) {
		print_json(&line);
		return;
	}
	if (listing->flushed && terminal_columns(STDOUT_FILENO)) {
		print_paragraph(&line, terminal_columns(STDOUT_FILENO));
		return;
	}
	row = scols_table_new_line(table_of(listing), NULL);
	for (size_t i = 0; row && i < ARRAY_SIZE(cells); i++)
		scols_line_set_data(row, i, cells[i]);
}

void listing_flush(struct listing *listing, bool with_headings)
{
	listing->flushed = true;
	if (!listing->table)
		return;
	scols_table_enable_noheadings(listing->table, !with_headings);
	scols_print_table(listing->table);
	scols_unref_table(listing->table);
	listing->table = NULL;
}
