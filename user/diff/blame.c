// SPDX-License-Identifier: GPL-2.0
/* Naming the functions that account for a change. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/functions.h"

#define MOST		0.5
#define NEARLY_ALL	0.95
#define MOST_NAMED	3
/* Of the change, for any function but the first. */
#define LEAST_SHARE	0.1
/*
 * No runs are spent on the functions behind a change of the time that is surely less than this. Two
 * copies of one binary can differ by 3%.
 */
#define WORTH_NAMING	0.04

/* A function that has changed beyond the noise, or several that have handed their time to each other. */
struct suspect {
	const struct pair **pairs;	/* from that with the most in the new build */
	int nr;
	struct mean means[NR_SETS];	/* of them all */
	bool is_cleared;
};

struct suspects {
	struct suspect *list;
	int nr;
};

static double delta_of(const struct suspect *suspect)
{
	return suspect->means[NEW].value - suspect->means[OLD].value;
}

static bool has_changed(const struct comparison *comparison, const struct suspect *suspect, double part)
{
	return bounds_leave_out_zero(shift_bounds(&suspect->means[OLD], &suspect->means[NEW], comparison->alternated,
						  part * comparison->functions->tail));
}

static bool is_in_one_build(const struct suspect *suspect)
{
	const struct function *function = pair_item(*suspect->pairs)->function;

	return suspect->nr == 1 && (!function->entries[OLD] || !function->entries[NEW]);
}

static int by_size(const void *a, const void *b)
{
	return compare_results(delta_of(a), delta_of(b));
}

static int by_new_value(const void *a, const void *b)
{
	return compare_results((*(const struct pair **)a)->values[NEW], (*(const struct pair **)b)->values[NEW]);
}

static void add_pair(struct suspect *suspect, const struct pair *pair)
{
	suspect->pairs = xgrow(suspect->pairs, suspect->nr, sizeof(const struct pair *));
	suspect->pairs[suspect->nr++] = pair;
	qsort(suspect->pairs, suspect->nr, sizeof(const struct pair *), by_new_value);
}

static void merge(struct suspect *into, struct suspect *from)
{
	for (int set = OLD; set < NR_SETS; set++) {
		struct mean sum = into->means[set];

		for (int run = 0; run < sum.runs; run++)
			sum.series[run] += from->means[set].series[run];
		into->means[set] = mean_of_samples(sum.series, sum.runs, hypot(sum.least_error, from->means[set].least_error));
		mean_free(&sum);
	}
	add_pair(into, *from->pairs);
	from->is_cleared = true;
}

/*
 * A function that only one build has may have been renamed, replaced or, where no debug information
 * tells, inlined. Another has then changed the other way by much the same, and only the rest is a change.
 */
static void offset(struct suspects *suspects)
{
	struct suspect *end = suspects->list + suspects->nr;

	for (struct suspect *one = suspects->list; one < end; one++) {
		struct suspect *best = NULL;
		double delta = delta_of(one);

		if (!is_in_one_build(one))
			continue;
		for (struct suspect *other = suspects->list; other < end; other++)
			if (!other->is_cleared && -delta_of(other) / delta >= MOST &&
			    (!best || fabs(delta_of(other) + delta) < fabs(delta_of(best) + delta)))
				best = other;
		if (best)
			merge(best, one);
	}
}

/* From the largest change. One of less than LEAST_CHANGE of the whole is none to speak of. */
static struct suspects find_suspects(const struct comparison *comparison, double part)
{
	struct suspects suspects = { .list = xcalloc(comparison->functions->nr, sizeof(struct suspect)) };

	for (const struct pair *pair = comparison->pairs; pair < comparison->pairs + comparison->nr_pairs; pair++) {
		const struct function *function = pair_item(pair)->function;
		struct suspect *suspect = &suspects.list[suspects.nr];

		if (!function || function->is_rare || !pair_is_significant(pair) || pair_is_doubtful(pair))
			continue;
		add_pair(suspect, pair);
		for (int set = OLD; set < NR_SETS; set++)
			suspect->means[set] = mean_transformed(&pair->items[set]->mean, 1, 0);
		suspects.nr++;
	}
	qsort(suspects.list, suspects.nr, sizeof(struct suspect), by_size);
	offset(&suspects);
	for (struct suspect *suspect = suspects.list; suspect < suspects.list + suspects.nr; suspect++)
		suspect->is_cleared |= fabs(delta_of(suspect)) < LEAST_CHANGE * comparison->functions->totals[OLD] / 100 ||
				       !has_changed(comparison, suspect, part);
	qsort(suspects.list, suspects.nr, sizeof(struct suspect), by_size);
	return suspects;
}

static void suspects_free(struct suspects *suspects)
{
	for (int i = 0; i < suspects->nr; i++) {
		for (int set = OLD; set < NR_SETS; set++)
			mean_free(&suspects->list[i].means[set]);
		free(suspects->list[i].pairs);
	}
	free(suspects->list);
}

/* How far it has changed in the @direction, if it is to blame for that; else 0. */
static double gain_of(const struct suspect *suspect, double direction)
{
	return suspect->is_cleared ? 0 : fmax(copysign(1, direction) * delta_of(suspect), 0);
}

static double gain_of_all(const struct suspects *suspects, double direction)
{
	double sum = 0;

	for (int i = 0; i < suspects->nr; i++)
		sum += gain_of(&suspects->list[i], direction);
	return sum;
}

/* Code without a symbol has only its object to go by. */
static void write_name(struct buf *out, const struct pair *pair)
{
	const struct item *item = pair_item(pair);

	buf_label(out, strcmp(item->name, UNKNOWN_SYMBOL) ? item->name : item->title, 0);
}

/* Nothing tells which of several it is: "f() and g() together". */
static void write_names(struct buf *out, const struct suspect *suspect)
{
	for (int i = 0; i < MIN(suspect->nr, MOST_NAMED); i++) {
		buf_text(out, !i ? "" : i < suspect->nr - 1 ? ", " : " and ");
		write_name(out, suspect->pairs[i]);
	}
	if (suspect->nr > MOST_NAMED)
		buf_printf(out, " and %d more", suspect->nr - MOST_NAMED);
	buf_text(out, suspect->nr > 1 ? " together" : "");
}

/* "f(), x.c:12", which is added to the locations of the finding. */
static void write_place(struct finding *finding, const struct comparison *comparison, const struct suspect *suspect,
			double percent)
{
	const struct function *function = pair_item(*suspect->pairs)->function;
	const struct profile_entry *entry = function_entry(function);
	struct location *at = &finding->where.list[finding->where.nr++];
	const struct sample_column *column = comparison->functions->sampled[NEW].view.columns;
	struct buf *out = &finding->text;

	*at = (struct location){ .symbol = entry->symbol, .object = entry->object, .percent = percent,
				 .samples = entry->samples };
	finding->where.event = column->name;
	finding->where.samples = column->total.samples;
	if (suspect->nr == 1)
		function_locate(at, comparison->functions, comparison->sets, function, delta_of(suspect) > 0);
	if (at->inlined) {
		buf_label(out, at->inlined, 0);
		buf_text(out, "(), inlined in ");
	}
	write_names(out, suspect);
	if (at->line) {
		buf_text(out, ", ");
		buf_label(out, basename(at->path), 0);
		buf_printf(out, ":%u", at->line);
	}
}

static void write_shares(struct finding *finding, const struct comparison *comparison, const struct suspects *suspects,
			 double change)
{
	double whole = fmax(fabs(change), gain_of_all(suspects, change));
	struct buf *out = &finding->text;

	for (int i = 0; i < suspects->nr && finding->where.nr < MOST_NAMED; i++) {
		double share = gain_of(&suspects->list[i], change) / whole;

		if (share <= (finding->where.nr ? LEAST_SHARE : 0))
			continue;
		if (share >= NEARLY_ALL)
			buf_text(out, " Nearly all of that is in ");
		else
			buf_printf(out, finding->where.nr ? "; %.0f%% in " : " %.0f%% of that is in ", 100 * share);
		write_place(finding, comparison, &suspects->list[i], 100 * share);
	}
	buf_text(out, finding->where.nr ? "." : " No function has changed beyond the noise to account for that.");
}

/* Where the time tells of no change, or the event tells no time: the largest rise, or else fall. */
static void write_largest(struct finding *finding, const struct comparison *comparison, const struct suspects *suspects)
{
	double direction = gain_of_all(suspects, 1) > 0 ? 1 : -1;
	const struct suspect *suspect = suspects->list;
	struct buf *out = &finding->text;

	if (gain_of_all(suspects, direction) <= 0)
		return;
	while (gain_of(suspect, direction) <= 0)
		suspect++;
	buf_printf(out, " The largest %s is in ", direction > 0 ? "rise" : "fall");
	write_place(finding, comparison, suspect, 100 * gain_of(suspect, direction) / gain_of_all(suspects, direction));
	for (int set = OLD; set < NR_SETS; set++) {
		buf_text(out, set == OLD ? ", from " : " to ");
		change_write_amount(out, pair_item(*suspect->pairs), suspect->means[set].value, USUAL_DIGITS);
	}
	if (!*pair_item(*suspect->pairs)->unit) {
		buf_char(out, ' ');
		buf_label(out, finding->where.event, 0);
	}
	buf_char(out, '.');
}

void functions_blame(struct finding *finding, const struct comparison *comparison, double seconds)
{
	struct suspects suspects = find_suspects(comparison, 1);
	double change = seconds * comparison->functions->per_second;

	if (fabs(change) > 0)
		write_shares(finding, comparison, &suspects, change);
	else
		write_largest(finding, comparison, &suspects);
	suspects_free(&suspects);
}

/* Either some account for most of the change, or each is known too well to hide half of it. */
bool functions_are_settled(const struct comparison *comparison, double part)
{
	const struct pair *elapsed = pair_of_elapsed(comparison);
	const struct functions *functions = comparison->functions;
	double change = functions->totals[OLD] * elapsed->delta / elapsed->values[OLD], widest = 0;
	struct suspects suspects;
	bool are_named;

	if (!pair_is_significant(elapsed) || isnan(functions->per_second) ||
	    fmax(elapsed->bounds.high, -elapsed->bounds.low) < WORTH_NAMING * elapsed->values[OLD])
		return true;
	suspects = find_suspects(comparison, part);
	are_named = gain_of_all(&suspects, change) >= MOST * fabs(change);
	suspects_free(&suspects);
	for (const struct pair *pair = comparison->pairs; pair < comparison->pairs + comparison->nr_pairs; pair++)
		widest = pair_item(pair)->function ? fmax(widest, bounds_margin(pair->bounds)) : widest;
	return are_named || 2 * widest <= MOST * fmax(fabs(change), fabs(elapsed->delta) * functions->per_second);
}
