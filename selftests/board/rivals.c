// SPDX-License-Identifier: GPL-2.0
/*
 * Others who use the core PMU. The driver learns only once how many counters there are, so
 * pinned events take away those that a test does not want.
 */
#include <linux/module.h>

#include "cpu.h"

/* An event that any general counter of any model can count, and that never happens. */
#define FILLER	0xfe

struct rivals {
	struct perf_event *fillers[MAX_GENERAL];
	struct perf_event *watchdog;
};

static DEFINE_PER_CPU(struct rivals, rivals);
static DEFINE_MUTEX(lock);

static struct pmu *mediated_pmu;
static int (*real_event_init)(struct perf_event *event);

/* Make *@event a pinned one on @cpu, or NULL. */
static int hold(struct perf_event **event, bool wanted, unsigned int cpu, u32 type, u64 config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = type, .config = config, .pinned = 1, .exclude_guest = 1,
	};
	struct perf_event *made = NULL;
	int err = 0;

	mutex_lock(&lock);
	if (wanted) {
		made = *event ?: perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
		err = PTR_ERR_OR_ZERO(made);
	} else if (*event) {
		perf_event_release_kernel(*event);
	}
	*event = err ? NULL : made;
	mutex_unlock(&lock);
	return err;
}

/* Leave @nr general counters to others. */
int rivals_leave_counters(unsigned int cpu, unsigned int nr)
{
	int err = nr > nr_general ? -ERANGE : 0;

	for (unsigned int i = 0; i < nr_general && !err; i++)
		err = hold(&per_cpu(rivals, cpu).fillers[i], i >= nr, cpu, PERF_TYPE_RAW, FILLER);
	return err;
}

int rivals_set_watchdog(unsigned int cpu, unsigned int on)
{
	return hold(&per_cpu(rivals, cpu).watchdog, on, cpu, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
}

/* With KVM's mediated PMU, no event may count in guests. */
static int mediated_event_init(struct perf_event *event)
{
	return event->attr.exclude_guest ? real_event_init(event) : -EOPNOTSUPP;
}

static int mediated_set(void *unused, u64 on)
{
	if (!mediated_pmu) {
		struct perf_event *event = NULL;
		int err = on ? hold(&event, true, 0, PERF_TYPE_RAW, FILLER) : 0;

		if (!event)
			return err;
		/* Only an event tells where its PMU is. */
		mediated_pmu = event->pmu;
		real_event_init = mediated_pmu->event_init;
		perf_event_release_kernel(event);
	}
	WRITE_ONCE(mediated_pmu->event_init, on ? mediated_event_init : real_event_init);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(mediated_fops, NULL, mediated_set, "%llu\n");

void rivals_attach(struct dentry *dir)
{
	debugfs_create_file_unsafe("mediated", 0200, dir, NULL, &mediated_fops);
}

void rivals_detach(void)
{
	unsigned int cpu;

	mediated_set(NULL, false);
	for_each_possible_cpu(cpu) {
		rivals_leave_counters(cpu, nr_general);
		rivals_set_watchdog(cpu, false);
	}
}
