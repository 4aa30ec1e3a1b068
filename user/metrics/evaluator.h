/* SPDX-License-Identifier: GPL-2.0 */
/* What is worked out once per run, so that an interval only loads, computes and judges. */
#ifndef PSTAT_METRICS_EVALUATOR_H
#define PSTAT_METRICS_EVALUATOR_H

#include "metrics/metrics.h"

/*
 * Down to this level, the parts of a share add up to it. Those below are estimates that may
 * overlap, so that one being off says nothing of the others.
 */
#define LAST_EXACT_LEVEL	2

/* What a figure's doubt comes from. */
struct sources {
	/* Its operands. An exact share has those of its whole level and of the levels above it. */
	struct indices operands;
	struct indices percentages;	/* the other bindings that it is computed from */
	bool is_ratio;			/* its counts need only cover the same time as each other */
	bool is_rate;			/* it is counts over the elapsed time, or over the CPU time */
	int parent;			/* the binding that a share is a part of, or -1 */
};

struct instruction {
	enum op op;
	int result, a, b, c;	/* steps */
};

/* All that is needed for some of the figures. */
struct schedule {
	struct indices operands;
	struct instruction *code;
	int nr_instructions;
	struct indices shares;	/* bindings, by context and then level */
	struct indices others;
};

struct evaluator {
	struct schedule all, for_rows;
	struct sources *sources;	/* per binding */
	struct value *scaled;		/* scratch for a run that is unscaled, or NULL */
	int nr_bindings;
	/* Scratch, for one scope: */
	double *values;			/* per step */
	bool *doubts;			/* per binding, also where the figure is unknown */
};

#endif
