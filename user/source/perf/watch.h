/* SPDX-License-Identifier: GPL-2.0 */
/* All the groups that the direct source has for a run. */
#ifndef PSTAT_SOURCE_PERF_WATCH_H
#define PSTAT_SOURCE_PERF_WATCH_H

#include "source/perf/group.h"

struct watch {
	struct group group;
	u64 swept_enabled;	/* the leader's reading at the last sweep */
	bool is_imc;		/* of the module's PMU */
};

struct watches {
	struct watch *list;	/* those of devices first, and then the others by target */
	int nr;
	int nr_on_devices;
	struct member *members;	/* of all groups */
	int nr_members;
	struct reading *readings;	/* which the members add to */
	int nr_readings;
	int *cgroup_fds;	/* by target_id.cgroup; -1 for none */
	int nr_cgroups;
};

/* Declares "watch". */
#define for_each_watch(watches) \
	for (struct watch *watch = (watches)->list; watch < (watches)->list + (watches)->nr; watch++)

/* Does what source_open_direct() promises. After a failure there is nothing to close. */
int watches_open(struct watches *watches, struct run *run, struct reason *why);
void watches_close(struct watches *watches);

#endif
