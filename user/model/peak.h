/* SPDX-License-Identifier: GPL-2.0 */
/* The most that a machine's memory can move. */
#ifndef PSTAT_MODEL_PEAK_H
#define PSTAT_MODEL_PEAK_H

#include "lib/util.h"

#define MAX_NODES		64
#define MAX_PEAK_MIB_PER_S	1e9

enum peak_basis {
	PEAK_NONE,
	PEAK_GIVEN,		/* on the command line */
	PEAK_CALIBRATED,
	PEAK_DIMMS,		/* their channels' speed, which no program reaches */
};

/* All zero: there is none. */
struct peak {
	enum peak_basis basis;
	double mib_per_s;
	double of_node[MAX_NODES];	/* by NUMA node; 0 where it is not known */
};

#endif
