/* SPDX-License-Identifier: GPL-2.0 */
/* The recording format, which Documentation/recording.rst describes. */
#ifndef PSTAT_SOURCE_FILE_FORMAT_H
#define PSTAT_SOURCE_FILE_FORMAT_H

#include "core/plan.h"
#include "core/record.h"

#define RECORDING_NAME		"pstat-recording"
#define RECORDING_MAGIC		"{\"format\":\"" RECORDING_NAME "\""
#define RECORDING_VERSION	2
#define RECORDING_DEFAULT_PATH	"pstat.data"
#define MAX_HEADER		((size_t)16 * 1024 * 1024)

/* Each later line is "KIND NUMBER RUN FIELD... CHECKSUM". A kind in lower case may be skipped. */
#define LINE_BEGIN	'B'
#define LINE_INTERVAL	'I'
#define LINE_DIFFERENCE	'D'
#define LINE_TARGET	'T'
#define LINE_GONE	'G'
#define LINE_NAME	'n'
#define LINE_MARK	'm'
#define LINE_NAMES	'y'
#define LINE_FRAMES	'f'
#define LINE_STACKS	'k'
#define LINE_SAMPLES	's'
#define LINE_LOSSES	'l'
#define LINE_END	'E'
#define LINE_FINISH	'F'
#define LINE_V1_INTERIM	'i'

#define CHECKSUM_SEED	0x811c9dc5U
#define CHECKSUM_DIGITS	8

/* 32-bit FNV-1a. A line's checksum carries on from the header's. */
static inline u32 checksum(u32 sum, const char *text, size_t len)
{
	while (len--)
		sum = (sum ^ (unsigned char)*text++) * 0x01000193U;
	return sum;
}

/* Whether the lines have fields for @counter. */
static inline bool is_stored(const struct plan *plan, const struct counter *counter)
{
	return !plan->events[counter->event].unsupported;
}

#endif
