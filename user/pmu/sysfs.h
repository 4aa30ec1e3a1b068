/* SPDX-License-Identifier: GPL-2.0 */
/* The text files of /sys and /proc. The macros end with a format and arguments for the path. */
#ifndef PSTAT_PMU_SYSFS_H
#define PSTAT_PMU_SYSFS_H

#include "util/cpuset.h"
#include "util/names.h"

#define CPU_DIR		"/sys/devices/system/cpu"
#define NODE_DIR	"/sys/devices/system/node"
#define DMI_DIR		"/sys/class/dmi/id"

/* The first line, to be freed, or NULL with errno set. */
#define sysfs_text(...)			sysfs_read(xasprintf(__VA_ARGS__), "")
/* The same for the rest of the first line that begins with @key, as in /proc/meminfo. */
#define sysfs_field(key, ...)		sysfs_read(xasprintf(__VA_ARGS__), key)
/* The number that the file begins with, or @fallback. */
#define sysfs_number(fallback, ...)	sysfs_to_number(sysfs_text(__VA_ARGS__), fallback)
/* A list such as "0-3,8", which may be empty. False if it is missing or malformed. */
#define sysfs_cpus(set, ...)		sysfs_to_set(sysfs_text(__VA_ARGS__), set)
/* Set @names to a folder's entries that have no dot, in natural order. */
#define sysfs_list(names, ...)		sysfs_scan(xasprintf(__VA_ARGS__), names)

/* Each of these frees its first argument. */
char *sysfs_read(char *path, const char *key);
void sysfs_scan(char *path, struct names *names);
long sysfs_to_number(char *text, long fallback);
bool sysfs_to_set(char *text, struct cpuset *set);

#endif
