// SPDX-License-Identifier: GPL-2.0
/* Listening to uevents, which needs no privilege and costs nothing while there are none. */
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "live/changes.h"

#define KERNEL_GROUP	1
#define CPU_PATH	"@/devices/system/cpu/cpu"

int changes_open(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_GROUP };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && (fcntl(fd, F_SETOWN, getpid()) || fcntl(fd, F_SETFL, O_NONBLOCK | O_ASYNC) ||
			bind(fd, (struct sockaddr *)&address, sizeof(address)))) {
		close(fd);
		return -1;
	}
	return fd;
}

static bool is_spare(const struct plan *plan, int cpu)
{
	for (int i = 0; i < plan->machine.nr_spare_cpus; i++)
		if (plan->machine.spare_cpus[i] == cpu)
			return true;
	return false;
}

static unsigned int cpu_changed(const char *number, bool online, const struct plan *plan,
				struct newcomers *newcomers)
{
	u64 cpu;

	if (plan->cpu_list || plan_opens_on_tasks(plan) || !parse_u64(number, 10, &cpu) ||
	    cpu >= MAX_CPUS || plan_has_cpu(plan, (int)cpu) || newcomers->set.has[cpu] == online)
		return CHANGE_CPU;
	newcomers->set.has[cpu] = online;
	newcomers->nr += online ? 1 : -1;
	newcomers->hot_added |= !is_spare(plan, (int)cpu);
	newcomers->until = newcomers->nr ? UINT64_MAX : clock_ns(CLOCK_MONOTONIC);
	return CHANGE_CPU | CHANGE_NEWCOMER;
}

/* A uevent is "ACTION@PATH" and then "KEY=VALUE" pairs, each ending in a NUL. */
static unsigned int take_uevent(const char *uevent, size_t len, const struct plan *plan,
				struct newcomers *newcomers)
{
	static const char of_pmu[] = "\0SUBSYSTEM=event_source";
	const char *came = skip_prefix(uevent, "online" CPU_PATH);
	const char *left = skip_prefix(uevent, "offline" CPU_PATH);

	if (came || left)
		return cpu_changed(came ?: left, came, plan, newcomers);
	if (skip_prefix(uevent, "add@") && memmem(uevent, len, of_pmu, sizeof(of_pmu)))
		return CHANGE_PMU;
	return 0;
}

unsigned int changes_read(int fd, const struct plan *plan, struct newcomers *newcomers)
{
	unsigned int changes = 0;
	char uevent[4096];
	ssize_t len;

	while ((len = recv(fd, uevent, sizeof(uevent) - 1, 0)) > 0 || (len < 0 && errno == ENOBUFS)) {
		/* Some were dropped, and a CPU's may be among them. */
		if (len < 0) {
			changes |= CHANGE_CPU;
			continue;
		}
		uevent[len] = '\0';
		changes |= take_uevent(uevent, len, plan, newcomers);
	}
	return changes;
}

bool newcomers_mark(const struct newcomers *newcomers, struct source *source)
{
	bool spares_counted = source->counts_spares && !newcomers->hot_added, any = false;
	const struct plan *plan = source->plan;

	for (int i = 0; i < plan->targets.nr; i++) {
		for_each_counter(counter, &plan->targets.list[i]) {
			const struct encoding *encoding = &plan->events[counter->event].encoding;

			if (plan->targets.list[i].of_task || encoding->on_device ||
			    (encoding->any_cpu && spares_counted))
				continue;
			source->record.snapshot.readings[counter->reading].flags |= READING_FAULTY;
			any = true;
		}
	}
	return any;
}
