/* SPDX-License-Identifier: GPL-2.0 */
/* Telling that the machine has been suspended. */
#ifndef PSTAT_UTIL_SLEEP_H
#define PSTAT_UTIL_SLEEP_H

#include "util/util.h"

/*
 * Whether it has slept since the last call. *@asleep keeps the most that it can have slept since
 * it booted. Only the boot clock runs on in a sleep, and reading the other on both sides of it
 * bounds the error.
 */
static inline bool has_slept(u64 *asleep)
{
	u64 before = clock_ns(CLOCK_MONOTONIC), boot = clock_ns(CLOCK_BOOTTIME);
	bool slept = (int64_t)(boot - clock_ns(CLOCK_MONOTONIC) - *asleep) > 0;

	*asleep = boot - before;
	return slept;
}

#endif
