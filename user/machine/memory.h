/* SPDX-License-Identifier: GPL-2.0 */
/* Which driver serves this machine's memory controllers. */
#ifndef PSTAT_MACHINE_MEMORY_H
#define PSTAT_MACHINE_MEMORY_H

#include "metrics/meaning.h"

/* The first of memory_drivers[] that the machine has, or NULL. */
const struct memory_driver *memory_driver_find(void);
bool memory_driver_present(const struct memory_driver *driver);

/* Why there is none, and what to do. Suggests insmod only where it would help. */
void memory_explain_absence(struct reason *why);

#endif
