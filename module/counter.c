// SPDX-License-Identifier: GPL-2.0
/* Getting and releasing one perf counter: a kernel counter, or one that the client opened. */
#include <linux/file.h>

#include "counter.h"
#include "pmu.h"

static struct pstat_counter counter_of(struct perf_event *event, struct file *file)
{
	return (struct pstat_counter){
		.event = event,
		.file = file,
		.is_imc = pstat_pmu_owns(event),
		.wears = strstarts(pstat_perf_pmu_name(event), PSTAT_STOPPING_PMU),
		.shared = file && pstat_perf_reads_on_any_cpu(event),
	};
}

/*
 * Kernel counters skip the checks of perf_event_open(), so nothing but type,
 * config and the exclude bits comes from the client. That already shuts out the
 * kprobe and uprobe PMUs, which reject an event without config1 or config2.
 */
int pstat_counter_open(struct pstat_counter *counter, const struct pstat_event *event,
		       unsigned int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = event->type,
		.config = event->config,
		.disabled = 1,
		.exclude_user = !!(event->exclude & PSTAT_EXCLUDE_USER),
		.exclude_kernel = !!(event->exclude & PSTAT_EXCLUDE_KERNEL),
		.exclude_hv = !!(event->exclude & PSTAT_EXCLUDE_HV),
		.exclude_idle = !!(event->exclude & PSTAT_EXCLUDE_IDLE),
		.exclude_host = !!(event->exclude & PSTAT_EXCLUDE_HOST),
		.exclude_guest = !!(event->exclude & PSTAT_EXCLUDE_GUEST),
	};
	struct perf_event *made;

	if (attr.type == PERF_TYPE_TRACEPOINT || attr.type == PERF_TYPE_BREAKPOINT)
		return -PSTAT_ETRACING;

	made = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(made))
		return PTR_ERR(made);

	/* A module cannot look a PMU up by type: only an event tells what it is. */
	if (pstat_perf_has_aux(made)) {
		perf_event_release_kernel(made);
		return -PSTAT_ETRACING;
	}

	perf_event_enable(made);
	*counter = counter_of(made, NULL);
	return 0;
}

/* Take a reference to the caller's @fd, so that it does not matter what the caller does next. */
int pstat_counter_adopt(struct pstat_counter *counter, int fd, unsigned int cpu,
			struct netlink_ext_ack *extack)
{
	struct file *file = fget(fd);
	struct perf_event *event;

	if (!file) {
		NL_SET_ERR_MSG(extack, "a descriptor is not open");
		return -EBADF;
	}
	event = pstat_perf_event_of(file, cpu, extack);
	if (IS_ERR(event)) {
		fput(file);
		return PTR_ERR(event);
	}

	*counter = counter_of(event, file);
	return 0;
}

void pstat_counter_close(struct pstat_counter *counter)
{
	if (!counter->event)
		return;
	if (counter->file)
		fput(counter->file);
	else
		perf_event_release_kernel(counter->event);
	counter->event = NULL;
}

bool pstat_counter_is_worn(const struct pstat_counter *counter)
{
	/* The timer may be replacing its last reading, and either will do. */
	return counter->event && counter->wears && data_race(counter->count) >= PSTAT_RENEW_AT;
}
