// SPDX-License-Identifier: GPL-2.0
/*
 * What Intel's PMUs outside the cores have in common. They count for a whole socket, on the one
 * CPU of it that their cpumask names, and refuse tasks, sampling and the exclude bits.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "board.h"

struct uncore_pmu {
	struct board_uncore model;
	struct list_head node;
	struct cpumask readers;		/* one CPU of each socket */
	struct attribute_group events, format;
	const struct attribute_group *groups[4];
	struct pmu pmu;
	unsigned int busy[];		/* counters in use, by CPU */
};

/* It changes only while the hotplug callbacks are not installed. */
static LIST_HEAD(uncore_pmus);
static int hotplug_state;

static struct uncore_pmu *to_uncore(struct pmu *pmu)
{
	return container_of(pmu, struct uncore_pmu, pmu);
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct uncore_pmu *uncore = to_uncore(dev_get_drvdata(dev));

	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(&uncore->readers));
}
static DEVICE_ATTR_RO(cpumask);

static const struct attribute_group cpumask_group = {
	.attrs = (struct attribute *[]) { &dev_attr_cpumask.attr, NULL },
};

static bool group_fits(struct perf_event *event, unsigned int counters)
{
	struct perf_event *leader = event->group_leader, *sibling;
	unsigned int wanted = 1;

	if (leader == event || !counters)
		return true;
	wanted += leader->pmu == event->pmu;
	for_each_sibling_event(sibling, leader)
		wanted += sibling->pmu == event->pmu;
	return wanted <= counters;
}

static int uncore_event_init(struct perf_event *event)
{
	struct uncore_pmu *uncore = to_uncore(event->pmu);
	const struct board_uncore *model = &uncore->model;
	const struct board_uncore_type *type = model->type;
	unsigned int reader;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->cpu < 0 || (type->accepts && !type->accepts(model, event->attr.config)))
		return -EINVAL;
	reader = cpumask_any_and(&uncore->readers, topology_core_cpumask(event->cpu));
	if (reader >= nr_cpu_ids)
		return -ENODEV;
	if (!group_fits(event, type->counters))
		return -EINVAL;

	event->cpu = reader;
	event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	return 0;
}

static u64 counter_value(struct perf_event *event)
{
	const struct board_uncore *model = &to_uncore(event->pmu)->model;
	u64 value;

	board_meter_start();
	value = model->type->value(model, event->attr.config);
	board_meter_stop();
	return value;
}

static void uncore_read(struct perf_event *event)
{
	u64 now = counter_value(event);

	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void uncore_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, counter_value(event));
}

static void uncore_stop(struct perf_event *event, int flags)
{
	uncore_read(event);
}

static int uncore_add(struct perf_event *event, int flags)
{
	struct uncore_pmu *uncore = to_uncore(event->pmu);
	unsigned int counters = uncore->model.type->counters;

	if (counters && uncore->busy[event->cpu] == counters)
		return -EBUSY;
	uncore->busy[event->cpu]++;
	uncore_start(event, flags);
	return 0;
}

static void uncore_del(struct perf_event *event, int flags)
{
	uncore_stop(event, flags);
	to_uncore(event->pmu)->busy[event->cpu]--;
}

static int cpu_arrives(unsigned int cpu)
{
	struct uncore_pmu *uncore;

	list_for_each_entry(uncore, &uncore_pmus, node) {
		if (!cpumask_intersects(&uncore->readers, topology_core_cpumask(cpu)))
			cpumask_set_cpu(cpu, &uncore->readers);
	}
	return 0;
}

/* As in the kernel's drivers, events move to another CPU of the socket and go on counting. */
static int cpu_leaves(unsigned int cpu)
{
	unsigned int heir = cpumask_any_but(topology_core_cpumask(cpu), cpu);
	struct uncore_pmu *uncore;

	list_for_each_entry(uncore, &uncore_pmus, node) {
		if (!cpumask_test_and_clear_cpu(cpu, &uncore->readers) || heir >= nr_cpu_ids)
			continue;
		cpumask_set_cpu(heir, &uncore->readers);
		perf_pmu_migrate_context(&uncore->pmu, cpu, heir);
	}
	return 0;
}

/* Register a PMU. It has no CPUs until board_uncore_start(). */
int board_uncore_add(const struct board_uncore *model)
{
	struct uncore_pmu *uncore = kzalloc(struct_size(uncore, busy, nr_cpu_ids), GFP_KERNEL);
	int err;

	if (!uncore)
		return -ENOMEM;
	uncore->model = *model;
	uncore->format = (struct attribute_group) { .name = "format", .attrs = model->type->format };
	uncore->events = (struct attribute_group) { .name = "events", .attrs = model->type->events };
	uncore->groups[0] = &cpumask_group;
	uncore->groups[1] = &uncore->format;
	if (model->type->events)
		uncore->groups[2] = &uncore->events;
	uncore->pmu = (struct pmu) {
		.module = THIS_MODULE,
		.attr_groups = uncore->groups,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
		.event_init = uncore_event_init,
		.add = uncore_add,
		.del = uncore_del,
		.start = uncore_start,
		.stop = uncore_stop,
		.read = uncore_read,
	};
	err = perf_pmu_register(&uncore->pmu, uncore->model.name, -1);
	if (err) {
		kfree(uncore);
		return err;
	}
	list_add_tail(&uncore->node, &uncore_pmus);
	return 0;
}

/* Call this once, after the last PMU has been added. */
int board_uncore_start(void)
{
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pstat_board:online",
					  cpu_arrives, cpu_leaves);
	return min(hotplug_state, 0);
}

/* Remove every PMU that was added, whether or not they were started. */
void board_uncore_exit(void)
{
	struct uncore_pmu *uncore, *next;

	if (hotplug_state > 0)
		cpuhp_remove_state_nocalls(hotplug_state);
	list_for_each_entry_safe(uncore, next, &uncore_pmus, node) {
		perf_pmu_unregister(&uncore->pmu);
		kfree(uncore);
	}
}
