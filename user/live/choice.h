/* SPDX-License-Identifier: GPL-2.0 */
/* Opening the source that was chosen, or the best one for a plan. */
#ifndef PSTAT_LIVE_CHOICE_H
#define PSTAT_LIVE_CHOICE_H

#include "metrics/metrics.h"
#include "source/open.h"

/* All zero: the best source, with readings per CPU, and the events in the groups that they have. */
struct source_request {
	enum source_choice choice;	/* SOURCE_AUTO is replaced by the one that was taken */
	const struct sums *sums;	/* that the module may add the CPUs up to; or NULL */
	/* To plan event sets where the counters are too few, for these metrics; or NULL. */
	const struct metric_choice *metrics;
	bool no_multiplex;		/* each set is to have a run of its own */
	struct symbolizer *symbolizer;	/* if the plan has sampling */
};

/*
 * Open the counters, and complete the @plan with what the kernel says of them: which events it
 * cannot count, and which sets fit. Returns 0 with the reason for the choice in @why, or else a
 * negative errno with the cause and the fix, which is empty if it has been printed. -EPERM and
 * -EACCES are a missing permission.
 */
int source_open(struct source **source, struct source_request *request, struct plan *plan,
		struct reason *why);
/* For a further run, of only event @set unless that is 0. NULL after printing an error. */
struct source *source_reopen(const struct source_request *request, const struct plan *plan, int set);

#endif
