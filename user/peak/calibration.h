/* SPDX-License-Identifier: GPL-2.0 */
/* What a calibration finds. */
#ifndef PSTAT_PEAK_CALIBRATION_H
#define PSTAT_PEAK_CALIBRATION_H

#include "core/peak.h"

enum direction {
	DIRECTION_READ,
	DIRECTION_WRITE,
	NR_DIRECTIONS,
};

/* As keys, in what is printed and in what is kept. */
#define DIRECTION_KEY(direction) \
	((direction) == DIRECTION_READ ? "read_mib_per_s" : "write_mib_per_s")

struct throughput {
	int nr_cpus;		/* 0 if it was not measured */
	double mib_per_s[NR_DIRECTIONS];
};

struct calibration {
	struct throughput whole;
	struct throughput of_node[MAX_NODES];
	bool disturbed;		/* other work ran beside it, so the figures may be low */
};

#endif
