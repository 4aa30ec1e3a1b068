// SPDX-License-Identifier: GPL-2.0
/*
 * The memory controllers' registers. They are plain RAM, which a timer advances
 * at set rates and a test advances in exact steps. The bridge's ID decides whether
 * there are five of 32 bits, or two controllers that each have three of 64 bits.
 */
#include <linux/io.h>
#include <linux/hrtimer.h>
#include <linux/suspend.h>

#include "board.h"

#define LINES_PER_MIB	16384
#define NARROW_BASE	0x5000

#define CONTROLLERS	2
#define WIDE_STRIDE	0x10000
#define WIDE_TOTAL	0x40
#define WIDE_READS	0x58
#define WIDE_WRITES	0xa0

/* Where the first controller's 64-bit registers are, by the bridge's ID. The first match holds. */
static const struct {
	u16 first, last;
	unsigned int base;
} wide_bridges[] = {
	{ 0x9a36, 0x9a36, 0xd800 },	/* Tiger Lake, model 0x8d */
	{ 0x9a00, 0x9aff, 0x5000 },	/* Tiger Lake, model 0x8c */
	{ 0x4600, 0x46ff, 0xd800 },	/* Alder Lake */
	{ 0xa700, 0xa7ff, 0xd800 },	/* Raptor Lake */
	{ 0x7d00, 0x7dff, 0xd800 },	/* Meteor Lake */
};

static struct counter {
	const char *name;
	unsigned int offset;	/* of its 32-bit register */
	u64 rate;	/* lines per second */
	u64 total;	/* lines since loading */
	u32 fraction;	/* of a line, in billionths */
	u64 values[CONTROLLERS];	/* what the live registers hold */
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
static void __iomem *window;
static unsigned int wide_base;	/* 0 for 32-bit registers */
static struct hrtimer timer;
static u32 tick_us = 1000;
static u64 advanced_at;
static bool dead;
/* Masks of the 64-bit controllers that are unused, by what they read as. */
static unsigned int zeros, ones;

/* Of two controllers in use, the second gets every fourth line. */
static u64 second_share(u64 total, u64 lines)
{
	if (!wide_base || (zeros | ones) & BIT(1))
		return 0;
	if ((zeros | ones) & BIT(0))
		return lines;
	return (total + lines) / 4 - total / 4;
}

static void add_lines(struct counter *counter, u64 lines)
{
	u64 second = second_share(counter->total, lines);

	counter->total += lines;
	counter->values[0] += lines - second;
	counter->values[1] += second;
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

static void write_wide(unsigned int controller, unsigned int offset, u64 value)
{
	if (dead || ones & BIT(controller))
		value = U64_MAX;
	else if (zeros & BIT(controller))
		value = 0;
	writeq(value, window + controller * WIDE_STRIDE + wide_base + offset);
}

static void publish_wide(void)
{
	for (int i = 0; i < CONTROLLERS; i++) {
		u64 reads = counters[BOARD_DATA_READS].values[i];
		u64 writes = counters[BOARD_DATA_WRITES].values[i];

		write_wide(i, WIDE_TOTAL, reads + writes);
		write_wide(i, WIDE_READS, reads);
		write_wide(i, WIDE_WRITES, writes);
	}
}

static void publish(unsigned long flags) __releases(&lock)
{
	if (wide_base) {
		publish_wide();
	} else {
		for_each_counter(c)
			writel(dead ? U32_MAX : c->values[0], window + NARROW_BASE + c->offset);
	}
	raw_spin_unlock_irqrestore(&lock, flags);
}

static unsigned int find_wide_base(u16 device)
{
	for (int i = 0; i < ARRAY_SIZE(wide_bridges); i++) {
		if (device >= wide_bridges[i].first && device <= wide_bridges[i].last)
			return wide_bridges[i].base;
	}
	return 0;
}

/* Move the registers to where this bridge has them. Those left behind stand still. */
void board_imc_plug(u16 device)
{
	unsigned long flags = advance();

	wide_base = find_wide_base(device);
	publish(flags);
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
	struct counter *counter = data;
	unsigned long flags = advance();

	*value = wide_base ? counter->values[0] : (u32)counter->values[0];
	publish(flags);
	return 0;
}

static int value_set(void *data, u64 value)
{
	struct counter *counter = data;
	unsigned long flags = advance();

	for (int i = 0; i < CONTROLLERS; i++)
		counter->values[i] = value;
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

static int unused_set(void *mask, u64 value)
{
	unsigned long flags;

	if (value >= BIT(CONTROLLERS))
		return -ERANGE;
	flags = advance();
	*(unsigned int *)mask = value;
	publish(flags);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(unused_fops, NULL, unused_set, "%llu\n");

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

int board_imc_init(struct dentry *dir, u16 device)
{
	window = ioremap(BOARD_MCHBAR, BOARD_MCHBAR_SIZE);
	if (!window)
		return -ENOMEM;

	advanced_at = ktime_get_ns();
	board_imc_plug(device);
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	update_timer();
	register_pm_notifier(&suspend_notifier);

	debugfs_create_file_unsafe("dead", 0200, dir, NULL, &dead_fops);
	debugfs_create_file_unsafe("zeros", 0200, dir, &zeros, &unused_fops);
	debugfs_create_file_unsafe("ones", 0200, dir, &ones, &unused_fops);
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
	iounmap(window);
}
