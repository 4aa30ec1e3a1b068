// SPDX-License-Identifier: GPL-2.0
/* Each event is sampled by itself: what a group's members count between two samples is not their leader's. */
#include <stdlib.h>
#include <sys/param.h>

#include "util/descriptors.h"
#include "core/interval.h"
#include "pmu/cgroups.h"
#include "source/perf/group.h"
#include "source/sample/events.h"

#define KIB		((size_t)1024)
/* A ring holds what comes while our thread waits for a CPU, as far as memory may be locked. */
#define USUAL_RING	(1024 * KIB)
#define DWARF_RING	(4096 * KIB)
#define ALL_RINGS	(64 * KIB * KIB)
#define LEAST_RING	(64 * KIB)
#define LEAST_IN_RING	32		/* copies of the stack */
#define DWARF_STACK	(32 * KIB)
#define LEAF_STACK	512		/* for the functions that have no frame record */
#define MOST_BESIDE_STACK	(2 * KIB)
#define MOST_BINARIES	(64 * KIB)	/* descriptors for them */

static const struct plan *sampled(const struct samplers *samplers)
{
	return samplers->plan->sampling.plan;
}

static u64 sampled_registers(const struct sampling *sampling)
{
	return (sampling->call_graph ? SAMPLED_REGISTERS : 0) | (sampling->key == SORT_DATA ? SAMPLED_SP : 0);
}

/* With a period in its samples, the kernel takes one at each software event, whatever was asked for. */
static u64 sample_type(const struct samplers *samplers, const struct event *event)
{
	const struct sampling *sampling = &samplers->plan->sampling;

	return PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
	       (event->encoding.period > 1 ? 0 : PERF_SAMPLE_PERIOD) |
	       (sampling->key == SORT_DATA ? PERF_SAMPLE_ADDR : 0) |
	       (sampled_registers(sampling) ? PERF_SAMPLE_REGS_USER : 0) |
	       (sampling->call_graph ? PERF_SAMPLE_CALLCHAIN : 0) |
	       (sampling->call_graph && sampled_registers(sampling) ? PERF_SAMPLE_STACK_USER : 0) |
	       (sampling->awaits_focus ? PERF_SAMPLE_CGROUP : 0);
}

static void share_ring(struct perf_event_attr *attr)
{
	attr->disabled = 1;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

static struct perf_event_attr attr_of_dummy(void)
{
	struct perf_event_attr attr = attr_of_software(PERF_COUNT_SW_DUMMY);

	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	share_ring(&attr);
	return attr;
}

static struct perf_event_attr attr_of_sampled(const struct samplers *samplers, const struct event *event,
					      const struct encoding *encoding)
{
	const struct sampling *sampling = &samplers->plan->sampling;
	struct perf_event_attr attr = attr_of_event(encoding, event->id.exclude);

	attr.sample_type = sample_type(samplers, event);
	attr.read_format = READ_TIMES;
	attr.freq = !encoding->period;
	attr.sample_period = encoding->period ?: sampling->frequency;
	attr.precise_ip = event->precision > PRECISION_SKID ? event->precision - PRECISION_SKID : 0;
	attr.exclude_idle = event->precision == PRECISION_TIMER;
	attr.pinned = encoding->pinned;
	attr.sample_regs_user = sampled_registers(sampling);
	attr.sample_stack_user = samplers->stack_size;
	attr.exclude_callchain_kernel = attr.exclude_kernel;
	attr.exclude_callchain_user = sampling->call_graph == CALL_GRAPH_DWARF && attr.sample_regs_user;
	share_ring(&attr);
	return attr;
}

/* For whom events are opened. */
struct subject {
	int pid;		/* a thread, a cgroup's descriptor, or -1 */
	unsigned long flags;
	bool at_exec, samples_at_exec;
	bool is_on_demand;	/* only @event is opened; otherwise all usual ones and the side band */
	int event;
};

static int open_for(const struct samplers *samplers, struct perf_event_attr *attr,
		    const struct subject *subject, int cpu)
{
	attr->inherit = samplers->plan->per_task && !samplers->plan->no_inherit;
	return attr_open(attr, subject->pid, cpu, -1, subject->flags);
}

static int open_sampled(const struct samplers *samplers, const struct event *event,
			const struct subject *subject, int cpu)
{
	struct encoding encoding = event->encoding;
	int fd;

	do {
		struct perf_event_attr attr = attr_of_sampled(samplers, event, &encoding);

		attr.enable_on_exec = subject->samples_at_exec;
		fd = open_for(samplers, &attr, subject, cpu);
	} while (fd < 0 && attr_fall_back(&encoding, fd));
	return fd < 0 ? fd : attr_filter(fd, &encoding);
}

/* Only from Linux 5.12 on does the kernel tell build ids. */
static int open_side_band(const struct samplers *samplers, const struct subject *subject, int cpu)
{
	struct perf_event_attr attr = attr_of_dummy();
	int fd;

	attr.mmap = 1;
	attr.mmap2 = 1;
	attr.mmap_data = samplers->plan->sampling.key == SORT_DATA;
	attr.comm = 1;
	attr.comm_exec = 1;
	attr.task = 1;
	attr.build_id = 1;
	attr.enable_on_exec = subject->at_exec;
	fd = open_for(samplers, &attr, subject, cpu);
	attr.build_id = 0;
	return fd == -EINVAL ? open_for(samplers, &attr, subject, cpu) : fd;
}

/* A thread may have ended since it was listed, and a CPU may have gone. */
static int keep(struct samplers *samplers, int fd, int event, const struct cpu_ring *ring)
{
	struct sampler sampler = { .event = event, .fd = fd };
	int err;

	if (fd < 0)
		return fd == -ESRCH || fd == -ENODEV ? 0 : fd;
	if (ioctl(fd, PERF_EVENT_IOC_ID, &sampler.id) || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd)) {
		err = -errno;
		close(fd);
		return err;
	}
	hashset_add(&samplers->open, &sampler);
	return 0;
}

static bool is_usual(const struct event *event)
{
	return !event->unsupported && !event->encoding.on_demand && event->encoding.type != TYPE_TIMER;
}

/* A task may have run, and mapped its code, outside the cgroup. */
static int open_all(struct samplers *samplers, const struct subject *subject, struct reason *why)
{
	const struct subject *mapper = subject->flags ? &(struct subject){ .pid = -1 } : subject;
	const struct plan *plan = sampled(samplers);

	for_each_target(target, &plan->targets) {
		const struct cpu_ring *rings = &samplers->rings[(target - plan->targets.list) * RINGS_PER_CPU];
		int err = subject->is_on_demand ? 0 :
			  keep(samplers, open_side_band(samplers, mapper, rings->cpu), SIDE_BAND, &rings[RING_SIDE_BAND]);

		if (err)
			return group_explain(err, plan->events, why);
		for_each_counter(counter, target) {
			const struct event *event = &plan->events[counter->event];

			if (subject->is_on_demand ? counter->event == subject->event : is_usual(event))
				err = keep(samplers, open_sampled(samplers, event, subject, rings->cpu),
					   counter->event, rings);
			if (err)
				return group_explain(err, event, why);
		}
	}
	return 0;
}

/* Lower its precision until the kernel takes it. */
static int try_event(const struct samplers *samplers, struct event *event, int cpu, struct reason *why)
{
	struct subject subject = { .pid = samplers->plan->per_task ? 0 : -1 };
	int fd;

	while ((fd = open_sampled(samplers, event, &subject, cpu)) < 0 && event->precision > PRECISION_SKID)
		event->precision--;
	if (fd >= 0)
		close(fd);
	event->unsupported = fd < 0 || (samplers->plan->sampling.key == SORT_DATA &&
					event->precision == PRECISION_SKID);
	return fd >= 0 || attr_is_lacking(fd) ? 0 : group_explain(fd, event, why);
}

int samplers_try(const struct samplers *samplers, struct plan *plan, struct reason *why)
{
	int err = 0;

	for (int i = 0; !err && i < plan->nr_events; i++) {
		const struct target *first = NULL;

		for_each_target(target, &plan->targets)
			first = first ?: target_counter(target, i) ? target : NULL;
		plan->events[i].unsupported |= !first;
		if (!plan->events[i].unsupported && plan->events[i].encoding.type != TYPE_TIMER)
			err = try_event(samplers, &plan->events[i], first->id.cpu, why);
	}
	return err;
}

static void close_rings(struct samplers *samplers)
{
	while (samplers->nr_rings) {
		ring_close(&samplers->rings[--samplers->nr_rings].ring);
		close_fd(&samplers->rings[samplers->nr_rings].fd);
	}
}

static int open_rings(struct samplers *samplers, size_t size)
{
	const struct targets *cpus = &sampled(samplers)->targets;
	int err = 0;

	for (int i = 0; !err && i < cpus->nr * RINGS_PER_CPU; i++) {
		struct cpu_ring *ring = &samplers->rings[samplers->nr_rings++];
		size_t own = i % RINGS_PER_CPU == RING_SAMPLES ? size : size / 4;
		struct perf_event_attr attr = attr_of_dummy();

		attr.watermark = 1;
		attr.wakeup_watermark = own / 4;
		*ring = (struct cpu_ring){ .cpu = cpus->list[i / RINGS_PER_CPU].id.cpu };
		ring->fd = attr_open(&attr, 0, ring->cpu, -1, 0);
		err = ring->fd < 0 ? ring->fd : ring_open(&ring->ring, ring->fd, own);
	}
	if (err)
		close_rings(samplers);
	return err;
}

static int make_rings(struct samplers *samplers, struct reason *why)
{
	const struct sampling *sampling = &samplers->plan->sampling;
	size_t size = sampling->call_graph == CALL_GRAPH_DWARF ? DWARF_RING : USUAL_RING;
	size_t nr_cpus = sampled(samplers)->targets.nr, least = MAX(LEAST_RING, (size_t)4 * getpagesize());
	int err;

	samplers->rings = xcalloc(nr_cpus * RINGS_PER_CPU, sizeof(*samplers->rings));
	while (size * nr_cpus > ALL_RINGS && size > RING_BYTES)
		size /= 2;
	while ((err = open_rings(samplers, size)) == -ENOMEM && size > least)
		size /= 2;
	if (sampling->call_graph)
		samplers->stack_size = sampling->call_graph == CALL_GRAPH_FP ? LEAF_STACK :
				       (size_t)sampling->stack_size ?: MIN(DWARF_STACK, size / LEAST_IN_RING);
	samplers->most_record = samplers->stack_size + MOST_BESIDE_STACK;
	if (err == -ENOMEM)
		return refuse(why, err, "cannot lock the memory for samples: raise 'ulimit -l' or kernel.perf_event_mlock_kb, or run as root");
	return err ? group_explain(err, sampled(samplers)->events, why) : 0;
}

static int open_on_cpus(struct samplers *samplers, struct subject subject, struct reason *why)
{
	const struct plan *plan = samplers->plan;
	int err;

	subject.pid = plan->cgroups.nr ? cgroup_open(plan->cgroups.list[0]) : -1;
	if (!plan->cgroups.nr)
		return open_all(samplers, &subject, why);
	if (subject.pid < 0)
		return refuse(why, -EIO, "cannot open the cgroup %s: %s", plan->cgroups.list[0], strerror(-subject.pid));
	subject.flags = PERF_FLAG_PID_CGROUP;
	err = open_all(samplers, &subject, why);
	close(subject.pid);
	return err;
}

static int open_subjects(struct samplers *samplers, struct reason *why)
{
	int err = 0;

	if (!samplers->plan->per_task)
		return open_on_cpus(samplers, (struct subject){}, why);
	for_each_target(target, &samplers->plan->targets)
		if (!err && target->task.tid)
			err = open_all(samplers, &(struct subject){ .pid = target->task.tid }, why);
	return err;
}

void samplers_init(struct samplers *samplers, const struct plan *plan)
{
	*samplers = (struct samplers){ .plan = plan, .open = HASHSET(struct sampler, id) };
}

int samplers_open(struct samplers *samplers, struct reason *why)
{
	const struct plan *plan = samplers->plan, *events = sampled(samplers);
	size_t nr_subjects = plan->per_task ? plan->targets.nr : 1;

	descriptors_make_room(plan->targets.nr_readings + MOST_BINARIES +
			      events->targets.nr * (RINGS_PER_CPU + nr_subjects * (events->nr_events + 1)));
	return make_rings(samplers, why) ?: open_subjects(samplers, why);
}

int samplers_attach(struct samplers *samplers, int pid, bool at_exec, struct reason *why)
{
	return open_all(samplers,
			&(struct subject){ .pid = pid, .at_exec = true, .samples_at_exec = at_exec }, why);
}

/* Declares "sampler". */
#define for_each_sampler(samplers)							\
	for (struct sampler *first = (samplers)->open.items, *sampler = first;		\
	     sampler && sampler < first + (samplers)->open.nr; sampler++)

void samplers_close(struct samplers *samplers)
{
	for_each_sampler(samplers)
		close_fd(&sampler->fd);
	hashset_free(&samplers->open);
	close_rings(samplers);
	free(samplers->rings);
	samplers->rings = NULL;
}

/*
 * Each fork would copy it if it were open all along. A thread for which it does not open, such as
 * one that has gained privileges, only goes without.
 */
void samplers_select(struct samplers *samplers, int event, bool on, const struct threads *threads)
{
	struct subject subject = { .is_on_demand = true, .event = event };
	bool opens = on;
	struct reason why;

	for_each_sampler(samplers)
		opens &= sampler->event != event;
	for (size_t i = 0; opens && samplers->plan->per_task && i < threads->nr; i++) {
		subject.pid = threads->list[i]->tid;
		open_all(samplers, &subject, &why);
	}
	if (opens && !samplers->plan->per_task)
		open_on_cpus(samplers, subject, &why);
	for_each_sampler(samplers)
		if (sampler->event == event)
			ioctl(sampler->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void samplers_switch(const struct samplers *samplers, int ring, bool on)
{
	for_each_sampler(samplers)
		if (sampler->event == SIDE_BAND ? ring == RING_SIDE_BAND :
		    ring == RING_SAMPLES && (!on || is_usual(&sampled(samplers)->events[sampler->event])))
			ioctl(sampler->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

int samplers_event(struct samplers *samplers, u64 id)
{
	const struct sampler *sampler = hashset_find(&samplers->open, &id);

	return sampler ? sampler->event : SIDE_BAND;
}

static const u64 *parse_user(const struct samplers *samplers, u64 type, const u64 *at, struct sample *sample)
{
	u64 abi = type & PERF_SAMPLE_REGS_USER ? *at++ : 0, mask = sampled_registers(&samplers->plan->sampling);
	u64 size;

	if (abi == PERF_SAMPLE_REGS_ABI_64) {
		sample->registers = at;
		sample->sp = at[__builtin_popcountll(mask & (SAMPLED_SP - 1))];
	}
	at += abi ? __builtin_popcountll(mask) : 0;
	size = type & PERF_SAMPLE_STACK_USER ? *at++ : 0;
	if (!size)
		return at;
	sample->stack = at;
	at += size / sizeof(*at);
	sample->stack_size = *at;
	return at + 1;
}

int samplers_parse(struct samplers *samplers, const struct perf_event_header *record, struct sample *sample)
{
	const u64 *at = (const u64 *)(record + 1);
	int index = samplers_event(samplers, *at++);
	const struct event *event;
	const int *ids;
	u64 type;

	if (index == SIDE_BAND)
		return index;
	event = &sampled(samplers)->events[index];
	type = sample_type(samplers, event);
	*sample = (struct sample){ .mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK, .ip = *at++ };
	ids = (const int *)at;
	sample->pid = ids[0];
	sample->tid = ids[1];
	at += 2;
	sample->address = type & PERF_SAMPLE_ADDR ? *at++ : 0;
	sample->period = type & PERF_SAMPLE_PERIOD ? *at++ : (u64)event->encoding.period;
	sample->nr_chain = type & PERF_SAMPLE_CALLCHAIN ? *at++ : 0;
	sample->chain = at;
	at = parse_user(samplers, type, at + sample->nr_chain, sample);
	sample->cgroup = type & PERF_SAMPLE_CGROUP ? *at : 0;
	return index;
}

/*
 * A task's event on one CPU is enabled wherever the task runs. On a hybrid part that cannot be told
 * from multiplexing, so nothing is scaled there.
 */
double samplers_scaling(const struct samplers *samplers, int event)
{
	const struct plan *plan = sampled(samplers);
	double enabled = 0, running = 0;
	struct group_values now;

	if (plan->events[event].precision < PRECISION_SKID ||
	    (samplers->plan->per_task && plan->events[event].id.pmu.hybrid))
		return 1;
	for_each_sampler(samplers) {
		if (sampler->event != event || read(sampler->fd, &now, sizeof(now)) != sizeof(now))
			continue;
		enabled += (double)(now.enabled - sampler->enabled);
		running += (double)(now.running - sampler->running);
		sampler->enabled = now.enabled;
		sampler->running = now.running;
	}
	enabled /= samplers->plan->per_task ? plan->targets.nr : 1;
	return running > 0 && (enabled - running) * TIME_TOLERANCE > enabled ? enabled / running : 1;
}
