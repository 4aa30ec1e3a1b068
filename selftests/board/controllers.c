// SPDX-License-Identifier: GPL-2.0
/*
 * The per-controller PMUs that the kernel offers on newer clients and on
 * servers. They see the same traffic as the registers, on every socket. Of each
 * pair, controller 1 gets a quarter and controller 0 the rest, so that only
 * their sum is right.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>

#include "board.h"

#define LINE_EVENTS(read, read_terms, write, write_terms) ((struct attribute *[]) {	\
	BOARD_TEXT(read, read_terms), BOARD_TEXT(write, write_terms),			\
	BOARD_TEXT(read ".scale", "6.103515625e-5"), BOARD_TEXT(read ".unit", "MiB"),	\
	BOARD_TEXT(write ".scale", "6.103515625e-5"), BOARD_TEXT(write ".unit", "MiB"), NULL })

struct kind {
	struct attribute_group events;
	u64 read_config, write_config;
};

static const struct kind free_running_kind = {
	.events.name = "events",
	.events.attrs = LINE_EVENTS("data_read", "event=0xff,umask=0x20",
				    "data_write", "event=0xff,umask=0x30"),
	.read_config = 0x20ff,
	.write_config = 0x30ff,
};

static const struct kind cas_kind = {
	.events.name = "events",
	.events.attrs = LINE_EVENTS("cas_count_read", "event=0x04,umask=0x03",
				    "cas_count_write", "event=0x04,umask=0x0c"),
	.read_config = 0x0304,
	.write_config = 0x0c04,
};

static struct controller {
	const char *name;
	const struct kind *kind;
	unsigned int number;
	bool registered;
	const struct attribute_group *groups[4];
	struct pmu pmu;
} controllers[] = {
	{ "uncore_imc_free_running_0", &free_running_kind, 0 },
	{ "uncore_imc_free_running_1", &free_running_kind, 1 },
	{ "uncore_imc_0", &cas_kind, 0 },
	{ "uncore_imc_1", &cas_kind, 1 },
};

/* One CPU of each socket. */
static struct cpumask readers;
static int hotplug_state;

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return cpumap_print_to_pagebuf(true, buf, &readers);
}
static DEVICE_ATTR_RO(cpumask);

static const struct attribute_group cpumask_group = {
	.attrs = (struct attribute *[]) { &dev_attr_cpumask.attr, NULL },
};

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = (struct attribute *[]) {
		BOARD_TEXT("event", "config:0-7"),
		BOARD_TEXT("umask", "config:8-15"),
		NULL
	},
};

/* What each counter holds beside the traffic. Lowering it is a reset behind perf's back. */
static u64 origin = BIT_ULL(40);

static u64 lines_seen(struct perf_event *event)
{
	u64 total = board_imc_total(event->hw.idx);
	bool second = container_of(event->pmu, struct controller, pmu)->number;

	return READ_ONCE(origin) + (second ? total / 4 : total - total / 4);
}

static int controller_event_init(struct perf_event *event)
{
	const struct kind *kind = container_of(event->pmu, struct controller, pmu)->kind;
	u64 config = event->attr.config;
	unsigned int reader;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->cpu < 0 || (config != kind->read_config && config != kind->write_config))
		return -EINVAL;
	reader = cpumask_any_and(&readers, topology_core_cpumask(event->cpu));
	if (reader >= nr_cpu_ids)
		return -ENODEV;

	event->cpu = reader;
	event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	event->hw.idx = config == kind->read_config ? BOARD_DATA_READS : BOARD_DATA_WRITES;
	return 0;
}

static void controller_read(struct perf_event *event)
{
	u64 now = lines_seen(event);

	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void controller_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, lines_seen(event));
}

static void controller_stop(struct perf_event *event, int flags)
{
	controller_read(event);
}

static int controller_add(struct perf_event *event, int flags)
{
	controller_start(event, flags);
	return 0;
}

static int cpu_arrives(unsigned int cpu)
{
	if (!cpumask_intersects(&readers, topology_core_cpumask(cpu)))
		cpumask_set_cpu(cpu, &readers);
	return 0;
}

/* As in the kernel's driver, events move to another CPU of the socket and go on counting. */
static int cpu_leaves(unsigned int cpu)
{
	unsigned int heir = cpumask_any_but(topology_core_cpumask(cpu), cpu);

	if (!cpumask_test_and_clear_cpu(cpu, &readers) || heir >= nr_cpu_ids)
		return 0;
	cpumask_set_cpu(heir, &readers);
	for (int i = 0; i < ARRAY_SIZE(controllers); i++) {
		if (controllers[i].registered)
			perf_pmu_migrate_context(&controllers[i].pmu, cpu, heir);
	}
	return 0;
}

static int register_controller(struct controller *controller)
{
	int err;

	controller->groups[0] = &controller->kind->events;
	controller->groups[1] = &format_group;
	controller->groups[2] = &cpumask_group;
	controller->pmu = (struct pmu) {
		.module = THIS_MODULE,
		.attr_groups = controller->groups,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
		.event_init = controller_event_init,
		.add = controller_add,
		.del = controller_stop,
		.start = controller_start,
		.stop = controller_stop,
		.read = controller_read,
	};
	err = perf_pmu_register(&controller->pmu, controller->name, -1);
	controller->registered = !err;
	return err;
}

int board_controllers_init(struct dentry *dir, bool free_running, bool cas)
{
	int err = 0;

	debugfs_create_u64("origin", 0644, dir, &origin);
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pstat_board:online",
					  cpu_arrives, cpu_leaves);
	if (hotplug_state < 0)
		return hotplug_state;

	for (int i = 0; i < ARRAY_SIZE(controllers) && !err; i++) {
		if (controllers[i].kind == &cas_kind ? cas : free_running)
			err = register_controller(&controllers[i]);
	}
	if (err)
		board_controllers_exit();
	return err;
}

void board_controllers_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	for (int i = 0; i < ARRAY_SIZE(controllers); i++) {
		if (controllers[i].registered)
			perf_pmu_unregister(&controllers[i].pmu);
	}
}
