// SPDX-License-Identifier: GPL-2.0
/* Free memory, and the limits of both versions of cgroups. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/span.h"
#include "peak/allowance.h"
#include "pmu/topology.h"

#define CGROUP_DIR	"/sys/fs/cgroup"

/* The number after the word @key in a file such as meminfo, or 0. */
static u64 keyed_number(const char *folder, const char *name, const char *key)
{
	char *path = xasprintf("%s/%s", folder, name), word[64];
	FILE *file = fopen(path, "re");
	bool follows = false;
	u64 number = 0;

	free(path);
	if (!file)
		return 0;
	while (!follows && fscanf(file, "%63s", word) == 1)
		follows = !strcmp(word, key);
	if (follows && fscanf(file, "%63s", word) == 1)
		parse_u64(word, 10, &number);
	fclose(file);
	return number;
}

/* Version 2 writes "max" for no limit, and version 1 writes -1 or a huge number. */
static double limit_in(const char *folder, const char *name)
{
	char *text = sysfs_text("%s/%s", folder, name);
	double limit = text && is_digit(*text) ? strtod(text, NULL) : INFINITY;

	free(text);
	return limit;
}

/* Cached files count as used, but the inactive ones make way. */
static double bytes_left(const char *folder, bool version1)
{
	double limit = version1 ? limit_in(folder, "memory.limit_in_bytes") :
		       fmin(limit_in(folder, "memory.max"), limit_in(folder, "memory.high"));
	double used = sysfs_number(0, "%s/memory.%s", folder, version1 ? "usage_in_bytes" : "current");

	used -= keyed_number(folder, "memory.stat", version1 ? "total_inactive_file" : "inactive_file");
	return fmax(limit - used, 0);
}

static double cpus_granted(const char *folder, bool version1)
{
	char *text = version1 ? sysfs_text("%s/cpu.cfs_period_us", folder) :
				sysfs_text("%s/cpu.max", folder);
	double period = text ? strtod(strchr(text, ' ') ?: text, NULL) : 0;

	free(text);
	return period ? limit_in(folder, version1 ? "cpu.cfs_quota_us" : "cpu.max") / period : INFINITY;
}

static bool lists(const char *list, const char *controller)
{
	while (*list)
		if (span_is(next_item(&list, ','), controller))
			return true;
	return false;
}

/*
 * The least @limit of our cgroup and those above it. A container may see the host's path while
 * its own cgroup is mounted at the top, and going up finds that one too.
 */
static double tightest(const char *controller, double (*limit)(const char *folder, bool version1))
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	double least = INFINITY;
	char *line = NULL;
	size_t size;

	if (!file)
		return least;
	while (getline(&line, &size, file) > 0) {
		char *path = line, *controllers, *folder;

		strsep(&path, ":");
		controllers = strsep(&path, ":");
		if (!path || (*controllers && !lists(controllers, controller)))
			continue;
		folder = xasprintf(CGROUP_DIR "/%s%s", *controllers ? controller : "",
				   strsep(&path, "\n"));
		for (; strlen(folder) > strlen(CGROUP_DIR); *strrchr(folder, '/') = '\0')
			least = fmin(least, limit(folder, *controllers));
		free(folder);
	}
	free(line);
	fclose(file);
	return least;
}

u64 allowance_total_mib(void)
{
	return (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
}

u64 allowance_mib(void)
{
	double available = keyed_number("/proc", "meminfo", "MemAvailable:") << 10;

	return (u64)fmin(available, tightest("memory", bytes_left)) >> 20;
}

u64 allowance_node_mib(int node)
{
	char *folder = xasprintf(NODE_DIR "/node%d", node);
	u64 kib = keyed_number(folder, "meminfo", "MemFree:") +
		  keyed_number(folder, "meminfo", "Active(file):") +
		  keyed_number(folder, "meminfo", "Inactive(file):");

	free(folder);
	return kib >> 10;
}

double allowance_cpus(void)
{
	return tightest("cpu", cpus_granted);
}
