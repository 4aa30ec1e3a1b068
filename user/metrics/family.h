/* SPDX-License-Identifier: GPL-2.0 */
/* CPUs whose topdown needs events that the kernel does not list in sysfs. */
#ifndef PSTAT_METRICS_FAMILY_H
#define PSTAT_METRICS_FAMILY_H

#include "metrics/topdown.h"

#define INTEL	"GenuineIntel"
#define AMD	"AuthenticAMD"

struct raw_event {
	enum quantity quantity;
	const char *name;	/* the vendor's; recordings store it */
	u64 config;
};

struct family {
	const char *name;
	const char *vendor;
	int cpu_family;
	struct {
		int first, last;
	} models[6];			/* up to an empty range */
	const struct raw_event *events;	/* up to an empty entry */
	const struct level1 *level1;
	const struct level2 *level2;	/* or NULL */
};

/* NULL for a CPU that has no entry. */
const struct family *family_of(const struct cpu_id *cpu);

/* Whether each memory channel has two schedulers, which count their traffic apart. */
bool cpu_has_two_schedulers(const struct cpu_id *cpu);

/* The event called @name or, if that is NULL, the one for @quantity. NULL if there is none. */
const struct raw_event *family_event(const struct family *family, const char *name,
				     enum quantity quantity);
/* The same in whichever family has it. */
const struct raw_event *family_find_event(const char *name, enum quantity quantity);

#endif
