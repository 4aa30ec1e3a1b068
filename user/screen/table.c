// SPDX-License-Identifier: GPL-2.0
/* Choosing the columns that fit the screen, and drawing a line for each owner. */
#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/brief.h"
#include "screen/table.h"
#include "screen/terminal.h"

#define ID_WIDTH	8
#define LEAST_NAME	15
#define MOST_NAME	60
#define MARGINS		2	/* of a column: its gutter, and its mark */

struct sheet {
	struct roster *roster;
	struct brief *columns;
	int nr;
	int name_at, name_width;
	bool doubtful;
};

static int find_column(const struct sheet *sheet, const char *id)
{
	for (int i = 0; i < sheet->nr; i++)
		if (!strcmp(sheet->columns[i].id, id))
			return i;
	return -1;
}

static void list_columns(struct sheet *sheet, const struct metrics *metrics)
{
	sheet->columns = xcalloc(metrics->nr_shown, sizeof(*sheet->columns));
	for (int i = 0; i < metrics->nr_shown; i++)
		if (find_column(sheet, metrics->shown[i]->id) < 0)
			sheet->columns[sheet->nr++] = brief_of(metrics->shown[i], BREVITY_TITLES);
}

const char *owners_next_sort(const struct roster *roster, int step)
{
	struct sheet sheet = {};
	const char *id;

	list_columns(&sheet, &roster->view.metrics);
	id = sheet.columns[(find_column(&sheet, roster->order.sort) + sheet.nr + step) % sheet.nr].id;
	free(sheet.columns);
	return id;
}

/* On a narrow screen, the column with the lowest of these goes first. */
static int worth_of(const struct sheet *sheet, const char *id)
{
	static const char * const dearest[] = { "ipc", "backend_bound", CPU_METRIC, TRAFFIC_METRIC };

	if (!strcmp(id, sheet->roster->order.sort))
		return ARRAY_SIZE(dearest) + 1;
	for (int i = 0; i < (int)ARRAY_SIZE(dearest); i++)
		if (!strcmp(id, dearest[i]))
			return i + 1;
	return strcmp(id, "ghz") ? 0 : -1;
}

static void fit_columns(struct sheet *sheet)
{
	int room = COLS - sheet->name_at;

	for (int i = 0; i < sheet->nr; i++)
		room -= sheet->columns[i].width + MARGINS;
	while (room < LEAST_NAME && sheet->nr > 1) {
		struct brief *least = sheet->columns, *end = least + sheet->nr--;

		for (struct brief *column = least; column < end; column++)
			if (worth_of(sheet, column->id) <= worth_of(sheet, least->id))
				least = column;
		room += least->width + MARGINS;
		memmove(least, least + 1, (end - least - 1) * sizeof(*least));
	}
	sheet->name_width = MIN(MAX(room, 0), MOST_NAME);
}

/* A figure that is wider than its column takes from the gutter, and is never cut. */
static int draw_cell(int line, int column, const struct brief *brief, struct buf *text, attr_t look)
{
	int end = column + brief->width + MARGINS, width = text_width(buf_string(text));

	if (end <= COLS)
		terminal_put(line, end - width, width, text->data, look, false);
	text->len = 0;
	return end;
}

static void draw_heading(const struct sheet *sheet, int line)
{
	enum task_kind by = sheet->roster->order.by;
	int column = sheet->name_at + sheet->name_width;
	struct buf text = {};

	mvhline(line, 0, ' ' | A_REVERSE, COLS);
	if (sheet->name_at)
		buf_printf(&text, "%*s ", ID_WIDTH - 1, by == TASK_THREAD ? "TID" : "PID");
	for (const char *c = task_kind_names[by]; *c; c++)
		buf_char(&text, (char)toupper((unsigned char)*c));
	terminal_put(line, 0, column, buf_string(&text), A_REVERSE, false);
	text.len = 0;
	for (const struct brief *brief = sheet->columns; brief < sheet->columns + sheet->nr; brief++) {
		bool sorts = !strcmp(brief->id, sheet->roster->order.sort);

		brief_put_title(&text, brief);
		if (sorts) {
			text.len--;
			buf_text(&text, terminal_has_utf8() ? "▼" : "v");
		}
		column = draw_cell(line, column, brief, &text, A_REVERSE | (sorts ? A_BOLD : 0));
	}
	buf_free(&text);
}

static void draw_owner(struct sheet *sheet, int line, int index)
{
	const struct scope *scope = &sheet->roster->view.scopes.list[index];
	const struct task_id *owner = &scope->task;
	int column = sheet->name_at + sheet->name_width, blank_until = 0, name_end;
	struct buf text = {};

	if (owner->pid)
		buf_printf(&text, "%*d", ID_WIDTH - 1, owner->tid ?: owner->pid);
	terminal_put(line, 0, sheet->name_at, buf_string(&text), A_NORMAL, false);
	text.len = 0;
	name_end = terminal_put(line, sheet->name_at, sheet->name_width, task_id_name(owner), A_NORMAL,
				owner->kind == TASK_CGROUP);
	for (const struct brief *brief = sheet->columns; brief < sheet->columns + sheet->nr; brief++) {
		const struct metric_value *figure = roster_figure(sheet->roster, index, brief->id);

		if (brief->is_traffic)
			blank_until = column;
		sheet->doubtful |= figure->doubtful;
		brief_put_figure(&text, brief, figure, scope, NULL);
		column = draw_cell(line, column, brief, &text, terminal_colour(figure->colour));
	}
	if (owner->kind == TASK_UNATTRIBUTED && name_end + 2 + (int)strlen(UNATTRIBUTED_LEGEND) <= blank_until)
		terminal_put(line, name_end + 2, COLS, UNATTRIBUTED_LEGEND, A_DIM, false);
	buf_free(&text);
}

/* Leave lines for the others and for the unattributed only where there are such. */
static int rank_to_fit(struct roster *roster, int nr_lines)
{
	const struct scopes *scopes = &roster->view.scopes;
	int limit = MIN(nr_lines, roster->order.limit ?: nr_lines), nr;

	do {
		roster_rank(roster, NULL, limit);
		nr = scopes->nr - !scopes->list[scopes->nr - 1].basis;
		limit = MIN(limit, nr) - (nr - nr_lines);
	} while (nr > nr_lines && limit >= 0);
	return MIN(nr, nr_lines);
}

bool owners_draw(struct roster *roster, int first, int nr)
{
	struct sheet sheet = {
		.roster = roster,
		.name_at = scopes_are_tasks(&roster->view.scopes) ? ID_WIDTH : 0,
	};

	if (nr < 1)
		return false;
	list_columns(&sheet, &roster->view.metrics);
	fit_columns(&sheet);
	draw_heading(&sheet, first);
	nr = rank_to_fit(roster, nr - 1);
	for (int i = 0; i < nr; i++)
		draw_owner(&sheet, first + 1 + i, i);
	free(sheet.columns);
	return sheet.doubtful;
}
