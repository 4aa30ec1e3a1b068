// SPDX-License-Identifier: GPL-2.0
/*
 * kernel.perf_event_paranoid lets anyone count the machine at 0, their own tasks at 1, and only
 * those tasks' user mode at 2. Above 2, which only some distributions know, perf_event_open()
 * wants CAP_SYS_ADMIN.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "live/permission.h"
#include "pmu/memory.h"
#include "pmu/sysfs.h"

#define IN_CONTAINER	"a container or a security policy withholds it from root; allow perf_event_open(), with CAP_PERFMON and that setting at 2"

static long paranoia(void)
{
	return sysfs_number(LONG_MIN, "/proc/sys/kernel/perf_event_paranoid");
}

static const char *fix_for_machine(long paranoid, int module_err)
{
	if (paranoid > 2 && module_err == -ENOENT && loading_is_possible() &&
	    access("/sys/module/pstat_uncore", F_OK))
		return "run as root, or with CAP_PERFMON and either the module loaded or that setting at 2";
	if (paranoid > 2 && module_err != -EPERM)
		return "run as root, or with CAP_PERFMON after 'sysctl kernel.perf_event_paranoid=2'";
	return "run as root, or with CAP_PERFMON";
}

static bool wants_kernel(const struct plan *plan)
{
	if (plan->sampling.plan && wants_kernel(plan->sampling.plan))
		return true;
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.exclude && !(plan->events[i].id.exclude & EXCLUDE_KERNEL))
			return true;
	return false;
}

static const char *fix_for_tasks(long paranoid, const struct plan *plan)
{
	if (paranoid > 2)
		return "run 'sudo sysctl kernel.perf_event_paranoid=2'";
	if (paranoid == 2 && wants_kernel(plan))
		return "only user mode is open to you, so drop :k and --all-kernel, or run as root";
	if (plan->pids || plan->tids)
		return "it is another user's, or has more privileges than you; run as root";
	return "a container or a security policy withholds it; allow perf_event_open()";
}

void permission_advise(const struct plan *plan, int module_err, struct reason *why)
{
	long paranoid = paranoia();
	const char *fix = plan_opens_on_tasks(plan) ? fix_for_tasks(paranoid, plan) :
						      fix_for_machine(paranoid, module_err);
	const char *what = plan->split && plan->follows ? "on every CPU, which tells the tasks apart" :
			   !plan->per_task ? "system-wide" : plan->pids ? "that process" :
			   plan->tids ? "that thread" : "the command";
	char setting[32] = "unknown";

	if (paranoid != LONG_MIN)
		snprintf(setting, sizeof(setting), "%ld", paranoid);
	reason_set(why, "no permission to count %s (kernel.perf_event_paranoid is %s): %s", what,
		   setting, geteuid() ? fix : IN_CONTAINER);
}
