// SPDX-License-Identifier: GPL-2.0
/* How the report of any diff ends: its gates, its warnings and its finding, and then its exit status. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/diff.h"

#define MAX_DIGITS	12

/* Show as many digits as it takes to see on which side of the limit the value is. */
static void write_against_limit(struct buf *out, const struct gate_result *result)
{
	const struct item *item = result->pair->items[NEW];
	bool past = gate_trips(result->gate, result->values[OLD], result->values[NEW]);
	struct buf value = {}, limit = {};
	int digits = USUAL_DIGITS;

	do {
		value.len = 0;
		limit.len = 0;
		change_write_amount(&value, item, result->values[NEW], digits);
		change_write_amount(&limit, item, result->limit, digits);
	} while (past && !strcmp(buf_string(&value), buf_string(&limit)) && ++digits <= MAX_DIGITS);
	buf_printf(out, "%s against a limit of %s", buf_string(&value), buf_string(&limit));
	buf_free(&limit);
	buf_free(&value);
}

static void add_sentence(struct report *report, const struct gate_result *result)
{
	static const char *const words[] = { "passed", "is undecided", "tripped", "cannot be judged" };
	struct buf *out = result->status == GATE_PASSED ? report_text(report) :
							  report_finding(report, "gate");
	struct buf label = {};

	buf_text(out, "Gate '");
	buf_label(out, result->gate->text, 0);
	buf_printf(out, "' %s", words[result->status]);
	if (result->pair)
		pair_label(result->pair, &label);
	if (result->pair && strcmp(buf_string(&label), result->gate->name) != 0)
		buf_printf(out, " on %s", buf_string(&label));
	buf_text(out, result->subject ? " for " : "");
	buf_label(out, result->subject ?: "", 0);
	buf_text(out, ": ");
	if (result->pair && result->status != GATE_ERROR) {
		write_against_limit(out, result);
		buf_text(out, *result->why.text ? "; " : "");
	}
	buf_label(out, result->why.text, 0);
	buf_text(out, out->data[out->len - 1] == '?' ? "\n" : ".\n");
	buf_free(&label);
}

static void add_gate(struct table *table, const struct style *style, const struct gate_result *result)
{
	static const char *const words[] = { "passed", "undecided", "tripped", "error" };
	const struct item *item = result->pair ? pair_item(result->pair) : NULL;
	double old = result->values[OLD], new = result->values[NEW];
	const struct gate *gate = result->gate;
	int decimals = item ? item->decimals : 2;
	struct buf label = {};

	/* Show as many digits as it takes to see on which side of the limit the value is. */
	while (decimals < 9 && gate_trips(gate, old, new) &&
	       fabs(new - result->limit) * pow(10, decimals) < 1)
		decimals++;
	if (item)
		pair_label(result->pair, &label);
	table_put(table, cell_text(gate->text));
	table_put(table, item ? take_cell(table, &label) : cell_text(gate->name));
	table_put(table, cell_text(item ? item->name : gate->name));
	table_put(table, value_cell(style, old, decimals, 0));
	table_put(table, value_cell(style, new, decimals, 0));
	table_put(table, value_cell(style, result->limit, decimals, 0));
	table_put(table, cell_text(result->subject));
	table_put(table, cell_text(words[result->status]));
	table_put(table, cell_text(result->why.text));
	table_put(table, cell_text("gate"));
	table_put(table, cell_text(item ? item->pmu : ""));
	table_put(table, cell_text(item ? item->cgroup : ""));
	table_put(table, cell_text(result->subject ?: ""));
}

static void report_gates(struct report *report, struct table *table, const struct style *style,
			 const struct diff *diff, const struct comparison *comparisons, int nr)
{
	const struct column columns[] = {
		TEXT_COLUMN("Gate", "gate"),
		TEXT_COLUMN("Name", NULL),
		TEXT_COLUMN(NULL, "name"),
		NUMBER_COLUMN("Baseline", "old"),
		NUMBER_COLUMN("New", "new"),
		NUMBER_COLUMN("Limit", "limit"),
		TEXT_COLUMN(diff->nr > NR_SETS ? "For" : NULL, NULL),
		TEXT_COLUMN("Result", "result"),
		TEXT_COLUMN("", "reason"),
		TEXT_COLUMN(NULL, "kind"),
		TEXT_COLUMN(NULL, "pmu"),
		TEXT_COLUMN(NULL, cgroup_key(diff->sets, diff->nr)),
		TEXT_COLUMN(NULL, diff->nr > NR_SETS ? "compared" : NULL),
	};

	table->headings = HEADINGS_ALWAYS;
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < nr; i++)
		for (int j = 0; j < comparisons[i].nr_results; j++)
			add_gate(table, style, &comparisons[i].results[j]);
	report_table(report, table);
}

/* A CSV file has one header, so its gates go to standard error as text. */
static void print_gates_as_text(const struct diff *diff, const struct comparison *comparisons, int nr)
{
	struct table table = {};
	struct style text = {};
	struct renderer *renderer = printer_for(&text, STDERR_FILENO);
	struct report report = {};

	report_gates(&report, &table, &text, diff, comparisons, nr);
	if (renderer)
		report_render(&report, renderer);
	renderer_close(renderer);
	report_free(&report);
	table_free(&table);
}

/* Those who read a pull request do not see standard error. */
static void add_warnings(struct report *report, const struct names *warnings)
{
	for (int i = 0; i < warnings->nr; i++) {
		buf_text(report_text(report), "Warning: ");
		buf_label(&report->text, warnings->list[i], 0);
		buf_text(&report->text, ".\n");
	}
}

static int exit_status(const struct comparison *comparisons, int nr)
{
	static const int statuses[] = {
		[GATE_PASSED] = EXIT_SUCCESS, [GATE_UNDECIDED] = EXIT_UNDECIDED, [GATE_TRIPPED] = EXIT_GATE,
		[GATE_ERROR] = EXIT_FAILURE,
	};
	enum gate_status worst = GATE_PASSED;

	for (int i = 0; i < nr; i++)
		for (int j = 0; j < comparisons[i].nr_results; j++)
			worst = MAX(worst, comparisons[i].results[j].status);
	/* A terminal has just been told so. */
	if (worst == GATE_ERROR && !isatty(STDOUT_FILENO))
		note("a gate cannot be judged on these files");
	if (worst == GATE_UNDECIDED && !isatty(STDOUT_FILENO))
		note("a gate is undecided, as the runs are too few for their noise");
	return statuses[worst];
}

int diff_conclude(const struct diff *diff, struct report *report, const struct comparison *comparisons, int nr,
		  struct finding *finding)
{
	const struct style *style = &diff->options->style;
	bool has_gates = diff->options->gates.nr;
	struct table gates = {}, cause = {};
	int status;

	buf_text(report_text(report), has_gates ? "\n" : "");
	if (wants_summary(diff->options)) {
		for (int i = 0; i < nr; i++)
			for (int j = 0; j < comparisons[i].nr_results; j++)
				add_sentence(report, &comparisons[i].results[j]);
	} else if (has_gates && !style->separator) {
		report_gates(report, &gates, style, diff, comparisons, nr);
	}
	if (style->syntax == &markdown_syntax)
		add_warnings(report, &diff->warnings);
	buf_char(report_text(report), '\n');
	finding_report(report, finding);
	if (style_is_json(style)) {
		finding_add_columns(&cause);
		finding_add_record(&cause, finding);
		report_table(report, &cause);
	}
	status = print_report(style, report);
	if (has_gates && style->separator)
		print_gates_as_text(diff, comparisons, nr);
	finding_free(finding);
	table_free(&cause);
	table_free(&gates);
	return status ? EXIT_FAILURE : exit_status(comparisons, nr);
}
