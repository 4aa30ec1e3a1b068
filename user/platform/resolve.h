/* SPDX-License-Identifier: GPL-2.0 */
/* From an event's name to the counters that this machine has for it. */
#ifndef PSTAT_PLATFORM_RESOLVE_H
#define PSTAT_PLATFORM_RESOLVE_H

#include "model/run.h"

/*
 * Add the events of one -e argument to a described run. After printing an
 * error it returns -1, or -EXIT_USAGE if @list is at fault.
 */
int resolve_events(struct run *run, const char *list);

#endif
