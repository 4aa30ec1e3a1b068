/* SPDX-License-Identifier: GPL-2.0 */
/* pstat-read --calibrate */
#ifndef PSTAT_CMD_CALIBRATE_H
#define PSTAT_CMD_CALIBRATE_H

#include "cli/options.h"

/* Returns the exit status. */
int calibrate(const struct options *options);

#endif
