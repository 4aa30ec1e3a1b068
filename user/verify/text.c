// SPDX-License-Identifier: GPL-2.0
/*
 * The report as text. Only two lines begin with PASS, FAIL or SKIP, as scripts look for those: the
 * one that ends the memory's part, and the last.
 */
#include <math.h>

#include "util/fold.h"
#include "verify/print.h"

#define LABEL		"%-13s"	/* as in the lines about the machine */
#define NAME_WIDTH	34
#define MEMORY_WIDTH	90	/* of the memory's table with whole names */

const char *result_word(enum conclusion result)
{
	return result == RESULT_FAIL ? "FAIL" : result == RESULT_PASS ? "PASS" : "SKIP";
}

static void print_memory_table(struct buf *out, const struct findings *findings, bool narrow)
{
	const double *facts = findings->facts;
	int width = narrow ? 28 : 38;

	buf_printf(out, LABEL "%.0f MiB, %.0f passes; last-level cache %.0f MiB\n", "Buffer",
		   facts[MEMORY_BUFFER], facts[MEMORY_PASSES], facts[MEMORY_CACHE]);
	buf_printf(out, LABEL "read in %.3f s, written in %.3f s\n\n", "Streamed",
		   facts[MEMORY_READ_TIME], facts[MEMORY_WRITE_TIME]);
	buf_printf(out, "%-*s %9s %9s %10s %7s\n", 2 + width, "MiB", "expected", "counted",
		   "background", "error");
	for (int i = 0; i < findings->nr; i++) {
		const struct finding *finding = &findings->list[i];
		const double *figures = finding->figures;

		if (!i || finding->workload != finding[-1].workload)
			buf_printf(out, "%s\n", finding->workload);
		buf_printf(out, "  %-*s %9.1f", width,
			   (narrow ? skip_prefix(finding->name, "uncore_") : NULL) ?: finding->name,
			   figures[MEMORY_EXPECTED]);
		if (finding->grade != GRADE_NOT_COUNTED)
			buf_printf(out, " %9.1f %10.1f %+6.1f%%", figures[MEMORY_COUNTED],
				   figures[MEMORY_BACKGROUND], figures[MEMORY_ERROR]);
		buf_printf(out, "  %s\n", grade_wordings[finding->grade].title);
	}
}

static void print_memory(struct buf *out, const struct findings *findings, int columns)
{
	if (findings->nr)
		print_memory_table(out, findings, columns && columns < MEMORY_WIDTH);
	buf_printf(out, "\n%s: %s\n", result_word(findings->result), findings->why.text);
}

static bool same_origin(const struct origin *a, const struct origin *b)
{
	return a->pmu == b->pmu && a->source == b->source && a->own_thread == b->own_thread;
}

static void print_origin(struct buf *out, const struct origin *origin)
{
	if (origin->cpu < 0)
		buf_text(out, origin->pmu);
	else
		buf_printf(out, "%sCPU %d", origin->own_thread ? "one thread on " : "", origin->cpu);
	if (origin->cpu >= 0 && strcmp(origin->pmu, "cpu") != 0)
		buf_printf(out, " (%s)", origin->pmu);
	if (origin->source)
		buf_printf(out, ", from the %s source", origin->source);
	buf_char(out, '\n');
}

static void print_figure(struct buf *out, const struct heading *heading, double figure, int decimals)
{
	if (heading->decimals >= 0)
		decimals = heading->decimals;
	/* What rounds to zero has no minus sign. */
	if (fabs(figure) * pow(10, decimals) < 0.5)
		figure = 0;
	if (!isfinite(figure))
		buf_printf(out, " %*s", heading->width, "-");
	else if (heading->deviation)
		buf_printf(out, " %+*.*f%%", heading->width - 1, decimals, figure);
	else
		buf_printf(out, " %*.*f", heading->width, decimals, figure);
}

static void print_finding(struct buf *out, const struct heading *headings,
			  const struct finding *finding)
{
	size_t start;

	buf_spaces(out, 2);
	start = out->len;
	if (finding->workload)
		buf_printf(out, "%s: ", finding->workload);
	if (finding->name) {
		buf_text(out, finding->name);
		buf_spaces(out, NAME_WIDTH - (int)(out->len - start));
	}
	if (finding->grade == GRADE_NOT_CHECKED) {
		buf_printf(out, "%snot checked: ", finding->name ? " " : "");
		buf_label(out, finding->why.text, 0);
	} else {
		for (int i = 0; headings[i].key; i++)
			print_figure(out, &headings[i], finding->figures[i], finding->decimals);
		buf_printf(out, "  %s", grade_wordings[finding->grade].title);
	}
	buf_end_line(out);
}

void checked_print_table(struct buf *out, const struct checked *checked, int columns)
{
	const struct findings *findings = &checked->findings;
	const struct check *check = checked->check;
	size_t start = out->len;

	if (check == &memory_check) {
		print_memory(out, findings, columns);
		return;
	}
	/* The summary has the reason. */
	if (findings->result == RESULT_NOT_CHECKED)
		return;
	buf_printf(out, "\n%-*s", 2 + NAME_WIDTH, check->caption);
	for (const struct heading *heading = check->headings; heading->key; heading++)
		buf_printf(out, " %*s", heading->width, heading->title);
	buf_char(out, '\n');
	for (int i = 0; i < findings->nr; i++) {
		const struct finding *finding = &findings->list[i];

		if (finding->origin.pmu && (!i || !same_origin(&finding->origin, &finding[-1].origin)))
			print_origin(out, &finding->origin);
		print_finding(out, check->headings, finding);
	}
	if (columns)
		fold_lines(out, start, columns);
}

/* Such as "counts and topdown passed", after @separator; or nothing, if no check has @result. */
static void print_clause(struct buf *out, const struct checked *list, int nr, enum conclusion result,
			 const char *separator)
{
	int left = 0, done = 0;

	for (int i = 0; i < nr; i++)
		left += list[i].findings.result == result;
	for (int i = 0; i < nr; i++) {
		if (list[i].findings.result != result)
			continue;
		left--;
		buf_printf(out, "%s%s", !done++ ? separator : left ? ", " : " and ", list[i].check->key);
	}
	if (done)
		buf_printf(out, " %s", result == RESULT_FAIL ? "failed" : result_wordings[result].title);
}

void checked_print_summary(struct buf *out, const struct checked *list, int nr, enum conclusion whole,
			   int columns)
{
	size_t start = out->len;

	buf_char(out, '\n');
	for (int i = 0; i < nr; i++) {
		const struct findings *findings = &list[i].findings;
		bool in_part = findings->result == RESULT_PASS && findings_have(findings, GRADE_NOT_CHECKED);

		buf_printf(out, LABEL "%s%s: ", list[i].check->title,
			   result_wordings[findings->result].title, in_part ? " in part" : "");
		buf_label(out, findings->why.text, 0);
		buf_char(out, '\n');
	}
	if (columns)
		fold_lines(out, start, columns);

	buf_printf(out, "\n%s", result_word(whole));
	if (whole == RESULT_NOT_CHECKED) {
		buf_text(out, ": no counter could be checked");
	} else {
		print_clause(out, list, nr, whole, ": ");
		print_clause(out, list, nr, RESULT_NOT_CHECKED, "; ");
	}
	buf_char(out, '\n');
}
