/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the board outside the CPU, which main.c puts together, and its socket for the CPU. */
#ifndef BOARD_H
#define BOARD_H

#include <linux/debugfs.h>
#include <linux/perf_event.h>

#include "compat.h"

/* RAM that scripts/vm sets aside with memmap=. */
#define BOARD_MCHBAR		0x10000000
#define BOARD_MCHBAR_SIZE	0x20000

int board_bridge_init(struct dentry *dir, u16 vendor, u16 device);
void board_bridge_exit(void);

enum board_register {
	BOARD_DATA_READS,
	BOARD_DATA_WRITES,
	BOARD_GT_REQUESTS,
	BOARD_IA_REQUESTS,
	BOARD_IO_REQUESTS,
	BOARD_REGISTERS
};

#define BOARD_READS	BIT(BOARD_DATA_READS)
#define BOARD_WRITES	BIT(BOARD_DATA_WRITES)

int board_imc_init(struct dentry *dir, u16 device);
void board_imc_exit(void);
void board_imc_plug(u16 device);
u64 board_imc_total(enum board_register reg);

/* How two controllers share the traffic: unequally, so that only their sum is right. */
static const u8 board_pair[] __maybe_unused = { 3, 1, 0 };

/* Lines are dealt out in rounds, so every share only grows and the shares add up exactly. */
static inline u64 board_channel_share(u64 lines, const u8 *weights, unsigned int channel)
{
	unsigned int round = 0, first = 0, weight = 0;

	for (unsigned int i = 0; weights[i]; round += weights[i++]) {
		if (i == channel) {
			first = round;
			weight = weights[i];
		}
	}
	return lines / round * weight + clamp_t(u64, lines % round, first, first + weight) - first;
}

/* One of Intel's PMUs outside the cores. */
struct board_uncore {
	char name[32];
	const struct board_uncore_type *type;
	unsigned int number;	/* among those of its type */
};

struct board_uncore_type {
	struct attribute **format;
	struct attribute **events;	/* NULL for no such folder */
	unsigned int counters;		/* in each socket; 0 for as many as are wanted */
	/* Without this, every config opens. */
	bool (*accepts)(const struct board_uncore *pmu, u64 config);
	/* What the event's counter would hold if it had always run. */
	u64 (*value)(const struct board_uncore *pmu, u64 config);
};

int board_uncore_add(const struct board_uncore *model);
int board_uncore_start(void);
void board_uncore_exit(void);

enum board_memory {
	BOARD_FREE_RUNNING,
	BOARD_CAS,
	BOARD_HBM,
	BOARD_MEMORY_KINDS
};

int board_controllers_add(struct dentry *dir, unsigned int wanted);

struct board_model {
	const char *name;
	u16 vendor, device;	/* of the host bridge */
	const struct core_model *core, *atom;
	unsigned int memory;	/* a mask of enum board_memory */
};

/* From pstat_cpu.ko, which stays while the rest of the board comes and goes. */
extern const struct board_model *board_model;
void board_cpu_attach(struct dentry *dir, u64 (*total)(enum board_register reg));
void board_cpu_detach(void);

/* Under QEMU's -icount the TSC counts instructions, and this adds up those of the model. */
struct board_meter {
	bool on;
	u64 spent;
};

extern struct board_meter board_meter;

static __always_inline void board_meter_start(void)
{
	if (unlikely(board_meter.on))
		board_meter.spent -= rdtsc();
}

static __always_inline void board_meter_stop(void)
{
	if (unlikely(board_meter.on))
		board_meter.spent += rdtsc();
}

#endif /* BOARD_H */
