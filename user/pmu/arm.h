/* SPDX-License-Identifier: GPL-2.0 */
/* Describing an arm64 machine, whose /proc/cpuinfo names neither its cores nor a hypervisor. */
#ifndef PSTAT_PMU_ARM_H
#define PSTAT_PMU_ARM_H

#include "util/buffer.h"
#include "core/plan.h"

/* Phones have up to four kinds of core. */
#define MAX_ARM_KINDS	8

/* The kinds of core, in the order of their first CPUs. Other architectures have none. */
struct arm_kinds {
	struct arm_kind {
		unsigned int midr;	/* the Main ID Register */
		int nr_cpus;
	} list[MAX_ARM_KINDS];
	int nr;
};

/* Look at the CPUs that are @plan's targets. */
void arm_find_kinds(struct arm_kinds *kinds, const struct plan *plan);
/* Append a name such as "Arm Neoverse N1 r4p1", with numbers where the names are not known. */
void arm_name_core(struct buf *name, unsigned int midr);
/* The architecture's number for a PERF_COUNT_HW_ event, or 0. */
u64 arm_event_code(u64 generic);
/* False also where the firmware does not tell. */
bool arm_is_virtual(void);

#endif
