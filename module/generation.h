/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_GENERATION_H
#define PSTAT_GENERATION_H

#include <linux/types.h>

#define PSTAT_MAX_CONTROLLERS	2

enum pstat_imc_counter {
	PSTAT_IMC_DATA_READS,
	PSTAT_IMC_DATA_WRITES,
	PSTAT_IMC_GT_REQUESTS,
	PSTAT_IMC_IA_REQUESTS,
	PSTAT_IMC_IO_REQUESTS,
	PSTAT_IMC_COUNTERS
};

/**
 * struct pstat_generation - where some CPUs keep their memory counters
 * @mchbar_address: the bits of MCHBAR that are the window's address
 * @width: of a register, in bits: 32, which needs @controllers to be 1, or 64
 * @controllers: how many there may be; a machine need not use them all
 * @pages: for each controller, the offset of its registers' page in the window
 * @offsets: of each counter's register in that page, or 0 if there is none
 * @max_mib_per_s: more than all controllers together can move
 */
struct pstat_generation {
	u64 mchbar_address;
	unsigned int width;
	unsigned int controllers;
	unsigned int pages[PSTAT_MAX_CONTROLLERS];
	unsigned int offsets[PSTAT_IMC_COUNTERS];
	unsigned int max_mib_per_s;
};

/* Each is named for the first CPU that had it. pstat_bridges.h gives every bridge one. */
enum pstat_generation_id {
	PSTAT_GENERATION_SNB,
	PSTAT_GENERATION_TGL_U,
	PSTAT_GENERATION_TGL_H,
};

extern const struct pstat_generation pstat_generations[];

#endif
