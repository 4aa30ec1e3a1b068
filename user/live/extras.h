/* SPDX-License-Identifier: GPL-2.0 */
/* What a live run counts for --peak, --power and --per-channel, and unasked for a terminal. */
#ifndef PSTAT_LIVE_EXTRAS_H
#define PSTAT_LIVE_EXTRAS_H

#include "live/describe.h"

/* Before any metric is planned. Returns -1 after printing an error. */
int extras_find_peak(struct plan *plan, const struct options *options, bool recording,
		     struct shortfall *shortfall);
/* How busy the machine is, for a table that has no topdown. Returns as resolve_events() does. */
int extras_plan_load(struct plan *plan, const struct options *options);
/* After all others. Returns as resolve_events() does. */
int extras_plan(struct plan *plan, const struct options *options, struct shortfall *shortfall);
/* With --peak auto, say which peak that is. */
void extras_note_peak(const struct plan *plan, const struct options *options);

#endif
