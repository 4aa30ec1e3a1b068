/* SPDX-License-Identifier: GPL-2.0 */
/* The flags about memory's limit and about power. */
#ifndef PSTAT_CLI_LIMITS_H
#define PSTAT_CLI_LIMITS_H

#include "cli/options.h"

/* Returns 1 for a flag that is not one of those, and otherwise 0, or -1 after printing an error. */
int limits_take_flag(struct options *options, int id);

/* --calibrate takes only the flags that say how to print. */
bool limits_suits_calibration(int id);
/* Once all is parsed. @counting_flag is one that does not suit a calibration, or 0. */
int limits_check(const struct options *options, int counting_flag);

#endif
