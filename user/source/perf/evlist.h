/* SPDX-License-Identifier: GPL-2.0 */
/* All the groups that the direct source has open for a plan. */
#ifndef PSTAT_SOURCE_PERF_EVLIST_H
#define PSTAT_SOURCE_PERF_EVLIST_H

#include "source/open.h"
#include "source/perf/group.h"

struct evlist {
	const struct plan *plan;
	struct group *groups;	/* those of devices, then the others by target, then merged ones */
	int nr;
	int nr_on_devices;
	struct member *members;	/* of all groups */
	int nr_members;
	struct reading *readings;	/* which the members add to */
	int nr_readings;
	int *cgroup_fds;	/* by target_id.cgroup; -1 for none */
	int nr_cgroups;
	int inotify_fd;		/* readable once a cgroup may have been made; or -1 */
};

/* Declares "group", and passes over those that are replaced. */
#define for_each_group(evlist)								\
	for (struct group *group = (evlist)->groups;					\
	     (group = evlist_next(evlist, group)); group++)

static inline struct group *evlist_next(const struct evlist *evlist, struct group *group)
{
	for (; group < evlist->groups + evlist->nr; group++)
		if (!group->replaced)
			return group;
	return NULL;
}

/* Returns as source_open_direct() does. After a failure there is nothing to close. */
int evlist_open(struct evlist *evlist, const struct open_args *args, struct reason *why);
void evlist_close(struct evlist *evlist);

/* Merge the groups of each CPU whose events fit on its counters at once. None may be counting. */
void evlist_merge(struct evlist *evlist);
/* Whether a cgroup may have been made since the last call. */
bool evlist_cgroups_changed(const struct evlist *evlist);

/* These return 0, or -1 after printing an error. */
int evlist_start(const struct evlist *evlist);
/*
 * Have the parts of @merged count again. What it gained since it was last read goes to @carried,
 * which is laid out like the readings, and so does the time in which neither counted.
 */
int evlist_unmerge(const struct evlist *evlist, struct group *merged, struct reading *carried);
/* Count each cgroup that has been removed and made again, as that of a service that restarts. */
int evlist_follow_cgroups(const struct evlist *evlist);

#endif
