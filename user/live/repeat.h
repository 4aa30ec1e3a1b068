/* SPDX-License-Identifier: GPL-2.0 */
/* The runs of a live count: one for each -r, and within it for each pass of --no-multiplex. */
#ifndef PSTAT_LIVE_REPEAT_H
#define PSTAT_LIVE_REPEAT_H

#include "live/live.h"

/*
 * The source is open, and is opened anew for each later run. Returns the status of the first run
 * that fails, which is the last, or -1 after printing an error.
 */
int live_repeat(struct live *live, enum source_choice choice, const struct sums *sums);

void live_close_source(struct live *live);

#endif
