/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A roster shows a run by one kind of owner. Its view has a scope for each of the first owners,
 * one for the others if there are any, and in a run of all tasks a last one for what is nobody's.
 */
#ifndef PSTAT_AGGR_ROSTER_H
#define PSTAT_AGGR_ROSTER_H

#include "aggr/ledger.h"
#include "aggr/sink.h"

#define MAX_LIMIT	100000
#define DEFAULT_LIMIT	1000

/* --by, --limit and --sort; 0 where not given. */
struct order {
	enum task_kind by;
	int limit;
	const char *sort;
};

struct roster {
	struct view view;	/* its scopes are those of the last ranking */
	struct order order;	/* @sort is the id of a binding that is shown; a sink may change it */
	bool held;		/* a sink has asked that the last interval stay */
	struct ledger ledger;
	/* private */
	struct book closed[NR_PERIODS];
	struct result result;
	struct interval interval;
	struct metric_value *figures;
	unsigned int *cpus, *parts;
	int room;		/* for scopes */
	bool noted_loss, noted_mixing;
};

/* The view's first roster from @kind on, or NULL. */
static inline struct roster *roster_from(const struct view *view, int kind)
{
	while (kind < NR_TASK_KINDS && !view->rosters[kind])
		kind++;
	return kind < NR_TASK_KINDS ? view->rosters[kind] : NULL;
}

/* Declares @each. */
#define for_each_roster(each, view)					\
	for (struct roster *(each) = roster_from(view, 0); (each);	\
	     (each) = roster_from(view, (each)->order.by + 1))

/* Fails as metrics_init() does. @roster must not move, and roster_free() is due either way. */
int roster_init(struct roster *roster, const struct plan *plan, const struct order *order,
		const struct metric_choice *choice);
void roster_free(struct roster *roster);

/* As ledger_take(). The @ledger is the roster's own, or a phase's. */
void roster_take(struct roster *roster, struct ledger *ledger, const struct snapshot *snapshot,
		 bool wanted);
/* The period has ended, with this @result for the whole machine. */
void roster_complete(struct roster *roster, struct ledger *ledger, enum period period,
		     const struct view *machine, const struct result *result);
/* The same for its own ledger, which then begins the next period. */
void roster_close(struct roster *roster, enum period period, const struct view *machine,
		  const struct result *result);

/*
 * The first @limit owners of the run that has this @summary or, with NULL, of the last interval.
 * The result holds until the roster is used again.
 */
const struct result *roster_rank(struct roster *roster, const struct result *summary, int limit);

/* A scope's figure with this @id, for the kind of core that it ran on most; NULL if none is shown. */
const struct metric_value *roster_figure(const struct roster *roster, int scope, const char *id);

#endif
