/* SPDX-License-Identifier: GPL-2.0 */
/* A book holds what each owner counted in an interval or in a whole run. */
#ifndef PSTAT_AGGR_BOOK_H
#define PSTAT_AGGR_BOOK_H

#include "metrics/metrics.h"

struct account {
	struct task_id task;
	struct reading *sums;	/* per event; not corrected for multiplexing */
	double key;		/* for whoever sorts them */
};

struct book {
	int nr_events;
	struct account *accounts;
	int nr, room;
	struct account others;	/* those that were too many to keep apart */
	struct account nobody;

	/* Of the machine, once the book is closed: */
	struct interval span;	/* it has no values */
	unsigned int marks;	/* that hold for every account */
	struct metric_value total_mib;
};

void book_init(struct book *book, const struct plan *plan);
void book_clear(struct book *book);
void book_free(struct book *book);

/* Add a copy of both. It may move the other accounts. */
void book_enter(struct book *book, const struct task_id *owner, const struct reading *sums);
/* Make one of the accounts that share a name, as a cgroup's do if it was removed and made again. */
void book_merge_namesakes(struct book *book);
/* Add all but the first @nr accounts to the others. */
void book_keep_first(struct book *book, int nr);

#endif
