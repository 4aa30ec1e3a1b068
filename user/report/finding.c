// SPDX-License-Identifier: GPL-2.0
/* Showing findings. Scripts rely on the keys, so new ones go last. */
#include <ctype.h>

#include "core/samples.h"
#include "report/finding.h"

#define LEAST_NAME_WIDTH	28

enum {
	K_KIND, K_FINDING, K_PERCENT, K_DOMINATES, K_CONFIDENCE, K_SYMBOL, K_OBJECT, K_FILE, K_LINE, K_PATH,
	K_INLINED, K_CALL, K_CALLER, K_SYMBOL_PERCENT, K_EVENT, K_SAMPLES, K_COMM, K_PID, K_COMM_PERCENT, K_PMU, K_TEXT,
	K_ADVICE, NR_KEYS,
};

void finding_report(struct report *report, const struct finding *finding)
{
	buf_append(report_finding(report, finding->id), &finding->text);
}

void finding_fill_table(struct table *table, const struct finding *finding, bool has_comms)
{
	const struct column columns[] = {
		{ .forms = { FORM("", 0, 0) }, .priority = PRIORITY_PINNED },
		{ .forms = { FORM("", 0, 0), FORM("", LEAST_NAME_WIDTH, 0) }, .priority = PRIORITY_PINNED,
		  .flags = COLUMN_LEFT | COLUMN_CUT },
		{ .forms = { FORM("", 0, 0) }, .priority = 3, .flags = COLUMN_LEFT },
		{ .forms = { FORM("", 0, 0) }, .priority = 1, .flags = COLUMN_LEFT },
		{ .forms = { FORM(has_comms ? "" : NULL, 0, 0) }, .priority = 2, .flags = COLUMN_LEFT },
	};

	*table = (struct table){ .indent = 3, .drops = true };
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (const struct location *at = finding->where.list; at < finding->where.list + finding->where.nr; at++) {
		table_put(table, cell_number(at->percent, 0, CELL_PERCENT));
		table_put(table, at->symbol ? table_printf(table, "%s()", at->symbol) : cell_text(UNKNOWN_SYMBOL));
		table_put(table, at->line ? table_printf(table, "%s:%u", basename(at->path), at->line) :
					    cell_text(at->object));
		table_put(table, at->caller ? table_printf(table, "under %s()", at->caller) :
				 at->call && at->call != at->symbol ? table_printf(table, "in %s()", at->call) :
				 at->inlined ? table_printf(table, "in %s(), inlined", at->inlined) : ABSENT_CELL);
		table_put(table, cell_text(at->comm));
	}
}

void finding_add_columns(struct table *table)
{
	static const char * const keys[NR_KEYS] = {
		"kind", "finding", "percent", "dominates", "confidence", "symbol", "shared_object", "file", "line",
		"path", "inlined_symbol", "call", "caller", "symbol_percent", "event", "samples", "comm", "pid", "comm_percent",
		"pmu", "text", "advice",
	};

	table->headings = HEADINGS_STREAM;
	for (int i = 0; i < NR_KEYS; i++)
		table_add_columns(table, &(struct column){ .key = keys[i], .decimals = DATA_DECIMALS }, 1);
}

static struct cell known_text(const char *text)
{
	return text ? cell_text(text) : UNKNOWN_CELL;
}

static struct cell one_line(struct table *table, const struct buf *lines)
{
	struct buf line = {};
	struct cell cell;

	for (size_t i = 0; i < lines->len; i++)
		if (!isspace((unsigned char)lines->data[i]))
			buf_char(&line, lines->data[i]);
		else if (line.len && i + 1 < lines->len && !isspace((unsigned char)lines->data[i + 1]))
			buf_char(&line, ' ');
	cell = table_printf(table, "%s", buf_string(&line));
	buf_free(&line);
	return cell;
}

/* @at is all zero for a finding that has no location. */
static struct cell *add_record(struct table *table, const char *kind, const struct finding *finding,
			       const struct location *at)
{
	struct cell *row = table_add_row(table);

	row[K_KIND] = cell_text(kind);
	row[K_FINDING] = known_text(finding->id);
	row[K_SYMBOL] = known_text(at->symbol ?: at->samples ? UNKNOWN_SYMBOL : NULL);
	row[K_OBJECT] = known_text(at->object);
	row[K_FILE] = known_text(at->line ? basename(at->path) : NULL);
	row[K_LINE] = at->line ? cell_integer(at->line) : UNKNOWN_CELL;
	row[K_PATH] = known_text(at->path);
	row[K_INLINED] = cell_text(at->inlined);
	row[K_CALL] = known_text(at->call);
	row[K_CALLER] = cell_text(at->caller);
	row[K_SYMBOL_PERCENT] = cell_number(at->samples ? at->percent : NAN, 0, 0);
	row[K_EVENT] = known_text(finding->where.event);
	row[K_SAMPLES] = cell_integer(at->samples);
	row[K_COMM] = known_text(at->comm);
	row[K_PMU] = cell_text(finding->pmu);
	return row;
}

struct cell *finding_add_record(struct table *table, const struct finding *finding)
{
	static const char * const confidences[] = { "low", "medium", "high" };
	const struct locations *where = &finding->where;
	struct cell *row = add_record(table, "finding", finding, where->list);

	row[K_PERCENT] = cell_number(finding->percent, 0, 0);
	row[K_DOMINATES] = cell_flag(finding->dominates);
	row[K_CONFIDENCE] = cell_text(confidences[finding->confidence]);
	row[K_SAMPLES] = cell_integer(where->samples);
	row[K_COMM] = known_text(where->comm);
	row[K_PID] = where->pid ? cell_integer(where->pid) : UNKNOWN_CELL;
	row[K_COMM_PERCENT] = cell_number(where->comm ? where->comm_percent : NAN, 0, 0);
	row[K_TEXT] = one_line(table, &finding->text);
	row[K_ADVICE] = known_text(finding->advice);
	return row + NR_KEYS;
}

void finding_add_locations(struct table *table, const struct finding *finding)
{
	for (int i = 0; i < finding->where.nr; i++)
		add_record(table, "location", finding, &finding->where.list[i]);
}
