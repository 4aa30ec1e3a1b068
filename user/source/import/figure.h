/* SPDX-License-Identifier: GPL-2.0 */
/* The figures that perf derived and printed, and the ids that their titles stand for. */
#ifndef PSTAT_SOURCE_IMPORT_FIGURE_H
#define PSTAT_SOURCE_IMPORT_FIGURE_H

#include "core/metric.h"
#include "source/import/number.h"

enum title_kind {
	TITLE_NONE,		/* it names nothing */
	TITLE_WORDS,		/* any other text, which need not be perf's */
	TITLE_RATE,		/* a count per second */
	TITLE_GENERAL,		/* one of general_metrics */
	TITLE_SHARE,		/* of topdown's levels 1 and 2 */
	TITLE_VENDOR,		/* "UNIT  NAME", or a name such as tma_dram_bound */
};

struct printed_figure {
	enum title_kind kind;
	char id[MAX_METRIC_ID + 1];
	char unit[32];		/* empty for a percentage */
	bool percent;
	double value;		/* NAN if perf could not compute it */
	int decimals;		/* as written */
};

/* Starts as all zero. */
struct figure_list {
	struct printed_figure *list;
	int nr;
	int size;
};

void figures_append(struct figure_list *figures, const struct printed_figure *figure);
void figures_free(struct figure_list *figures);

/* Sets all but the value from a title such as "insn per cycle" or "%  tma_retiring". */
void figure_set_title(struct printed_figure *figure, struct span title);
/* Whether @text is a value: a number with perhaps a sign and a '%', "nan", or nothing. */
bool figure_set_value(struct printed_figure *figure, struct span text);

/* Add the figure to @figures, if it is one. Returns whether it was. */
bool figures_add(struct figure_list *figures, struct span value, struct span title);

/* The length of the well-known title that @text begins with, or 0. */
size_t known_title_length(const char *text);

/* Whether only perf is likely to have printed this title. */
static inline bool title_is_perfs(const struct printed_figure *figure)
{
	return figure->kind >= TITLE_GENERAL;
}

/* The built-in row of a TITLE_GENERAL or TITLE_SHARE @id, or NULL. */
const struct metric *figure_model(const char *id);

#endif
