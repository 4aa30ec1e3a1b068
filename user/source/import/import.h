/* SPDX-License-Identifier: GPL-2.0 */
/* Replaying what perf printed. */
#ifndef PSTAT_SOURCE_IMPORT_IMPORT_H
#define PSTAT_SOURCE_IMPORT_IMPORT_H

#include "source/source.h"

/* @in is unread. NULL after printing an error. */
struct replay *import_open(struct input *in);

#endif
