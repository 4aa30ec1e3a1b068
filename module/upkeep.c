// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping a sampler supplied with counters, as CPUs come and go and the machine sleeps.
 * The module makes its own again. The place of one that the client opened is vacant until
 * the client attaches another.
 */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "upkeep.h"

/* Waits for a CPU that is coming or going, which may yet turn back unannounced. */
static bool is_online(unsigned int cpu)
{
	bool online;

	cpus_read_lock();
	online = cpu_online(cpu);
	cpus_read_unlock();
	return online;
}

static bool lacks_counter(const struct pstat_sampler *sampler, const struct pstat_event *events,
			  unsigned int index)
{
	return !sampler->counters[index].event && !events[index].error &&
	       cpumask_test_cpu(sampler->cpu, events[index].cpus);
}

/* Make the counter for events[@index], if it is ours to make, belongs here and the CPU is up. */
int pstat_upkeep_open(struct pstat_sampler *sampler, const struct pstat_event *events,
		      unsigned int index)
{
	struct pstat_counter counter;
	int err;

	if (events[index].attached || !lacks_counter(sampler, events, index) ||
	    !is_online(sampler->cpu))
		return 0;

	/* If the CPU is just leaving, the session will be refreshed when it returns. */
	err = pstat_counter_open(&counter, &events[index], sampler->cpu);
	if (err)
		return is_online(sampler->cpu) ? err : 0;

	pstat_sampler_install(sampler, index, &counter, 1);
	return 0;
}

static int check_place(const struct pstat_sampler *sampler, const struct pstat_event *events,
		       unsigned int index, struct netlink_ext_ack *extack)
{
	if (!events[index].attached || !cpumask_test_cpu(sampler->cpu, events[index].cpus)) {
		NL_SET_ERR_MSG(extack, "an event was not opened to be attached on this CPU");
		return -EINVAL;
	}
	if (sampler->counters[index].event) {
		NL_SET_ERR_MSG(extack, "an event already has a counter on this CPU");
		return -EEXIST;
	}
	return 0;
}

/* Take all of the caller's @fds, one for each event, or none. The sampler is then to be refreshed. */
int pstat_upkeep_attach(struct pstat_sampler *sampler, const struct pstat_event *events,
			const s32 *fds, struct netlink_ext_ack *extack)
{
	unsigned int i, nr = pstat_sampler_nr_events(sampler);
	struct pstat_counter *counters;
	int err = 0;

	counters = kcalloc(nr, sizeof(*counters), GFP_KERNEL_ACCOUNT);
	if (!counters)
		return -ENOMEM;

	for (i = 0; i < nr && !err; i++)
		if (fds[i] != PSTAT_NO_FD)
			err = check_place(sampler, events, i, extack) ?:
			      pstat_counter_adopt(&counters[i], fds[i], sampler->cpu, extack);

	if (!err)
		pstat_sampler_install(sampler, 0, counters, nr);
	for (i = 0; err && i < nr; i++)
		pstat_counter_close(&counters[i]);
	kfree(counters);
	return err;
}

/* Whether the client could attach a counter here. @vacant, if any, is told for which events. */
bool pstat_upkeep_find_vacant(const struct pstat_sampler *sampler,
			      const struct pstat_event *events, unsigned long *vacant)
{
	bool any = false;
	unsigned int i;

	for (i = 0; i < pstat_sampler_nr_events(sampler); i++) {
		if (!events[i].attached || !lacks_counter(sampler, events, i))
			continue;
		if (!any && !is_online(sampler->cpu))
			break;
		any = true;
		if (vacant)
			__set_bit(i, vacant);
	}
	return any;
}

bool pstat_upkeep_has_worn(const struct pstat_sampler *sampler)
{
	unsigned int i;

	for (i = 0; sampler->wears && i < pstat_sampler_nr_events(sampler); i++)
		if (pstat_counter_is_worn(&sampler->counters[i]))
			return true;
	return false;
}

static void close_stopped_counters(struct pstat_sampler *sampler)
{
	DECLARE_BITMAP(stopped, PSTAT_MAX_EVENTS) = { };
	unsigned int i;

	cpus_read_lock();
	for (i = 0; i < pstat_sampler_nr_events(sampler); i++)
		if (sampler->counters[i].event && (pstat_perf_is_detached(sampler->counters[i].event) ||
						   pstat_counter_is_worn(&sampler->counters[i])))
			__set_bit(i, stopped);
	cpus_read_unlock();

	if (bitmap_empty(stopped, PSTAT_MAX_EVENTS))
		return;

	pstat_sampler_read(sampler);
	for_each_set_bit(i, stopped, PSTAT_MAX_EVENTS)
		pstat_sampler_close(sampler, i);
}

/*
 * Catch up with hotplug, a resume or the client. An uncore counter that moved is left alone.
 * Returns whether a place is vacant.
 */
bool pstat_upkeep_refresh(struct pstat_sampler *sampler, const struct pstat_event *events)
{
	u32 lacking = 0;
	unsigned int i;
	bool vacant;

	close_stopped_counters(sampler);
	for (i = 0; i < pstat_sampler_nr_events(sampler); i++)
		if (pstat_upkeep_open(sampler, events, i))
			lacking = PSTAT_SAMPLE_PARTIAL;

	/* If nothing was lacking before, the CPU has just returned. */
	vacant = pstat_upkeep_find_vacant(sampler, events, NULL);
	if (vacant && !lacking)
		lacking = sampler->state->lacking ?: PSTAT_SAMPLE_REJOINED;

	/* If no thread can be had, the watchdog does its work. */
	pstat_sampler_settle(sampler, lacking);
	return vacant;
}

/* Sleep resets hardware counters behind perf's back, so none is kept across it. */
void pstat_upkeep_suspend(struct pstat_sampler *sampler)
{
	bool partial = sampler->state->active || sampler->state->lacking;
	unsigned int i;

	pstat_sampler_read(sampler);
	for (i = 0; i < pstat_sampler_nr_events(sampler); i++)
		pstat_sampler_close(sampler, i);
	pstat_sampler_settle(sampler, partial ? PSTAT_SAMPLE_PARTIAL : 0);
}
