// SPDX-License-Identifier: GPL-2.0
/* Telling a recording from perf's output. */
#include "recording/format.h"
#include "source/replay.h"

struct replay *replay_open(struct input *in)
{
	int is_recording = input_starts_with(in, RECORDING_MAGIC);

	if (is_recording < 0)
		return NULL;
	return is_recording ? recording_open(in) : import_open(in);
}
