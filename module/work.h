/* SPDX-License-Identifier: GPL-2.0 */
/* Background work: the queue that it runs on, and the sleeps that it must stop for. */
#ifndef PSTAT_WORK_H
#define PSTAT_WORK_H

#include <linux/suspend.h>
#include <linux/workqueue.h>

extern struct workqueue_struct *pstat_wq;

int pstat_work_init(void);
void pstat_work_uninit(void);

/* Every other action of a PM notifier is the end of one of these. */
static inline bool pstat_pm_is_entering(unsigned long action)
{
	return action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
	       action == PM_RESTORE_PREPARE;
}

#endif
