// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's multiplexing is of no use here: while it has a group off the counters, switches go
 * unseen, and the next sample mixes several tasks. So a CPU's one group is pinned, and where the
 * events outnumber the counters, we exchange some of its members ourselves.
 *
 * Its members are a hardware event if there is any, the sampler, the other residents, and the set.
 */
#include <stdlib.h>

#include "source/switch/percpu.h"

#define MAX_BEHIND	UINT32_MAX

void percpu_init(struct percpu *cpu, const struct entities *entities, int target,
		 const struct rotation *rotation, unsigned int reports)
{
	const struct target *own = &entities->targets->list[target];
	int nr = 1 + rotation->nr_residents + rotation->nr_rotating;

	/* All records are put in order by one clock, which a whole group must agree on. */
	*cpu = (struct percpu){
		.entities = entities,
		.rotation = rotation,
		.target = target,
		.reports = reports,
		.group = {
			.members = xcalloc(nr, sizeof(struct member)),
			.cpu = own->id.cpu,
			.pid = -1,
			.whole = true,
			.pinned = true,
			.monotonic = true,
		},
		.known = xcalloc(nr, sizeof(struct member)),
		.pending = xcalloc(entities->nr_events, sizeof(*cpu->pending)),
		.own_readings = xcalloc(entities->nr_events, sizeof(*cpu->own_readings)),
		.tick_fd = -1,
	};
	for (size_t i = 0; i < ARRAY_SIZE(cpu->reads); i++)
		cpu->reads[i].values = xcalloc(1, group_values_size(nr));
	for (int i = 0; i < entities->nr_events; i++) {
		const struct counter *counter = target_counter(own, entities->events[i]);

		cpu->own_readings[i] = counter ? counter->reading : -1;
	}
}

void percpu_close(struct percpu *cpu)
{
	ring_close(&cpu->ring);
	close_fd(&cpu->tick_fd);
	cpu->ticking = false;
	group_close(&cpu->group);
	cpu->group.nr = 0;
	cpu->first_read = 0;
	cpu->nr_reads = 0;
}

void percpu_free(struct percpu *cpu)
{
	percpu_close(cpu);
	for (size_t i = 0; i < ARRAY_SIZE(cpu->reads); i++)
		free(cpu->reads[i].values);
	free(cpu->own_readings);
	free(cpu->pending);
	free(cpu->known);
	free(cpu->group.members);
}

static int add_event(struct percpu *cpu, int event)
{
	return group_add(&cpu->group, &cpu->entities->plan->events[event],
			 &cpu->pending[cpu->entities->counter_of[event]]);
}

static struct perf_event_attr attr_of_samples(const struct percpu *cpu, u64 config, u64 period)
{
	struct perf_event_attr attr = attr_of_software(config);

	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			   (cpu->reports & REPORT_CGROUPS ? PERF_SAMPLE_CGROUP : 0) |
			   (cpu->reports & REPORT_REGISTER ? PERF_SAMPLE_REGS_USER : 0);
	attr.sample_regs_user = !!(cpu->reports & REPORT_REGISTER);
	attr.sample_id_all = 1;
	return attr;
}

/* cgroup-switches would take fewer samples, but cannot tell the root's tasks from the idle one. */
static int add_sampler(struct percpu *cpu)
{
	struct perf_event_attr attr = attr_of_samples(cpu, PERF_COUNT_SW_CONTEXT_SWITCHES, 1);

	attr.sample_type |= PERF_SAMPLE_READ;
	attr.task = 1;
	attr.comm = !!(cpu->reports & REPORT_TASKS);
	attr.cgroup = !!(cpu->reports & REPORT_CGROUPS);
	attr.watermark = 1;
	attr.wakeup_watermark = RING_BYTES / 4;
	return group_add_sampler(&cpu->group, &attr);
}

static int open_tick(struct percpu *cpu, int sampler_fd)
{
	struct perf_event_attr attr = attr_of_samples(cpu, PERF_COUNT_SW_CPU_CLOCK, TICK_PERIOD_NS);
	struct member tick;
	struct group alone = { &tick, .cpu = cpu->group.cpu, .pid = -1, .monotonic = true };
	int err = group_add_sampler(&alone, &attr);

	if (err)
		return err;
	cpu->tick_fd = tick.fd;
	return ioctl(tick.fd, PERF_EVENT_IOC_SET_OUTPUT, sampler_fd) ? -errno : 0;
}

/* The index of the member that counts @event, or -1. */
static int find_member(const struct percpu *cpu, int event)
{
	for (int i = 0; i < cpu->group.nr; i++)
		if (cpu->group.members[i].event == &cpu->entities->plan->events[event])
			return i;
	return -1;
}

/* Those that leave make room first. */
static int open_set(struct percpu *cpu)
{
	const struct rotation *rotation = cpu->rotation;
	const bool *in_set = &rotation->in_set[(size_t)cpu->set * rotation->nr_rotating];
	int err = 0;

	for (int n = 0; n < rotation->nr_rotating; n++) {
		int member = in_set[n] ? -1 : find_member(cpu, rotation->rotating[n]);

		if (member >= 0)
			group_remove(&cpu->group, member);
	}
	for (int n = 0; !err && n < rotation->nr_rotating; n++)
		if (in_set[n] && find_member(cpu, rotation->rotating[n]) < 0)
			err = add_event(cpu, rotation->rotating[n]);
	return err;
}

int percpu_open(struct percpu *cpu)
{
	const struct rotation *rotation = cpu->rotation;
	const struct member *sampler = &cpu->group.members[rotation->has_leader];
	int err = (rotation->has_leader ? add_event(cpu, *rotation->residents) : 0) ?:
		  add_sampler(cpu);

	for (int n = rotation->has_leader; !err && n < rotation->nr_residents; n++)
		err = add_event(cpu, rotation->residents[n]);
	err = err ?: open_set(cpu) ?: ring_open(&cpu->ring, sampler->fd, RING_BYTES) ?:
	      open_tick(cpu, sampler->fd) ?: group_enable(&cpu->group);
	if (err) {
		percpu_close(cpu);
		return err;
	}
	cpu->nr_known = cpu->group.nr;
	memcpy(cpu->known, cpu->group.members, cpu->nr_known * sizeof(*cpu->known));
	cpu->enabled = 0;
	cpu->switches = 0;
	return sampler->fd;
}

/* Taking a CPU offline breaks its group up, or stops the clock of one that has only a sampler. */
static bool queue_read(struct percpu *cpu, int kind)
{
	struct queued_read *read;

	if (percpu_has_taken_all(cpu)) {
		cpu->first_read = 0;
		cpu->nr_reads = 0;
	}
	read = &cpu->reads[cpu->nr_reads];
	if (group_fetch(&cpu->group, read->values) != (ssize_t)group_values_size(cpu->group.nr) ||
	    read->values->enabled == cpu->enabled)
		return false;
	read->kind = kind;
	read->time = clock_ns(CLOCK_MONOTONIC);
	cpu->nr_reads++;
	return true;
}

bool percpu_read(struct percpu *cpu)
{
	return queue_read(cpu, READ_PLAIN);
}

bool percpu_rotate(struct percpu *cpu)
{
	if (!queue_read(cpu, READ_BEFORE_ROTATION))
		return false;
	cpu->set = (cpu->set + 1) % cpu->rotation->nr_sets;
	return !open_set(cpu) && queue_read(cpu, READ_AFTER_ROTATION);
}

/*
 * PERF_EVENT_IOC_REFRESH would have the event disable itself, but must not be used on any kernel.
 * From Linux 6.16 until commit eb3182ef0405, and wherever that code was backported, the clock then
 * waits inside its timer's handler for that handler to end, which hangs the machine.
 */
void percpu_tick(struct percpu *cpu, bool on)
{
	if (cpu->ticking != on)
		ioctl(cpu->tick_fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	cpu->ticking = on;
}

static u64 switches_of(const struct percpu *cpu, const struct group_values *values)
{
	return values->counts[cpu->rotation->has_leader];
}

static void take(struct percpu *cpu, const struct group_values *now)
{
	u64 passed = now->enabled > cpu->enabled ? now->enabled - cpu->enabled : 0;

	cpu->enabled += passed;
	cpu->time += passed;
	cpu->switches = switches_of(cpu, now);
	for (int i = 0; i < cpu->nr_known; i++) {
		struct member *member = &cpu->known[i];
		u64 gained = now->counts[i] - member->count;

		if (!member->event)
			continue;
		/* A read from another CPU may hold some counts from just before a switch. */
		if (-gained < MAX_BEHIND)
			gained = 0;
		member->count += gained;
		/* It was reset, and what it had counted is lost. */
		if (gained > INT64_MAX) {
			cpu->group.faulty = true;
			continue;
		}
		member->reading->count += gained;
		member->reading->running += passed;
	}
}

/* Between the two reads of a rotation, only the residents are sure of their places in a sample. */
static void take_read(struct percpu *cpu)
{
	const struct queued_read *read = &cpu->reads[cpu->first_read++];

	cpu->mixed |= switches_of(cpu, read->values) != cpu->switches;
	take(cpu, read->values);
	if (read->kind == READ_BEFORE_ROTATION)
		cpu->nr_known = cpu->rotation->nr_residents + 1;
	for (; read->kind == READ_AFTER_ROTATION && cpu->nr_known < cpu->group.nr; cpu->nr_known++) {
		cpu->known[cpu->nr_known] = cpu->group.members[cpu->nr_known];
		cpu->known[cpu->nr_known].count = read->values->counts[cpu->nr_known];
	}
}

void percpu_take_reads_until(struct percpu *cpu, u64 time)
{
	while (!percpu_has_taken_all(cpu) && cpu->reads[cpu->first_read].time <= time)
		take_read(cpu);
}

void percpu_take_reads_before(struct percpu *cpu, const struct group_values *sample)
{
	while (!percpu_has_taken_all(cpu) &&
	       switches_of(cpu, cpu->reads[cpu->first_read].values) < switches_of(cpu, sample))
		take_read(cpu);
}

bool percpu_leads_up_to(const struct percpu *cpu, const struct group_values *sample)
{
	return switches_of(cpu, sample) == cpu->switches + 1;
}

void percpu_take_sample(struct percpu *cpu, const struct group_values *sample)
{
	/* A group that has broken up has the sampler alone in its samples. */
	if (sample->nr < (u64)cpu->nr_known) {
		cpu->group.faulty = true;
		return;
	}
	cpu->mixed |= !percpu_leads_up_to(cpu, sample);
	take(cpu, sample);
}
