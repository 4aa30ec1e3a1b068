/* SPDX-License-Identifier: GPL-2.0 */
/* What it takes to load the module on this machine. */
#ifndef PSTAT_PMU_LOADING_H
#define PSTAT_PMU_LOADING_H

#include <stdbool.h>

/* Whether there is a module for this machine's architecture at all. */
bool loading_is_possible(void);
/* The rest of a sentence that begins "the module is not loaded: ". */
const char *loading_advice(void);

#endif
