/* SPDX-License-Identifier: GPL-2.0 */
/* A set of CPUs, by number. */
#ifndef PSTAT_UTIL_CPUSET_H
#define PSTAT_UTIL_CPUSET_H

#include <pthread.h>

#include "util/util.h"

#define MAX_CPUS	8192

struct cpuset {
	bool has[MAX_CPUS];
};

/* "0-3,8". False if malformed or past MAX_CPUS. */
bool cpuset_parse(struct cpuset *set, const char *list);

int cpuset_count(const struct cpuset *set);

/* The CPUs that this thread may run on; none if that cannot be told. */
void cpuset_allowed(struct cpuset *set);
/* Confine @thread to @cpu. False if that is offline or outside our cpuset. */
bool cpuset_pin(pthread_t thread, int cpu);
/* Run for a moment on each of these CPUs that we may use, and then go on as before. */
void cpuset_visit(const struct cpuset *set);

#endif
