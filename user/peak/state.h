/* SPDX-License-Identifier: GPL-2.0 */
/* Small files that a user keeps from run to run, whether or not the runs are under sudo. */
#ifndef PSTAT_PEAK_STATE_H
#define PSTAT_PEAK_STATE_H

#include "util/names.h"

/* Add the paths at which to look for the file @name. The first is where it is to be written. */
void state_paths(const char *name, struct names *paths);

/*
 * The text of a small regular file, to be freed, or NULL with errno set. That is EINVAL
 * for anything else that is there.
 */
char *state_read(const char *path);

/* Replace the file in one step, and make its folders. Returns 0 or a negative errno. */
int state_write(const char *path, const char *text);

#endif
