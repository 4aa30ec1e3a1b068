/* SPDX-License-Identifier: GPL-2.0 */
/* Which driver serves this machine's memory controllers. */
#ifndef PSTAT_PMU_MEMORY_H
#define PSTAT_PMU_MEMORY_H

#include "util/names.h"
#include "core/memory.h"

bool memory_driver_present(const struct memory_driver *driver);
/* The first of memory_drivers[] that the machine has for its main memory, or NULL. */
const struct memory_driver *memory_driver_find(void);
/* The same for memory that it has beside that, such as HBM. */
const struct memory_driver *memory_driver_find_additional(void);

/* The terms that make the event with this @role on @pmu, an instance of its driver. To be freed. */
char *memory_terms(const struct memory_role *role, const char *pmu);

/* The PMUs of memory controllers that are there, but whose counts pstat cannot turn into bytes. */
void memory_list_unconverted(struct names *pmus);

/*
 * Why there is no driver, and what to do. Returns -ENOPKG if a module would help,
 * -EOPNOTSUPP if it is pstat that cannot read these controllers, or else -ENODEV.
 */
int memory_explain_absence(struct reason *why);
/* The same for a @flow that the driver, if there is one, does not count. */
int memory_explain_lack(enum flow flow, struct reason *why);

/* The host bridge, as anyone can see it in sysfs. */
struct bridge {
	unsigned int vendor;	/* 0 if there is no bridge */
	unsigned int device;
	const char *generation;	/* NULL unless the module supports it */
	bool inferred;		/* that support is an inference */
};

void bridge_identify(struct bridge *bridge);

/* Whether there is a module for this machine's architecture at all. */
bool loading_is_possible(void);
/* The rest of a sentence that begins "the module is not loaded: ". */
const char *loading_advice(void);

#endif
