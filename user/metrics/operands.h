/* SPDX-License-Identifier: GPL-2.0 */
/* The counts of a run that the names in formulas stand for. */
#ifndef PSTAT_METRICS_OPERANDS_H
#define PSTAT_METRICS_OPERANDS_H

#include "metrics/expr.h"
#include "core/plan.h"

/* Only the events of one core PMU and with the same modifiers meet in a formula. */
struct context {
	const struct pmu *pmu;
	unsigned int exclude;
};

/* The traits of a step: how the context has decided which events it is made of. */
#define BY_PMU		BIT(0)
#define BY_MODIFIERS	BIT(1)
#define OWN_MODIFIERS	BIT(2)	/* it names an event with modifiers, whatever the context's */

struct term {
	int event;
	double factor;		/* turns a count into the unit that formulas see */
};

/* One event, or the sum of several that one name stands for. */
struct operand {
	enum query query;	/* QUERY_VALUE, QUERY_ENABLED_NS or QUERY_AGGR_NR */
	struct term *terms;
	int nr_terms;
	bool partial;		/* the run lacks one of the memory channels' two schedulers */
	bool unweighted;	/* of an EVENT_UNWEIGHTED: a sum over targets is doubtful */
	unsigned int traits;
	int step;
	int next;		/* the operand before it that has the same first event, or -1 */
};

struct operands {
	const struct plan *plan;
	struct program *program;
	struct operand *list;
	int nr;
	int *last_of_event;
};

void operands_init(struct operands *operands, const struct plan *plan, struct program *program);
void operands_free(struct operands *operands);

/*
 * The step that answers @query for @name in a formula of @metric, or -1 if the run has no such
 * event in @context. In a user's formula, a name that was given with name= counts too.
 */
int operands_find(struct operands *operands, const struct context *context, enum query query,
		  const char *name, const struct metric *metric);
/* The step with the count of @event. */
int operands_of_event(struct operands *operands, int event);

/* The first event that @step is made of, or -1. */
int operands_first_event(const struct operands *operands, int step);

/* Whether a formula can take event @index: it is supported, and not added to another. */
bool event_is_usable(const struct plan *plan, int index);

#endif
