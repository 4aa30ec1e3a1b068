// SPDX-License-Identifier: GPL-2.0
/*
 * The core PMUs. Counters are few, so perf really multiplexes. A count is its
 * event's rate times the running time on perf's own clock, which makes scaled
 * counts exact however the host treats the guest's CPUs.
 */
#include <linux/ctype.h>
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/sched/smt.h>
#include <linux/slab.h>

#include "board.h"

/* Of every four events, three happen in user mode. */
#define USER_PARTS	3
#define KERNEL_PARTS	1
/* Whole events in: ns x events per ms x percent x parts x halves of a core. */
#define DIVISOR		(NSEC_PER_MSEC * 100 * (USER_PARTS + KERNEL_PARTS) * 2)

#define MAX_RATES	256
#define MAX_FILES	24

struct rate {
	u64 config, config1;
	u64 per_ms;
	u64 burst_per_ms[BOARD_PHASES];
	bool whole;
};

/* Touched only on its own CPU, with interrupts off. */
struct model_cpu {
	const struct board_core_model *model;
	struct rate rates[MAX_RATES + 1];
	unsigned int speed;	/* percent of the steady rates */
	unsigned int counters;	/* general ones */
	struct board_usage usage;
	struct list_head active;
};

/* An event's pmu_private. Its rates are in units of 1/DIVISOR per ns. */
struct model_event {
	struct board_needs needs;
	u64 steady;
	u64 per_ms, factor;	/* of which that is the product */
	u64 burst[BOARD_PHASES];
	u64 counted_until;	/* on its context's clock */
	u64 fraction;		/* what was left over then */
};

struct model_pmu {
	const struct board_core_model *model;
	struct cpumask cpus;
	bool smt;
	struct attribute *event_files[MAX_FILES], *format_files[MAX_FILES];
	struct attribute_group events, format, caps;
	const struct attribute_group *groups[5];
	struct pmu pmu;
};

static struct model_cpu __percpu *model_cpus;
static struct model_pmu pmus[2];
static unsigned int nr_pmus;
static bool mediated;	/* as with KVM's mediated PMU, no event may count in guests */

static struct model_pmu *to_model(struct pmu *pmu)
{
	return container_of(pmu, struct model_pmu, pmu);
}

static struct model_event *to_event(struct perf_event *event)
{
	return event->pmu_private;
}

/* The entry for an event, or the empty one that ends the table. */
static struct rate *find_rate(struct model_cpu *cpu, u64 config, u64 config1)
{
	struct rate *rate = cpu->rates;

	while (rate->config && (rate->config != config || rate->config1 != config1))
		rate++;
	return rate;
}

static void load_rate(struct model_cpu *cpu, struct perf_event *event)
{
	struct model_event *state = to_event(event);
	u64 config = state->needs.config;
	const struct rate *rate = find_rate(cpu, config & ~BOARD_ANY_THREAD, state->needs.config1);
	bool whole = rate->whole || config & BOARD_ANY_THREAD || !to_model(event->pmu)->smt;
	unsigned int parts = (event->attr.exclude_user ? 0 : USER_PARTS) +
			     (event->attr.exclude_kernel ? 0 : KERNEL_PARTS);

	/* No virtual machine runs on this board. */
	if (event->attr.exclude_host)
		parts = 0;
	parts *= whole ? 2 : 1;
	state->per_ms = rate->per_ms;
	state->factor = (u64)cpu->speed * parts;
	state->steady = state->per_ms * state->factor;
	for (int phase = 0; phase < BOARD_PHASES; phase++)
		state->burst[phase] = rate->burst_per_ms[phase] * 100 * parts;
}

static void count(struct perf_event *event, u64 ns, u64 rate)
{
	u64 whole = mul_u64_u64_div_u64(ns, rate, DIVISOR);
	/* Both products may wrap, but their difference is small. */
	u64 rest = ns * rate - whole * DIVISOR + to_event(event)->fraction;

	local64_add(whole + rest / DIVISOR, &event->count);
	to_event(event)->fraction = rest % DIVISOR;
}

static noinline void count_bursts(struct perf_event *event, u64 now)
{
	struct model_event *state = to_event(event);
	u64 offset = context_offset(event->ctx), ns[BOARD_PHASES];

	board_bursts_between(state->counted_until - offset, now - offset, ns);
	for (int phase = 0; phase < BOARD_PHASES; phase++)
		count(event, ns[phase], state->burst[phase]);
}

/* The counts are brought up to date at each switch, so all since then is the running task's. */
static noinline u64 rate_of_task(const struct model_event *state)
{
	u64 per_ms = state->per_ms;

	board_task_rate(state->needs.config & ~BOARD_ANY_THREAD, &per_ms);
	return per_ms * state->factor;
}

static void count_until(struct perf_event *event, u64 now)
{
	struct model_event *state = to_event(event);
	s64 ns = now - state->counted_until;

	if (ns <= 0)
		return;
	if (READ_ONCE(board_nr_bursts))
		count_bursts(event, now);
	count(event, ns, READ_ONCE(board_nr_task_rates) ? rate_of_task(state) : state->steady);
	state->counted_until = now;
}

/* With interrupts off. */
void board_core_catch_up(void)
{
	struct model_cpu *cpu = this_cpu_ptr(model_cpus);
	u64 now = local_clock();
	struct perf_event *event;

	list_for_each_entry(event, &cpu->active, active_entry)
		count_until(event, now + context_offset(event->ctx));
}

/* Like the real driver, this knows nothing of what others, such as the watchdog, hold. */
static bool group_fits(struct perf_event *event, const struct board_needs *needs)
{
	unsigned int general = to_model(event->pmu)->model->counters;
	struct perf_event *leader = event->group_leader, *sibling;
	struct board_usage usage = {};

	if (leader == event)
		return true;
	if (leader->pmu == event->pmu)
		board_take_counter(&usage, general, &to_event(leader)->needs);
	for_each_sibling_event(sibling, leader) {
		if (sibling->pmu == event->pmu)
			board_take_counter(&usage, general, &to_event(sibling)->needs);
	}
	return board_take_counter(&usage, general, needs) >= 0;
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

static void core_event_destroy(struct perf_event *event)
{
	kfree(event->pmu_private);
}

static int core_event_init(struct perf_event *event)
{
	struct model_pmu *pmu = to_model(event->pmu);
	struct perf_event *leader = event->group_leader;
	struct model_event state = {};
	int err;

	if (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &pmu->cpus))
		return -ENOENT;
	err = translate(event, pmu->model->vendor);
	if (err)
		return err;
	if (mediated && !event->attr.exclude_guest)
		return -EOPNOTSUPP;
	if (board_is_metric(pmu->model, event->hw.config) &&
	    (leader->pmu != event->pmu || leader->hw.config != BOARD_SLOTS))
		return -EINVAL;
	board_find_needs(&state.needs, pmu->model, event->hw.config, event->attr.config1);
	if (!group_fits(event, &state.needs))
		return -EINVAL;
	event->pmu_private = kmemdup(&state, sizeof(state), GFP_KERNEL);
	if (!event->pmu_private)
		return -ENOMEM;
	event->destroy = core_event_destroy;
	return 0;
}

static void core_read(struct perf_event *event)
{
	count_until(event, board_event_time(event));
}

static void core_start(struct perf_event *event, int flags)
{
	to_event(event)->counted_until = context_time(event->ctx);
}

static void core_stop(struct perf_event *event, int flags)
{
	core_read(event);
}

static int core_add(struct perf_event *event, int flags)
{
	struct model_cpu *cpu = this_cpu_ptr(model_cpus);
	int counter;

	if (!cpumask_test_cpu(smp_processor_id(), &to_model(event->pmu)->cpus))
		return -EAGAIN;
	counter = board_take_counter(&cpu->usage, cpu->counters, &to_event(event)->needs);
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
	struct model_cpu *cpu = this_cpu_ptr(model_cpus);

	core_stop(event, flags);
	list_del(&event->active_entry);
	board_put_counter(&cpu->usage, event->hw.idx, &to_event(event)->needs);
}

enum knob { RATE, BURST_RATE, STEP, SPEED, COUNTERS, WATCHDOG };

struct setting {
	enum knob knob;
	u64 config, config1;
	u64 per_ms[BOARD_PHASES];
	bool whole;
	unsigned int value;
	int err;
};

static int set_rate(struct model_cpu *cpu, const struct setting *setting)
{
	struct board_needs needs;
	struct rate *rate;

	board_find_needs(&needs, cpu->model, setting->config, setting->config1);
	rate = find_rate(cpu, needs.config, needs.config1);
	if (rate == &cpu->rates[MAX_RATES])
		return -ENOSPC;
	rate->config = needs.config;
	rate->config1 = needs.config1;
	rate->whole |= setting->whole;
	if (setting->knob == RATE)
		rate->per_ms = setting->per_ms[0];
	else
		memcpy(rate->burst_per_ms, setting->per_ms, sizeof(rate->burst_per_ms));
	return 0;
}

static void turn_knob(struct model_cpu *cpu, struct setting *setting)
{
	struct perf_event *event;

	switch (setting->knob) {
	case RATE:
	case BURST_RATE:
		if (set_rate(cpu, setting))
			setting->err = -ENOSPC;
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
		__assign_bit(BOARD_FIXED_CYCLES, &cpu->usage.fixed, setting->value);
		break;
	}
}

/* What has run so far keeps the old rate. All events change at one instant. */
static void apply_setting(void *setting)
{
	struct model_cpu *cpu = this_cpu_ptr(model_cpus);
	struct perf_event *event;

	board_core_catch_up();
	turn_knob(cpu, setting);
	list_for_each_entry(event, &cpu->active, active_entry)
		load_rate(cpu, event);
}

/* Events per microsecond, with up to three decimals. */
static bool parse_rate(const char *text, u64 *per_ms)
{
	unsigned int whole, unit = 1000;
	int length;

	if (sscanf(text, "%u%n", &whole, &length) != 1)
		return false;
	*per_ms = (u64)whole * unit;
	text += length;
	if (*text == '.') {
		for (text++; isdigit(*text) && unit > 1; text++) {
			unit /= 10;
			*per_ms += (*text - '0') * unit;
		}
	}
	return !*text;
}

/* What follows the CPUs: a value, or an event as hexadecimal CONFIG[:CONFIG1] and its values. */
static bool parse_setting(const char *text, struct setting *setting)
{
	char event[48], first[16], second[16] = "", extra;
	int words;

	if (setting->knob != RATE && setting->knob != BURST_RATE && setting->knob != STEP)
		return !kstrtouint(text, 10, &setting->value);
	words = sscanf(text, "%47s %15s %15s %c", event, first, second, &extra);
	if (words < 2 || words > 3 ||
	    sscanf(event, "%llx:%llx", &setting->config, &setting->config1) < 1)
		return false;
	if (setting->knob == STEP)
		return words == 2 && !kstrtouint(first, 10, &setting->value);
	if (!parse_rate(first, &setting->per_ms[0]))
		return false;
	if (setting->knob == BURST_RATE)
		return parse_rate(second, &setting->per_ms[1]);
	setting->whole = !strcmp(second, "whole");
	return words == 2 || setting->whole;
}

static ssize_t knob_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	struct setting setting = { .knob = (uintptr_t)file->private_data };
	char line[128] = "", *rest = line, *list;
	struct cpumask *cpus;

	if (size >= sizeof(line) || copy_from_user(line, text, size))
		return -EINVAL;
	list = strsep(&rest, " ");
	if (!rest || !parse_setting(rest, &setting))
		return -EINVAL;

	cpus = kzalloc(cpumask_size(), GFP_KERNEL);
	if (!cpus)
		return -ENOMEM;
	/* Linux 5.10's parser does not know this word. */
	if (!strcmp(list, "all"))
		cpumask_copy(cpus, cpu_possible_mask);
	else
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
	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(&to_model(dev_get_drvdata(dev))->cpus));
}
static DEVICE_ATTR_RO(cpus);

static const struct attribute_group hybrid_group = {
	.attrs = (struct attribute *[]) { &dev_attr_cpus.attr, NULL },
};

static struct attribute **append(struct attribute **next, struct attribute **files)
{
	while (files && *files)
		*next++ = *files++;
	return next;
}

static void describe(struct model_pmu *pmu, bool hybrid)
{
	const struct board_core_model *model = pmu->model;
	struct attribute **lists[] = { model->vendor->events, model->events[0], model->events[1],
				       model->smt_events[pmu->smt] };
	const struct attribute_group **group = pmu->groups;
	struct attribute **next = pmu->event_files;

	for (int i = 0; i < ARRAY_SIZE(lists); i++)
		next = append(next, lists[i]);
	next = append(pmu->format_files, model->vendor->format);
	append(next, model->format);
	pmu->events = (struct attribute_group) { .name = "events", .attrs = pmu->event_files };
	pmu->format = (struct attribute_group) { .name = "format", .attrs = pmu->format_files };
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
		for (const struct board_rate *rate = tables[i]; rate && rate->config; rate++) {
			*find_rate(cpu, rate->config, 0) = (struct rate) {
				.config = rate->config,
				.per_ms = (u64)rate->per_us * USEC_PER_MSEC,
				.whole = rate->whole,
			};
		}
	}
	cpu->model = model;
	cpu->speed = 100;
	cpu->counters = model->counters;
	INIT_LIST_HEAD(&cpu->active);
}

#ifndef PERF_PMU_CAP_HETEROGENEOUS_CPUS
static bool is_other_kind(struct pmu *pmu, int cpu)
{
	return !cpumask_test_cpu(cpu, &to_model(pmu)->cpus);
}
#endif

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
		reset_cpu(per_cpu_ptr(model_cpus, cpu), model);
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
	/* Up to 6.1, perf warns of a second user of the hardware context, even after an unload. */
	pmu->pmu.capabilities |= PERF_PMU_CAP_HETEROGENEOUS_CPUS;
	if (hybrid)
		pmu->pmu.task_ctx_nr = perf_invalid_context;
#else
	if (hybrid)
		pmu->pmu.filter = is_other_kind;
#endif
	err = perf_pmu_register(&pmu->pmu, model->name, nr_pmus ? -1 : PERF_TYPE_RAW);
	if (!err)
		nr_pmus++;
	return err;
}

int board_core_init(struct dentry *dir, const struct board_model *model)
{
	unsigned int big_cpus = model->atom ? DIV_ROUND_UP(nr_cpu_ids, 2) : nr_cpu_ids;
	int err;

	model_cpus = alloc_percpu(struct model_cpu);
	if (!model_cpus)
		return -ENOMEM;
	err = add_pmu(model->core, 0, big_cpus);
	if (!err && model->atom)
		err = add_pmu(model->atom, big_cpus, nr_cpu_ids);
	if (err) {
		board_core_exit();
		return err;
	}
	debugfs_create_file("rate", 0200, dir, (void *)RATE, &knob_fops);
	debugfs_create_file("burst_rate", 0200, dir, (void *)BURST_RATE, &knob_fops);
	board_bursts_init(dir);
	board_tasks_init(dir);
	debugfs_create_file("step", 0200, dir, (void *)STEP, &knob_fops);
	debugfs_create_bool("mediated", 0644, dir, &mediated);
	debugfs_create_file("speed", 0200, dir, (void *)SPEED, &knob_fops);
	debugfs_create_file("counters", 0200, dir, (void *)COUNTERS, &knob_fops);
	debugfs_create_file("watchdog", 0200, dir, (void *)WATCHDOG, &knob_fops);
	return 0;
}

void board_core_exit(void)
{
	board_tasks_exit();
	while (nr_pmus)
		perf_pmu_unregister(&pmus[--nr_pmus].pmu);
	free_percpu(model_cpus);
}
