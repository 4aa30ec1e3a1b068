/* SPDX-License-Identifier: GPL-2.0 */
/* The peak that a run's traffic is held against. */
#ifndef PSTAT_MODEL_RUN_PEAK_H
#define PSTAT_MODEL_RUN_PEAK_H

#include "model/peak.h"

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
struct run_peak {
	enum peak_basis basis;
	double mib_per_s;			/* of the sockets that are counted */
	double of_socket[MAX_PEAK_SOCKETS];	/* 0 for each if they are taken to be alike */
};

/* "given", "calibrated" and "dimms", by basis: in recordings, keys and labels. Ends with NULL. */
extern const char * const peak_basis_words[];
/* What stands before "peak" in a sentence. */
const char *peak_adjective(enum peak_basis basis);

struct run;

/* Give the run its part of the whole @machine's peak. */
void run_peak_set(struct run *run, const struct peak *machine);
/* For each target, the part of the peak that belongs to the controllers that it counts. */
void run_peak_divide(const struct run *run, double *parts);

#endif
