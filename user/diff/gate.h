/* SPDX-License-Identifier: GPL-2.0 */
/* A condition given to --fail-if, NAME(>|<)[+|-]N[%], and what it makes of each row that it names. */
#ifndef PSTAT_DIFF_GATE_H
#define PSTAT_DIFF_GATE_H

#include "diff/compare.h"

enum gate_kind {
	GATE_VALUE,		/* ipc<1.5 */
	GATE_DELTA,		/* backend_bound>+3 */
	GATE_PERCENT,		/* total_mib>+5% */
};

struct gate {
	const char *text;	/* as typed */
	char *name;
	enum gate_kind kind;
	bool above;		/* '>' */
	double number;
};

/* Returns 0, or -1 after printing an error. @text must outlive the gate. */
int gate_parse(struct gate *gate, const char *text);
void gate_free(struct gate *gate);

/* The value that the new one must not pass. Only GATE_VALUE does without @old. */
double gate_limit(const struct gate *gate, double old);
bool gate_trips(const struct gate *gate, double old, double new);

/* From the best to the worst. */
enum gate_status {
	GATE_PASSED,
	GATE_UNDECIDED,
	GATE_TRIPPED,
	GATE_ERROR,
};

struct gate_result {
	const struct gate *gate;
	const struct pair *pair;	/* NULL if no row has that name */
	enum gate_status status;
	struct reason why;		/* may be empty */
	/* NAN where there is no such value. */
	double values[NR_SETS];
	double limit;
	char *subject;			/* among several files: which ones it has compared; else NULL */
};

/* Give the comparison a new array of results, for @nr @gates. Returns the worst. */
enum gate_status gates_judge(struct comparison *comparison, const struct gate *gates, int nr);

/* The interval of how far a @result is above its limit, with this @part of its chance of a false alarm. */
struct bounds gate_excess(const struct comparison *comparison, const struct gate_result *result, double part);

#endif
