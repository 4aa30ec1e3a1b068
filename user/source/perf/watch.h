/* SPDX-License-Identifier: GPL-2.0 */
/* All the groups that the direct source has for a run. */
#ifndef PSTAT_SOURCE_PERF_WATCH_H
#define PSTAT_SOURCE_PERF_WATCH_H

#include "source/perf/folders.h"
#include "source/perf/group.h"

struct watch {
	struct group group;
	u64 swept_enabled;	/* the leader's reading at the last sweep */
	bool is_imc;		/* of the module's PMU */
	bool shelved;		/* it is closed, because other watches count its events */
	struct watch *parts;	/* of a bundle: the watches that it stands in for */
	int nr_parts;
	struct scout *scout;	/* the thread that reads it on its own CPU, or NULL */
	struct answer answer;	/* which that thread got */
};

struct watches {
	struct watch *list;	/* those of devices, then the others by target, then bundles */
	int nr;
	int nr_on_devices;
	struct member *members;	/* of all groups */
	int nr_members;
	struct reading *readings;	/* which the members add to */
	int nr_readings;
	struct folders cgroups;
};

/* The first from @watch on that is not shelved, or NULL. */
static inline struct watch *watch_in_use(const struct watches *watches, struct watch *watch)
{
	for (; watch < watches->list + watches->nr; watch++)
		if (!watch->shelved)
			return watch;
	return NULL;
}

/* Declares "watch", and passes over those that are shelved. */
#define for_each_watch(watches) \
	for (struct watch *watch = watch_in_use(watches, (watches)->list); watch; \
	     watch = watch_in_use(watches, watch + 1))

/* Does what source_open_direct() promises. After a failure there is nothing to close. */
int watches_open(struct watches *watches, struct plan *plan, struct reason *why);
void watches_close(struct watches *watches);

#endif
