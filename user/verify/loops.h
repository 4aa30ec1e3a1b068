/* SPDX-License-Identifier: GPL-2.0 */
/* Loops in assembly, so that no compiler changes their instructions or removes a branch. */
#ifndef PSTAT_VERIFY_LOOPS_H
#define PSTAT_VERIFY_LOOPS_H

#include "util/util.h"

/* In each round, on every architecture. */
#define STRAIGHT_INSTRUCTIONS	16
#define STRAIGHT_BRANCHES	1
#define BRANCHY_INSTRUCTIONS	8
#define BRANCHY_BRANCHES	4
#define CHASE_LOADS		16

/* Each takes at least one round. */
struct loops {
	void (*straight)(u64 rounds);
	void (*branchy)(u64 rounds);
	/* Follows pointers to pointers from @at, and returns where it got to. */
	void *(*chase)(void *at, u64 rounds);
	/* One branch in each round goes by a random bit. Returns the seed to go on with. */
	u64 (*mispredict)(u64 seed, u64 rounds);
};

/* NULL on an architecture that has none. */
const struct loops *loops_native(void);

#endif
