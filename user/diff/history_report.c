// SPDX-License-Identifier: GPL-2.0
/* The report of three files or more: their values, and in words where the levels of those have changed. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/diff.h"
#include "diff/history.h"

#define MOST_NAMED	4

/* " (50.10 ms to 52.70 ms)" */
static void write_levels(struct buf *out, const struct point *point)
{
	const double levels[NR_SETS] = { point->reference, point->level };

	change_write_from_to(out, "", point->item, levels, point->is_gradual ? ", gradually" : "");
}

static void write_machine(struct buf *out, const struct diff *diff, int file)
{
	buf_text(out, machines_differ(&diff->sets[file - 1], &diff->sets[file]) ? ", on another machine.\n" : ".\n");
}

/* Returns how many levels begin at @file. */
static int add_changes(struct report *report, const struct trends *trends, int file, bool is_first)
{
	int nr = 0;

	for (const struct trend *trend = trends->list; trend < trends->list + trends->nr; trend++) {
		if (!trend->points[file].changed || (trend->item->redundant && !trends->diff->options->verbose))
			continue;
		if (!nr++) {
			buf_text(report_text(report), is_first ? "\nAt " : "At ");
			buf_label(report_add(report, (struct part){ .type = PART_NAME }), trends_label(trends, file), 0);
		}
		if (nr > MOST_NAMED)
			continue;
		buf_text(report_text(report), nr > 1 ? ", " : ": ");
		item_label(trend->item, &report->text);
		buf_char(&report->text, ' ');
		point_write_change(&report->text, &trend->points[file], false);
		write_levels(&report->text, &trend->points[file]);
	}
	if (nr > MOST_NAMED)
		buf_printf(&report->text, " and %d more", nr - MOST_NAMED);
	if (nr)
		write_machine(&report->text, trends->diff, file);
	return nr;
}

static void find_last_change(struct finding *finding, const struct trends *trends, bool has_changes)
{
	const struct point *points = trends->list->points;
	int nr = trends->diff->nr, file = nr - 1;
	struct buf *out = &finding->text;

	*finding = NO_FINDING;
	while (file && !points[file].changed)
		file--;
	if (!file) {
		buf_printf(out, "%s changed beyond the noise in these %d files", has_changes ? "The time has not" : "No level has", nr);
		if (trends->list->noise > 0) {
			buf_text(out, ", whose times vary by ");
			change_write_percent(out, 100 * trends->list->noise);
		}
		buf_text(out, ".\n");
		return;
	}
	finding->percent = 100 * (points[file].level / points[file].reference - 1);
	finding->confidence = file < nr - 1 ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
	buf_text(out, "Since ");
	buf_label(out, trends_label(trends, file), 0);
	buf_text(out, " it is ");
	change_write_percent(out, fabs(finding->percent));
	buf_text(out, finding->percent > 0 ? " slower" : " faster");
	write_levels(out, &points[file]);
	write_machine(out, trends->diff, file);
}

int diff_history(struct diff *diff)
{
	int nr_gates = diff->options->gates.nr, nr_changes = 0, status;
	struct comparison *comparisons = xcalloc(nr_gates, sizeof(*comparisons));
	struct baseline *baselines = xcalloc(nr_gates, sizeof(*baselines));
	struct report report = {};
	struct finding finding;
	struct trends trends;
	struct table table;

	warn_unlike(diff);
	trends_init(&trends, diff);
	history_mark(&trends);
	for (int i = 0; i < nr_gates; i++)
		history_judge(&comparisons[i], &baselines[i], &trends, &diff->gates[i]);
	report_trends(&report, &table, &trends);
	for (int file = 1; file < diff->nr; file++)
		nr_changes += add_changes(&report, &trends, file, !nr_changes);
	find_last_change(&finding, &trends, nr_changes);
	status = diff_conclude(diff, &report, comparisons, nr_gates, &finding);
	for (int i = 0; i < nr_gates; i++) {
		comparison_free(&comparisons[i]);
		baseline_free(&baselines[i]);
	}
	free(baselines);
	free(comparisons);
	table_free(&table);
	trends_free(&trends);
	return status;
}
