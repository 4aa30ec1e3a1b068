/* SPDX-License-Identifier: GPL-2.0 */
/* Replaying what perf printed. */
#ifndef PSTAT_SOURCE_IMPORT_IMPORT_H
#define PSTAT_SOURCE_IMPORT_IMPORT_H

#include "source/source.h"

/* @in is unread. NULL after printing an error. */
struct replay *import_open(struct input *in);

/* Of any unread input: 1, 0, or -1 after printing an error. Leaves it unread. */
int import_is_profile(struct input *in);

#endif
