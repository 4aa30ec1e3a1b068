/* SPDX-License-Identifier: GPL-2.0 */
/* Following the details of one kind of owner from snapshot to snapshot, as they come and go. */
#ifndef PSTAT_AGGR_LEDGER_H
#define PSTAT_AGGR_LEDGER_H

#include "aggr/book.h"

enum period {
	PERIOD_INTERVAL,
	PERIOD_RUN,
	NR_PERIODS,
};

struct tab;

struct ledger {
	const struct plan *plan;
	enum task_kind kind;
	int clock;			/* these three are events, or -1 */
	int measured, estimated;
	bool keeps[NR_PERIODS];
	struct book books[NR_PERIODS];	/* so far, they have only the owners that have ended */
	/* private */
	struct tab *tabs;		/* per target */
	int nr_tabs;
};

void ledger_init(struct ledger *ledger, const struct plan *plan, enum task_kind kind, int clock);
void ledger_free(struct ledger *ledger);

/* What is not @wanted goes in no book. Before such a snapshot, others may have been left out. */
void ledger_take(struct ledger *ledger, const struct snapshot *snapshot, bool wanted);
/* Enter in the period's book those that have not ended, and begin their next period. */
void ledger_complete(struct ledger *ledger, enum period period);

#endif
