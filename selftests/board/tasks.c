// SPDX-License-Identifier: GPL-2.0
/*
 * Rates that hold while a task of a given name runs, or runs some of its code, in the place of its
 * CPU's. The scheduler is hooked only once there is such a rate, so others do not pay for it.
 */
#include <linux/module.h>

#include "cpu.h"
#include "switches.h"

#define MAX_TASK_RATES 64

static struct task_rate {
	char name[TASK_COMM_LEN];
	u64 config;
	u64 per_ms;
	unsigned long code, size;	/* a size of 0 for all of the task */
} rates[MAX_TASK_RATES];

static DEFINE_MUTEX(adding);
static unsigned int nr_rates;

static const struct task_rate *end_of_rates(void)
{
	/* Pairs with the release in add_rate(). */
	return rates + smp_load_acquire(&nr_rates);
}

unsigned int tasks_vary(u64 config)
{
	unsigned int varies = 0;

	for (const struct task_rate *rate = rates; rate < end_of_rates(); rate++) {
		if (rate->config == config)
			varies |= rate->size ? VARIES_BY_CODE : VARIES_BY_TASK;
	}
	return varies;
}

/* The running task's rate at @ip, or else @per_ms. The one that was set last holds. */
u64 tasks_rate(u64 config, unsigned long ip, u64 per_ms)
{
	for (const struct task_rate *rate = rates; rate < end_of_rates(); rate++) {
		if (rate->config == config && (!rate->size || ip - rate->code < rate->size) &&
		    !strncmp(rate->name, current->comm, TASK_COMM_LEN))
			per_ms = rate->per_ms;
	}
	return per_ms;
}

static void on_switch(SWITCH_PARAMETERS)
{
	struct core *core = this_cpu_ptr(cores);

	core_catch_up(core);
	core->user_ip = 0;
}

static void reload_rates(void *unused)
{
	core_catch_up(this_cpu_ptr(cores));
	core_load_rates(this_cpu_ptr(cores));
}

static int add_rate(const struct task_rate *rate)
{
	int err = nr_rates ? 0 : switches_hook(on_switch);

	if (err || nr_rates == MAX_TASK_RATES)
		return err ?: -ENOSPC;
	rates[nr_rates] = *rate;
	/* The entry is whole before any CPU sees it. */
	smp_store_release(&nr_rates, nr_rates + 1);
	on_each_cpu(reload_rates, NULL, true);
	return 0;
}

/* "NAME CONFIG PER_US [ADDRESS SIZE]" */
static ssize_t task_rate_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	struct task_rate rate = {};
	char line[96] = "";
	unsigned int per_us;
	int err, words;

	if (size >= sizeof(line) || copy_from_user(line, text, size))
		return -EINVAL;
	words = sscanf(line, "%15s %llx %u %lx %lx", rate.name, &rate.config, &per_us, &rate.code, &rate.size);
	if (words != 3 && !rate.size)
		return -EINVAL;
	rate.per_ms = (u64)per_us * USEC_PER_MSEC;
	mutex_lock(&adding);
	err = add_rate(&rate);
	mutex_unlock(&adding);
	return err ?: size;
}

static const struct file_operations task_rate_fops = {
	.owner = THIS_MODULE,
	.write = task_rate_write,
};

void tasks_attach(struct dentry *dir)
{
	debugfs_create_file("task_rate", 0200, dir, NULL, &task_rate_fops);
}

void tasks_detach(void)
{
	if (nr_rates)
		switches_unhook(on_switch);
	WRITE_ONCE(nr_rates, 0);
}
