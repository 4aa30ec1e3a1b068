/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics that perf derived and printed, and the ids that their titles stand for. */
#ifndef PSTAT_SOURCE_IMPORT_TITLE_H
#define PSTAT_SOURCE_IMPORT_TITLE_H

#include "core/metric.h"
#include "source/import/number.h"

enum title_kind {
	TITLE_NONE,		/* it names nothing */
	TITLE_WORDS,		/* any other text, which need not be perf's */
	TITLE_RATE,		/* a count per second */
	TITLE_GENERAL,		/* one of general_metrics */
	TITLE_TOPDOWN,		/* of topdown's levels 1 and 2 */
	TITLE_VENDOR,		/* "UNIT  NAME", or a name such as tma_dram_bound */
};

struct printed_value {
	enum title_kind kind;
	char id[MAX_METRIC_ID + 1];
	char unit[32];		/* empty for a percentage */
	bool percent;
	double value;		/* NAN if perf could not compute it */
	int decimals;		/* as written */
};

/* Starts as all zero. */
struct value_list {
	struct printed_value *list;
	int nr;
	int size;
};

void value_list_append(struct value_list *metrics, struct printed_value metric);
void value_list_free(struct value_list *metrics);

/* One without a value, from a title such as "insn per cycle" or "%  tma_retiring". */
struct printed_value title_parse(struct span title);
/* Whether @text is a value: a number with perhaps a sign and a '%', "nan", or nothing. */
bool value_parse(struct printed_value *metric, struct span text);

static inline bool is_value(struct span word)
{
	return word.len && value_parse(&(struct printed_value){}, word);
}

/* Add the metric to @metrics, if it is one. Returns whether it was. */
bool value_list_add(struct value_list *metrics, struct span value, struct span title);

/* The length of the well-known title that @text begins with, or 0. */
size_t known_title_length(const char *text);

/* Whether only perf is likely to have printed this title. */
static inline bool title_is_perfs(const struct printed_value *metric)
{
	return metric->kind >= TITLE_GENERAL;
}

/* The built-in row of a TITLE_GENERAL or TITLE_TOPDOWN @id, or NULL. */
const struct metric *title_model(const char *id);

#endif
