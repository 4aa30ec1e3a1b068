// SPDX-License-Identifier: GPL-2.0
/* The generations of memory controller. The offsets are those of the kernel's uncore_snb.c. */
#include <linux/bits.h>

#include "generation.h"
#include "pstat.h"

/*
 * From Tiger Lake on, each controller has a window of 64 KiB. MCHBAR's width varies
 * with the CPU, so every bit that a physical address can have is taken.
 */
#define WIDE_MCHBAR_ADDRESS	GENMASK_ULL(51, 16)

const struct pstat_generation pstat_generations[] = {
	[PSTAT_GENERATION_SNB] = {
		.mchbar_address = GENMASK_ULL(38, 15),
		.width = 32,
		.controllers = 1,
		.pages = { 0x5000 },
		.offsets = {
			[PSTAT_IMC_DATA_READS] = 0x50,
			[PSTAT_IMC_DATA_WRITES] = 0x54,
			[PSTAT_IMC_GT_REQUESTS] = 0x40,
			[PSTAT_IMC_IA_REQUESTS] = 0x44,
			[PSTAT_IMC_IO_REQUESTS] = 0x48,
		},
		.max_mib_per_s = PSTAT_MAX_IMC_MIB_PER_S,
	},
	[PSTAT_GENERATION_TGL_U] = {
		.mchbar_address = WIDE_MCHBAR_ADDRESS,
		.width = 64,
		.controllers = 2,
		.pages = { 0x5000, 0x15000 },
		.offsets = {
			[PSTAT_IMC_DATA_READS] = 0x58,
			[PSTAT_IMC_DATA_WRITES] = 0xa0,
		},
		.max_mib_per_s = PSTAT_MAX_WIDE_IMC_MIB_PER_S,
	},
	[PSTAT_GENERATION_TGL_H] = {
		.mchbar_address = WIDE_MCHBAR_ADDRESS,
		.width = 64,
		.controllers = 2,
		.pages = { 0xd000, 0x1d000 },
		.offsets = {
			[PSTAT_IMC_DATA_READS] = 0x858,
			[PSTAT_IMC_DATA_WRITES] = 0x8a0,
		},
		.max_mib_per_s = PSTAT_MAX_WIDE_IMC_MIB_PER_S,
	},
};
