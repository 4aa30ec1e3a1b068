/* SPDX-License-Identifier: GPL-2.0 */
/* Replaying a recording. */
#ifndef PSTAT_SOURCE_RECORDING_READER_H
#define PSTAT_SOURCE_RECORDING_READER_H

#include "source/replay.h"

/* @in is unread, and begins with RECORDING_MAGIC. NULL after printing an error. */
struct replay *recording_open(struct input *in);

#endif
