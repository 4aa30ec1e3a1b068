/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the modelled board, which main.c puts together. */
#ifndef BOARD_H
#define BOARD_H

#include <linux/debugfs.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>

#include "compat.h"

/* RAM that scripts/vm sets aside with memmap=. */
#define BOARD_MCHBAR		0x10000000
#define BOARD_MCHBAR_SIZE	0x20000

/* A sysfs file of a PMU that holds a fixed line of text. */
#define BOARD_TEXT(file, text)							\
	(&((struct perf_pmu_events_attr[]) { {					\
		.attr = { .attr = { .name = file, .mode = 0444 },		\
			  .show = perf_event_sysfs_show },			\
		.event_str = text,						\
	} })[0].attr.attr)

#define FILES(...) ((struct attribute *[]) { __VA_ARGS__, NULL })

/*
 * The present on the clock that an event's running time goes by. While perf holds a context's
 * lock, it has brought its time up to date. It reads without the lock only for a sample.
 */
static inline u64 board_event_time(struct perf_event *event)
{
	struct perf_event_context *ctx = event->ctx;

	return raw_spin_is_locked(&ctx->lock) ? context_time(ctx) :
						local_clock() + context_offset(ctx);
}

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

int board_imc_init(struct dentry *dir, u16 device);
void board_imc_exit(void);
void board_imc_plug(u16 device);
u64 board_imc_total(enum board_register reg);

#define BOARD_EVERY_SOCKET	(-1)

/* One PMU outside the cores. */
struct board_uncore {
	char name[32];
	const struct board_uncore_type *type;
	int socket;
	unsigned int number;	/* among those of its type in a socket */
};

struct board_uncore_type {
	struct attribute **format;
	struct attribute **events;	/* NULL for no such folder */
	unsigned int counters;		/* in each socket; 0 for as many as are wanted */
	u64 stops_at;			/* an event counts no further; or 0 */
	bool reads_on_own_cpu;		/* and not on any CPU of the socket */
	/* Without this, every config opens. */
	bool (*accepts)(const struct board_uncore *pmu, u64 config);
	/* What the event's counter would hold if it had always run. */
	u64 (*value)(const struct board_uncore *pmu, struct perf_event *event);
};

int board_uncore_add(const struct board_uncore *model);
int board_uncore_start(void);
void board_uncore_exit(void);

enum board_memory {
	BOARD_FREE_RUNNING,
	BOARD_CAS,
	BOARD_HBM,
	BOARD_UMC,
	BOARD_DF1,
	BOARD_DF4,
	BOARD_MEMORY_KINDS
};

int board_controllers_add(struct dentry *dir, unsigned int wanted);

enum board_power {
	BOARD_PKG,
	BOARD_RAM,
	BOARD_POWER_DOMAINS
};

int board_power_add(unsigned int wanted);

#define BOARD_ANY_THREAD	BIT_ULL(21)
#define BOARD_CYCLES		0x003c
#define BOARD_INSTRUCTIONS	0x00c0
#define BOARD_REF_CYCLES	0x0300
#define BOARD_SLOTS		0x0400

#define BOARD_LOW_COUNTERS	0x0f
#define BOARD_ANY_COUNTER	0xff

/*
 * The general counters that a range of events may use: one, the low four, or any.
 * Codes above 0xff include the umask. The first match holds, and no counters end a table.
 */
struct board_limit {
	u16 first, last;
	u8 counters;
};

enum board_msr {
	BOARD_NO_MSR,
	BOARD_OFFCORE,
	BOARD_OFFCORE_1,
	BOARD_LDLAT,
	BOARD_FRONTEND,
	BOARD_MSRS
};

/* An event and umask whose config1 goes into an MSR. A table ends at code 0. */
struct board_msr_user {
	u16 code;
	enum board_msr msr;
	u16 same_as;	/* the code of which this is a second spelling */
};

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
	struct attribute **format;		/* besides the vendor's */
	struct attribute **events[2];
	struct attribute **smt_events[2];	/* [0] with SMT off, [1] with it on */
	const struct board_rate *rates[2];	/* these override the vendor's */
	const struct board_limit *limits;
	const struct board_msr_user *msr_users;
	unsigned int counters;
	unsigned int metrics;			/* how many events the slots group has */
};

struct board_model {
	const char *name;
	u16 vendor, device;
	const struct board_core_model *core, *atom;
	unsigned int memory;	/* a mask of enum board_memory */
};

const struct board_model *board_find_model(const char *name);
u64 board_cache_config(u64 config);

enum board_counter {
	BOARD_FIXED_CYCLES,
	BOARD_FIXED_INSTRUCTIONS,
	BOARD_FIXED_REF_CYCLES,
	BOARD_FIXED_SLOTS,
	BOARD_GENERAL,
	BOARD_METRIC
};

/* A hardware event, in the one spelling that rates go by, and what it takes to count it. */
struct board_needs {
	u64 config;
	u64 config1;			/* 0 unless it has an MSR */
	enum board_counter counter;	/* its first choice */
	unsigned int allowed;		/* a mask of general counters */
	enum board_msr msr;
};

/* What is taken on one CPU, or by one group. */
struct board_usage {
	unsigned long fixed;
	unsigned int general;
	unsigned int low;	/* of those, how many must be among the low four */
	unsigned int singles;	/* the counters held by events that can use no other */
	struct {
		u64 value;
		unsigned int users;
	} msrs[BOARD_MSRS];
};

bool board_is_metric(const struct board_core_model *model, u64 config);
void board_find_needs(struct board_needs *needs, const struct board_core_model *model,
		      u64 config, u64 config1);
int board_take_counter(struct board_usage *usage, unsigned int counters,
		       const struct board_needs *needs);
void board_put_counter(struct board_usage *usage, enum board_counter counter,
		       const struct board_needs *needs);

#define BOARD_PHASES 2

extern unsigned int board_nr_bursts;
void board_bursts_init(struct dentry *dir);
void board_bursts_between(u64 from, u64 to, u64 ns[BOARD_PHASES]);

extern unsigned int board_nr_task_rates;
void board_tasks_init(struct dentry *dir);
void board_tasks_exit(void);
void board_task_rate(u64 config, u64 *per_ms);

void board_core_catch_up(void);
int board_core_init(struct dentry *dir, const struct board_model *model);
void board_core_exit(void);

#endif /* BOARD_H */
