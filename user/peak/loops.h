/* SPDX-License-Identifier: GPL-2.0 */
/* The loops that read or write memory as fast as a core can, one pair for each instruction set. */
#ifndef PSTAT_PEAK_LOOPS_H
#define PSTAT_PEAK_LOOPS_H

#include "util/util.h"

/* A loop's start and length are multiples of this, and its length is not 0. */
#define MEM_LOOP_ALIGN	512

/* Never zero: some processors drop a store of zeros over zeros. */
#define MEM_LOOP_FILL	UINT64_C(0x5a5a5a5a5a5a5a5a)

struct mem_loop {
	const char *name;
	bool (*usable)(void);	/* NULL if every CPU of the architecture has it */
	/* Loads each byte once, and returns the exclusive or of all 64-bit words. */
	u64 (*read)(const void *start, size_t len);
	/* Stores @word in each 64 bits, past the caches, so that no line is fetched first. */
	void (*write)(void *start, size_t len, u64 word);
};

/* The widest first, up to an empty entry. */
extern const struct mem_loop mem_loops[];

/* The first that this CPU can run. */
const struct mem_loop *mem_loop_best(void);

#endif
