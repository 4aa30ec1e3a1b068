/* SPDX-License-Identifier: GPL-2.0 */
/* The recording format, which Documentation/recording.rst describes. */
#ifndef PSTAT_SOURCE_RECORDING_FORMAT_H
#define PSTAT_SOURCE_RECORDING_FORMAT_H

#include "lib/buffer.h"
#include "lib/input.h"
#include "model/run.h"
#include "model/snapshot.h"

#define RECORDING_NAME		"pstat-recording"
#define RECORDING_MAGIC		"{\"format\":\"" RECORDING_NAME "\""
#define RECORDING_VERSION	1
#define RECORDING_DEFAULT_PATH	"pstat.data"
#define MAX_HEADER		((size_t)16 * 1024 * 1024)

/* Each later line is "KIND NUMBER RUN FIELD... CHECKSUM". */
#define LINE_BEGIN	'B'	/* wall */
#define LINE_INTERVAL	'I'	/* seq time wall, then count enabled running flags per counter */
#define LINE_END	'E'	/* status has_usage user system */
#define LINE_FINISH	'F'

#define CHECKSUM_SEED	0x811c9dc5U
#define CHECKSUM_DIGITS	8

/* 32-bit FNV-1a. A line's checksum carries on from the header's. */
static inline u32 checksum(u32 sum, const char *text, size_t len)
{
	while (len--)
		sum = (sum ^ (unsigned char)*text++) * 0x01000193U;
	return sum;
}

/* The first release knows no READING_FAULTY. Beside READING_DEAD, it marks the totals too. */
static inline u64 flags_to_stored(unsigned int flags)
{
	if (flags & READING_DEAD)
		return flags & ~READING_FAULTY;
	return flags & READING_FAULTY ? flags | READING_DEAD : flags;
}

static inline unsigned int flags_from_stored(u64 stored)
{
	return stored & (READING_LATE | (stored & READING_FAULTY ? READING_FAULTY : READING_DEAD));
}

static inline bool is_stored(const struct event *event, int place)
{
	return event->cpus[place] && !event->unsupported;
}

/* The header, without its line end. */
void header_write(struct buf *buf, const struct run *run);
/* From the input's current line. -1 after printing an error. */
int header_read(const struct input *in, struct run *run);

#endif
