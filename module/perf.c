// SPDX-License-Identifier: GPL-2.0
/*
 * All that the module reads of perf's own structures. It stores to none of their fields.
 *
 * perf_event_read_value() sleeps, and perf_event_read_local() is not exported. But only
 * the CPU on which an event is active changes its state and its group, so both hold still
 * there while interrupts are off. Its PMU may then be asked for the count, and both of its
 * times have grown by as much as its context's clock has since perf last noted them.
 */
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/smp.h>

#include "perf.h"

/*
 * perf's file operations are private, and perf_event_get() is not exported. But only the
 * kernel names a file of anon_inodefs, which has no directory to rename it in and cannot
 * be opened again. fget() has already refused an O_PATH descriptor of such a file.
 */
static bool is_perf_file(const struct file *file)
{
	const struct dentry *dentry = file->f_path.dentry;

	return dentry->d_sb->s_magic == ANON_INODE_FS_MAGIC && !file->f_op->owner &&
	       !strcmp(dentry->d_name.name, "[perf_event]");
}

static bool follows_cgroup(const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	return event->cgrp;
#else
	return false;
#endif
}

/* The event behind @file, if it is one that only counts, and does so for the whole of @cpu. */
struct perf_event *pstat_perf_event_of(const struct file *file, unsigned int cpu,
				       struct netlink_ext_ack *extack)
{
	struct perf_event *event = file->private_data;

	if (!is_perf_file(file)) {
		NL_SET_ERR_MSG(extack, "a descriptor is not a perf event");
		return ERR_PTR(-EBADF);
	}
	if (READ_ONCE(event->attach_state) & PERF_ATTACH_TASK || follows_cgroup(event)) {
		NL_SET_ERR_MSG(extack, "an event follows a task or a cgroup, not a whole CPU");
		return ERR_PTR(-EINVAL);
	}
	if (event->attr.sample_period) {
		NL_SET_ERR_MSG(extack, "an event samples, and the module only counts");
		return ERR_PTR(-EINVAL);
	}
	/* The driver of any other type may choose the CPU that counts for a whole socket. */
	if (event->attr.type < PERF_TYPE_MAX && READ_ONCE(event->cpu) != cpu) {
		NL_SET_ERR_MSG(extack, "an event counts on another CPU than the request names");
		return ERR_PTR(-EINVAL);
	}
	return event;
}

const char *pstat_perf_pmu_name(const struct perf_event *event)
{
	return event->pmu->name ?: "";
}

bool pstat_perf_has_aux(struct perf_event *event)
{
	return has_aux(event);
}

/* Any CPU of its package or its PMU's scope, that is. An unknown capability may mean the same. */
bool pstat_perf_reads_on_any_cpu(const struct perf_event *event)
{
	return event->event_caps & ~(PERF_EV_CAP_SOFTWARE | PERF_EV_CAP_SIBLING);
}

/* Intel's topdown metrics are the events that cannot do without their leader. */
bool pstat_perf_is_topdown_metric(const struct perf_event *event)
{
	return event->event_caps & PERF_EV_CAP_SIBLING;
}

bool pstat_perf_leads(const struct perf_event *leader, const struct perf_event *event)
{
	return READ_ONCE(event->group_leader) == leader;
}

bool pstat_perf_has_siblings(const struct perf_event *event)
{
	return READ_ONCE(event->nr_siblings);
}

/*
 * When a CPU goes offline, perf detaches its events for good, except for the
 * uncore events that their driver has moved to another CPU. Those are detached
 * too while they move, so the caller must hold cpus_read_lock().
 */
bool pstat_perf_is_detached(const struct perf_event *event)
{
	return !(READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT);
}

/* A pinned event that finds no counter stops, and so do its times, which would hide that. */
bool pstat_perf_has_lost_its_counter(const struct perf_event *event)
{
	return event->attr.pinned && READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR;
}

/* Negative unless the event is active. */
int pstat_perf_oncpu(const struct perf_event *event)
{
	return READ_ONCE(event->oncpu);
}

/* Add how far a running context's clock is ahead of local_clock(), if that can be told. */
static bool add_time_offset(const struct perf_event_context *ctx, u64 *clock)
{
#if defined(PSTAT_HAS_PERF_TIME_CTX)
	*clock += READ_ONCE(ctx->time.offset);
	/* Once a guest has had the PMU, only perf knows whose times leave the guest's out. */
	return !READ_ONCE(ctx->timeguest.time);
#elif defined(PSTAT_HAS_TIMEOFFSET)
	*clock += READ_ONCE(ctx->timeoffset);
	return true;
#else
	return false;
#endif
}

/* In one transaction, so that Intel's slots and their shares are of the same moment. */
static noinline bool update_group(struct perf_event *leader)
{
	struct pmu *pmu = leader->pmu;
	struct perf_event *sibling;

	pmu->start_txn(pmu, PERF_PMU_TXN_READ);
	pmu->read(leader);
	for_each_sibling_event(sibling, leader) {
		if (sibling->state == PERF_EVENT_STATE_ACTIVE)
			sibling->pmu->read(sibling);
	}
	return !pmu->commit_txn(pmu);
}

/* Read @first, and those behind it that are like it, as of @now on their context's clock. */
static __always_inline unsigned int read_context(const struct pstat_counter *first,
						 const struct pstat_counter *end,
						 struct pstat_value *raw, u64 now, bool shared)
{
	const struct perf_event_context *ctx = first->event->ctx;
	const struct pstat_counter *counter;
	const struct perf_event *leader = NULL;
	int cpu = smp_processor_id();

	for (counter = first; counter < end; counter++, raw++) {
		struct perf_event *event = counter->event;

		if (!event)
			continue;
		if (counter->is_imc || counter->shared != shared ||
		    pstat_perf_oncpu(event) != cpu || event->ctx != ctx)
			break;
		if (event->nr_siblings) {
			if (!update_group(event))
				break;
			leader = event;
		} else if (event->group_leader != leader) {
			event->pmu->read(event);
		}
		raw->count = local64_read(&event->count);
		raw->enabled = event->total_time_enabled + (now - event->tstamp);
		raw->running = event->total_time_running + (now - event->tstamp);
	}
	return counter - first;
}

/* For events that are active on this CPU. @clock is local_clock(), since interrupts went off. */
unsigned int pstat_perf_read_active(const struct pstat_counter *first,
				    const struct pstat_counter *end, struct pstat_value *raw,
				    u64 clock)
{
	struct perf_event_context *ctx;
	unsigned int nr;

	lockdep_assert_irqs_disabled();

	if (pstat_perf_oncpu(first->event) != smp_processor_id())
		return 0;
	ctx = first->event->ctx;
	if (!add_time_offset(ctx, &clock))
		return 0;
	if (!first->shared)
		return read_context(first, end, raw, clock, false);

	/*
	 * Whoever else holds this event can have perf call its PMU's read() on another CPU.
	 * Drivers update a count with local64_t operations, so two such calls at once could
	 * add the same difference twice. Only the context's lock keeps them apart.
	 */
	raw_spin_lock(&ctx->lock);
	nr = read_context(first, end, raw, clock, true);
	raw_spin_unlock(&ctx->lock);
	return nr;
}

/* Whether @event is enabled in @leader's group, and is timed by the same clock. */
static bool is_timed_with(const struct perf_event *event, const struct perf_event *leader)
{
	return event && pstat_perf_leads(leader, event) &&
	       READ_ONCE(event->ctx) == READ_ONCE(leader->ctx) &&
	       READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT &&
	       READ_ONCE(event->state) >= PERF_EVENT_STATE_INACTIVE &&
	       event->attr.exclude_guest == leader->attr.exclude_guest;
}

/* What stays the same while @event is inactive. Its enabled time lacks the context's clock. */
static struct pstat_value inactive_value(struct perf_event *event)
{
	return (struct pstat_value){
		.count = local64_read(&event->count),
		.enabled = READ_ONCE(event->total_time_enabled) - READ_ONCE(event->tstamp),
		.running = READ_ONCE(event->total_time_running),
	};
}

/*
 * For the group that @first leads, while it waits for its turn. May sleep.
 *
 * Any CPU may be changing its members, under locks that perf_event_read_value() takes too.
 * So what is the same before and after that call was not caught in the middle of a change.
 */
unsigned int pstat_perf_read_inactive(const struct pstat_counter *first,
				      const struct pstat_counter *end, struct pstat_value *raw)
{
	struct perf_event *leader = first->event;
	u64 enabled, running, now;
	unsigned int i, nr;

	for (nr = 0; first + nr < end && is_timed_with(first[nr].event, leader); nr++)
		raw[nr] = inactive_value(first[nr].event);
	if (!nr)
		return 0;

	perf_event_read_value(leader, &enabled, &running);
	now = enabled - raw->enabled;

	for (i = 0; i < nr; i++) {
		struct pstat_value again;

		if (READ_ONCE(first[i].event->state) != PERF_EVENT_STATE_INACTIVE)
			return 0;
		/* perf notes an event's count and times before it makes the event inactive. */
		smp_rmb();
		again = inactive_value(first[i].event);
		if (memcmp(&again, &raw[i], sizeof(again)))
			return 0;
		raw[i].enabled += now;
	}
	return nr;
}
