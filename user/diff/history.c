// SPDX-License-Identifier: GPL-2.0
/* Noise mostly grows with a value, so levels are those of the logarithms wherever there are any. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/diff.h"
#include "diff/history.h"
#include "diff/levels.h"

/* Between a few files of one machine, as a part of the value. */
#define USUAL_NOISE	0.02
/* User and system time are split by ticks, and memory is counted in batches. */
#define TICK_SECONDS	0.004
#define BATCH_MIB	0.125

/* The sound points of a trend. */
struct sequence {
	int *files;
	double *values;
	int nr;
	bool is_log;
	struct levels levels;
};

static double value_of(const struct sequence *sequence, double value)
{
	return sequence->is_log ? exp(value) : value;
}

/* A value that moves in whole steps may stay the same for many files, and yet a step is no change. */
static double resolution(const struct item *item, double value, int runs)
{
	if (item->kind == ITEM_CPU_TIME)
		return TICK_SECONDS / sqrt(MAX(runs, 1));
	if (item->kind == ITEM_SIZE)
		return BATCH_MIB;
	return item->whole ? sqrt(fmax(value, 1)) : 0;
}

static double median(double *values, int nr)
{
	qsort(values, nr, sizeof(*values), compare_doubles);
	return nr ? values[nr / 2] : 0;
}

/* What its files tell of their own noise, and what its kind of item does. */
static void describe_noise(struct sequence *sequence, const struct trend *trend)
{
	double *errors = xcalloc(sequence->nr, sizeof(*errors)), *sizes = xcalloc(sequence->nr, sizeof(*sizes));
	const struct item *item = trend->points[sequence->files[sequence->nr - 1]].item;
	struct levels *levels = &sequence->levels;
	double usual, unit;
	int nr = 0;

	for (int i = 0; i < sequence->nr; i++) {
		const struct point *point = &trend->points[sequence->files[i]];

		sizes[i] = fabs(point->value);
		if (mean_can_be_tested(&point->item->mean)) {
			errors[nr++] = point->item->mean.error / (sequence->is_log ? point->value : 1);
			levels->own_freedom += point->item->mean.runs - 1;
		}
	}
	usual = median(sizes, sequence->nr);
	unit = sequence->is_log ? 1 : item->is_percent ? 100 : usual;
	levels->own_noise = median(errors, nr);
	levels->least_noise = resolution(item, usual, item->mean.runs) / (sequence->is_log ? usual : 1);
	levels->usual_noise = USUAL_NOISE * unit;
	levels->least_step = LEAST_CHANGE * unit / 100;
	free(sizes);
	free(errors);
}

/* With @wanted, only of those files. Returns whether it has any point. sequence_free() is due either way. */
static bool sequence_init(struct sequence *sequence, const struct trend *trend, int nr_files, const bool *wanted)
{
	*sequence = (struct sequence){
		.files = xcalloc(nr_files, sizeof(int)),
		.values = xcalloc(nr_files, sizeof(double)),
		.is_log = !trend->item->is_percent,
	};
	for (int file = 0; file < nr_files; file++) {
		if (!trend->points[file].is_sound || (wanted && !wanted[file]))
			continue;
		sequence->files[sequence->nr] = file;
		sequence->values[sequence->nr++] = trend->points[file].value;
		sequence->is_log &= trend->points[file].value > 0;
	}
	for (int i = 0; sequence->is_log && i < sequence->nr; i++)
		sequence->values[i] = log(sequence->values[i]);
	if (sequence->nr)
		describe_noise(sequence, trend);
	return sequence->nr;
}

static void sequence_free(struct sequence *sequence)
{
	levels_free(&sequence->levels);
	free(sequence->values);
	free(sequence->files);
}

static void mark_levels(struct trend *trend, const struct sequence *sequence)
{
	const struct levels *levels = &sequence->levels;

	trend->noise = sequence->is_log ? levels->noise : 0;
	for (const struct level *level = levels->list; level < levels->list + levels->nr; level++) {
		for (int i = level->first; i < level->end; i++) {
			struct point *point = &trend->points[sequence->files[i]];

			point->level = value_of(sequence, level->mean);
			point->is_outlier = levels->is_outlier[i];
			point->changed = i && i == level->first;
			point->is_gradual = level->is_gradual;
			point->reference = point->changed ? value_of(sequence, level[-1].mean) : NAN;
		}
	}
}

/* A mark in any trend would be a false alarm, so those that vary share that risk (Bonferroni). */
void history_mark(struct trends *trends)
{
	int nr_files = trends->diff->nr, nr_varying = 0;

	for (const struct trend *trend = trends->list; trend < trends->list + trends->nr; trend++) {
		bool varies = false;

		for (int i = 1; trend->is_shown && i < nr_files; i++)
			varies |= trend->points[i].value != trend->points->value;
		nr_varying += varies;
	}
	for (struct trend *trend = trends->list; trend < trends->list + trends->nr; trend++) {
		struct sequence sequence;

		if (!trend->is_shown)
			continue;
		if (sequence_init(&sequence, trend, nr_files, NULL)) {
			levels_find(&sequence.levels, sequence.values, sequence.nr, USUAL_TAIL / MAX(nr_varying, 1));
			mark_levels(trend, &sequence);
		}
		sequence_free(&sequence);
	}
}

/* Of a value at @base, in the unit of the sequence. */
static double half_the_limit(const struct sequence *sequence, const struct gate *gate, double base)
{
	double value = value_of(sequence, base), half = fabs(gate_limit(gate, value) - value) / 2;

	return sequence->is_log ? log1p(half / value) : half;
}

/*
 * The baseline moves to any level that is better, and to one that came in a clear step, which was there to
 * be seen. It stays through slopes and small steps, so those add up. The last value is in none.
 */
static struct level find_baseline(const struct sequence *sequence, const struct gate *gate)
{
	const struct levels *levels = &sequence->levels;
	struct level base = *levels->list;
	int last = sequence->nr - 1;

	for (const struct level *level = levels->list + 1; level < levels->list + levels->nr && level->first < last; level++)
		if ((level->mean < base.mean) == gate->above ||
		    (!level->is_gradual && fabs(level->mean - level[-1].mean) > half_the_limit(sequence, gate, level[-1].mean)))
			base = *level;
	if (base.end > last) {
		base.mean += (base.mean - sequence->values[last]) / (last - base.first);
		base.end = last;
	}
	return base;
}

/* The noise of the mean of so many @files takes the place of that of its runs. */
static void set_level(struct item *item, const struct sequence *sequence, double value, int files)
{
	double error = sequence->levels.noise * (sequence->is_log ? value : 1) / sqrt(files);

	item->mean = mean_as_printed(value, error, MAX((int)sequence->levels.freedom + 1, LEAST_RUNS));
}

/* Returns what it is of, to be freed; or NULL if there is no level before the last file, or that is unsound. */
static char *set_baseline(struct item *old, struct item *new, const struct trends *trends, const struct trend *trend,
			  const struct gate *gate, const bool *wanted)
{
	int last = trends->diff->nr - 1;
	struct sequence sequence;
	char *subject = NULL;
	struct level base;

	if (sequence_init(&sequence, trend, last + 1, wanted) && sequence.nr > 1 && trend->points[last].is_sound) {
		sequence.levels.least_step = fmin(sequence.levels.least_step, half_the_limit(&sequence, gate, *sequence.values));
		levels_find(&sequence.levels, sequence.values, sequence.nr, USUAL_TAIL);
		base = find_baseline(&sequence, gate);
		*old = *trend->points[sequence.files[base.first]].item;
		old->value = value_of(&sequence, base.mean);
		set_level(old, &sequence, old->value, base.end - base.first);
		set_level(new, &sequence, trend->points[last].value, 1);
		subject = xasprintf(base.end - base.first > 1 ? "%s against the level from %s to %s" : "%s against %s",
				    trends_label(trends, last), trends_label(trends, sequence.files[base.first]),
				    trends_label(trends, sequence.files[base.end - 1]));
	}
	sequence_free(&sequence);
	return subject;
}

/* A new array of the files from the last one's machine, or NULL if it is the first from there. */
static bool *find_same_machine(const struct diff *diff)
{
	bool *same = xcalloc(diff->nr, sizeof(*same));
	int nr = 0;

	for (int i = 0; i < diff->nr; i++) {
		same[i] = !machines_differ(&diff->sets[i], &diff->sets[diff->nr - 1]);
		nr += same[i];
	}
	if (nr > 1)
		return same;
	free(same);
	return NULL;
}

/* It stands for all the files before the last: the latest that is sound, if there is one. */
static const struct dataset *find_earlier(const struct diff *diff)
{
	const struct dataset *set = &diff->sets[diff->nr - 2];
	struct reason why;

	while (set > diff->sets && !dataset_is_sound(set, &why))
		set--;
	return set;
}

void history_judge(struct comparison *comparison, struct baseline *baseline, const struct trends *trends,
		   const struct gate *gate)
{
	const struct diff *diff = trends->diff;
	const struct dataset *earlier = find_earlier(diff);
	char **subjects = xcalloc(trends->nr, sizeof(*subjects));
	bool *wanted = find_same_machine(diff);

	comparison_init(comparison, diff->options, earlier, &diff->sets[diff->nr - 1], diff->options->gates.nr);
	comparison->of_levels = true;
	comparison->alternated = false;
	comparison->pairs = xcalloc(trends->nr, sizeof(struct pair));
	for (int set = OLD; set < NR_SETS; set++)
		baseline->items[set] = xcalloc(trends->nr, sizeof(struct item));
	for (int i = 0; i < trends->nr; i++) {
		const struct trend *trend = &trends->list[i];
		const struct item *last = trend->points[diff->nr - 1].item;
		struct pair *pair = &comparison->pairs[comparison->nr_pairs];

		*pair = (struct pair){ .items = { trend->points[earlier - diff->sets].item, last }, .rank = i };
		if (item_is(last, gate->name)) {
			baseline->items[NEW][i] = *last;
			subjects[i] = set_baseline(&baseline->items[OLD][i], &baseline->items[NEW][i], trends, trend, gate, wanted);
		}
		for (int set = OLD; subjects[i] && set < NR_SETS; set++)
			pair->items[set] = &baseline->items[set][i];
		pair_compute(pair, comparison, comparison->tail);
		comparison->nr_pairs += pair->items[OLD] || pair->items[NEW];
	}
	gates_judge(comparison, gate, 1);
	for (struct gate_result *result = comparison->results; result < comparison->results + comparison->nr_results; result++)
		result->subject = xstrdup((result->pair && gate->kind != GATE_VALUE ? subjects[result->pair->rank] : NULL) ?:
					  trends_label(trends, diff->nr - 1));
	for (int i = 0; i < trends->nr; i++)
		free(subjects[i]);
	free(subjects);
	free(wanted);
}

void baseline_free(struct baseline *baseline)
{
	for (int set = OLD; set < NR_SETS; set++)
		free(baseline->items[set]);
}
