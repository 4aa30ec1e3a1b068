// SPDX-License-Identifier: GPL-2.0
/* Counting through perf_event_open(), woken by a timer at absolute deadlines. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "machine/machine.h"
#include "source/source.h"

/* One event on one CPU. The members of a group follow their leader. */
struct descriptor {
	int fd;
	int nr_members;		/* of a leader, itself included; otherwise 0 */
	bool grouped;
	struct reading *reading;
	struct reading base;	/* at time zero */
};

struct direct {
	struct source source;
	const struct run *run;
	struct descriptor *list;
	int nr;
	u64 start;
	bool just_gave;
	bool stopped;
	bool last_due;
};

static struct direct *to_direct(struct source *source)
{
	return container_of(source, struct direct, source);
}

static int read_group(struct descriptor *leader)
{
	/* A group gives { nr, enabled, running, counts... }, a lone event its count for nr. */
	u64 data[3 + MAX_EVENTS];
	ssize_t got = read(leader->fd, data, sizeof(data));
	int nr;

	if (got < (ssize_t)(3 * sizeof(*data)))
		return fail("cannot read a counter: %s", got < 0 ? strerror(errno) : "it has failed");
	/* Taking a CPU offline breaks its groups up. */
	nr = leader->grouped ? (int)data[0] : 1;
	for (int i = 0; i < nr && i < leader->nr_members; i++) {
		struct descriptor *member = &leader[i];

		member->reading->count = data[leader->grouped ? 3 + i : 0] - member->base.count;
		member->reading->enabled = data[1] - member->base.enabled;
		member->reading->running = data[2] - member->base.running;
	}
	return 0;
}

/* Read everything. The readings are dated at the middle of the sweep. */
static int sweep(struct direct *direct, u64 *when)
{
	u64 begin = clock_ns(CLOCK_MONOTONIC), took;
	bool late;

	for (int i = 0; i < direct->nr; i += direct->list[i].nr_members)
		if (read_group(&direct->list[i]))
			return -1;
	took = clock_ns(CLOCK_MONOTONIC) - begin;
	*when = begin + took / 2;
	late = direct->run->interval && took > direct->run->interval / 2;
	for (int i = 0; i < direct->nr; i++)
		direct->list[i].reading->flags = late ? READING_LATE : 0;
	return 0;
}

static int direct_start(struct source *source)
{
	struct direct *direct = to_direct(source);
	u64 interval = direct->run->interval;
	struct itimerspec timer;

	for (int i = 0; i < direct->nr; i += direct->list[i].nr_members)
		if (ioctl(direct->list[i].fd, PERF_EVENT_IOC_ENABLE, 0))
			return fail("cannot start a counter: %s", strerror(errno));
	/* Enabling is slow, so time zero is a sweep like any later one. */
	if (sweep(direct, &direct->start))
		return -1;
	for (int i = 0; i < direct->nr; i++)
		direct->list[i].base = *direct->list[i].reading;

	timer.it_interval = to_timespec(interval);
	timer.it_value = to_timespec(direct->start + interval);
	if (interval && timerfd_settime(source->fd, TFD_TIMER_ABSTIME, &timer, NULL))
		return fail("cannot set the interval timer: %s", strerror(errno));
	return 0;
}

static int take_snapshot(struct direct *direct, u64 deadlines)
{
	struct snapshot *snapshot = &direct->source.snapshot;

	if (sweep(direct, &snapshot->time))
		return -1;
	snapshot->time -= direct->start;
	snapshot->seq += deadlines;
	return 0;
}

static u64 deadlines_passed(const struct source *source)
{
	u64 nr;

	return read(source->fd, &nr, sizeof(nr)) == sizeof(nr) ? nr : 0;
}

static int direct_next(struct source *source)
{
	struct direct *direct = to_direct(source);
	u64 deadlines;

	if (direct->stopped) {
		bool due = direct->last_due;

		direct->last_due = false;
		return due;
	}
	/* One for each wake-up: sweeps longer than the interval must not shut out signals. */
	deadlines = direct->just_gave ? 0 : deadlines_passed(source);
	direct->just_gave = deadlines;
	if (!deadlines)
		return 0;
	return take_snapshot(direct, deadlines) ?: 1;
}

static int direct_stop(struct source *source)
{
	struct direct *direct = to_direct(source);

	direct->stopped = true;
	direct->last_due = true;
	return take_snapshot(direct, deadlines_passed(source) ?: 1);
}

static void direct_close(struct source *source)
{
	struct direct *direct = to_direct(source);

	while (direct->nr)
		close(direct->list[--direct->nr].fd);
	if (source->fd >= 0)
		close(source->fd);
	free(source->snapshot.readings);
	free(direct->list);
	free(direct);
}

static const struct source_ops direct_ops = {
	.start = direct_start,
	.next = direct_next,
	.stop = direct_stop,
	.close = direct_close,
};

static int open_counter(const struct counter *counter, int cpu, const struct descriptor *leader)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = counter->type,
		.config = counter->config[0],
		.config1 = counter->config[1],
		.config2 = counter->config[2],
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			       (counter->leader >= 0 ? PERF_FORMAT_GROUP : 0),
		.disabled = !leader,
		.exclude_user = !!(counter->exclude & EXCLUDE_USER),
		.exclude_kernel = !!(counter->exclude & EXCLUDE_KERNEL),
		.exclude_hv = !!(counter->exclude & EXCLUDE_HV),
		.exclude_host = !!(counter->exclude & EXCLUDE_HOST),
		.exclude_guest = counter->exclude_guest,
	};

	return (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader ? leader->fd : -1,
			    PERF_FLAG_FD_CLOEXEC);
}

/* Returns 0 if @err only means that the machine lacks the event. */
static int explain(int err, const struct event *event, struct reason *why)
{
	switch (err) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
	case EINVAL:
	case EOPNOTSUPP:
		return 0;
	case EACCES:
	case EPERM:
		return refuse(why, -err, "no permission");
	case EMFILE:
		return refuse(why, -err, "too many open files: each event takes one per CPU; raise 'ulimit -n', or count fewer");
	default:
		return refuse(why, -err, "cannot open %s: %s", event->name, strerror(err));
	}
}

/* Open @index on @place; it leads if *@leader is still NULL. */
static int open_event(struct direct *direct, struct run *run, int place, int index,
		      struct descriptor **leader, struct reason *why)
{
	struct event *event = &run->events[index];
	struct descriptor *descriptor = &direct->list[direct->nr];

	if (event->unsupported || !event->cpus[place])
		return 0;
	descriptor->fd = open_counter(&event->counter, run->places[place].cpu, *leader);
	if (descriptor->fd < 0) {
		int err = explain(errno, event, why);

		event->unsupported = !err;
		return err;
	}
	direct->nr++;
	descriptor->grouped = event->counter.leader >= 0;
	descriptor->reading = &direct->source.snapshot.readings[place * run->nr_events + index];
	if (!*leader)
		*leader = descriptor;
	(*leader)->nr_members++;
	return 0;
}

static int open_group(struct direct *direct, struct run *run, int place, int first,
		      struct reason *why)
{
	struct descriptor *leader = NULL;
	int err = open_event(direct, run, place, first, &leader, why);

	for (int i = 0; !err && run->events[first].counter.leader >= 0 && i < run->nr_events; i++)
		if (i != first && run->events[i].counter.leader == first)
			err = open_event(direct, run, place, i, &leader, why);
	return err;
}

/* Only when it must be: the workload inherits the limit. */
static void make_room(size_t nr_files)
{
	struct rlimit limit;
	const size_t spare = 64;

	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < nr_files + spare) {
		limit.rlim_cur = nr_files + spare < limit.rlim_max ? nr_files + spare : limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

int source_open_direct(struct source **source, struct run *run, struct reason *why)
{
	size_t nr = (size_t)run->nr_places * run->nr_events;
	struct direct *direct = xcalloc(1, sizeof(*direct));
	int err = 0;

	make_room(nr);
	direct->run = run;
	direct->list = xcalloc(nr, sizeof(*direct->list));
	direct->source.ops = &direct_ops;
	direct->source.snapshot.readings = xcalloc(nr, sizeof(struct reading));
	direct->source.fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (direct->source.fd < 0)
		err = refuse(why, -EIO, "cannot make a timer: %s", strerror(errno));

	for (int place = 0; place < run->nr_places; place++) {
		for (int i = 0; !err && i < run->nr_events; i++) {
			int leader = run->events[i].counter.leader;

			if (leader < 0 || leader == i)
				err = open_group(direct, run, place, i, why);
		}
	}
	if (err)
		direct_close(&direct->source);
	else
		*source = &direct->source;
	return err;
}
