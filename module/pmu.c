// SPDX-License-Identifier: GPL-2.0
/*
 * The pstat_uncore PMU: the memory controller's counters as perf events.
 *
 * Events 1 to 5 count 64-byte lines, system-wide; from Tiger Lake on only 1 and 2
 * exist. The counters run free, so any number of events can share one. They cannot
 * interrupt or filter, so sampling, per-task counting and the exclude bits are refused.
 */
#include <linux/module.h>

#include "imc.h"
#include "pmu.h"

/* The boot CPU cannot go offline, so events never have to move. */
#define PMU_CPU		0

#define FIRST_CONFIG	1

static struct pmu pmu;

/* perf's own lock covers read(), but not the reads of a BPF program or of a group's sample. */
static DEFINE_RAW_SPINLOCK(count_lock);

/* The lines counted so far, from no particular start. Works on any CPU. */
u64 pstat_pmu_read(const struct perf_event *event)
{
	return pstat_imc_read(event->hw.idx);
}

/* With count_lock held. */
static void catch_up(struct perf_event *event)
{
	u64 total;

	if (event->hw.state & PERF_HES_STOPPED)
		return;

	total = pstat_pmu_read(event);
	local64_add(total - local64_read(&event->hw.prev_count), &event->count);
	local64_set(&event->hw.prev_count, total);
}

/* perf calls these five with interrupts off: this one on any CPU, and the others on PMU_CPU. */
static void event_read(struct perf_event *event)
{
	raw_spin_lock(&count_lock);
	catch_up(event);
	raw_spin_unlock(&count_lock);
}

static void event_start(struct perf_event *event, int flags)
{
	raw_spin_lock(&count_lock);
	local64_set(&event->hw.prev_count, pstat_pmu_read(event));
	event->hw.state = 0;
	raw_spin_unlock(&count_lock);
}

static void event_stop(struct perf_event *event, int flags)
{
	raw_spin_lock(&count_lock);
	catch_up(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	raw_spin_unlock(&count_lock);
}

static int event_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		event_start(event, flags);
	return 0;
}

static void event_del(struct perf_event *event, int flags)
{
	event_stop(event, PERF_EF_UPDATE);
}

static void event_destroy(struct perf_event *event)
{
	pstat_imc_put();
}

static int event_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->cpu < 0 || event->attach_state & PERF_ATTACH_TASK)
		return -EINVAL;
	if (attr->config - FIRST_CONFIG >= PSTAT_IMC_COUNTERS || attr->config1 || attr->config2)
		return -EINVAL;
	if (!pstat_imc_has(attr->config - FIRST_CONFIG))
		return -EINVAL;

	event->cpu = PMU_CPU;
	/* Every CPU sees the registers, so a reader need not interrupt PMU_CPU. */
	event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	event->hw.idx = attr->config - FIRST_CONFIG;
	event->destroy = event_destroy;
	pstat_imc_get();
	return 0;
}

/* 64 bytes in MiB. */
#define LINE_SCALE	"6.103515625e-5"

PMU_EVENT_ATTR_STRING(data_reads, data_reads_event, "event=0x01");
PMU_EVENT_ATTR_STRING(data_reads.scale, data_reads_scale, LINE_SCALE);
PMU_EVENT_ATTR_STRING(data_reads.unit, data_reads_unit, "MiB");
PMU_EVENT_ATTR_STRING(data_writes, data_writes_event, "event=0x02");
PMU_EVENT_ATTR_STRING(data_writes.scale, data_writes_scale, LINE_SCALE);
PMU_EVENT_ATTR_STRING(data_writes.unit, data_writes_unit, "MiB");
PMU_EVENT_ATTR_STRING(gt_requests, gt_requests_event, "event=0x03");
PMU_EVENT_ATTR_STRING(gt_requests.scale, gt_requests_scale, LINE_SCALE);
PMU_EVENT_ATTR_STRING(gt_requests.unit, gt_requests_unit, "MiB");
PMU_EVENT_ATTR_STRING(ia_requests, ia_requests_event, "event=0x04");
PMU_EVENT_ATTR_STRING(ia_requests.scale, ia_requests_scale, LINE_SCALE);
PMU_EVENT_ATTR_STRING(ia_requests.unit, ia_requests_unit, "MiB");
PMU_EVENT_ATTR_STRING(io_requests, io_requests_event, "event=0x05");
PMU_EVENT_ATTR_STRING(io_requests.scale, io_requests_scale, LINE_SCALE);
PMU_EVENT_ATTR_STRING(io_requests.unit, io_requests_unit, "MiB");

/* Each counter has this many files, and they are listed in the counters' order. */
#define FILES_PER_EVENT	3

static struct attribute *event_attrs[] = {
	&data_reads_event.attr.attr, &data_reads_scale.attr.attr, &data_reads_unit.attr.attr,
	&data_writes_event.attr.attr, &data_writes_scale.attr.attr, &data_writes_unit.attr.attr,
	&gt_requests_event.attr.attr, &gt_requests_scale.attr.attr, &gt_requests_unit.attr.attr,
	&ia_requests_event.attr.attr, &ia_requests_scale.attr.attr, &ia_requests_unit.attr.attr,
	&io_requests_event.attr.attr, &io_requests_scale.attr.attr, &io_requests_unit.attr.attr,
	NULL
};

static umode_t event_is_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	return pstat_imc_has(index / FILES_PER_EVENT) ? attr->mode : 0;
}

PMU_FORMAT_ATTR(event, "config:0-7");

static struct attribute *format_attrs[] = { &format_attr_event.attr, NULL };

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", PMU_CPU);
}
static DEVICE_ATTR_RO(cpumask);

/* perf has no way to mark a count. One over which this number changed is not to be trusted. */
static ssize_t faults_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", pstat_imc_outages() + pstat_imc_jumps());
}
static DEVICE_ATTR_RO(faults);

static struct attribute *pmu_attrs[] = { &dev_attr_cpumask.attr, &dev_attr_faults.attr, NULL };

static const struct attribute_group events_group = {
	.name = "events",
	.attrs = event_attrs,
	.is_visible = event_is_visible,
};

static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group pmu_group = { .attrs = pmu_attrs };

static const struct attribute_group *attr_groups[] = {
	&events_group, &format_group, &pmu_group, NULL
};

static struct pmu pmu = {
	.module = THIS_MODULE,
	.attr_groups = attr_groups,
	.task_ctx_nr = perf_invalid_context,
	.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
	.event_init = event_init,
	.add = event_add,
	.del = event_del,
	.start = event_start,
	.stop = event_stop,
	.read = event_read,
};

bool pstat_pmu_owns(const struct perf_event *event)
{
	return event->pmu == &pmu;
}

/* perf's type for the PMU, or -ENODEV. */
int pstat_pmu_type(void)
{
	return pstat_imc_is_mapped() ? pmu.type : -ENODEV;
}

int pstat_pmu_init(void)
{
	return pstat_imc_is_mapped() ? perf_pmu_register(&pmu, PSTAT_PMU_NAME, -1) : 0;
}

void pstat_pmu_uninit(void)
{
	if (pstat_imc_is_mapped())
		perf_pmu_unregister(&pmu);
}
