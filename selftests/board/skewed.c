// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU "skewed", whose events stand in for a kernel in which perf's structures have
 * changed their meaning. Between two calls of perf_event_read_value() all is right, but not
 * for one who calls read() and looks at the event. The config says what is amiss.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>

enum skew {
	/* Nothing is. The count seldom moves: once in each 2^config1 ns. */
	SKEW_NONE,
	/* The count is the running time that perf last noted, so read() alone leaves it stale. */
	SKEW_STALE_COUNT,
	/* The same count is kept where perf adds up an event's children. */
	SKEW_COUNT,
	/* The count is 0, and a part of one time is kept there. */
	SKEW_ENABLED,
	SKEW_RUNNING,
	NR_SKEWS
};

static void skewed_read(struct perf_event *event)
{
	if (event->attr.config == SKEW_NONE)
		local64_set(&event->count, local_clock() >> event->attr.config1);
	else if (event->attr.config == SKEW_STALE_COUNT)
		local64_set(&event->count, event->total_time_running);
	else if (event->attr.config == SKEW_COUNT)
		atomic64_set(&event->child_count, event->total_time_running);
}

static int skewed_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->cpu < 0 || event->attr.config >= NR_SKEWS || event->attr.config1 >= 64)
		return -EINVAL;

	if (event->attr.config == SKEW_ENABLED)
		atomic64_set(&event->child_total_time_enabled, 1000 * NSEC_PER_SEC);
	if (event->attr.config == SKEW_RUNNING)
		atomic64_set(&event->child_total_time_running, 1000 * NSEC_PER_SEC);
	return 0;
}

static int skewed_add(struct perf_event *event, int flags)
{
	return 0;
}

static void skewed_update(struct perf_event *event, int flags)
{
	skewed_read(event);
}

static struct pmu skewed_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_invalid_context,
	.capabilities = PERF_PMU_CAP_NO_INTERRUPT,
	.event_init = skewed_init,
	.add = skewed_add,
	.del = skewed_update,
	.start = skewed_update,
	.stop = skewed_update,
	.read = skewed_read,
};

static int __init skewed_load(void)
{
	return perf_pmu_register(&skewed_pmu, "skewed", -1);
}
module_init(skewed_load);

static void __exit skewed_unload(void)
{
	perf_pmu_unregister(&skewed_pmu);
}
module_exit(skewed_unload);

MODULE_DESCRIPTION("A PMU that only perf_event_read_value() reads right, for pstat's tests");
MODULE_LICENSE("GPL");
