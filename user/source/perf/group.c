// SPDX-License-Identifier: GPL-2.0
/* One group's descriptors: opening them, reading them, and telling when they have stopped. */
#include <string.h>
#include <sys/ioctl.h>

#include "source/perf/group.h"

/*
 * The kernel refuses to read an inherited group as a whole while a child lacks some of it, which
 * lasts for as long as one that was forked between two of our calls.
 */
static bool reads_as_group(const struct group *group, const struct member *member)
{
	return !group->inherit &&
	       (group->whole || (member->event && member->event->encoding.leader >= 0));
}

static int open_attr(const struct group *group, const struct member *member,
		     struct perf_event_attr *attr)
{
	bool leads = member == group->members;

	attr->read_format = READ_TIMES | (reads_as_group(group, member) ? PERF_FORMAT_GROUP : 0);
	attr->disabled = leads && !group->at_once;
	attr->pinned = leads && (group->pinned || (member->event && member->event->encoding.pinned));
	attr->inherit = group->inherit;
	attr->enable_on_exec = leads && group->at_exec && !group->is_off;
	attr->use_clockid = group->monotonic;
	attr->clockid = group->monotonic ? CLOCK_MONOTONIC : 0;
	return attr_open(attr, group->pid, group->cpu, leads ? -1 : group->members->fd,
			 group_is_of_cgroup(group) ? PERF_FLAG_PID_CGROUP : 0);
}

static int open_member(const struct group *group, struct member *member)
{
	struct encoding encoding = member->event->encoding;
	int fd;

	*member = (struct member){ member->event, member->reading, .fd = -1 };
	do {
		struct perf_event_attr attr = attr_of_event(&encoding, member->event->id.exclude);

		fd = open_attr(group, member, &attr);
	} while (fd < 0 && attr_fall_back(&encoding, fd));
	fd = fd < 0 ? fd : attr_filter(fd, &encoding);
	if (fd < 0)
		return fd;
	member->fd = fd;
	return 0;
}

int group_explain(int err, const struct event *event, struct reason *why)
{
	if (err == -EMFILE)
		return refuse(why, err, "too many open files: each event takes one per CPU or thread; raise 'ulimit -n', or count fewer");
	if (err == -EFILTER)
		return refuse(why, err, "the kernel refuses the filter '%.200s' of %s: its file 'format' in tracefs has the fields",
			      event->encoding.filter, event->name);
	if (err == -ENOFILTERS)
		return refuse(why, err, "this kernel takes a filter only from root or with CAP_PERFMON: run as root, or drop --filter");
	if (err == -ENOSPC && event->encoding.type == PERF_TYPE_BREAKPOINT)
		return refuse(why, err, "the CPU has no debug register left for %s: count fewer breakpoints",
			      event->name);
	return refuse(why, err, "cannot open %s: %s", event->name, strerror(-err));
}

void group_add_closed(struct group *group, const struct event *event, struct reading *reading)
{
	group->members[group->nr++] = (struct member){ event, reading, .fd = -1 };
}

int group_add(struct group *group, const struct event *event, struct reading *reading)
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

int group_add_sampler(struct group *group, struct perf_event_attr *attr)
{
	struct member *member = &group->members[group->nr];

	*member = (struct member){};
	member->fd = open_attr(group, member, attr);
	if (member->fd < 0)
		return member->fd;
	group->nr++;
	group->open = true;
	return 0;
}

void group_remove(struct group *group, int index)
{
	struct member *member = &group->members[index];

	close(member->fd);
	memmove(member, member + 1, (--group->nr - index) * sizeof(*member));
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

int group_enable(const struct group *group)
{
	return ioctl(group->members->fd, PERF_EVENT_IOC_ENABLE, 0) ? -errno : 0;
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
	if (!group_open(group) && !group->is_off && group_enable(group))
		group_close(group);
}

int group_start(struct group *group)
{
	if (group->open && !group->at_exec && !group->is_off && group_enable(group))
		return fail("cannot start a counter: %s", strerror(errno));
	return 0;
}

int group_stop(struct group *group)
{
	if (group->open && disable(group))
		return fail("cannot stop a counter: %s", strerror(errno));
	return 0;
}

bool group_opens_alone(const struct group *group, const struct event *event)
{
	struct member member;
	struct group alone = { &member, 0, group->cpu, group->pid, .inherit = group->inherit };
	bool opens = !group_add(&alone, event, NULL);

	group_close(&alone);
	return opens;
}

bool group_gets_counters(struct group *group)
{
	bool waited = !group_enable(group) && !group_read(group) && group->members->enabled &&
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

/* Returns how many members, from @first on, the @values of its descriptor account for. */
static int take_values(struct group *group, int first, const struct group_values *values,
		       ssize_t size)
{
	struct member *member = &group->members[first];
	int nr = (int)((size - (ssize_t)sizeof(*values)) / (ssize_t)sizeof(u64));

	/* An event that cannot count without its leader gives nothing once they are parted. */
	if (nr < 0) {
		group->faulty = true;
		return 1;
	}
	if (!nr && !reads_as_group(group, member))
		take(group, member, values->nr, values->enabled, values->running);
	for (int i = 0; i < nr && first + i < group->nr; i++)
		take(group, &member[i], values->counts[i], values->enabled, values->running);
	return nr ?: 1;
}

/* Taking a CPU offline breaks its groups up, and each member then answers for itself. */
static int read_from(struct group *group, int first)
{
	u64 buffer[MAX_GROUP_VALUES];

	while (group->open && first < group->nr) {
		ssize_t size = read(group->members[first].fd, buffer, sizeof(buffer));

		if (size < 0)
			return fail("cannot read a counter: %s", strerror(errno));
		first += take_values(group, first, (void *)buffer, size);
	}
	return 0;
}

int group_read(struct group *group)
{
	return read_from(group, 0);
}

ssize_t group_fetch(const struct group *group, struct group_values *values)
{
	return group->open ? read(group->members->fd, values, group_values_size(group->nr)) : -1;
}

int group_take_fetched(struct group *group)
{
	ssize_t size = group->fetched_size;

	return read_from(group, size < 0 ? 0 : take_values(group, 0, group->fetched, size));
}

int group_check(struct group *group)
{
	u64 enabled;

	if (group_read(group))
		return -1;
	enabled = group->members->enabled;
	if (group_read(group))
		return -1;
	if (group->members->enabled == enabled && !group->is_off)
		group_close(group);
	return 0;
}
