/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the most that this machine's memory can move. */
#ifndef PSTAT_PEAK_PEAK_H
#define PSTAT_PEAK_PEAK_H

#include "core/peak.h"

/*
 * The calibration that was kept for this machine, or else its DIMMs' figure. Returns 0, or -1
 * with the cause and the fix in @why. It prints nothing.
 */
int peak_find(struct peak *peak, struct reason *why);

#endif
