/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the modelled CPU, which cpu.c puts together. */
#ifndef BOARD_CPU_H
#define BOARD_CPU_H

#include <linux/sched/clock.h>

#include "board.h"

struct cpuid_answer {
	u32 eax, ebx, ecx, edx;
};

struct core;

/*
 * One vendor's registers. All but the first two run with interrupts off, on the CPU that has
 * them. Those that return false leave the register to QEMU.
 */
struct vendor {
	int (*prepare)(void);		/* before the kernel's core driver binds */
	int (*bind_others)(void);	/* and after */
	void (*cpuid)(u32 leaf, struct cpuid_answer *answer);
	bool (*read)(struct core *core, u32 msr, u64 *value);
	bool (*write)(struct core *core, u32 msr, u64 value);
	u64 (*read_pmc)(struct core *core, u32 index);
	u64 cycles, ref_cycles;		/* the events that APERF and MPERF follow */
	u32 energy_unit, package_energy, dram_energy;	/* RAPL's MSRs, or 0 */
};

extern const struct vendor intel_vendor, amd_vendor;

/* How often a raw event happens on one core. A table ends at config 0. */
struct model_rate {
	u64 config;
	u32 per_us;
	/* Each SMT sibling sees all of it, as with cycles, and not just its share. */
	bool whole;
	u64 config1;
};

/* An event and umask whose config1 is in an MSR. A table ends at code 0. */
struct msr_user {
	u16 code;
	u32 msr;
	u16 same_as;	/* the code of which this is a second spelling */
};

struct core_model {
	const struct vendor *vendor;
	const struct model_rate *rates[4];	/* the later ones override */
	const struct msr_user *msr_users;
	unsigned int version;	/* of the vendor's PMU */
	unsigned int general, fixed;
	unsigned int metrics;	/* how many shares the metrics register has */
	bool narrow_writes;	/* only 32 bits of a general counter can be written */
	bool is_virtual;	/* it has no RAPL, APERF or MPERF */
};

const struct board_model *find_model(const char *name);

/* cpu.c */
extern unsigned int nr_general;

/* patching.c */
int symbols_init(void);
void *find_symbol(const char *name);
int call_init(const char *name);
int divert(void *function, void *replacement);
void force_feature(unsigned int feature);

/* registers.c */
int registers_init(void);
void registers_attach(struct dentry *dir);

/* clock.c */
DECLARE_PER_CPU(u64, last_clock);
DECLARE_PER_CPU(unsigned int, clock_holds);
int clock_init(void);

/* Between these two, with interrupts off, the model's time stands still. */
#define hold_clock()	this_cpu_inc(clock_holds)
#define release_clock()	this_cpu_dec(clock_holds)

/* The moment that the registers show. */
static inline u64 model_now(void)
{
	return this_cpu_read(last_clock);
}

/* core.c */
#define COUNTER_BITS	48
#define COUNTER_MASK	GENMASK_ULL(COUNTER_BITS - 1, 0)
#define ANY_THREAD	BIT_ULL(21)

#define MAX_GENERAL	8
#define MAX_FIXED	4
#define MAX_METRICS	8
#define MAX_RATES	256
#define NR_PHASES	2
#define NR_EXTRA_MSRS	4

/* The places of a core's counters. The metrics register has one for each of its shares. */
enum {
	FIRST_FIXED = MAX_GENERAL,
	FIRST_METRIC = FIRST_FIXED + MAX_FIXED,
	APERF = FIRST_METRIC + MAX_METRICS,
	MPERF,
	NR_COUNTERS
};

/* What a counter is told to count. With neither mode, it stands still. */
struct selection {
	u64 config, config1;
	bool user, kernel;
	bool interrupts;
};

/* The rates are in units of 1/DIVISOR per ns. */
struct counter {
	struct selection selection;
	u64 value;		/* what is above COUNTER_BITS counts its overflows */
	u64 fraction;
	u64 since;		/* the moment of those two */
	u64 steady;
	u64 per_ms, factor;	/* of which that is the product */
	u64 burst[NR_PHASES];
	unsigned int varies;	/* a mask of VARIES_BY_* */
};

struct rate {
	u64 config, config1;
	u64 per_ms;
	u64 burst_per_ms[NR_PHASES];
	bool whole;
};

/* One CPU. Touched only there, with interrupts off. */
struct core {
	const struct core_model *model;
	struct counter counters[NR_COUNTERS];
	unsigned long counting;		/* masks of those */
	unsigned long overflowed;
	struct hrtimer timer;
	u64 timer_due;			/* U64_MAX while it is off */
	unsigned long user_ip;		/* where the timer last found the running task, or 0 */

	/* Registers, as they were written. */
	u64 selects[MAX_GENERAL];
	u64 fixed_control, global_control;
	u64 extra[NR_EXTRA_MSRS];
	u64 allowed;			/* the last global control that was not 0 */

	unsigned int speed;		/* percent of the steady rates */
	bool smt;
	struct rate rates[MAX_RATES + 1];
};

extern struct core __percpu *cores;

int core_init(void);
void core_reset(void *unused);
struct rate *core_find_rate(struct core *core, u64 config, u64 config1);
void core_select(struct core *core, unsigned int index, const struct selection *selection);
u64 core_read(struct core *core, unsigned int index);
void core_write(struct core *core, unsigned int index, u64 value);
void core_step(struct core *core, u64 config, u64 count);
void core_catch_up(struct core *core);
void core_load_rates(struct core *core);

/* The bits that Intel's and AMD's event selects have in common. */
static inline struct selection decode_select(u64 select, u64 event_bits, bool allowed)
{
	bool on = allowed && select & ARCH_PERFMON_EVENTSEL_ENABLE;

	return (struct selection) {
		.config = select & event_bits,
		.user = on && select & ARCH_PERFMON_EVENTSEL_USR,
		.kernel = on && select & ARCH_PERFMON_EVENTSEL_OS,
		.interrupts = select & ARCH_PERFMON_EVENTSEL_INT,
	};
}

/*
 * Write the global control, and return the bits of core->allowed that changed. The drivers clear
 * it around all that they do. On silicon that is over in a microsecond, so here it costs no counts.
 */
static inline u64 write_global_control(struct core *core, u64 value)
{
	u64 changed = value ? value ^ core->allowed : 0;

	core->global_control = value;
	core->allowed ^= changed;
	return changed;
}

/* intel.c */
const struct msr_user *intel_respell(const struct core_model *model, u64 *config);

/* fabric.c */
#define FABRIC_COUNTERS		16
#define UMCS			2
#define COUNTERS_PER_UMC	4

int fabric_init(void);
void fabric_attach(struct dentry *dir, u64 (*total)(enum board_register reg));
void fabric_detach(void);
bool fabric_read(u32 msr, u64 *value);
bool fabric_write(u32 msr, u64 value);

/* power.c */
void power_attach(struct dentry *dir);
bool power_read(struct core *core, u32 msr, u64 *value);

/* knobs.c */
void knobs_attach(struct dentry *dir);

/* rivals.c */
void rivals_attach(struct dentry *dir);
void rivals_detach(void);
int rivals_leave_counters(unsigned int cpu, unsigned int nr);
int rivals_set_watchdog(unsigned int cpu, unsigned int on);

/* bursts.c */
extern unsigned int nr_bursts;
void bursts_attach(struct dentry *dir);
void bursts_between(u64 from, u64 to, u64 ns[NR_PHASES]);

/* tasks.c */
#define VARIES_BY_TASK	BIT(0)
#define VARIES_BY_CODE	BIT(1)

void tasks_attach(struct dentry *dir);
void tasks_detach(void);
unsigned int tasks_vary(u64 config);
u64 tasks_rate(u64 config, unsigned long ip, u64 per_ms);

#endif /* BOARD_CPU_H */
