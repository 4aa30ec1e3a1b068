// SPDX-License-Identifier: GPL-2.0
/* The workqueue that the memory controller's poll and the sessions share. */
#include "work.h"

struct workqueue_struct *pstat_wq;

int __init pstat_work_init(void)
{
	/* Unbound, so that no busy or departing CPU holds its work up. */
	pstat_wq = alloc_workqueue("pstat", WQ_UNBOUND | WQ_HIGHPRI | WQ_FREEZABLE, 0);
	return pstat_wq ? 0 : -ENOMEM;
}

void pstat_work_uninit(void)
{
	destroy_workqueue(pstat_wq);
}
