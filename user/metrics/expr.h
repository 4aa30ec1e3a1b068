/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The language of formulas, which is that of MetricExpr in perf's pmu-events.
 * Documentation/metrics.rst describes it for users. From the loosest operator:
 *
 *	A if C else B	|	^	&	< >	+ -	* / %	-A
 */
#ifndef PSTAT_METRICS_EXPR_H
#define PSTAT_METRICS_EXPR_H

#include "util/span.h"
#include "metrics/program.h"

#define MAX_EXPR_LENGTH	8192	/* bytes */
#define MAX_EXPR_DEPTH	64	/* of parentheses, calls, signs and else branches */

/* What a formula wants to know of a name. */
enum query {
	QUERY_VALUE,		/* NAME */
	QUERY_CONSTANT,		/* #NAME */
	QUERY_HAS_EVENT,	/* the rest are functions of the same name */
	QUERY_SOURCE_COUNT,
	QUERY_AGGR_NR,
	QUERY_ENABLED_NS,
	QUERY_STRCMP_CPUID_STR,
};

struct expr_error {
	int column;		/* from 1, in bytes */
	struct reason why;
};

struct resolver {
	/*
	 * Returns the step for @name, which has '/' for '@' and no backslashes, or -1 with
	 * the cause in @why. A name that is merely absent gives program_missing().
	 */
	int (*resolve)(struct resolver *resolver, enum query query, const char *name, int column,
		       struct reason *why);
};

/* Returns the step that has the value of @text, or -1 with @error. */
int expr_compile(struct program *program, const char *text, struct resolver *resolver,
		 struct expr_error *error);

/* Whether @text is well formed, whatever its names mean. If not, sets @error. */
bool expr_check(const char *text, struct expr_error *error);

/* The next name in *@text that is no constant's, still escaped; empty at the end. Moves *@text. */
struct span expr_next_name(const char **text);

/* Whether @word is part of the language, and so can name nothing. */
bool expr_is_reserved(const char *word);

#endif
