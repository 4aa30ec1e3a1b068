/* SPDX-License-Identifier: GPL-2.0 */
/* Dividing one PMU's events into as few sets as its counters allow. It knows nothing of sysfs. */
#ifndef PSTAT_PMU_PACKING_H
#define PSTAT_PMU_PACKING_H

#include "util/util.h"

#define MAX_GENERAL	32	/* counters of a PMU */

struct item {
	u32 counters;		/* as bits: those that can count it */
	/* Items with the same bank share @nr_registers registers, one for each value. */
	u32 bank;
	u64 value;		/* 0: it needs no register */
	int nr_registers;
	bool halves;		/* beside it, only half of the counters can be used */
	int uses;		/* private: in how many ratios it is */
	int set;		/* the result, from 0 */
};

/* Items that are best counted at the same time. */
struct ratio {
	int *items;
	int nr;
};

struct packing {
	struct item *items;
	int nr;
	int nr_counters;
	int reserved;		/* counters, any of them, that others hold */
	struct ratio *ratios;	/* the order is changed */
	int nr_ratios;
};

/* Give each item its set, and return how many sets there are. */
int pack(struct packing *packing);

#endif
