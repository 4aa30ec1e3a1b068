/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's generic hardware, cache and software events, by perf's names. */
#ifndef PSTAT_CORE_GENERIC_H
#define PSTAT_CORE_GENERIC_H

#include <linux/perf_event.h>

#include "core/event.h"

struct generic_event {
	char name[32];
	const char *alias;	/* or NULL */
	u32 type;
	u64 config;
};

/* False past the last. */
bool generic_nth(size_t n, struct generic_event *event);
bool generic_find(const char *name, struct generic_event *event);

/* The events of TYPE_TIMER, by enum timer, up to a NULL. */
extern const char * const timer_names[];
/* What a timer of pressure is of, as the kernel names its file; NULL for any other. */
const char *timer_resource(enum timer timer);
/* @timer may be NULL. */
bool timer_find(const char *name, enum timer *timer);

#endif
