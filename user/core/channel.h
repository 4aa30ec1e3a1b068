/* SPDX-License-Identifier: GPL-2.0 */
/* A channel: one memory controller of one socket. */
#ifndef PSTAT_CORE_CHANNEL_H
#define PSTAT_CORE_CHANNEL_H

#include "core/plan.h"

/* A counter of memory traffic, and where it is. */
struct channel_counter {
	const struct target *target;
	const struct counter *counter;
	const struct event *event;
};

/*
 * Set *@list, which is to be freed, to the counters that make up the run's traffic, in the order
 * of their channels. Returns how many there are, or -1 after saying why there is none.
 */
int channel_counters(const struct plan *plan, struct channel_counter **list);
/* 0 if the two are of one channel. */
int channel_compare(const void *a, const void *b);
/* Whether some socket has controllers on several dies. */
bool channels_span_dies(const struct channel_counter *list, int nr);
/* "S1-imc_3", or "S1-D0-imc_3". */
void channel_name(char *name, size_t size, const struct channel_counter *of, bool with_die);

#endif
