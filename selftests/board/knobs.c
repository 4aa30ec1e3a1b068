// SPDX-License-Identifier: GPL-2.0
/* The files with which tests set the rates and the counters of chosen CPUs. */
#include <linux/ctype.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "cpu.h"

enum knob { RATE, BURST_RATE, STEP, SPEED, COUNTERS, WATCHDOG };

struct setting {
	enum knob knob;
	u64 config, config1;
	u64 per_ms[NR_PHASES];
	bool whole;
	unsigned int value;
	int err;
};

static int set_rate(struct core *core, const struct setting *setting)
{
	u64 config = setting->config;
	u64 config1 = intel_respell(core->model, &config) ? setting->config1 : 0;
	struct rate *rate = core_find_rate(core, config, config1);

	if (rate == &core->rates[MAX_RATES])
		return -ENOSPC;
	rate->config = config;
	rate->config1 = config1;
	rate->whole |= setting->whole;
	if (setting->knob == RATE)
		rate->per_ms = setting->per_ms[0];
	else
		memcpy(rate->burst_per_ms, setting->per_ms, sizeof(rate->burst_per_ms));
	return 0;
}

/* All events change at one instant. */
static void apply_here(void *data)
{
	struct core *core = this_cpu_ptr(cores);
	struct setting *setting = data;

	core_catch_up(core);
	if (setting->knob == STEP)
		core_step(core, setting->config, setting->value);
	else if (setting->knob == SPEED)
		core->speed = setting->value;
	else if (set_rate(core, setting))
		setting->err = -ENOSPC;
	core_load_rates(core);
}

static int apply(struct setting *setting, const struct cpumask *cpus)
{
	unsigned int cpu;
	int err = 0;

	if (setting->knob != COUNTERS && setting->knob != WATCHDOG) {
		on_each_cpu_mask(cpus, apply_here, setting, true);
		return setting->err;
	}
	for_each_cpu_and(cpu, cpus, cpu_online_mask)
		err = err ?: (setting->knob == COUNTERS ? rivals_leave_counters :
							  rivals_set_watchdog)(cpu, setting->value);
	return err;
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
	int err = 0;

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
		err = cpulist_parse(list, cpus);
	err = err ?: apply(&setting, cpus);
	kfree(cpus);
	return err ?: size;
}

static const struct file_operations knob_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = knob_write,
};

/* APERF and MPERF never stop, and are left out. */
static int counting_get(void *unused, u64 *nr)
{
	unsigned int cpu;

	*nr = 0;
	for_each_online_cpu(cpu)
		*nr += hweight_long(READ_ONCE(per_cpu_ptr(cores, cpu)->counting) & GENMASK(APERF - 1, 0));
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(counting_fops, counting_get, NULL, "%llu\n");

void knobs_attach(struct dentry *dir)
{
	static const char * const names[] = {
		[RATE] = "rate", [BURST_RATE] = "burst_rate", [STEP] = "step", [SPEED] = "speed",
		[COUNTERS] = "counters", [WATCHDOG] = "watchdog",
	};

	for (uintptr_t knob = 0; knob < ARRAY_SIZE(names); knob++)
		debugfs_create_file(names[knob], 0200, dir, (void *)knob, &knob_fops);
	debugfs_create_file_unsafe("counting", 0444, dir, NULL, &counting_fops);
}
