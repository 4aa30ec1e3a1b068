/* SPDX-License-Identifier: GPL-2.0 */
/* Moving a known number of bytes to and from DRAM. */
#ifndef PSTAT_PEAK_EXERCISE_H
#define PSTAT_PEAK_EXERCISE_H

#include "util/util.h"

#define EXERCISE_PASSES	4

struct exercise {
	char *buffer;
	u64 mib;		/* of the buffer */
	u64 cache_mib;		/* of the last-level cache; 0 if unknown */
};

/* Pins the caller to its CPU. @mib 0 chooses a size. Returns 0, or -1 with @why. */
int exercise_init(struct exercise *exercise, u64 mib, struct reason *why);
void exercise_free(struct exercise *exercise);

/* Each goes over the buffer EXERCISE_PASSES times. */
void exercise_read(const struct exercise *exercise);
void exercise_write(const struct exercise *exercise);

#endif
