/* SPDX-License-Identifier: GPL-2.0 */
/* What the memory controller's half and the sampler's half both use. */
#ifndef PSTAT_MAIN_H
#define PSTAT_MAIN_H

#include <linux/suspend.h>
#include <linux/workqueue.h>

extern struct workqueue_struct *pstat_wq;

/* Every other action of a PM notifier is the end of one of these. */
static inline bool pstat_pm_is_entering(unsigned long action)
{
	return action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
	       action == PM_RESTORE_PREPARE;
}

#endif
