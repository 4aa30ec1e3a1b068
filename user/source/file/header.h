/* SPDX-License-Identifier: GPL-2.0 */
/* The JSON in a recording: the plan that heads it, and the objects of later lines. */
#ifndef PSTAT_SOURCE_FILE_HEADER_H
#define PSTAT_SOURCE_FILE_HEADER_H

#include "util/buffer.h"
#include "util/input.h"
#include "metrics/metrics.h"
#include "core/record.h"

/* Each adds one object, without a line end. */
void header_write(struct buf *buf, const struct plan *plan, const struct metrics *metrics);
void header_write_target(struct buf *buf, const struct target *target);
void header_write_name(struct buf *buf, const struct target *target);
void header_write_mark(struct buf *buf, const struct mark *mark);

/* From the input's current line. Returns the version of its lines, or -1 after an error. */
int header_read(const struct input *in, struct plan *plan);
/* Let the target that @text describes take @index. False if it is not a valid target. */
bool header_read_target(const char *text, const struct plan *plan, struct targets *targets,
			int index);
/* If @text has a name, give it to @target. */
void header_read_name(const char *text, struct target *target);
/* False if @text describes no mark. */
bool header_read_mark(const char *text, struct mark *mark);

#endif
