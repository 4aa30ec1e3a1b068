/* SPDX-License-Identifier: GPL-2.0 */
/* A run's description, as the JSON line that heads a recording. */
#ifndef PSTAT_SOURCE_FILE_HEADER_H
#define PSTAT_SOURCE_FILE_HEADER_H

#include "util/buffer.h"
#include "util/input.h"
#include "metrics/metrics.h"
#include "core/record.h"

/* Without its line end. Version 1 needs a target for each CPU, with raw readings. */
void header_write(struct buf *buf, int version, const struct plan *plan,
		  const struct metrics *metrics);

/* What follows the index in a line that brings a target. */
void header_write_target(struct buf *buf, const struct target *target);
/* And in one that gives it a new name. */
void header_write_name(struct buf *buf, const struct target *target);
/* And in a mark's. */
void header_write_mark(struct buf *buf, const struct mark *mark);

/* From the input's current line. Returns the version of its lines, or -1 after printing an error. */
int header_read(const struct input *in, struct plan *plan);
/* Let the target that @json describes take @index. False if it is not a valid target. */
bool header_read_target(const char *json, struct plan *plan, int index);
/* If @json has a name, give it to @target. */
void header_read_name(const char *json, struct target *target);
/* False if @json describes no mark. */
bool header_read_mark(const char *json, struct mark *mark);

/* The words that the header has for these. Each list ends with NULL. */
extern const char * const request_words[], * const target_kind_words[], * const metric_flag_words[];
extern const char * const extra_words[];

#endif
