/* SPDX-License-Identifier: GPL-2.0 */
/* The one-line files of /sys and /proc. */
#ifndef PSTAT_PMU_SYSFS_H
#define PSTAT_PMU_SYSFS_H

#include "util/util.h"

/* A small file's first line, to be freed, or NULL with errno set. */
__printf(1, 2) char *sysfs_text(const char *path_fmt, ...);
/* The number in such a file, or @fallback. */
__printf(2, 3) long sysfs_number(long fallback, const char *path_fmt, ...);

#endif
