// SPDX-License-Identifier: GPL-2.0
/*
 * The core PMUs. Counters are few, so perf really multiplexes. A count is its
 * event's rate times the running time on perf's own clock, which makes scaled
 * counts exact however the host treats the guest's CPUs.
 */
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/sched/smt.h>

#include "board.h"

#define ANY_THREAD	BIT_ULL(21)
#define CYCLES		0x003c
#define INSTRUCTIONS	0x00c0
#define REF_CYCLES	0x0300
#define SLOTS		0x0400
#define FIRST_METRIC	0x8000

/* Of every four events, three happen in user mode. */
#define USER_PARTS	3
#define KERNEL_PARTS	1
/* Whole events in: ns x events per us x percent x parts x halves of a core. */
#define DIVISOR		(NSEC_PER_USEC * 100 * (USER_PARTS + KERNEL_PARTS) * 2)

#define MAX_RATES	64
#define MAX_EVENT_FILES	24

enum counter { FIXED_CYCLES, FIXED_INSTRUCTIONS, FIXED_REF_CYCLES, FIXED_SLOTS, GENERAL, METRIC };

struct usage {
	unsigned long fixed;
	unsigned int general;
};

/* Touched only on its own CPU, with interrupts off. */
struct model_cpu {
	struct board_rate rates[MAX_RATES + 1];
	unsigned int speed;	/* percent of the rates */
	unsigned int counters;	/* general ones */
	struct usage usage;
	struct list_head active;
};

struct model_pmu {
	const struct board_core_model *model;
	struct cpumask cpus;
	bool smt;
	struct attribute *event_files[MAX_EVENT_FILES];
	struct attribute_group events, format, caps;
	const struct attribute_group *groups[5];
	struct pmu pmu;
};

static DEFINE_PER_CPU(struct model_cpu, model_cpus);
static struct model_pmu pmus[2];
static unsigned int nr_pmus;
static bool mediated;	/* as with KVM's mediated PMU, no event may count in guests */

static struct model_pmu *to_model(struct pmu *pmu)
{
	return container_of(pmu, struct model_pmu, pmu);
}

/* The entry for @config, or the empty one that ends the table. */
static struct board_rate *find_rate(struct model_cpu *cpu, u64 config)
{
	struct board_rate *rate = cpu->rates;

	while (rate->config && rate->config != config)
		rate++;
	return rate;
}

/* hw.config_base holds the event's rate, in units of 1/DIVISOR per ns. */
static void load_rate(struct model_cpu *cpu, struct perf_event *event)
{
	const struct board_rate *rate = find_rate(cpu, event->hw.config & ~ANY_THREAD);
	bool whole = rate->whole || event->hw.config & ANY_THREAD || !to_model(event->pmu)->smt;
	unsigned int parts = (event->attr.exclude_user ? 0 : USER_PARTS) +
			     (event->attr.exclude_kernel ? 0 : KERNEL_PARTS);

	/* No virtual machine runs on this board. */
	if (event->attr.exclude_host)
		parts = 0;
	event->hw.config_base = (u64)rate->per_us * cpu->speed * parts * (whole ? 2 : 1);
}

/* hw.prev_count is the time counted up to, and hw.event_base the fraction left over. */
static void count_until(struct perf_event *event, u64 now)
{
	struct hw_perf_event *hw = &event->hw;
	s64 ns = now - local64_read(&hw->prev_count);
	u64 rest;

	if (ns <= 0)
		return;
	rest = ns % DIVISOR * hw->config_base + hw->event_base;
	local64_add(ns / DIVISOR * hw->config_base + rest / DIVISOR, &event->count);
	hw->event_base = rest % DIVISOR;
	local64_set(&hw->prev_count, now);
}

static bool is_metric(const struct board_core_model *model, u64 config)
{
	return !(config & 0xff) && config >= FIRST_METRIC &&
	       config < FIRST_METRIC + (model->metrics << 8);
}

static enum counter preferred_counter(const struct board_core_model *model, u64 config)
{
	if (!model->vendor->fixed_counters)
		return GENERAL;
	if (is_metric(model, config))
		return METRIC;
	switch (config & ~ANY_THREAD) {
	case CYCLES:
		return FIXED_CYCLES;
	case INSTRUCTIONS:
		return FIXED_INSTRUCTIONS;
	case REF_CYCLES:
		return FIXED_REF_CYCLES;
	case SLOTS:
		return model->metrics ? FIXED_SLOTS : GENERAL;
	default:
		return GENERAL;
	}
}

static int take_counter(struct usage *usage, unsigned int general, struct perf_event *event)
{
	enum counter counter = preferred_counter(to_model(event->pmu)->model, event->hw.config);

	if (counter == METRIC)
		return METRIC;
	if (counter != GENERAL && !__test_and_set_bit(counter, &usage->fixed))
		return counter;
	if (counter == FIXED_REF_CYCLES || counter == FIXED_SLOTS || usage->general >= general)
		return -EAGAIN;
	usage->general++;
	return GENERAL;
}

/* Like the real driver, this knows nothing of what others, such as the watchdog, hold. */
static bool group_fits(struct perf_event *event)
{
	unsigned int general = to_model(event->pmu)->model->counters;
	struct perf_event *leader = event->group_leader, *sibling;
	struct usage usage = {};

	if (leader == event)
		return true;
	if (leader->pmu == event->pmu)
		take_counter(&usage, general, leader);
	for_each_sibling_event(sibling, leader) {
		if (sibling->pmu == event->pmu)
			take_counter(&usage, general, sibling);
	}
	return take_counter(&usage, general, event) >= 0;
}

static int translate(struct perf_event *event, const struct board_vendor *vendor)
{
	u64 config = event->attr.config;

	if (event->attr.type == event->pmu->type) {
		event->hw.config = config;
		return 0;
	}
	if (event->attr.type == PERF_TYPE_HARDWARE && config < PERF_COUNT_HW_MAX)
		event->hw.config = vendor->generic[config];
	else if (event->attr.type == PERF_TYPE_HW_CACHE)
		event->hw.config = board_cache_config(config);
	return event->hw.config ? 0 : -ENOENT;
}

static int core_event_init(struct perf_event *event)
{
	struct model_pmu *pmu = to_model(event->pmu);
	struct perf_event *leader = event->group_leader;
	int err;

	if (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &pmu->cpus))
		return -ENOENT;
	err = translate(event, pmu->model->vendor);
	if (err)
		return err;
	if (mediated && !event->attr.exclude_guest)
		return -EOPNOTSUPP;
	if (is_metric(pmu->model, event->hw.config) &&
	    (leader->pmu != event->pmu || leader->hw.config != SLOTS))
		return -EINVAL;
	return group_fits(event) ? 0 : -EINVAL;
}

/* perf brings the context's time up to date before it calls any of these. */
static void core_read(struct perf_event *event)
{
	count_until(event, event->ctx->time);
}

static void core_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, event->ctx->time);
}

static void core_stop(struct perf_event *event, int flags)
{
	core_read(event);
}

static int core_add(struct perf_event *event, int flags)
{
	struct model_cpu *cpu = this_cpu_ptr(&model_cpus);
	int counter;

	if (!cpumask_test_cpu(smp_processor_id(), &to_model(event->pmu)->cpus))
		return -EAGAIN;
	counter = take_counter(&cpu->usage, cpu->counters, event);
	if (counter < 0)
		return counter;
	event->hw.idx = counter;
	list_add(&event->active_entry, &cpu->active);
	load_rate(cpu, event);
	core_start(event, flags);
	return 0;
}

static void core_del(struct perf_event *event, int flags)
{
	struct model_cpu *cpu = this_cpu_ptr(&model_cpus);

	core_stop(event, flags);
	list_del(&event->active_entry);
	if (event->hw.idx == GENERAL)
		cpu->usage.general--;
	else
		__clear_bit(event->hw.idx, &cpu->usage.fixed);
}

enum knob { RATE, STEP, SPEED, COUNTERS, WATCHDOG };

struct setting {
	enum knob knob;
	u64 config;
	unsigned int value;
	int err;
};

static void turn_knob(struct model_cpu *cpu, struct setting *setting)
{
	struct perf_event *event;
	struct board_rate *rate;

	switch (setting->knob) {
	case RATE:
		rate = find_rate(cpu, setting->config);
		if (rate == &cpu->rates[MAX_RATES]) {
			setting->err = -ENOSPC;
			break;
		}
		rate->config = setting->config;
		rate->per_us = setting->value;
		break;
	case STEP:
		list_for_each_entry(event, &cpu->active, active_entry) {
			if (event->hw.config == setting->config)
				local64_add(setting->value, &event->count);
		}
		break;
	case SPEED:
		cpu->speed = setting->value;
		break;
	case COUNTERS:
		cpu->counters = setting->value;
		break;
	case WATCHDOG:
		__assign_bit(FIXED_CYCLES, &cpu->usage.fixed, setting->value);
		break;
	}
}

/* What has run so far keeps the old rate. */
static void apply_setting(void *setting)
{
	struct model_cpu *cpu = this_cpu_ptr(&model_cpus);
	struct perf_event *event;

	turn_knob(cpu, setting);
	list_for_each_entry(event, &cpu->active, active_entry) {
		count_until(event, local_clock() + event->ctx->timeoffset);
		load_rate(cpu, event);
	}
}

/* "CPULIST VALUE", or for one event "CPULIST CONFIG VALUE" with the config in hexadecimal. */
static ssize_t knob_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	struct setting setting = { .knob = (uintptr_t)file->private_data };
	char line[96] = "", list[32];
	struct cpumask *cpus;
	bool parsed;

	if (size >= sizeof(line) || copy_from_user(line, text, size))
		return -EINVAL;
	if (setting.knob == RATE || setting.knob == STEP)
		parsed = sscanf(line, "%31s %llx %u", list, &setting.config, &setting.value) == 3;
	else
		parsed = sscanf(line, "%31s %u", list, &setting.value) == 2;
	if (!parsed)
		return -EINVAL;

	cpus = kzalloc(cpumask_size(), GFP_KERNEL);
	if (!cpus)
		return -ENOMEM;
	setting.err = cpulist_parse(list, cpus);
	if (!setting.err)
		on_each_cpu_mask(cpus, apply_setting, &setting, true);
	kfree(cpus);
	return setting.err ?: size;
}

static const struct file_operations knob_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = knob_write,
};

static ssize_t cpus_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return cpumap_print_to_pagebuf(true, buf, &to_model(dev_get_drvdata(dev))->cpus);
}
static DEVICE_ATTR_RO(cpus);

static const struct attribute_group hybrid_group = {
	.attrs = (struct attribute *[]) { &dev_attr_cpus.attr, NULL },
};

static void describe(struct model_pmu *pmu, bool hybrid)
{
	const struct board_core_model *model = pmu->model;
	struct attribute **lists[] = { model->vendor->events, model->events[0], model->events[1],
				       model->smt_events[pmu->smt] };
	const struct attribute_group **group = pmu->groups;
	struct attribute **next = pmu->event_files;

	for (int i = 0; i < ARRAY_SIZE(lists); i++) {
		for (struct attribute **file = lists[i]; file && *file; file++)
			*next++ = *file;
	}
	pmu->events = (struct attribute_group) { .name = "events", .attrs = pmu->event_files };
	pmu->format = (struct attribute_group) { .name = "format", .attrs = model->vendor->format };
	pmu->caps = (struct attribute_group) { .name = "caps", .attrs = model->caps };
	*group++ = &pmu->events;
	*group++ = &pmu->format;
	if (model->caps)
		*group++ = &pmu->caps;
	if (hybrid)
		*group++ = &hybrid_group;
}

static void reset_cpu(struct model_cpu *cpu, const struct board_core_model *model)
{
	const struct board_rate *tables[] = { model->vendor->rates, model->rates[0],
					      model->rates[1] };

	for (int i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct board_rate *rate = tables[i]; rate && rate->config; rate++)
			*find_rate(cpu, rate->config) = *rate;
	}
	cpu->speed = 100;
	cpu->counters = model->counters;
	INIT_LIST_HEAD(&cpu->active);
}

/* Give CPUs @first to @end - 1 a PMU. The first one registered takes the raw type. */
static int add_pmu(const struct board_core_model *model, unsigned int first, unsigned int end)
{
	struct model_pmu *pmu = &pmus[nr_pmus];
	bool hybrid = end - first < nr_cpu_ids;
	int err;

	pmu->model = model;
	pmu->smt = sched_smt_active();
	for (unsigned int cpu = first; cpu < end; cpu++) {
		cpumask_set_cpu(cpu, &pmu->cpus);
		reset_cpu(per_cpu_ptr(&model_cpus, cpu), model);
	}
	describe(pmu, hybrid);
	pmu->pmu = (struct pmu) {
		.module = THIS_MODULE,
		.attr_groups = pmu->groups,
		.task_ctx_nr = perf_hw_context,
		.capabilities = PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_EXTENDED_HW_TYPE,
		.event_init = core_event_init,
		.add = core_add,
		.del = core_del,
		.start = core_start,
		.stop = core_stop,
		.read = core_read,
	};
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
	/* 6.1 has one hardware context: it warns of a second user, even after an unload. */
	pmu->pmu.capabilities |= PERF_PMU_CAP_HETEROGENEOUS_CPUS;
	if (hybrid)
		pmu->pmu.task_ctx_nr = perf_invalid_context;
#endif
	err = perf_pmu_register(&pmu->pmu, model->name, nr_pmus ? -1 : PERF_TYPE_RAW);
	if (!err)
		nr_pmus++;
	return err;
}

int board_core_init(struct dentry *dir, const struct board_model *model)
{
	unsigned int big_cpus = model->atom ? DIV_ROUND_UP(nr_cpu_ids, 2) : nr_cpu_ids;
	int err = add_pmu(model->core, 0, big_cpus);

	if (!err && model->atom)
		err = add_pmu(model->atom, big_cpus, nr_cpu_ids);
	if (err) {
		board_core_exit();
		return err;
	}
	debugfs_create_file("rate", 0200, dir, (void *)RATE, &knob_fops);
	debugfs_create_file("step", 0200, dir, (void *)STEP, &knob_fops);
	debugfs_create_bool("mediated", 0644, dir, &mediated);
	debugfs_create_file("speed", 0200, dir, (void *)SPEED, &knob_fops);
	debugfs_create_file("counters", 0200, dir, (void *)COUNTERS, &knob_fops);
	debugfs_create_file("watchdog", 0200, dir, (void *)WATCHDOG, &knob_fops);
	return 0;
}

void board_core_exit(void)
{
	while (nr_pmus)
		perf_pmu_unregister(&pmus[--nr_pmus].pmu);
}
