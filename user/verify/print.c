// SPDX-License-Identifier: GPL-2.0
/*
 * The findings as a report, and as JSON. Only two lines of text begin with PASS, FAIL or SKIP, as
 * scripts look for those: the one that ends the memory's part, and the last.
 */
#include "verify/check.h"

#define LABEL		"%-13s"	/* as in the lines about the machine */
#define MEMORY_WIDTH	90	/* of the memory's table with whole names */

static const struct {
	const char *key, *title;		/* of a finding */
	const char *result_key, *result_title;	/* of a check */
	const char *word;
} grades[NR_GRADES] = {
	[GRADE_NOT_CHECKED]	= { "not_checked", NULL, "not_checked", "not checked", "SKIP" },
	[GRADE_MEASURED]	= { "measured", NULL, "measured", "measured", "SKIP" },
	[GRADE_OK]		= { "ok", "ok", "pass", "passed", "PASS" },
	[GRADE_TOO_BUSY]	= { "too_busy", "too busy", "inconclusive", "inconclusive", "SKIP" },
	[GRADE_WRONG]		= { "wrong", "WRONG", "fail", "FAILED", "FAIL" },
	[GRADE_DIFFERS]		= { "differs", "DIFFERS", "fail", "FAILED", "FAIL" },
	[GRADE_NOT_COUNTED]	= { "not_counted", "not counted", "fail", "FAILED", "FAIL" },
};

static void add_columns(struct table *table, const struct check *check)
{
	struct column words = { .forms = { FORM(check->caption, 0, 0) }, .flags = COLUMN_LEFT };

	table->headings = HEADINGS_ALWAYS;
	table_add_columns(table, &words, 1);
	for (const struct column *column = check->columns; column->key; column++)
		table_add_columns(table, column, 1);
	words.forms->title = "";
	table_add_columns(table, &words, 1);
	for (int i = 0; i < table->nr_columns; i++) {
		table->columns[i].flags |= COLUMN_PLAIN;
		table->columns[i].priority = PRIORITY_PINNED;
	}
}

static struct cell spanning(struct cell cell)
{
	cell.flags |= CELL_SPANS;
	return cell;
}

/* A line above the rows that were counted in one place, unless @before was counted there too. */
static void add_origin(struct table *table, const struct origin *origin, const struct origin *before)
{
	const struct test_cpu *cpu = origin->cpu;
	struct buf text = {};

	if (before && before->cpu == cpu && before->source == origin->source &&
	    before->own_thread == origin->own_thread)
		return;
	if (cpu->id < 0)
		buf_text(&text, cpu->pmu.name);
	else
		buf_printf(&text, "%sCPU %d", origin->own_thread ? "one thread on " : "", cpu->id);
	if (cpu->id >= 0 && strcmp(cpu->pmu.name, "cpu") != 0)
		buf_printf(&text, " (%s)", cpu->pmu.name);
	if (origin->source)
		buf_printf(&text, ", from the %s source", origin->source);
	*table_add_row(table) = spanning(table_printf(table, "%s", buf_string(&text)));
	buf_free(&text);
}

static void add_row(struct table *table, const struct finding *finding, const char *workload,
		    const char *name)
{
	struct cell *cell = table_add_row(table);

	if (name)
		*cell++ = table_printf(table, "  %s%s%s", workload ?: "", workload ? ": " : "", name);
	if (finding->grade == GRADE_NOT_CHECKED) {
		*cell = spanning(table_printf(table, "%snot checked: %s", name ? "" : "  ",
					      finding->why.text));
		return;
	}
	for (int i = 0; table->columns[1 + i].key; i++, cell++) {
		*cell = cell_number(finding->values[i], finding->decimals, 0);
		if (!isfinite(finding->values[i]))
			*cell = UNKNOWN_CELL;
		else if (strstr(table->columns[1 + i].key, "_percent"))
			cell->flags = CELL_SIGNED | CELL_PERCENT;
	}
	*cell = cell_text(grades[finding->grade].title);
}

static void report_memory(struct report *report, struct table *table,
			  const struct findings *findings, bool narrow)
{
	const double *facts = findings->facts;
	struct buf *out = report_text(report);

	buf_printf(out, LABEL "%.0f MiB, %.0f passes; last-level cache %.0f MiB\n", "Buffer",
		   facts[MEMORY_BUFFER], facts[MEMORY_PASSES], facts[MEMORY_CACHE]);
	buf_printf(out, LABEL "read in %.3f s, written in %.3f s\n\n", "Streamed",
		   facts[MEMORY_READ_TIME], facts[MEMORY_WRITE_TIME]);
	for (int i = 0; i < findings->nr; i++) {
		const struct finding *finding = &findings->list[i];

		if (!i || finding->workload != finding[-1].workload)
			*table_add_row(table) = spanning(cell_text(finding->workload));
		add_row(table, finding, NULL,
			(narrow ? skip_prefix(finding->name, "uncore_") : NULL) ?: finding->name);
	}
	report_table(report, table);
}

void findings_report(struct report *report, struct table *table, const struct findings *findings,
		     int width)
{
	add_columns(table, findings->check);
	if (findings->check == &memory_check) {
		if (findings->nr)
			report_memory(report, table, findings, width && width < MEMORY_WIDTH);
		buf_printf(report_finding(report, memory_check.key), "\n%s: %s\n",
			   grades[findings->grade].word, findings->why.text);
		return;
	}
	/* The summary has the reason. */
	if (findings->grade == GRADE_NOT_CHECKED)
		return;
	for (int i = 0; i < findings->nr; i++) {
		const struct finding *finding = &findings->list[i];

		if (finding->origin.cpu)
			add_origin(table, &finding->origin, i ? &finding[-1].origin : NULL);
		add_row(table, finding, finding->workload, finding->name);
	}
	table->caption = "\n";
	report_table(report, table);
}

/* Such as "counts and topdown passed", after @separator; or nothing, if no check has @grade. */
static void add_clause(struct buf *out, const struct findings *list, int nr, enum grade grade,
		       const char *separator)
{
	int left = 0, done = 0;

	for (int i = 0; i < nr; i++)
		left += MIN(list[i].grade, GRADE_WRONG) == grade;
	for (int i = 0; i < nr; i++) {
		if (MIN(list[i].grade, GRADE_WRONG) != grade)
			continue;
		left--;
		buf_text(out, !done++ ? separator : left ? ", " : " and ");
		buf_text(out, list[i].check->key);
	}
	if (done)
		buf_printf(out, " %s", grade == GRADE_WRONG ? "failed" : grades[grade].result_title);
}

static bool passed_in_part(const struct findings *findings)
{
	for (int i = 0; i < findings->nr; i++)
		if (findings->list[i].grade == GRADE_NOT_CHECKED)
			return findings->grade == GRADE_OK;
	return false;
}

void findings_summary(struct buf *out, const struct findings *list, int nr)
{
	enum grade overall = overall_grade(list, nr);

	buf_char(out, '\n');
	for (int i = 0; i < nr; i++) {
		buf_printf(out, LABEL "%s%s: ", list[i].check->title,
			   grades[list[i].grade].result_title,
			   passed_in_part(&list[i]) ? " in part" : "");
		buf_label(out, list[i].why.text, 0);
		buf_char(out, '\n');
	}
	buf_printf(out, "\n%s", grades[overall].word);
	if (overall == GRADE_NOT_CHECKED) {
		buf_text(out, ": no counter could be checked");
	} else {
		add_clause(out, list, nr, overall, ": ");
		add_clause(out, list, nr, GRADE_NOT_CHECKED, "; ");
	}
	buf_char(out, '\n');
}

/* With six decimals, unless they would all be zero. */
static void put_number(const struct json_writer *json, const char *key, double number)
{
	jsonw_number(json, key, number, fabs(number - rint(number)) < 0.5e-6 ? 0 : DATA_DECIMALS);
}

static void put_finding(const struct json_writer *json, const struct column *columns,
			const struct finding *finding)
{
	const struct test_cpu *cpu = finding->origin.cpu;
	bool has_reason = finding->grade == GRADE_NOT_CHECKED && *finding->why.text;

	jsonw_begin(json, NULL, '{');
	jsonw_text(json, "name", finding->name);
	jsonw_text(json, "workload", finding->workload);
	put_number(json, "cpu", cpu && cpu->id >= 0 ? (double)cpu->id : NAN);
	jsonw_text(json, "pmu", cpu ? cpu->pmu.name : NULL);
	jsonw_text(json, "target", !cpu ? "machine" : finding->origin.own_thread ? "thread" : "cpu");
	jsonw_text(json, "source", finding->origin.source);
	for (int i = 0; columns[i].key; i++)
		put_number(json, columns[i].key, finding->values[i]);
	jsonw_text(json, "result", grades[finding->grade].key);
	jsonw_text(json, "reason", has_reason ? finding->why.text : NULL);
	jsonw_end(json, '}');
}

static void put_check(const struct json_writer *json, const struct findings *findings)
{
	const struct check *check = findings->check;

	jsonw_begin(json, check->key, '{');
	jsonw_text(json, "result", grades[findings->grade].result_key);
	jsonw_text(json, "reason", *findings->why.text ? findings->why.text : NULL);
	for (int i = 0; i < MAX_VALUES && check->facts[i]; i++)
		put_number(json, check->facts[i], findings->nr ? findings->facts[i] : NAN);
	jsonw_begin(json, "rows", '[');
	for (int i = 0; i < findings->nr; i++)
		put_finding(json, check->columns, &findings->list[i]);
	jsonw_end(json, ']');
	jsonw_end(json, '}');
}

void findings_json(const struct json_writer *json, const struct findings *list, int nr)
{
	jsonw_text(json, "result", grades[overall_grade(list, nr)].result_key);
	jsonw_begin(json, "checks", '{');
	for (int i = 0; i < nr; i++)
		put_check(json, &list[i]);
	jsonw_end(json, '}');
}
