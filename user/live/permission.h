/* SPDX-License-Identifier: GPL-2.0 */
/* What to advise when the kernel does not permit a count. */
#ifndef PSTAT_LIVE_PERMISSION_H
#define PSTAT_LIVE_PERMISSION_H

#include "core/plan.h"

/* The cause and the fix. @module_err is why the module did not serve @plan. */
void permission_advise(const struct plan *plan, int module_err, struct reason *why);

#endif
