/* SPDX-License-Identifier: GPL-2.0 */
/* Measuring what memory can move. */
#ifndef PSTAT_PEAK_MEASURE_H
#define PSTAT_PEAK_MEASURE_H

#include "peak/calibration.h"
#include "peak/crew.h"

/*
 * Takes about ten seconds. @progress, unless it is NULL, is called before each step, and at the
 * end with no @step. Notes what may have lowered the figures. Returns 0, or -1 after printing
 * an error.
 */
int measure_memory(const struct crew *crew, struct calibration *calibration,
		   void (*progress)(int percent, const char *step));

#endif
