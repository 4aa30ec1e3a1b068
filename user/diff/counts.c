// SPDX-License-Identifier: GPL-2.0
/* Comparing the totals and metrics of two runs. */
#include <stdlib.h>
#include <unistd.h>

#include "diff/digest.h"
#include "diff/full.h"
#include "util/stream.h"

/* A shell's start is worth a note if it is more than this part of the shorter run. */
#define NOTABLE_SHELL	0.01

static int by_result(const void *a, const void *b, void *ratio)
{
	const struct pair *x = a, *y = b;
	int order = *(bool *)ratio ? compare_results(x->ratio, y->ratio) :
				     compare_results(x->delta, y->delta);

	return order ?: x->rank - y->rank;
}

static bool has_row(const char *id, const struct pair *pairs, int nr)
{
	for (int i = 0; i < nr; i++)
		if (pair_item(&pairs[i])->asked && item_is(pair_item(&pairs[i]), id))
			return true;
	note("neither file gives the metric %s", id);
	return false;
}

static bool has_all_asked(const struct metric_choice *choice, const struct pair *pairs, int nr)
{
	bool all = true;

	for (int i = 0; all && i < choice->selected.nr; i++)
		all = has_row(choice->selected.list[i], pairs, nr);
	for (int i = 0; all && i < choice->defined.nr; i++)
		all = has_row(choice->defined.list[i].id, pairs, nr);
	return all;
}

static void note_shell(const struct comparison *comparison)
{
	double shorter = fmin(comparison->sides[OLD].items->value, comparison->sides[NEW].items->value);
	double shell = comparison->options->shell_time;

	if (shell > NOTABLE_SHELL * shorter)
		note("both times include about %.1f ms for starting a shell; commands of plain words need none",
		     1000 * shell);
}

static int judge_and_print(const struct comparison *comparison)
{
	const struct diff_options *options = comparison->options;
	int columns = table_is_text(&options->style) && !options->markdown ?
		      terminal_columns(STDOUT_FILENO) : 0;
	struct rulings rulings = gates_judge(comparison);
	int err = 0;

	if (columns || options->markdown)
		digest_print(comparison, &rulings, columns);
	else
		err = full_print(comparison, &rulings);
	free(rulings.list);
	/* A terminal has just been told so, in words. */
	if (!err && rulings.worst == FINDING_ERROR && !columns)
		note("a gate cannot be judged on these files");
	if (err || rulings.worst == FINDING_ERROR)
		return EXIT_FAILURE;
	return rulings.worst == FINDING_TRIPPED ? EXIT_GATE : EXIT_SUCCESS;
}

int diff_counts(const struct diff_options *options, struct input inputs[NR_SIDES])
{
	struct comparison comparison = { .options = options };
	struct side *sides = comparison.sides;
	bool ratio = options->ratio;
	int status;

	status = -(side_load(&sides[OLD], &inputs[OLD], &options->selection) ?:
		   side_load(&sides[NEW], &inputs[NEW], &options->selection));
	if (status)
		goto free_sides;
	side_warn_unlike(&sides[OLD], &sides[NEW], options->experiment);
	note_shell(&comparison);
	pair_up(&comparison);
	if (options->sorted)
		qsort_r(comparison.pairs, comparison.nr_pairs, sizeof(struct pair), by_result, &ratio);
	if (has_all_asked(&options->selection.metrics, comparison.pairs, comparison.nr_pairs))
		status = judge_and_print(&comparison);
	else
		status = EXIT_FAILURE;
	free(comparison.pairs);
free_sides:
	side_free(&sides[NEW]);
	side_free(&sides[OLD]);
	return status;
}
