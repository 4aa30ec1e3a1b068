/* SPDX-License-Identifier: GPL-2.0 */
/* Opening the source that was chosen, or the best one for a run. */
#ifndef PSTAT_LIVE_CHOICE_H
#define PSTAT_LIVE_CHOICE_H

#include "cli/options.h"
#include "source/source.h"

/*
 * Open the chosen source, and settle SOURCE_AUTO. Returns as source_open_module() does; on
 * success @why says why that source was taken.
 */
int source_try(struct source **source, enum source_choice *choice, struct run *run,
	       const struct sums *sums, struct reason *why);
/*
 * The same, but NULL after printing the error. With @options, which are for the first time only,
 * it also plans the run's turns. If it then lacks permission, it may print nothing, change
 * @options to ask for less, and set *@again.
 */
struct source *source_open(enum source_choice *choice, struct run *run, const struct sums *sums,
			   struct options *options, bool *again);

#endif
