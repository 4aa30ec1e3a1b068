/* SPDX-License-Identifier: GPL-2.0 */
/* Adding a run's readings up, for record --store. */
#ifndef PSTAT_SOURCE_FILE_ADDER_H
#define PSTAT_SOURCE_FILE_ADDER_H

#include "core/delta.h"
#include "core/sums.h"

struct adder {
	struct sums sums;	/* its run describes the snapshots that come out */
	struct delta delta;
	struct interval step;
	struct snapshot total;
};

/* Returns 0, or -1 after printing an error. adder_free() is due either way. */
int adder_init(struct adder *adder, const struct plan *plan, enum aggr store);
void adder_free(struct adder *adder);

/* The readings start from zero again, as they do with each repeat. */
void adder_restart(struct adder *adder);
/* The sums at @snapshot. They last until the next call. */
const struct snapshot *adder_add(struct adder *adder, const struct snapshot *snapshot);

#endif
