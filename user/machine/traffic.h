/* SPDX-License-Identifier: GPL-2.0 */
/* Moving a known number of bytes to and from DRAM. */
#ifndef PSTAT_MACHINE_TRAFFIC_H
#define PSTAT_MACHINE_TRAFFIC_H

#include "core/util.h"

#define TRAFFIC_PASSES	4

struct traffic {
	char *buffer;
	u64 mib;		/* of the buffer */
	u64 cache_mib;		/* of the last-level cache; 0 if unknown */
};

/* Pins the caller to its CPU. @mib 0 chooses a size. Returns 0, or -1 with @why. */
int traffic_init(struct traffic *traffic, u64 mib, struct reason *why);
void traffic_free(struct traffic *traffic);

/* Each goes over the buffer TRAFFIC_PASSES times. */
void traffic_read(const struct traffic *traffic);
void traffic_write(const struct traffic *traffic);

#endif
