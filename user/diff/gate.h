/* SPDX-License-Identifier: GPL-2.0 */
/* A condition given to --fail-if: NAME(>|<)[+|-]N[%]. */
#ifndef PSTAT_DIFF_GATE_H
#define PSTAT_DIFF_GATE_H

#include "diff/shift.h"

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

/*
 * Whether the runs bear out a gate that the means trip. It is true by chance with a probability
 * of @tail. Both means can be tested, but GATE_VALUE does without @old.
 */
bool gate_beyond_noise(const struct gate *gate, const struct mean *old, const struct mean *new,
		       bool paired, double tail);

#endif
