/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's tracepoints, as tracefs lists them. */
#ifndef PSTAT_PMU_TRACEPOINTS_H
#define PSTAT_PMU_TRACEPOINTS_H

#include "util/names.h"

/*
 * Set @found to the tracepoints that "SYSTEM:NAME" means, with wildcards in either part. Returns
 * 0 if there are any, and else the cause and the fix in @why: -ENOENT if there is no such
 * tracepoint, or -EACCES if they cannot be listed.
 */
int tracepoints_find(const char *pattern, struct names *found, struct reason *why);

/* The config that opens one of those, or -1. */
long tracepoint_id(const char *name);

#endif
