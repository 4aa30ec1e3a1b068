/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The folders of a run's cgroups, which events are opened on. A service that restarts has its
 * cgroup removed and made again, and to the kernel that is another one.
 */
#ifndef PSTAT_SOURCE_PERF_FOLDERS_H
#define PSTAT_SOURCE_PERF_FOLDERS_H

#include "util/names.h"

struct folders {
	const struct names *names;
	int *fds;		/* by target_id.cgroup; -1 for none */
	int nr;
	int news_fd;		/* readable once a cgroup may have been made; or -1 */
};

/* Returns 0 or a negative errno. folders_close() is due either way. */
int folders_open(struct folders *folders, const struct names *names, struct reason *why);
void folders_close(struct folders *folders);

/* Whether a cgroup may have been made since the last call. */
bool folders_have_news(struct folders *folders);
/* If cgroup @index has been made again, its descriptor is now that of the new one. */
bool folders_follow(struct folders *folders, int index);

#endif
