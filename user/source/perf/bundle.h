/* SPDX-License-Identifier: GPL-2.0 */
/* A bundle: one group that stands in for all of a CPU's own, so that one read() gives them all. */
#ifndef PSTAT_SOURCE_PERF_BUNDLE_H
#define PSTAT_SOURCE_PERF_BUNDLE_H

#include "source/perf/watch.h"

/* Bundle each CPU whose events fit on its counters at once. None may be counting yet. */
void bundles_form(struct watches *watches);

/* For how long the bundle has been without counters since it was opened, in ns. */
static inline u64 bundle_time_lost(const struct watch *bundle)
{
	const struct member *leader = bundle->group.members;

	return leader->enabled > leader->running ? leader->enabled - leader->running : 0;
}

/*
 * Have the parts count again. What the bundle gained since it was last read goes to @carried,
 * which is laid out like the readings, and so does the time in which neither counted.
 * Returns 0, or -1 after printing an error.
 */
int bundle_dissolve(const struct watches *watches, struct watch *bundle, struct reading *carried);

#endif
