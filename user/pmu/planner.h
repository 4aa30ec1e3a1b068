/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Choosing events from the formulas that need them. Each formula is compiled against what
 * the machine could count, and whatever is left in it after folding is opened.
 */
#ifndef PSTAT_PMU_PLANNER_H
#define PSTAT_PMU_PLANNER_H

#include "metrics/compiler.h"
#include "pmu/defaults.h"

/* Marks a step whose value comes from one of topdown's events. */
#define OF_TOPDOWN	BIT(0)

struct planner {
	struct compiler compiler;
	struct program program;
	struct metric_list metrics;
	struct plan *plan;
	const struct pmu *core;		/* that is being planned for; NULL if there is none */
	/* private */
	struct names events;		/* per operand: its name for resolve_events() */
	struct names probed;		/* as formulas have named them, on this core */
	int *operands;			/* for each of those, or -1 */
};

void planner_init(struct planner *planner, struct plan *plan, const struct metric_list *defined);
void planner_free(struct planner *planner);

/* The formulas of a hybrid part are planned for each PMU, and of any other machine once. */
int planner_nr_passes(const struct plan *plan);
/* Returns 0, or -1 after printing an error. */
int planner_begin(struct planner *planner, int pass);

/*
 * Put the shares of @level into @roots, and return how many there are. Of ours that is all or
 * none; of the catalogue's, those that the PMU can count.
 */
int planner_compile_level(struct planner *planner, int level, int *roots);

/* These add the events of @nr steps to the run, and return as resolve_events() does. */
int planner_add(struct planner *planner, const int *roots, int nr);
/* Only level 1, on which all of topdown stands, ahead of the steps that come @later. */
int planner_add_level1(struct planner *planner, const int *later, int nr);

/* The rest is in topdown.c. This returns as plan_topdown() does. */
int explain_no_topdown(struct plan *plan, struct reason *why);
/* What the adopted formulas for level 1 find lacking. False if nothing, or if there are none. */
bool explain_adopted(struct plan *plan, struct reason *why);
/* Adopt the catalogue's tree where ours is less deep than @level. -1 after printing an error. */
int deepen_topdown(struct plan *plan, int level, bool shown);

#endif
