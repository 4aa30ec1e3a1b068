/* SPDX-License-Identifier: GPL-2.0 */
/* --explain's way down topdown's tree: only the parts of the bottleneck are counted, and its event is sampled. */
#ifndef PSTAT_LIVE_DESCENT_H
#define PSTAT_LIVE_DESCENT_H

#include "source/source.h"

struct descent;

/* NULL if the plan has nothing on demand. It lasts for all the runs. */
struct descent *descent_new(const struct plan *plan);
void descent_free(struct descent *descent);

/* These return 0, or -1 after printing an error. */
int descent_add(struct descent *descent, const struct record *record);
/* Have the @source count and sample what all the records so far call for. */
int descent_steer(const struct descent *descent, struct source *source);

#endif
