/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the modelled board, which main.c puts together. */
#ifndef BOARD_H
#define BOARD_H

#include <linux/debugfs.h>
#include <linux/perf_event.h>

/* RAM that scripts/vm sets aside with memmap=. */
#define BOARD_MCHBAR 0x10000000

/* A sysfs file of a PMU that holds a fixed line of text. */
#define BOARD_TEXT(file, text)							\
	(&((struct perf_pmu_events_attr[]) { {					\
		.attr = { .attr = { .name = file, .mode = 0444 },		\
			  .show = perf_event_sysfs_show },			\
		.event_str = text,						\
	} })[0].attr.attr)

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

int board_imc_init(struct dentry *dir);
void board_imc_exit(void);
u64 board_imc_total(enum board_register reg);

int board_controllers_init(struct dentry *dir, bool free_running, bool cas);
void board_controllers_exit(void);

/* How often a raw event happens on one core. A table ends at config 0. */
struct board_rate {
	u64 config;
	u32 per_us;
	/* Each SMT sibling sees all of it, as with cycles, and not just its share. */
	bool whole;
};

/* What makes one vendor's PMUs differ from another's. */
struct board_vendor {
	struct attribute **format;
	struct attribute **events;
	const u64 *generic;
	const struct board_rate *rates;
	bool fixed_counters;
};

struct board_core_model {
	const char *name;
	struct attribute **caps;
	const struct board_vendor *vendor;
	struct attribute **events[2];
	struct attribute **smt_events[2];	/* [0] with SMT off, [1] with it on */
	const struct board_rate *rates[2];	/* these override the vendor's */
	unsigned int counters;
	unsigned int metrics;			/* how many events the slots group has */
};

struct board_model {
	const char *name;
	u16 vendor, device;
	const struct board_core_model *core, *atom;
	bool free_running, cas;
};

const struct board_model *board_find_model(const char *name);
u64 board_cache_config(u64 config);

int board_core_init(struct dentry *dir, const struct board_model *model);
void board_core_exit(void);

#endif /* BOARD_H */
