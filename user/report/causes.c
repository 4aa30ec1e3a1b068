// SPDX-License-Identifier: GPL-2.0
/* The causes of elapsed time: their words, and how much each gets. */
#include <math.h>

#include "report/causes.h"

/*
 * A fault takes 1 to 2 us, or up to 10 us where a hypervisor has to find the page too. Without
 * samples of the kernel, faults are taken for all of its time if they come at least this often in it.
 */
#define FAULTS_PER_KERNEL_SECOND	5e4

const struct cause_words causes[NR_CAUSES] = {
	[CAUSE_CPU] = { "cpu", "ran in user mode", "in user mode", NULL,
			"Try to do less work there, or to do it less often." },
	[CAUSE_KERNEL] = { "kernel", "ran in the kernel", "in the kernel", NULL,
			   "Try fewer and larger system calls, as by buffering or batching them." },
	[CAUSE_PAGE_FAULTS] = { "page_faults", "took page faults", "on page faults", NULL,
				"Try to reuse memory in place of freeing and allocating it again, or use huge pages." },
	[CAUSE_RUNNABLE] = { "runnable", "waited for a CPU", "waiting for a CPU", "runnable_percent",
			     "Try more CPUs or fewer threads, and look for other load, a narrow affinity or a cgroup's limit." },
	[CAUSE_IO] = { "io", "waited for I/O", "waiting for I/O", "io_wait_percent",
		       "Try fewer and larger reads, writes and syncs, or faster storage." },
	[CAUSE_LOCK] = { "lock", "waited for a lock", "waiting for locks", "lock_wait_percent",
			 "Try to hold the lock for less time, or to split what it protects." },
	[CAUSE_SLEEP] = { "sleep", "slept", "asleep", "sleep_percent",
			  "Look for a delay that can go, or at what it waits for, such as input or another process." },
};

bool causes_know_waits(const struct time_use *use)
{
	for (int cause = CAUSE_RUNNABLE; cause < NR_CAUSES; cause++)
		if (isnan(use->measured[cause]))
			return false;
	return true;
}

static double part_in_faults(const struct time_use *use)
{
	return isnan(use->in_faults) ? use->faults >= FAULTS_PER_KERNEL_SECOND * use->system : use->in_faults;
}

bool causes_split(const struct time_use *use, double percents[NR_CAUSES])
{
	double on_cpu = 100, in_kernel = use->system > 0 ? use->system / (use->user + use->system) : 0;
	bool knows_waits = causes_know_waits(use);

	for (int cause = CAUSE_RUNNABLE; cause < NR_CAUSES; cause++)
		percents[cause] = knows_waits ? use->measured[cause] : 0;
	percents[CAUSE_SLEEP] = knows_waits ? percents[CAUSE_SLEEP] - percents[CAUSE_LOCK] :
					      100 * fmax(1 - use->cpus, 0);
	for (int cause = CAUSE_RUNNABLE; cause < NR_CAUSES; cause++)
		on_cpu -= percents[cause];
	on_cpu = fmax(on_cpu, 0);
	percents[CAUSE_CPU] = on_cpu * (1 - in_kernel);
	percents[CAUSE_PAGE_FAULTS] = on_cpu * in_kernel * part_in_faults(use);
	percents[CAUSE_KERNEL] = on_cpu * in_kernel - percents[CAUSE_PAGE_FAULTS];
	return knows_waits || !isnan(use->cpus);
}
