// SPDX-License-Identifier: GPL-2.0
/*
 * A load that switches between two phases at irregular times. The times are
 * drawn from a seed in advance and no timer runs, so a seed gives every tool
 * the same load, whose totals are known to the nanosecond.
 */
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/seq_file.h>

#include "cpu.h"

#define MAX_BURSTS 4096

/* Burst i is in phase i % 2. Times are in ns since the first began. */
struct burst {
	u64 end;
	u64 spent[NR_PHASES];	/* in each phase, by its end */
};

static DEFINE_RAW_SPINLOCK(lock);
static struct burst bursts[MAX_BURSTS];
static u64 began;	/* on local_clock() */
unsigned int nr_bursts;

/* Add to @ns the time spent in each phase before @when, multiplied by @sign. */
static void add_spent(u64 when, int sign, u64 ns[NR_PHASES])
{
	unsigned int low = 0, high = nr_bursts - 1;
	u64 since;

	if ((s64)(when - began) <= 0)
		return;
	since = min(when - began, bursts[high].end);
	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (bursts[middle].end < since)
			low = middle + 1;
		else
			high = middle;
	}
	for (int phase = 0; phase < NR_PHASES; phase++)
		ns[phase] += sign * bursts[low].spent[phase];
	ns[low % NR_PHASES] -= sign * (bursts[low].end - since);
}

/* How much of the time between @from and @to, on local_clock(), was in each phase. */
void bursts_between(u64 from, u64 to, u64 ns[NR_PHASES])
{
	unsigned long flags;

	memset(ns, 0, NR_PHASES * sizeof(*ns));
	raw_spin_lock_irqsave(&lock, flags);
	if (nr_bursts) {
		add_spent(to, 1, ns);
		add_spent(from, -1, ns);
	}
	raw_spin_unlock_irqrestore(&lock, flags);
}

static void draw_bursts(u32 seed, u64 shortest, u64 longest, u64 total)
{
	struct burst burst = {};
	struct rnd_state random;
	unsigned int n;

	prandom_seed_state(&random, seed);
	/* Near seeds start with like numbers. */
	for (n = 0; n < 16; n++)
		prandom_u32_state(&random);
	for (n = 0; burst.end < total; n++) {
		u64 ns = mul_u64_u32_shr(longest - shortest, prandom_u32_state(&random), 32);

		ns = min(shortest + ns, total - burst.end);
		burst.end += ns;
		burst.spent[n % NR_PHASES] += ns;
		bursts[n] = burst;
	}
	nr_bursts = n;
	began = local_clock();
}

/* "SEED SHORTEST LONGEST TOTAL", in milliseconds. */
static ssize_t bursts_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	unsigned int seed, shortest, longest, total;
	unsigned long flags;
	char line[64] = "";

	if (size >= sizeof(line) || copy_from_user(line, text, size) ||
	    sscanf(line, "%u %u %u %u", &seed, &shortest, &longest, &total) != 4 ||
	    longest < shortest || total > (u64)shortest * MAX_BURSTS)
		return -EINVAL;
	raw_spin_lock_irqsave(&lock, flags);
	draw_bursts(seed, (u64)shortest * NSEC_PER_MSEC, (u64)longest * NSEC_PER_MSEC,
		    (u64)total * NSEC_PER_MSEC);
	raw_spin_unlock_irqrestore(&lock, flags);
	return size;
}

static int bursts_show(struct seq_file *file, void *unused)
{
	u64 ns[NR_PHASES];

	bursts_between(0, local_clock(), ns);
	seq_printf(file, "%llu %llu\n", ns[0], ns[1]);
	return 0;
}

static int bursts_open(struct inode *inode, struct file *file)
{
	return single_open(file, bursts_show, NULL);
}

static const struct file_operations bursts_fops = {
	.owner = THIS_MODULE,
	.open = bursts_open,
	.read = seq_read,
	.write = bursts_write,
	.release = single_release,
};

void bursts_attach(struct dentry *dir)
{
	WRITE_ONCE(nr_bursts, 0);
	debugfs_create_file("bursts", 0600, dir, NULL, &bursts_fops);
}
