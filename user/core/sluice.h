/* SPDX-License-Identifier: GPL-2.0 */
/* Cumulative readings that advance only while a sluice is open: for a phase, or while enabled. */
#ifndef PSTAT_CORE_SLUICE_H
#define PSTAT_CORE_SLUICE_H

#include "core/plan.h"
#include "core/record.h"

struct sluice {
	const struct plan *plan;
	struct snapshot out;	/* its .paused has the time for which it was shut too */
	const bool *shut;	/* per event: even while it is open; or NULL */
	bool holds_flags;	/* those of an interim snapshot stay for the next */
	/* private */
	struct snapshot last;
	int nr_readings;
	u64 generation;
};

void sluice_init(struct sluice *sluice, const struct plan *plan);
void sluice_free(struct sluice *sluice);
/* The readings start from zero again, as they do with each repeat. */
void sluice_restart(struct sluice *sluice);

/* It has been @open, or not, ever since the last snapshot that it took. Returns its own. */
const struct snapshot *sluice_take(struct sluice *sluice, const struct snapshot *now, bool open);

#endif
