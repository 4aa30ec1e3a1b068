/* SPDX-License-Identifier: GPL-2.0 */
/* A run as it looks once its CPUs are added up, by the module or for a recording. */
#ifndef PSTAT_CORE_SUMS_H
#define PSTAT_CORE_SUMS_H

#include "core/scope.h"

struct sums {
	struct scopes scopes;	/* of the original run */
	/* A target for each of those. It borrows all but its targets from the original. */
	struct plan plan;
};

/*
 * With @join_controllers, the controllers of an event are added up too, and only its head
 * has counters. Returns 0, or -1 after printing an error. sums_free() is due either way.
 */
int sums_init(struct sums *sums, const struct plan *plan, enum aggr aggr, bool join_controllers);
void sums_free(struct sums *sums);

#endif
