/* SPDX-License-Identifier: GPL-2.0 */
/* The host bridge, as anyone can see it in sysfs. */
#ifndef PSTAT_PMU_BRIDGE_H
#define PSTAT_PMU_BRIDGE_H

#include "util/util.h"

#define VENDOR_INTEL	0x8086

struct bridge {
	unsigned int vendor;	/* 0 if there is no bridge */
	unsigned int device;
	const char *generation;	/* NULL unless the module supports it */
	bool inferred;		/* that support is an inference */
};

void bridge_identify(struct bridge *bridge);

#endif
