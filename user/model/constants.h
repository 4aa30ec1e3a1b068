/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about a machine that formulas name with a '#', as in #num_cores. */
#ifndef PSTAT_MODEL_CONSTANTS_H
#define PSTAT_MODEL_CONSTANTS_H

#include "lib/names.h"
#include "model/target.h"

#define MAX_CONSTANTS	256

/* Starts as all zero. Names ignore case, and have no '#'. */
struct constants {
	struct names names;
	double *values;		/* NAN if the machine does not tell */
};

void constants_set(struct constants *constants, const char *name, double value);
/* NULL if there is none by that name. */
const double *constants_find(const struct constants *constants, const char *name);
void constants_free(struct constants *constants);

/* Set the numbers of online CPUs, cores, dies and packages from all @nr online @cpus. */
void constants_count_cpus(struct constants *constants, const struct target_id *cpus, int nr);

#endif
