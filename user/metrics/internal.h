/* SPDX-License-Identifier: GPL-2.0 */
/* The stages of metrics_init(), and the counts that the names in formulas stand for. */
#ifndef PSTAT_METRICS_INTERNAL_H
#define PSTAT_METRICS_INTERNAL_H

#include "metrics/metrics.h"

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
	bool partial;		/* the plan lacks one of the memory channels' two schedulers */
	bool unweighted;	/* of an EVENT_UNWEIGHTED: a sum over targets is doubtful */
	double factor;		/* turns a count into the unit that formulas see */
};

/* One event, or the sum of several that one name stands for. */
struct operand {
	enum query query;	/* QUERY_VALUE, QUERY_ENABLED_NS or QUERY_AGGR_NR */
	struct terms terms;
	unsigned int traits;
	int step;
};

void terms_add(struct terms *terms, struct term term);

/*
 * The step that answers @query for @name in a formula of @metric, or -1 if the plan has no such
 * event in @context. In a user's formula, a name that was given with name= counts too.
 */
int operand_find(struct metrics *metrics, const struct context *context, enum query query,
		 const char *name, const struct metric *metric);
/* The step with the count of @event. */
int operand_of_event(struct metrics *metrics, int event);

/* The first event that @step is made of, or -1. */
int step_first_event(const struct metrics *metrics, int step);

/* Make the bindings. Returns 0, or -1 after printing an error. */
int metrics_bind(struct metrics *metrics);

/* Work out what each interval has to compute for the bindings that are shown. */
void schedules_init(struct metrics *metrics);
void schedules_free(struct metrics *metrics);

#endif
