// SPDX-License-Identifier: GPL-2.0
/* Opening a CPU's group, changing its members, and taking the differences of its counts. */
#include <stdlib.h>
#include <sys/ioctl.h>

#include "source/perf/attr.h"
#include "source/switch/lane.h"

#define SAMPLER		(-1)
#define MOST_BEHIND	UINT32_MAX

void lane_init(struct lane *lane, const struct plan *plan, int target, const struct rota *rota,
	       unsigned int reports)
{
	*lane = (struct lane){
		.plan = plan,
		.rota = rota,
		.target = target,
		.cpu = plan->targets.list[target].id.cpu,
		.reports = reports,
		.sampler_fd = -1,
		.probe_fd = -1,
		.seats = xcalloc(rota->nr, sizeof(*lane->seats)),
		.members = xcalloc(rota->nr + 1, sizeof(*lane->members)),
		.known = xcalloc(rota->nr + 1, sizeof(*lane->known)),
	};
	for (int n = 0; n < rota->nr; n++)
		lane->seats[n] = (struct seat){ .event = rota->events[n], .fd = -1 };
	for (int i = 0; i < MAX_CUTS; i++)
		lane->cuts[i].counts = xcalloc(2 + rota->nr + 1, sizeof(u64));
}

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void lane_close(struct lane *lane)
{
	ring_close(&lane->ring);
	close_fd(&lane->probe_fd);
	lane->probing = false;
	for (int n = lane->rota->nr - 1; n >= 0; n--)
		close_fd(&lane->seats[n].fd);
	close_fd(&lane->sampler_fd);
	lane->nr_members = 0;
	lane->first_cut = 0;
	lane->nr_cuts = 0;
}

void lane_free(struct lane *lane)
{
	lane_close(lane);
	for (int i = 0; i < MAX_CUTS; i++)
		free(lane->cuts[i].counts);
	free(lane->known);
	free(lane->members);
	free(lane->seats);
}

static int leader_of(const struct lane *lane)
{
	return lane->rota->has_leader ? lane->seats->fd : lane->sampler_fd;
}

/* The records of all CPUs are put in order by one clock, which a whole group must agree on. */
static int open_on(const struct lane *lane, struct perf_event_attr *attr, int member, int leader)
{
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	if (member == SAMPLER)
		return attr_open(attr, -1, lane->cpu, leader, 0);
	return attr_open_event(&lane->plan->events[lane->seats[member].event], attr, -1, lane->cpu,
			       leader, 0);
}

static int add_member(struct lane *lane, struct perf_event_attr *attr, int member, int *fd)
{
	int ret;

	attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED;
	attr->pinned = !lane->nr_members;
	attr->disabled = !lane->nr_members;
	ret = open_on(lane, attr, member, lane->nr_members ? leader_of(lane) : -1);
	if (ret < 0)
		return ret;
	*fd = ret;
	lane->members[lane->nr_members++] = member;
	return 0;
}

static int add_seat(struct lane *lane, int n)
{
	struct perf_event_attr attr = attr_of_event(&lane->plan->events[lane->seats[n].event]);

	return add_member(lane, &attr, n, &lane->seats[n].fd);
}

static struct perf_event_attr attr_of_samples(const struct lane *lane, u64 config, u64 period)
{
	struct perf_event_attr attr = attr_of_software(config);

	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			   (lane->reports & LANE_CGROUPS ? PERF_SAMPLE_CGROUP : 0) |
			   (lane->reports & LANE_REGISTER ? PERF_SAMPLE_REGS_USER : 0);
	attr.sample_regs_user = !!(lane->reports & LANE_REGISTER);
	attr.sample_id_all = 1;
	return attr;
}

/* cgroup-switches would take fewer samples, but cannot tell the root's tasks from the idle one. */
static int add_sampler(struct lane *lane)
{
	struct perf_event_attr attr = attr_of_samples(lane, PERF_COUNT_SW_CONTEXT_SWITCHES, 1);

	attr.sample_type |= PERF_SAMPLE_READ;
	attr.task = 1;
	attr.comm = !!(lane->reports & LANE_TASKS);
	attr.cgroup = !!(lane->reports & LANE_CGROUPS);
	attr.watermark = 1;
	attr.wakeup_watermark = RING_BYTES / 4;
	return add_member(lane, &attr, SAMPLER, &lane->sampler_fd);
}

static int open_probe(struct lane *lane)
{
	struct perf_event_attr attr = attr_of_samples(lane, PERF_COUNT_SW_CPU_CLOCK, PROBE_PERIOD_NS);
	int fd;

	attr.disabled = 1;
	fd = open_on(lane, &attr, SAMPLER, -1);
	if (fd < 0)
		return fd;
	lane->probe_fd = fd;
	return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, lane->sampler_fd) ? -errno : 0;
}

static bool has_turn(const struct lane *lane, int n)
{
	const struct rota *rota = lane->rota;

	return n < rota->nr_resident || rota->sets[(size_t)lane->set * rota->nr + n];
}

static int add_seats(struct lane *lane)
{
	int err = 0;

	for (int n = 0; !err && n < lane->rota->nr; n++)
		if (lane->seats[n].fd < 0 && has_turn(lane, n))
			err = add_seat(lane, n);
	return err;
}

static void know_members(struct lane *lane)
{
	memcpy(lane->known, lane->members, lane->nr_members * sizeof(*lane->known));
	lane->nr_known = lane->nr_members;
}

int lane_open(struct lane *lane)
{
	int err = (lane->rota->has_leader ? add_seat(lane, 0) : 0) ?: add_sampler(lane) ?:
		  add_seats(lane);

	if (!err) {
		err = ring_open(&lane->ring, lane->sampler_fd);
		/* Past the limit on locked memory. */
		err = err == -EPERM ? -ENOMEM : err ?: open_probe(lane);
	}
	if (!err && ioctl(leader_of(lane), PERF_EVENT_IOC_ENABLE, 0))
		err = -errno;
	if (err) {
		lane_close(lane);
		return err;
	}
	know_members(lane);
	lane->enabled = 0;
	lane->switches = 0;
	for (int n = 0; n < lane->rota->nr; n++)
		lane->seats[n].last = 0;
	return 0;
}

/* Taking a CPU offline breaks its group up, or stops the clock of one that has only a sampler. */
static bool add_cut(struct lane *lane, enum cut_kind kind)
{
	size_t size = (2 + lane->nr_members) * sizeof(u64);
	struct cut *cut;

	if (lane_is_past_cuts(lane)) {
		lane->first_cut = 0;
		lane->nr_cuts = 0;
	}
	cut = &lane->cuts[lane->nr_cuts];
	if (read(leader_of(lane), cut->counts, size) != (ssize_t)size ||
	    cut->counts->enabled == lane->enabled)
		return false;
	cut->kind = kind;
	cut->time = clock_ns(CLOCK_MONOTONIC);
	lane->nr_cuts++;
	return true;
}

bool lane_cut(struct lane *lane)
{
	return add_cut(lane, CUT_PLAIN);
}

bool lane_turn(struct lane *lane)
{
	int kept = lane->rota->nr_resident + 1;

	if (!add_cut(lane, CUT_BEFORE_TURN))
		return false;
	lane->set = (lane->set + 1) % lane->rota->nr_sets;
	for (int i = kept; i < lane->nr_members; i++) {
		int n = lane->members[i];

		if (has_turn(lane, n))
			lane->members[kept++] = n;
		else
			close_fd(&lane->seats[n].fd);
	}
	lane->nr_members = kept;
	return !add_seats(lane) && add_cut(lane, CUT_AFTER_TURN);
}

/*
 * PERF_EVENT_IOC_REFRESH would have the event disable itself, but must not be used on any kernel.
 * From Linux 6.16 until commit eb3182ef0405, and wherever that code was backported, the clock then
 * waits inside its timer's handler for that handler to end, which hangs the machine.
 */
void lane_probe(struct lane *lane, bool on)
{
	if (lane->probing != on)
		ioctl(lane->probe_fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	lane->probing = on;
}

static u64 switches_of(const struct lane *lane, const struct group_counts *counts)
{
	return counts->counts[lane->rota->has_leader];
}

static void take(struct lane *lane, const struct group_counts *now)
{
	u64 passed = now->enabled > lane->enabled ? now->enabled - lane->enabled : 0;

	lane->enabled += passed;
	lane->time += passed;
	lane->switches = switches_of(lane, now);
	for (int i = 0; i < lane->nr_known; i++) {
		struct seat *seat;
		u64 gained;

		if (lane->known[i] == SAMPLER)
			continue;
		seat = &lane->seats[lane->known[i]];
		gained = now->counts[i] - seat->last;
		/* A cut from another CPU may hold some counts from just before a switch. */
		if (-gained < MOST_BEHIND)
			gained = 0;
		seat->last += gained;
		/* It was reset, and what it had counted is lost. */
		if (gained > INT64_MAX) {
			lane->faulty = true;
			continue;
		}
		seat->count += gained;
		seat->running += passed;
	}
}

/* Between the two cuts of a turn, only the residents have their places in a sample for sure. */
static void take_cut(struct lane *lane)
{
	const struct cut *cut = &lane->cuts[lane->first_cut++];

	lane->mixed |= switches_of(lane, cut->counts) != lane->switches;
	take(lane, cut->counts);
	if (cut->kind == CUT_BEFORE_TURN)
		lane->nr_known = lane->rota->nr_resident + 1;
	if (cut->kind != CUT_AFTER_TURN)
		return;
	know_members(lane);
	for (int i = lane->rota->nr_resident + 1; i < lane->nr_known; i++)
		lane->seats[lane->known[i]].last = cut->counts->counts[i];
}

void lane_take_cuts_until(struct lane *lane, u64 time)
{
	while (!lane_is_past_cuts(lane) && lane->cuts[lane->first_cut].time <= time)
		take_cut(lane);
}

void lane_take_cuts_before(struct lane *lane, const struct group_counts *sample)
{
	while (!lane_is_past_cuts(lane) &&
	       switches_of(lane, lane->cuts[lane->first_cut].counts) < switches_of(lane, sample))
		take_cut(lane);
}

bool lane_leads_up_to(const struct lane *lane, const struct group_counts *sample)
{
	return switches_of(lane, sample) == lane->switches + 1;
}

void lane_take_sample(struct lane *lane, const struct group_counts *sample)
{
	/* A group that has broken up has the sampler alone in its samples. */
	if (sample->nr < (u64)lane->nr_known) {
		lane->faulty = true;
		return;
	}
	lane->mixed |= !lane_leads_up_to(lane, sample);
	take(lane, sample);
}
