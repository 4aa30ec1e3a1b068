// SPDX-License-Identifier: GPL-2.0
/*
 * The memory controller's five 32-bit registers. They are plain RAM, which a
 * timer advances at set rates and a test advances in exact steps.
 */
#include <linux/io.h>
#include <linux/hrtimer.h>
#include <linux/suspend.h>

#include "board.h"

#define REGISTER_PAGE	0x5000
#define LINES_PER_MIB	16384

static struct counter {
	const char *name;
	unsigned int offset;
	u64 rate;	/* lines per second */
	u64 total;	/* lines since loading */
	u32 fraction;	/* of a line, in billionths */
	u32 value;	/* what a live register holds */
} counters[BOARD_REGISTERS] = {
	[BOARD_DATA_READS]  = { "data_reads",  0x50, 6400 * LINES_PER_MIB },
	[BOARD_DATA_WRITES] = { "data_writes", 0x54, 1600 * LINES_PER_MIB },
	[BOARD_GT_REQUESTS] = { "gt_requests", 0x40, 500 * LINES_PER_MIB },
	[BOARD_IA_REQUESTS] = { "ia_requests", 0x44, 7375 * LINES_PER_MIB },
	[BOARD_IO_REQUESTS] = { "io_requests", 0x48, 125 * LINES_PER_MIB },
};

#define for_each_counter(c) for (struct counter *c = counters; c < counters + BOARD_REGISTERS; c++)

/* Raw: perf reads the totals under its own raw locks. */
static DEFINE_RAW_SPINLOCK(lock);
static void __iomem *page;
static struct hrtimer timer;
static u32 tick_us = 1000;
static u64 advanced_at;
static bool dead;

static void add_lines(struct counter *counter, u64 lines)
{
	counter->total += lines;
	counter->value += lines;
}

/* Bring the counts up to now and hold them still, until publish(). */
static unsigned long advance(void) __acquires(&lock)
{
	unsigned long flags;
	u64 seconds, now;
	u32 ns;

	raw_spin_lock_irqsave(&lock, flags);
	now = ktime_get_ns();
	seconds = div_u64_rem(now - advanced_at, NSEC_PER_SEC, &ns);
	advanced_at = now;
	for_each_counter(c)
		add_lines(c, seconds * c->rate +
			  div_u64_rem(ns * c->rate + c->fraction, NSEC_PER_SEC, &c->fraction));
	return flags;
}

static void publish(unsigned long flags) __releases(&lock)
{
	for_each_counter(c)
		writel(dead ? U32_MAX : c->value, page + c->offset);
	raw_spin_unlock_irqrestore(&lock, flags);
}

u64 board_imc_total(enum board_register reg)
{
	unsigned long flags = advance();
	u64 total = counters[reg].total;

	publish(flags);
	return total;
}

static enum hrtimer_restart tick(struct hrtimer *unused)
{
	publish(advance());
	hrtimer_forward_now(&timer, max(tick_us, 100U) * NSEC_PER_USEC);
	return HRTIMER_RESTART;
}

static void start_timer(void *unused)
{
	hrtimer_start(&timer, 0, HRTIMER_MODE_REL_PINNED);
}

/*
 * The timer runs on CPU 0, where drivers read: when the host holds that vCPU
 * up, the registers catch up before the reader does. With every rate at zero
 * it stops, so that tests can watch for other wake-ups.
 */
static void update_timer(void)
{
	bool moving = false;

	for_each_counter(c)
		moving |= c->rate != 0;
	if (moving)
		smp_call_function_single(0, start_timer, NULL, true);
	else
		hrtimer_cancel(&timer);
}

static int rate_get(void *data, u64 *rate)
{
	*rate = ((struct counter *)data)->rate;
	return 0;
}

static int rate_set(void *data, u64 rate)
{
	struct counter *counter = data;
	unsigned long flags;

	if (rate > U64_MAX / NSEC_PER_SEC - 1)
		return -ERANGE;
	flags = advance();
	counter->rate = rate;
	publish(flags);
	update_timer();
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(rate_fops, rate_get, rate_set, "%llu\n");

static int total_get(void *data, u64 *total)
{
	*total = board_imc_total((struct counter *)data - counters);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(total_fops, total_get, NULL, "%llu\n");

static int step_set(void *data, u64 lines)
{
	unsigned long flags = advance();

	add_lines(data, lines);
	publish(flags);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(step_fops, NULL, step_set, "%llu\n");

static int value_get(void *data, u64 *value)
{
	*value = readl(page + ((struct counter *)data)->offset);
	return 0;
}

static int value_set(void *data, u64 value)
{
	struct counter *counter = data;
	unsigned long flags = advance();

	counter->value = value;
	publish(flags);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(value_fops, value_get, value_set, "%llu\n");

static int dead_set(void *unused, u64 value)
{
	unsigned long flags = advance();

	dead = value;
	publish(flags);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(dead_fops, NULL, dead_set, "%llu\n");

/* Power goes, and the registers with it, after every driver has had its warning. */
static int on_suspend(struct notifier_block *block, unsigned long action, void *unused)
{
	if (action == PM_SUSPEND_PREPARE) {
		for_each_counter(c)
			value_set(c, 0);
	}
	return NOTIFY_DONE;
}

static struct notifier_block suspend_notifier = {
	.notifier_call = on_suspend,
	.priority = INT_MIN,
};

int board_imc_init(struct dentry *dir)
{
	page = ioremap(BOARD_MCHBAR + REGISTER_PAGE, PAGE_SIZE);
	if (!page)
		return -ENOMEM;

	advanced_at = ktime_get_ns();
	publish(advance());
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	timer.function = tick;
	update_timer();
	register_pm_notifier(&suspend_notifier);

	debugfs_create_file_unsafe("dead", 0200, dir, NULL, &dead_fops);
	debugfs_create_u32("tick_us", 0644, dir, &tick_us);
	for_each_counter(c) {
		struct dentry *sub = debugfs_create_dir(c->name, dir);

		debugfs_create_file_unsafe("rate", 0644, sub, c, &rate_fops);
		debugfs_create_file_unsafe("step", 0200, sub, c, &step_fops);
		debugfs_create_file_unsafe("value", 0644, sub, c, &value_fops);
		debugfs_create_file_unsafe("total", 0444, sub, c, &total_fops);
	}
	return 0;
}

void board_imc_exit(void)
{
	unregister_pm_notifier(&suspend_notifier);
	hrtimer_cancel(&timer);
	iounmap(page);
}
