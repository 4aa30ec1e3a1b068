/* SPDX-License-Identifier: GPL-2.0 */
/* The calibration that is kept for this machine. */
#ifndef PSTAT_PEAK_KEPT_H
#define PSTAT_PEAK_KEPT_H

#include "peak/calibration.h"

/* Returns the file's path, to be freed, or NULL after printing an error. */
char *kept_save(const struct calibration *calibration);

/* Returns 0, or -1 with only the cause in @why. */
int kept_load(struct calibration *calibration, struct reason *why);

#endif
