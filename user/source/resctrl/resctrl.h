/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's resctrl file system: groups of threads whose memory traffic the CPU measures. */
#ifndef PSTAT_SOURCE_RESCTRL_RESCTRL_H
#define PSTAT_SOURCE_RESCTRL_RESCTRL_H

#include <limits.h>

#include "util/util.h"

struct resctrl_group {
	char control[NAME_MAX + 1];	/* the control group that it lies in: "/" or a name */
	char name[NAME_MAX + 1];
	int fd;			/* of its folder */
	/* private */
	struct cache_bytes *caches;
	size_t nr_caches;
};

/* Where a thread is. */
struct resctrl_location {
	char control[NAME_MAX + 1];
	char monitor[NAME_MAX + 1];	/* its monitor group; empty if it has none */
};

/*
 * Remove the groups that a killed reader has left. Returns how many RMIDs the CPU has, or 0 with
 * the cause and the fix in @why if it cannot measure.
 */
int resctrl_prepare(struct reason *why);

/*
 * Returns 0 or a negative errno: -ENOSPC or -EBUSY if no RMID is free, or no counter for one; or
 * -EAGAIN to try later.
 */
int resctrl_group_make(struct resctrl_group *group, const char *control);
/* Its threads go back to their control group. */
void resctrl_group_remove(struct resctrl_group *group);
/* Add to *@bytes what its threads have moved since the last call. False if that may not be all. */
bool resctrl_group_read(struct resctrl_group *group, u64 *bytes);

/* False if the thread has gone. */
bool resctrl_locate(int pid, int tid, struct resctrl_location *location);
/* Whether the location is in a group that another program, or another reader, has made. */
bool resctrl_location_is_taken(const struct resctrl_location *location);

/* These return whether the thread has moved. */
bool resctrl_join(const struct resctrl_group *group, int tid);
bool resctrl_leave(const struct resctrl_location *location, int tid);

#endif
