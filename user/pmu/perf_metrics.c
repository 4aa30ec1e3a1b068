// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel without td_is_visible() in arch/x86/events/intel/core.c lists "slots" and "topdown-*"
 * by the CPU's model, also in a guest that lacks their counters. Only a trial tells.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/util.h"
#include "pmu/topology.h"
#include "pmu/perf_metrics.h"

#define SLOTS		0x0400
#define RETIRING	0x8000
/* Enough work for Retiring to be well over the register's step, which is 1/255 of the slots. */
#define ROUNDS		100000

/* On the reader itself and in user mode, which takes the least privilege. */
static int open_own(u64 config, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leader < 0,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/* An event that got no turn, because another program holds "slots", proves nothing. */
static bool counts_nothing(int leader, int fd)
{
	struct {
		u64 count, enabled, running;
	} data;

	if (ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
		return false;
	for (int i = 0; i < ROUNDS; i++)
		asm volatile("");
	return read(fd, &data, sizeof(data)) == sizeof(data) && data.running && !data.count;
}

static bool fails_trial(void)
{
	int leader = open_own(SLOTS, -1), fd = leader < 0 ? -1 : open_own(RETIRING, leader);
	bool fails = fd < 0 ? errno == EINVAL || errno == ENOENT : counts_nothing(leader, fd);

	if (fd >= 0)
		close(fd);
	if (leader >= 0)
		close(leader);
	return fails;
}

bool perf_metrics_are_dead(void)
{
	static int dead = -1;

	if (dead < 0)
		dead = machine_is_virtual() && fails_trial();
	return dead;
}
