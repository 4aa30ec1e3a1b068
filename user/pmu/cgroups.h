/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hierarchy of cgroups that perf events go by. As in perf, a cgroup's name is its path
 * below the mount point with no '/' in front, and the root's is "/".
 */
#ifndef PSTAT_PMU_CGROUPS_H
#define PSTAT_PMU_CGROUPS_H

#include <stdio.h>

#include "util/names.h"

#define NO_CGROUPS	"no cgroup hierarchy has the perf_event controller: mount -t cgroup2 none /sys/fs/cgroup"
/* Takes the mount point. */
#define NO_CONTROLLER	"enable any controller for them, as with 'echo +pids >%s/cgroup.subtree_control'"

/* The mount point, or NULL if there is none. */
const char *cgroups_root(void);

/* The rest needs a mount point. */

/* To be freed. */
char *cgroup_path(const char *name);
/* The ids of its own threads, one to a line; or NULL. */
FILE *cgroup_open_threads(const char *name);
/* All that it and those below it have used. False if the kernel does not tell. */
bool cgroup_cpu_time(const char *name, u64 *ns);
/* A descriptor of the cgroup's folder, or a negative errno. */
int cgroup_open(const char *name);
/* The kernel's id of the cgroup, which no later one has again; 0 if there is none. */
u64 cgroup_id(const char *name);

/* Call @visit for each cgroup, a parent before its children. */
void cgroups_walk(void (*visit)(const char *name, u64 id, void *arg), void *arg);

/*
 * Add the cgroups of --for-each-cgroup to @names: a list of names or, if it has a sign that only
 * a pattern would, of regular expressions. Returns 0, or -1 or -EXIT_USAGE after printing an error.
 */
int cgroups_expand(const char *list, struct names *names);
/* The index of @name in @names, where it is added if need be. It fails in the same way. */
int cgroups_add(const char *name, struct names *names);

#endif
