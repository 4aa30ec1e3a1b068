/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A live source's samples are of places, which have no names yet. Reading a large binary's debug
 * information takes seconds, in which deadlines, marks and the workload's end must still be seen on
 * time. So another thread does that, and records wait here, in their order, for their names.
 */
#ifndef PSTAT_SOURCE_SAMPLE_SYMBOLIZER_H
#define PSTAT_SOURCE_SAMPLE_SYMBOLIZER_H

#include "core/plan.h"
#include "core/record.h"

struct symbolizer;

/* It lasts for all the runs of a plan. */
struct symbolizer *symbolizer_new(const struct plan *plan);
void symbolizer_free(struct symbolizer *symbolizer);
/* For the source to add to. Its descriptor then tells when symbolizer_next() has work. */
struct stacks *symbolizer_stacks(struct symbolizer *symbolizer);

/* All of @record is copied, but for its targets. */
void symbolizer_add(struct symbolizer *symbolizer, const struct record *record);
/*
 * The oldest record, if its samples have their names or this @waits for those; otherwise NULL.
 * Unless it @waits, no symbols may be looked at from a NULL until the next record.
 */
const struct record *symbolizer_next(struct symbolizer *symbolizer, bool waits);

#endif
