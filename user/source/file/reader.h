/* SPDX-License-Identifier: GPL-2.0 */
/* Replaying a recording. */
#ifndef PSTAT_SOURCE_FILE_READER_H
#define PSTAT_SOURCE_FILE_READER_H

#include "source/source.h"

/*
 * Whether an unread input is a recording: 1, 0, or -1 after printing an error. It stays
 * unread, and is decompressed from here on if it needs to be.
 */
int recording_recognise(struct input *in);

/* For an input that was recognised. NULL after printing an error. */
struct replay *recording_open(struct input *in);

#endif
