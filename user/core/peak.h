/* SPDX-License-Identifier: GPL-2.0 */
/* The most that a machine's memory can move. */
#ifndef PSTAT_CORE_PEAK_H
#define PSTAT_CORE_PEAK_H

#include "util/util.h"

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

#define MAX_PEAK_SOCKETS	64

/* In flat records. The first is also the name of a formula's constant. */
#define PEAK_KEY		"peak_mib_per_s"
#define PEAK_BASIS_KEY		"peak_basis"

/*
 * A calibration is a little below what the controllers can count, so only more than this
 * percentage shows that a peak is wrong.
 */
#define PEAK_EXCEEDED		110

/* All zero: there is none. */
struct plan_peak {
	enum peak_basis basis;
	double mib_per_s;			/* of the sockets that are counted */
	double of_socket[MAX_PEAK_SOCKETS];	/* 0 for each if they are taken to be alike */
};

/* "given", "calibrated" and "dimms", by basis: in recordings, keys and labels. Ends with NULL. */
extern const char * const peak_basis_words[];
/* What stands before "peak" in a sentence. */
const char *peak_adjective(enum peak_basis basis);

struct plan;

/* Give the run its part of the whole @machine's peak. */
void plan_peak_set(struct plan *plan, const struct peak *machine);
/* For each target, the part of the peak that belongs to the controllers that it counts. */
void plan_peak_divide(const struct plan *plan, double *parts);

#endif
