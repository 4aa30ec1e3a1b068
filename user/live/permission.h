/* SPDX-License-Identifier: GPL-2.0 */
/* What to do, and what to advise, when the kernel does not permit a count. */
#ifndef PSTAT_LIVE_PERMISSION_H
#define PSTAT_LIVE_PERMISSION_H

#include "cli/options.h"

/* The cause and the fix. @module_err is why the module did not serve @plan. */
void permission_advise(const struct plan *plan, int module_err, struct reason *why);

/*
 * Change @options to a count that takes less privilege than @plan, which was refused: the
 * workload alone, and then only its user mode. False if the command line leaves no room for that.
 */
bool permission_ask_for_less(struct options *options, const struct plan *plan);
/* Say what was given up, if anything. */
void permission_note(const struct options *options);

#endif
