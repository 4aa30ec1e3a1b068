/* SPDX-License-Identifier: GPL-2.0 */
/* From the command line to the description of a live run. */
#ifndef PSTAT_LIVE_DESCRIBE_H
#define PSTAT_LIVE_DESCRIBE_H

#include "cli/options.h"

/* Why a part of the default output was not planned; empty if it was. */
struct shortfall {
	struct reason bandwidth;
	struct reason topdown;
	struct reason peak;
	struct reason power;
	struct reason traffic;	/* of --by */
};

/*
 * Returns 0 or, after printing an error, -1 or -EXIT_USAGE. The first *@nr_named events are those
 * of -e.
 */
int plan_describe(struct plan *plan, const struct options *options, bool recording,
		  struct shortfall *shortfall, int *nr_named);

/* Once the counters are open. Fails, with a message, if none of them counts. */
int check_countable(const struct plan *plan, const struct shortfall *shortfall);
/* One line on what was wanted but cannot be shown, if anything. */
void note_shortfall(const struct view *view, const struct options *options,
		    const struct shortfall *shortfall);

#endif
