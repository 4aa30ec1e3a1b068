/* SPDX-License-Identifier: GPL-2.0 */
/* Storing a live run. */
#ifndef PSTAT_SOURCE_RECORDING_WRITER_H
#define PSTAT_SOURCE_RECORDING_WRITER_H

#include "lib/stream.h"
#include "model/run.h"
#include "model/snapshot.h"
#include "source/recording/claim.h"

struct recorder {
	struct stream stream;
	struct claim claim;
	bool claimed;		/* it goes to a regular file, not to a pipe or a descriptor */
	bool started;		/* it has an interval, or the end of a run */
	const struct run *run;
	u32 header_sum;
	u64 nr_lines;
	u64 nr_runs;
};

/*
 * Those that return a value give 0, or -1 after printing an error. An existing
 * file moves to PATH.old at the first flush, and "-" is standard output.
 */
int recorder_open(struct recorder *recorder, const char *path, const struct run *run);
void recorder_begin_run(struct recorder *recorder, u64 wall);
/* @snapshot has a row per CPU. */
void recorder_add(struct recorder *recorder, const struct snapshot *snapshot);
void recorder_end_run(struct recorder *recorder, const struct outcome *outcome);
int recorder_flush(struct recorder *recorder);
/* Unless it has started, no file changes. Without @complete, it reads as cut short. */
int recorder_close(struct recorder *recorder, bool complete);

#endif
