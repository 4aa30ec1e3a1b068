// SPDX-License-Identifier: GPL-2.0
/* One group's descriptors: opening them, reading them, and telling when they have stopped. */
#include <string.h>
#include <sys/ioctl.h>

#include "source/perf/attr.h"
#include "source/perf/group.h"

/*
 * The kernel refuses to read an inherited group as a whole while a child lacks some of it, which
 * lasts for as long as one that was forked between two of our calls.
 */
static bool reads_as_group(const struct group *group, const struct member *member)
{
	return (group->whole || member->event->encoding.leader >= 0) && !group->place.inherit;
}

static int open_member(const struct group *group, struct member *member)
{
	struct perf_event_attr attr = attr_of_event(member->event);
	const struct place *place = &group->place;
	bool leads = member == group->members;
	int fd;

	attr.read_format = READ_TIMES | (reads_as_group(group, member) ? PERF_FORMAT_GROUP : 0);
	attr.disabled = leads;
	attr.pinned = leads && member->event->encoding.pinned;
	attr.inherit = place->inherit;
	attr.enable_on_exec = leads && place->at_exec;
	fd = attr_open_event(member->event, &attr, place->pid, place->cpu,
			     leads ? -1 : group->members->fd,
			     group_is_of_cgroup(group) ? PERF_FLAG_PID_CGROUP : 0);
	member->count = 0;
	member->enabled = 0;
	member->running = 0;
	member->fd = fd < 0 ? -1 : fd;
	return fd < 0 ? fd : 0;
}

void group_add_closed(struct group *group, struct event *event, struct reading *reading)
{
	group->members[group->nr++] = (struct member){ .event = event, .reading = reading, .fd = -1 };
}

int group_add(struct group *group, struct event *event, struct reading *reading)
{
	int err;

	group_add_closed(group, event, reading);
	err = open_member(group, &group->members[group->nr - 1]);
	if (err)
		group->nr--;
	else
		group->open = true;
	return err;
}

void group_close(struct group *group)
{
	for (int i = group->nr - 1; i >= 0; i--) {
		if (group->members[i].fd >= 0)
			close(group->members[i].fd);
		group->members[i].fd = -1;
	}
	group->open = false;
}

static int enable(const struct group *group)
{
	return ioctl(group->members->fd, PERF_EVENT_IOC_ENABLE, 0);
}

static int disable(const struct group *group)
{
	return ioctl(group->members->fd, PERF_EVENT_IOC_DISABLE, 0);
}

int group_open(struct group *group)
{
	int err = 0;

	for (int i = 0; !err && i < group->nr; i++)
		err = open_member(group, &group->members[i]);
	group->open = true;
	if (err)
		group_close(group);
	return err;
}

void group_reopen(struct group *group)
{
	if (!group_open(group) && enable(group))
		group_close(group);
}

int group_start(struct group *group)
{
	if (group->open && !group->place.at_exec && enable(group))
		return fail("cannot start a counter: %s", strerror(errno));
	return 0;
}

int group_stop(struct group *group)
{
	if (group->open && disable(group))
		return fail("cannot stop a counter: %s", strerror(errno));
	return 0;
}

bool group_opens_alone(const struct group *group, struct event *event)
{
	struct member member = { .event = event };
	struct group alone = { .members = &member, .place = group->place };
	bool opens = !group_add(&alone, event, NULL);

	group_close(&alone);
	return opens;
}

bool group_gets_counters(struct group *group)
{
	bool waited = !enable(group) && !group_read(group) && group->members->enabled &&
		      !group->members->running;

	disable(group);
	return !waited;
}

/* A waiting counter is timed by the reading CPU, whose clock may lag its own. */
static u64 advance_time(u64 *last, u64 now)
{
	u64 passed = now > *last ? now - *last : 0;

	*last += passed;
	return passed;
}

static void take(struct group *group, struct member *member, u64 count, u64 enabled, u64 running)
{
	u64 counted = count - member->count;

	member->count = count;
	member->reading->enabled += advance_time(&member->enabled, enabled);
	running = advance_time(&member->running, running);
	/* It was reset, and what it had counted is lost. */
	if (counted > INT64_MAX) {
		group->faulty = true;
		return;
	}
	member->reading->count += counted;
	member->reading->running += running;
}

/* Returns how many members, from @first on, the answer of its descriptor accounts for. */
static int take_answer(struct group *group, int first, const u64 *data, ssize_t size)
{
	struct member *member = &group->members[first];
	int nr = (int)(size / (ssize_t)sizeof(*data)) - ANSWER_HEAD;

	/* An event that cannot count without its leader gives nothing once they are parted. */
	if (nr < 0) {
		group->faulty = true;
		return 1;
	}
	if (!reads_as_group(group, member))
		take(group, member, data[0], data[1], data[2]);
	for (int i = 0; i < nr && first + i < group->nr; i++)
		take(group, &member[i], data[ANSWER_HEAD + i], data[1], data[2]);
	return nr ?: 1;
}

/* Taking a CPU offline breaks its groups up, and each member then answers for itself. */
static int read_from(struct group *group, int first)
{
	u64 data[ANSWER_HEAD + MAX_EVENTS];

	while (group->open && first < group->nr) {
		ssize_t size = read(group->members[first].fd, data, sizeof(data));

		if (size < 0)
			return fail("cannot read a counter: %s", strerror(errno));
		first += take_answer(group, first, data, size);
	}
	return 0;
}

int group_read(struct group *group)
{
	return read_from(group, 0);
}

void group_ask(const struct group *group, struct answer *answer)
{
	size_t room = (ANSWER_HEAD + group->nr) * sizeof(*answer->data);

	answer->size = group->open ? read(group->members->fd, answer->data, room) : -1;
}

int group_take(struct group *group, const struct answer *answer)
{
	return read_from(group, answer->size < 0 ? 0 :
				take_answer(group, 0, answer->data, answer->size));
}

int group_check(struct group *group)
{
	u64 enabled;

	if (group_read(group))
		return -1;
	enabled = group->members->enabled;
	if (group_read(group))
		return -1;
	if (group->members->enabled == enabled)
		group_close(group);
	return 0;
}
