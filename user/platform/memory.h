/* SPDX-License-Identifier: GPL-2.0 */
/* Which driver serves this machine's memory controllers. */
#ifndef PSTAT_PLATFORM_MEMORY_H
#define PSTAT_PLATFORM_MEMORY_H

#include "model/memory.h"

/* The first of memory_drivers[] that the machine has, or NULL. */
const struct memory_driver *memory_driver_find(void);
bool memory_driver_present(const struct memory_driver *driver);

/* The terms that make one scheduler's event on @pmu, which is one of @driver's instances. */
const char *memory_terms(const struct memory_driver *driver, const char *pmu, bool reads,
			 int scheduler);

/*
 * Why there is no driver, and what to do. Returns -ENOPKG if a module would help,
 * -EOPNOTSUPP if it is pstat that cannot read these controllers, or else -ENODEV.
 */
int memory_explain_absence(struct reason *why);

#endif
