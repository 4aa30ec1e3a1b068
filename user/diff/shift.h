/* SPDX-License-Identifier: GPL-2.0 */
/* How far the new runs lie from the old ones, whatever the shape of their noise. */
#ifndef PSTAT_DIFF_SHIFT_H
#define PSTAT_DIFF_SHIFT_H

#include "diff/yuen.h"

/* As yuen_bounds(), but it takes any two means. The interval holds the change of their values. */
struct bounds shift_bounds(const struct mean *old, const struct mean *new, bool paired, double tail);

#endif
