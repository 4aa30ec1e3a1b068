// SPDX-License-Identifier: GPL-2.0
/*
 * Rates that hold while a task of a given name runs, in the place of its CPU's. The scheduler is
 * hooked only once there is such a rate, so other tests and the benchmark do not pay for it.
 */
#include <linux/module.h>

#include "board.h"
#include "switches.h"

#define MAX_TASK_RATES 64

static struct task_rate {
	char name[TASK_COMM_LEN];
	u64 config;
	u64 per_ms;
} rates[MAX_TASK_RATES];

static DEFINE_MUTEX(adding);
unsigned int board_nr_task_rates;

/* Change *@per_ms if the running task has its own rate. The one that was set last holds. */
void board_task_rate(u64 config, u64 *per_ms)
{
	/* Pairs with the release in add_rate(). */
	unsigned int nr = smp_load_acquire(&board_nr_task_rates);

	for (struct task_rate *rate = rates; rate < rates + nr; rate++) {
		if (rate->config == config && !strncmp(rate->name, current->comm, TASK_COMM_LEN))
			*per_ms = rate->per_ms;
	}
}

static void on_switch(SWITCH_PARAMETERS)
{
	board_core_catch_up();
}

static int add_rate(const struct task_rate *rate)
{
	int err = board_nr_task_rates ? 0 : switches_hook(on_switch);

	if (err || board_nr_task_rates == MAX_TASK_RATES)
		return err ?: -ENOSPC;
	rates[board_nr_task_rates] = *rate;
	/* The entry is whole before any CPU sees it. */
	smp_store_release(&board_nr_task_rates, board_nr_task_rates + 1);
	return 0;
}

/* "NAME CONFIG PER_US" */
static ssize_t task_rate_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	struct task_rate rate = {};
	char line[64] = "";
	unsigned int per_us;
	int err;

	if (size >= sizeof(line) || copy_from_user(line, text, size) ||
	    sscanf(line, "%15s %llx %u", rate.name, &rate.config, &per_us) != 3)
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

void board_tasks_init(struct dentry *dir)
{
	debugfs_create_file("task_rate", 0200, dir, NULL, &task_rate_fops);
}

void board_tasks_exit(void)
{
	if (board_nr_task_rates)
		switches_unhook(on_switch);
}
