/* SPDX-License-Identifier: GPL-2.0 */
/* Storing a live run. */
#ifndef PSTAT_SOURCE_FILE_WRITER_H
#define PSTAT_SOURCE_FILE_WRITER_H

#include "util/compress.h"
#include "util/stream.h"
#include "metrics/metrics.h"
#include "core/record.h"
#include "source/file/adder.h"
#include "source/file/lockfile.h"
#include "source/file/samples.h"

struct storage {
	enum aggr store;	/* the finest scope that a replay can show */
	bool compressed;
};

struct recorder {
	struct stream stream;
	struct lockfile lock;
	const struct plan *plan;	/* as it is stored */
	struct adder adder;
	struct buf *lines;	/* the stream's buffer, or @uncompressed */
	u32 header_sum;
	bool locked;		/* it goes to a regular file, not to a pipe or a descriptor */
	bool started;		/* it has an interval, or the end of a run */
	bool adds;
	u64 nr_lines;
	u64 nr_runs;
	struct machine_load load;	/* for the last line, if it is set */

	struct snapshot last;	/* of the last line, with -z or --by */
	u64 *told;		/* per target: the .since of the one that a reader has there, or 0 */
	int nr_told;
	int nr_readings;	/* that @last has room for */
	u64 whole_time;		/* of the last line that had every target */
	struct symbols_told symbols;

	/* With -z: */
	struct compressor *compressor;
	struct buf uncompressed;
	bool has_last;		/* the next line is a difference */
	u64 frame_time;		/* of the frame's first snapshot */
	u64 block_time;		/* of the last snapshot that was compressed */
};

/*
 * Those that return a value give 0, or -1 after printing an error. An existing
 * file moves to PATH.old at the first flush, and "-" is standard output.
 * The snapshots are those of metrics->plan, whose formulas are stored with them.
 */
int recorder_open(struct recorder *recorder, const char *path, const struct storage *storage,
		  const struct metrics *metrics);
void recorder_begin_run(struct recorder *recorder, u64 wall);
void recorder_write(struct recorder *recorder, const struct record *record);
int recorder_flush(struct recorder *recorder);
/* Unless it has started, no file changes. Without @complete, it reads as cut short. */
int recorder_close(struct recorder *recorder, bool complete);

/* For the parts of the writer. line_end() takes what line_begin() has returned. */
size_t line_begin(struct recorder *recorder, char kind);
void line_put(struct recorder *recorder, u64 field);
void line_end(struct recorder *recorder, size_t start);

#endif
