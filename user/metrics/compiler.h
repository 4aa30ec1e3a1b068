/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compiling a list of metrics, which may name each other, for one kind of core. What an
 * event's name stands for is left to the caller: an event that the machine could count,
 * or one that a plan has.
 */
#ifndef PSTAT_METRICS_COMPILER_H
#define PSTAT_METRICS_COMPILER_H

#include "metrics/expr.h"
#include "core/plan.h"

#define MAX_REFERENCES	32	/* in a chain of metrics that each name the next */

struct compiler {
	/* The caller sets these. */
	struct program *program;
	const struct metric_list *metrics;
	const struct plan *plan;		/* for the constants */
	/*
	 * The step that answers @query for the event @name in a formula of @metric, or -1 if
	 * there is no such event. @query is QUERY_VALUE, QUERY_SOURCE_COUNT, QUERY_AGGR_NR
	 * or QUERY_ENABLED_NS.
	 */
	int (*event)(struct compiler *compiler, enum query query, const char *name,
		     const struct metric *metric);
	int seconds;			/* the step for duration_time */
	int peak;			/* and for #peak_mib_per_s, which differs by scope */

	const char *method;		/* of topdown; NULL if the events allow none */
	const struct pmu *core;
	/* private */
	struct resolver resolver;
	int *steps;			/* per metric */
	const struct metric *current;
	int depth;
	bool lenient;
	bool reported;
};

/*
 * Those that return a number give -1 after printing an error, which is a formula's own fault.
 * A formula that only lacks an event gives a step of OP_MISSING.
 */

/*
 * Forget what was compiled, and choose a topdown method that has all of level 1 on @core: the
 * catalogue's, or else the first.
 */
int compiler_begin(struct compiler *compiler, const struct pmu *core);
void compiler_free(struct compiler *compiler);

/* Whether @metric holds for this kind of core, and is of the chosen method or of none. */
bool compiler_applies(const struct compiler *compiler, const struct metric *metric);

/* The step with the value of metric @index, before its scale. */
int compile_metric(struct compiler *compiler, int index);
/* Compile it anew, taking each event that is missing for one that was not counted. */
int compile_leniently(struct compiler *compiler, int index);
/* The step for @text, which is one of @metric's formulas. Nothing is remembered. */
int compile_text(struct compiler *compiler, const struct metric *metric, const char *text);
/* The step for a metric's id, or for a rate such as page_faults_per_s. */
int compile_id(struct compiler *compiler, const char *id);

/* Print "metric ID: column N of 'TEXT': CAUSE". */
void formula_note(const char *id, const char *text, int column, const char *cause);
/* What to add to a message about @name, if it looks like an event that a '-' has cut short. */
const char *formula_dash_hint(const char *text, int column, const char *name);

#endif
