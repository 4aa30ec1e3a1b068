/* SPDX-License-Identifier: GPL-2.0 */
/* What each task or cgroup of one kind has counted, in an interval or in a run. */
#ifndef PSTAT_AGGR_HIST_H
#define PSTAT_AGGR_HIST_H

#include "metrics/metrics.h"

struct hist_entry {
	struct task_id task;
	double key;		/* for whoever sorts them */
	u64 since;		/* that of its target */
	bool ran;
	struct reading sums[];	/* per event; not corrected for multiplexing */
};

struct hist {
	const struct plan *plan;	/* NULL until hist_init() */
	enum task_kind kind;
	int measured, estimated;	/* the events of traffic, or -1 */
	struct hist_entry **ended;	/* all entries, once it is closed */
	int nr, room;
	struct hist_entry *others;	/* those that were too many to keep apart */
	struct hist_entry *unattributed;

	/* Of the machine, once it is closed: */
	bool is_closed;
	struct interval span;		/* it has no values */
	unsigned int marks;		/* that hold for every entry */
	struct metric_value total_mib;

	/* private */
	struct hist_entry **of_target;	/* the entry that each is adding to, or NULL */
	int nr_targets;
};

void hist_init(struct hist *hist, const struct plan *plan, enum task_kind kind);
void hist_free(struct hist *hist);
void hist_clear(struct hist *hist);
/* Empty, and to be freed. */
struct hist_entry *hist_entry_new(const struct hist *hist, enum task_kind kind);

/* One that is closed starts afresh. */
void hist_add(struct hist *hist, const struct targets *targets, const struct snapshot *gain);
/* End every entry. */
void hist_close(struct hist *hist);
/* Make one of the entries that share a name, as a cgroup's do if it was removed and made again. */
void hist_merge_namesakes(struct hist *hist);
/* Add all but the first @nr that have ended to the others. */
void hist_keep_first(struct hist *hist, int nr);

#endif
