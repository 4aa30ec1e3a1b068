// SPDX-License-Identifier: GPL-2.0
/* Three commands or more, from the fastest. Any two may be compared, so all pairs share the risk. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/diff.h"
#include "diff/trends.h"

static int by_time(const void *a, const void *b, void *sets)
{
	int x = *(const int *)a, y = *(const int *)b;

	return compare_doubles(&((struct dataset *)sets)[x].items->mean.value,
			       &((struct dataset *)sets)[y].items->mean.value) ?: x - y;
}

int *ranking_order(const struct diff *diff)
{
	int *order = xcalloc(diff->nr, sizeof(*order));

	for (int i = 0; i < diff->nr; i++)
		order[i] = i;
	qsort_r(order, diff->nr, sizeof(*order), by_time, diff->sets);
	return order;
}

/* It has no items unless both points are sound. */
static struct pair compare_points(const struct trends *trends, const struct trend *trend, int old, int new)
{
	const struct diff *diff = trends->diff;
	struct pair pair = { .values = { NAN, NAN }, .bounds = { NAN, NAN } };
	struct comparison comparison;

	if (!trend->points[old].is_sound || !trend->points[new].is_sound)
		return pair;
	comparison_init(&comparison, diff->options, &diff->sets[old], &diff->sets[new], ranking_nr_pairs(diff));
	comparison.significant = true;
	pair.items[OLD] = trend->points[old].item;
	pair.items[NEW] = trend->points[new].item;
	pair_compute(&pair, &comparison, comparison.tail);
	return pair;
}

/* A point is held against the fastest command's, and has changed if it differs from the first of its level. */
static void rank_trend(struct trends *trends, struct trend *trend)
{
	int fastest = *trends->order;

	for (int place = 0, first = 0; place < trends->diff->nr; place++) {
		int file = trends->order[place];
		struct pair pair = compare_points(trends, trend, trends->order[first], file);
		struct point *point = &trend->points[file];

		point->changed = pair.items[OLD] && change_is_real(&pair);
		first = point->changed ? place : first;
		point->level = point->value;
		point->reference = trend->points[fastest].value;
		if (place)
			point->bounds = compare_points(trends, trend, fastest, file).bounds;
		if (trend == trends->list)
			trends->ranks[file] = first + 1;
	}
}

static void write_command(struct buf *out, const struct trends *trends, int place)
{
	buf_char(out, '\'');
	buf_label(out, trends_label(trends, trends->order[place]), 0);
	buf_char(out, '\'');
}

static void find_fastest(struct finding *finding, const struct trends *trends)
{
	const struct diff *diff = trends->diff;
	struct buf *out = &finding->text;
	const struct point *next;
	struct reason why;
	int nr = 1;

	*finding = NO_FINDING;
	for (int i = 0; i < diff->nr; i++) {
		if (!dataset_is_sound(&diff->sets[i], &why)) {
			buf_text(out, "No verdict: ");
			buf_label(out, why.text, 0);
			buf_text(out, ".\n");
			return;
		}
	}
	while (nr < diff->nr && trends->ranks[trends->order[nr]] == 1)
		nr++;
	for (int place = 0; nr < diff->nr && place < nr; place++) {
		buf_text(out, !place ? "" : place < nr - 1 ? ", " : " and ");
		write_command(out, trends, place);
	}
	buf_text(out, nr == diff->nr ? "No command is faster than another beyond the noise" :
		      nr > 1 ? " are the fastest, within the noise" : " is the fastest");
	buf_printf(out, ", in %d run%s each.", diff->sets->runs, diff->sets->runs > 1 ? "s" : "");
	if (nr < diff->nr) {
		next = &trends->list->points[trends->order[nr]];
		finding->percent = 100 * (next->level / next->reference - 1);
		finding->confidence = isnan(next->bounds.low) ? CONFIDENCE_LOW : CONFIDENCE_HIGH;
		buf_text(out, " Next is ");
		write_command(out, trends, nr);
		buf_text(out, ", which is ");
		change_write_percent(out, finding->percent);
		buf_text(out, " slower");
		if (isnan(next->bounds.low))
			buf_printf(out, "; it takes %d runs of each to tell that from noise", LEAST_RUNS);
		buf_char(out, '.');
	}
	buf_char(out, '\n');
}

/* Gates hold each command against the first that was named. */
static void judge_against_first(const struct trends *trends, struct comparison *comparison, int file)
{
	const struct diff *diff = trends->diff;

	comparison_init(comparison, diff->options, diff->sets, &diff->sets[file], diff->nr - 1);
	pair_up(comparison);
	gates_judge(comparison, diff->gates, diff->options->gates.nr);
	for (int i = 0; i < comparison->nr_results; i++)
		comparison->results[i].subject = xasprintf("'%s' against '%s'", trends_label(trends, file),
							   trends_label(trends, 0));
}

int diff_ranking(struct diff *diff)
{
	struct comparison *comparisons = xcalloc(diff->nr - 1, sizeof(*comparisons));
	struct report report = {};
	struct finding finding;
	struct trends trends;
	struct table table;
	int status;

	warn_disturbed(diff);
	trends_init(&trends, diff);
	trends.order = ranking_order(diff);
	trends.ranks = xcalloc(diff->nr, sizeof(*trends.ranks));
	for (int i = 0; i < trends.nr; i++)
		rank_trend(&trends, &trends.list[i]);
	for (int i = 1; i < diff->nr; i++)
		judge_against_first(&trends, &comparisons[i - 1], i);
	report_trends(&report, &table, &trends);
	find_fastest(&finding, &trends);
	status = diff_conclude(diff, &report, comparisons, diff->nr - 1, &finding);
	for (int i = 1; i < diff->nr; i++)
		comparison_free(&comparisons[i - 1]);
	free(comparisons);
	table_free(&table);
	trends_free(&trends);
	return status;
}
