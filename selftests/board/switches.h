/* SPDX-License-Identifier: GPL-2.0 */
/* Hooking the scheduler's switches, whose tracepoint is not exported. */
#ifndef SWITCHES_H
#define SWITCHES_H

#include <linux/sched.h>
#include <linux/tracepoint.h>

/* Kbuild looks whether the tracepoint has the last of these, which came in Linux 5.18. */
#ifdef HAVE_PREV_STATE
#define SWITCH_PARAMETERS \
	void *unused, bool preempt, struct task_struct *prev, struct task_struct *next, \
	unsigned int prev_state
#else
#define SWITCH_PARAMETERS \
	void *unused, bool preempt, struct task_struct *prev, struct task_struct *next
#endif

typedef void switch_hook(SWITCH_PARAMETERS);

static inline void note_if_switches(struct tracepoint *point, void *found)
{
	if (!strcmp(point->name, "sched_switch"))
		*(struct tracepoint **)found = point;
}

static inline struct tracepoint *find_switches(void)
{
	struct tracepoint *found = NULL;

	for_each_kernel_tracepoint(note_if_switches, &found);
	return found;
}

static inline int switches_hook(switch_hook *hook)
{
	struct tracepoint *point = find_switches();

	return point ? tracepoint_probe_register(point, hook, NULL) : -ENOENT;
}

static inline void switches_unhook(switch_hook *hook)
{
	tracepoint_probe_unregister(find_switches(), hook, NULL);
	tracepoint_synchronize_unregister();
}

#endif /* SWITCHES_H */
