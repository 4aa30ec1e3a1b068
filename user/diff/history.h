/* SPDX-License-Identifier: GPL-2.0 */
/* The levels of an item across files, from the oldest, and the one that a gate holds the last file against. */
#ifndef PSTAT_DIFF_HISTORY_H
#define PSTAT_DIFF_HISTORY_H

#include "diff/gate.h"
#include "diff/trends.h"

/* Give each point of each trend its level, and mark where those change. */
void history_mark(struct trends *trends);

/* A comparison of the last file with the levels before it, for one gate. Starts as all zero. */
struct baseline {
	struct item *items[NR_SETS];	/* per trend; copies, with the values and the noise of the history */
};

/* Make and judge a @comparison, which borrows from @baseline. */
void history_judge(struct comparison *comparison, struct baseline *baseline, const struct trends *trends,
		   const struct gate *gate);
void baseline_free(struct baseline *baseline);

#endif
