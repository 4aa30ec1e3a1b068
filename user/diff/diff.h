/* SPDX-License-Identifier: GPL-2.0 */
/* The reports of pstat-read diff. */
#ifndef PSTAT_DIFF_DIFF_H
#define PSTAT_DIFF_DIFF_H

#include <unistd.h>

#include "source/import/profile.h"
#include "report/finding.h"
#include "diff/gate.h"

/* These print, and return the exit status. */
int diff_counts(struct diff *diff);
int diff_history(struct diff *diff);
int diff_ranking(struct diff *diff);
/* A profile is of its data set's samples or, where that has no replay, perf's text in its input. */
int diff_profiles(const struct diff *diff, struct input *inputs[NR_SETS], enum sort_key key);
/* One profile alone, by overhead, without commands and call graphs. */
int print_profile(const struct style *style, struct input *in);

/* A new array of the indices of its data sets, from the fastest. */
int *ranking_order(const struct diff *diff);

static inline int ranking_nr_pairs(const struct diff *diff)
{
	return diff->nr * (diff->nr - 1) / 2;
}

/* Whether the output is for people who have not asked for every row. */
static inline bool wants_summary(const struct options *options)
{
	return options->style.syntax == &markdown_syntax || (style_is_text(&options->style) && !options->verbose);
}

/* What report_summary() takes. */
static inline int summary_width(const struct options *options)
{
	return options->style.syntax == &markdown_syntax ? 0 : terminal_columns(STDOUT_FILENO) ?: INT_MAX;
}

/* For a terminal of @width or, with 0, for Markdown. It fills @table, which the report borrows. */
void report_summary(struct report *report, struct table *table, const struct comparison *comparison,
		    int width);
/* The same for a comparison that has functions: each of them, for each event. */
void report_profiles(struct report *report, struct table *table, const struct comparison *comparison);
/* The finding that ends a comparison. Its percent is the change of the time. */
void find_change(struct finding *finding, const struct comparison *comparison);

/*
 * End a @report with the gates of @nr @comparisons and with the @finding, print it, and free those
 * two. Returns the exit status.
 */
int diff_conclude(const struct diff *diff, struct report *report, const struct comparison *comparisons, int nr,
		  struct finding *finding);

/* Warn where the data sets were not measured alike, each against the one before. */
void warn_unlike(struct diff *diff);
bool machines_differ(const struct dataset *one, const struct dataset *other);
/* And of what has disturbed their runs. */
void warn_disturbed(struct diff *diff);

#endif
