/* SPDX-License-Identifier: GPL-2.0 */
/* Which events one kind of CPU counts all the time, and which take turns. */
#ifndef PSTAT_SOURCE_SWITCH_ROTA_H
#define PSTAT_SOURCE_SWITCH_ROTA_H

#include "core/plan.h"

struct rota {
	const struct target *cpu;	/* the first that it is for; only while it is planned */
	int *events;		/* the residents first; the very first leads the group */
	int nr, nr_resident;
	bool has_leader;	/* false if all are software events */
	bool *sets;		/* [set * nr + n]: whether events[n] counts in that turn */
	int nr_sets;		/* 0 if all are resident */
};

/*
 * Find out by trying on @cpu. An event that gets no counter there is marked as unsupported. Returns
 * 0, or a negative errno with the cause in @why. rota_free() is due either way.
 */
int rota_plan(struct rota *rota, struct plan *plan, const struct target *cpu, struct reason *why);
void rota_free(struct rota *rota);

/* Whether @cpu has the events that the rota was planned for. */
bool rota_serves(const struct rota *rota, const struct plan *plan, const struct target *cpu);

/* Whether the kernel counts the event in a CPU's group. The clock is the group's own time. */
static inline bool rota_wants(const struct event *event)
{
	return !event->encoding.on_device && event->encoding.type != TYPE_TIMER &&
	       !(event->id.traits & (EVENT_CLOCK | EVENT_TRAFFIC));
}

#endif
