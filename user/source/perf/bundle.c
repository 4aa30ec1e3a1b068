// SPDX-License-Identifier: GPL-2.0
/*
 * Reading another CPU's group interrupts that CPU once, however many members the group has.
 *
 * A group counts only while all of it has counters, so it suffers more than its parts would when
 * someone else comes for them. A bundle therefore lasts only for as long as it runs all the time.
 */
#include "source/perf/bundle.h"

/* A bundle and its parts are open together for a moment, on the few descriptors that are spare. */
#define MOST_MEMBERS	32

/* The topdown events count only behind "slots", and a group lives on its leader's PMU. */
static int claim_to_lead(const struct watch *part)
{
	const struct event_id *id = &part->group.members->event->id;

	return event_id_is(id, "slots") ? 2 : id->kind == PMU_CORE;
}

/* NULL if the parts cannot be bundled. */
static const struct watch *choose_leader(const struct watch *parts, int nr)
{
	const struct watch *leader = parts;
	int nr_members = 0;

	for (const struct watch *part = parts; part < parts + nr; part++) {
		if (!part->group.open || part->group.members->event->encoding.pinned)
			return NULL;
		if (claim_to_lead(part) > claim_to_lead(leader))
			leader = part;
		nr_members += part->group.nr;
	}
	return nr_members <= MOST_MEMBERS ? leader : NULL;
}

static void take_in(struct group *group, const struct watch *part)
{
	for (int i = 0; i < part->group.nr; i++)
		group_add_closed(group, part->group.members[i].event,
				 part->group.members[i].reading);
}

static void form(struct watches *watches, struct watch *parts, int nr)
{
	const struct watch *leader = choose_leader(parts, nr);
	struct group group = {
		.members = watches->members + watches->nr_members,
		.place = parts->group.place,
		.whole = true,
	};

	if (!leader)
		return;
	take_in(&group, leader);
	for (int i = 0; i < nr; i++)
		if (&parts[i] != leader)
			take_in(&group, &parts[i]);
	/* The kernel opens a group without a thought for the counters that others hold. */
	if (group_open(&group) || !group_gets_counters(&group)) {
		group_close(&group);
		return;
	}
	for (int i = 0; i < nr; i++) {
		group_close(&parts[i].group);
		parts[i].shelved = true;
	}
	watches->list[watches->nr++] = (struct watch){ group, .parts = parts, .nr_parts = nr };
	watches->nr_members += group.nr;
}

void bundles_form(struct watches *watches)
{
	struct watch *first = watches->list + watches->nr_on_devices, *next;
	const struct watch *end = watches->list + watches->nr;

	for (; first < end; first = next) {
		for (next = first; next < end && next->group.place.cpu == first->group.place.cpu;)
			next++;
		if (next - first > 1)
			form(watches, first, (int)(next - first));
	}
}

/* A part that does not open, as on a CPU that has gone, is left like any group that has stopped. */
static int start_part(const struct watches *watches, struct watch *part, struct reading *carried,
		      u64 stopped)
{
	u64 gap;

	if (group_start(&part->group))
		return -1;
	gap = part->group.open ? clock_ns(CLOCK_MONOTONIC) - stopped : 0;
	for (int i = 0; i < part->group.nr; i++)
		carried[part->group.members[i].reading - watches->readings].enabled += gap;
	part->swept_enabled = part->group.members->reading->enabled;
	part->shelved = false;
	return 0;
}

/* Opening and closing are slow, so both stay out of the time in which nothing counts. */
int bundle_dissolve(const struct watches *watches, struct watch *bundle, struct reading *carried)
{
	struct group *group = &bundle->group;
	u64 stopped;
	int err;

	for (int i = 0; i < bundle->nr_parts; i++)
		group_open(&bundle->parts[i].group);
	err = group_stop(group);
	stopped = clock_ns(CLOCK_MONOTONIC);
	for (int i = 0; !err && i < bundle->nr_parts; i++)
		err = start_part(watches, &bundle->parts[i], carried, stopped);
	for (int i = 0; i < group->nr; i++)
		group->members[i].reading = &carried[group->members[i].reading - watches->readings];
	err = err ?: group_read(group);
	group_close(group);
	bundle->shelved = true;
	return err;
}
