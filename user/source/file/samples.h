/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a recording that hold samples, and the names, frames and stacks that those refer to. */
#ifndef PSTAT_SOURCE_FILE_SAMPLES_H
#define PSTAT_SOURCE_FILE_SAMPLES_H

#include "core/plan.h"

struct recorder;

/* How much of the symbols a recording has so far. Starts as all zero. */
struct symbols_told {
	u32 names, frames, stacks, renamed;
};

/* Before the readings that they go with. */
void samples_write(struct recorder *recorder, const struct samples *samples);

/* What the lines since the last readings have brought. */
struct samples_read {
	const struct plan *plan;	/* of the sampled events */
	struct symbols symbols;
	struct samples samples;
};

void samples_read_init(struct samples_read *read, const struct plan *plan);
void samples_read_free(struct samples_read *read);
/*
 * Take a line of any @kind, which has these @fields and then the @rest. False if it is of samples,
 * and makes no sense. What a lost line has defined stays unknown.
 */
bool samples_read_line(struct samples_read *read, char kind, const u64 *fields, size_t nr, const char *rest);

#endif
