// SPDX-License-Identifier: GPL-2.0
/*
 * The boards. Names and encodings are those of the kernel's drivers and of
 * perf's pmu-events. The rates make every big core run at 1 GHz and 1.10
 * instructions per cycle, and spend its slots so:
 *
 *	Retiring	31.0%	Heavy Operations   6.2%	  Light Operations  24.8%
 *	Bad Speculation	 7.0%	Branch Mispredict  6.0%	  Machine Clears     1.0%
 *	Frontend Bound	17.0%	Fetch Latency	  11.0%	  Fetch Bandwidth    6.0%
 *	Backend Bound	45.0%	Memory Bound	  30.0%	  Core Bound	    15.0%
 */
#include <linux/pci_ids.h>
#include <linux/string.h>

#include "board.h"

#define RATES(...) ((const struct board_rate[]) { __VA_ARGS__, {} })
#define LIMITS(...) ((const struct board_limit[]) { __VA_ARGS__, {} })
#define CACHE(unit, op, result) (PERF_COUNT_HW_CACHE_##unit |	\
	PERF_COUNT_HW_CACHE_OP_##op << 8 | PERF_COUNT_HW_CACHE_RESULT_##result << 16)

/* The raw event behind a generic cache event, or 0. */
u64 board_cache_config(u64 config)
{
	switch (config) {
	case CACHE(L1D, READ, ACCESS):
	case CACHE(DTLB, READ, ACCESS):
		return 0x81d0;
	case CACHE(L1D, WRITE, ACCESS):
		return 0x82d0;
	case CACHE(L1D, READ, MISS):
		return 0x0151;
	case CACHE(DTLB, READ, MISS):
		return 0x0108;
	case CACHE(LL, READ, ACCESS):
		return 0x4f2e;
	case CACHE(LL, READ, MISS):
		return 0x412e;
	default:
		return 0;
	}
}

static const struct board_vendor intel = {
	.format = FILES(BOARD_TEXT("event", "config:0-7"),
			BOARD_TEXT("umask", "config:8-15"),
			BOARD_TEXT("edge", "config:18"),
			BOARD_TEXT("pc", "config:19"),
			BOARD_TEXT("any", "config:21"),
			BOARD_TEXT("inv", "config:23"),
			BOARD_TEXT("cmask", "config:24-31"),
			BOARD_TEXT("offcore_rsp", "config1:0-63"),
			BOARD_TEXT("ldlat", "config1:0-15")),
	.events = FILES(BOARD_TEXT("cpu-cycles", "event=0x3c"),
			BOARD_TEXT("instructions", "event=0xc0"),
			BOARD_TEXT("cache-references", "event=0x2e,umask=0x4f"),
			BOARD_TEXT("cache-misses", "event=0x2e,umask=0x41"),
			BOARD_TEXT("branch-instructions", "event=0xc4"),
			BOARD_TEXT("branch-misses", "event=0xc5"),
			BOARD_TEXT("bus-cycles", "event=0x3c,umask=0x01"),
			BOARD_TEXT("ref-cycles", "event=0x00,umask=0x03")),
	.generic = (const u64[PERF_COUNT_HW_MAX]) {
		[PERF_COUNT_HW_CPU_CYCLES] = 0x003c,
		[PERF_COUNT_HW_INSTRUCTIONS] = 0x00c0,
		[PERF_COUNT_HW_CACHE_REFERENCES] = 0x4f2e,
		[PERF_COUNT_HW_CACHE_MISSES] = 0x412e,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0x00c4,
		[PERF_COUNT_HW_BRANCH_MISSES] = 0x00c5,
		[PERF_COUNT_HW_BUS_CYCLES] = 0x013c,
		[PERF_COUNT_HW_REF_CPU_CYCLES] = 0x0300,
	},
	.rates = RATES({ 0x003c, 1000, true },		/* cycles */
		       { 0x013c, 100, true },		/* bus-cycles */
		       { 0x0300, 800, true },		/* ref-cycles */
		       { 0x00c0, 1100 },		/* instructions */
		       { 0x00c4, 200 },			/* branches */
		       { 0x00c5, 6 },			/* branch-misses */
		       { 0x4f2e, 40 },			/* cache-references */
		       { 0x412e, 10 },			/* cache-misses */
		       { 0x81d0, 300 },			/* L1-dcache-loads */
		       { 0x82d0, 120 },			/* L1-dcache-stores */
		       { 0x0151, 15 },			/* L1-dcache-load-misses */
		       { 0x0108, 3 }),			/* dTLB-load-misses */
	.fixed_counters = true,
};

static const struct board_vendor amd = {
	.format = FILES(BOARD_TEXT("event", "config:0-7,32-35"),
			BOARD_TEXT("umask", "config:8-15"),
			BOARD_TEXT("edge", "config:18"),
			BOARD_TEXT("inv", "config:23"),
			BOARD_TEXT("cmask", "config:24-31")),
	.events = FILES(BOARD_TEXT("cpu-cycles", "event=0x76"),
			BOARD_TEXT("instructions", "event=0xc0"),
			BOARD_TEXT("branch-instructions", "event=0xc2"),
			BOARD_TEXT("branch-misses", "event=0xc3")),
	.generic = (const u64[PERF_COUNT_HW_MAX]) {
		[PERF_COUNT_HW_CPU_CYCLES] = 0x76,
		[PERF_COUNT_HW_INSTRUCTIONS] = 0xc0,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0xc2,
		[PERF_COUNT_HW_BRANCH_MISSES] = 0xc3,
	},
	.rates = RATES({ 0x76, 1000, true }, { 0xc0, 1100 }, { 0xc2, 200 }, { 0xc3, 6 }),
};

static struct attribute *frontend_format[] = { BOARD_TEXT("frontend", "config1:0-23"), NULL };

static const struct board_msr_user haswell_msrs[] = {
	{ 0x01b7, BOARD_OFFCORE }, { 0x01bb, BOARD_OFFCORE, 0x01b7 }, { 0x01cd, BOARD_LDLAT },
	{}
};

static const struct board_msr_user skylake_msrs[] = {
	{ 0x01b7, BOARD_OFFCORE }, { 0x01bb, BOARD_OFFCORE, 0x01b7 }, { 0x01cd, BOARD_LDLAT },
	{ 0x01c6, BOARD_FRONTEND },
	{}
};

static const struct board_msr_user goldencove_msrs[] = {
	{ 0x012a, BOARD_OFFCORE }, { 0x012b, BOARD_OFFCORE, 0x012a }, { 0x01cd, BOARD_LDLAT },
	{ 0x01c6, BOARD_FRONTEND }, { 0x40ad, BOARD_FRONTEND }, { 0x04c2, BOARD_FRONTEND },
	{}
};

#define ONLY(code, counter)	{ code, code, BIT(counter) }
#define LOW(first, last)	{ first, last, BOARD_LOW_COUNTERS }
#define ANY(code)		{ code, code, BOARD_ANY_COUNTER }

static const struct board_limit icelake_limits[] = {
	ANY(0x04a3), ANY(0x10a3), ANY(0x14a3),
	LOW(0x03, 0x0a), LOW(0x1f, 0x28), LOW(0x32, 0x32), LOW(0x48, 0x56), LOW(0x60, 0x8b),
	LOW(0xa3, 0xa3), LOW(0xa8, 0xb0), LOW(0xb7, 0xbd), LOW(0xd0, 0xe6), LOW(0xef, 0xf4),
	{}
};

static const struct board_limit goldencove_limits[] = {
	ANY(0x2e), ANY(0x3c),
	ONLY(0x04a4, 0), ONLY(0x08a4, 0), ONLY(0x02cd, 0), ONLY(0xce, 0),
	LOW(0x01, 0x8f), LOW(0x01a3, 0x01a3), LOW(0x02a3, 0x02a3), LOW(0x08a3, 0x08a3),
	LOW(0xd0, 0xdf),
	{}
};

static struct attribute *four_wide_events[] = {
	BOARD_TEXT("topdown-slots-issued", "event=0xe,umask=0x1"),
	BOARD_TEXT("topdown-slots-retired", "event=0xc2,umask=0x2"),
	BOARD_TEXT("topdown-fetch-bubbles", "event=0x9c,umask=0x1"),
	NULL
};

#define CYCLE_EVENTS(recovery, any, scale)				\
	FILES(BOARD_TEXT("topdown-total-slots", "event=0x3c,umask=0x0" any),	\
	      BOARD_TEXT("topdown-total-slots.scale", scale),		\
	      BOARD_TEXT("topdown-recovery-bubbles", recovery any),	\
	      BOARD_TEXT("topdown-recovery-bubbles.scale", scale))

static const struct board_rate four_wide_rates[] = {
	{ 0x000010e, 1400 },		/* UOPS_ISSUED.ANY */
	{ 0x00002c2, 1240 },		/* UOPS_RETIRED.RETIRE_SLOTS */
	{ 0x000019c, 680 },		/* IDQ_UOPS_NOT_DELIVERED.CORE */
	{ 0x400019c, 110 },		/* IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE */
	{ 0x10401c3, 1 },		/* MACHINE_CLEARS.COUNT */
	{ 0x40004a3, 400 },		/* CYCLE_ACTIVITY.CYCLES_NO_EXECUTE, or STALLS_TOTAL */
	{}
};

static const struct board_core_model haswell = {
	.name = "cpu",
	.caps = FILES(BOARD_TEXT("pmu_name", "haswell")),
	.vendor = &intel,
	.events = { four_wide_events },
	.smt_events = { CYCLE_EVENTS("event=0xd,umask=0x3,cmask=1", "", "4"),
			CYCLE_EVENTS("event=0xd,umask=0x3,cmask=1", ",any=1", "2") },
	.rates = { four_wide_rates,
		   RATES({ 0x100030d, 30 },		/* INT_MISC.RECOVERY_CYCLES */
			 { 0x0003079, 280 },		/* IDQ.MS_UOPS */
			 { 0x60006a3, 330 },		/* CYCLE_ACTIVITY.STALLS_LDM_PENDING */
			 { 0x00008a2, 30 },		/* RESOURCE_STALLS.SB */
			 { 0x000015e, 70 },		/* RS_EVENTS.EMPTY_CYCLES */
			 { 0x10002b1, 600, true },	/* UOPS_EXECUTED.CORE, 1 or more */
			 { 0x20002b1, 420, true },	/* 2 or more */
			 { 0x30002b1, 250, true }) },	/* 3 or more */
	.limits = LIMITS(ONLY(0x0148, 2), ONLY(0x08a3, 2), ONLY(0x0ca3, 2), ONLY(0x01c0, 1),
			 ONLY(0xcd, 3)),
	.msr_users = haswell_msrs,
	.counters = 4,
};

static const struct board_core_model skylake = {
	.name = "cpu",
	.caps = FILES(BOARD_TEXT("pmu_name", "skylake")),
	.vendor = &intel,
	.format = frontend_format,
	.events = { four_wide_events },
	.smt_events = { CYCLE_EVENTS("event=0xd,umask=0x1,cmask=1", "", "4"),
			CYCLE_EVENTS("event=0xd,umask=0x1,cmask=1", ",any=1", "2") },
	.rates = { four_wide_rates,
		   RATES({ 0x0100010d, 30 },		/* INT_MISC.RECOVERY_CYCLES, in sysfs */
			 { 0x0000010d, 30 },		/* and in pmu-events */
			 { 0x000004c2, 108 },		/* UOPS_RETIRED.MACRO_FUSED */
			 { 0x140014a3, 330 },		/* CYCLE_ACTIVITY.STALLS_MEM_ANY */
			 { 0x000040a6, 30 },		/* EXE_ACTIVITY.BOUND_ON_STORES */
			 { 0x000002a6, 79 },		/* EXE_ACTIVITY.1_PORTS_UTIL */
			 { 0x000004a6, 100 }) },	/* EXE_ACTIVITY.2_PORTS_UTIL */
	.limits = LIMITS(ONLY(0x01c0, 1)),
	.msr_users = skylake_msrs,
	.counters = 4,
};

static struct attribute *slots_events[] = {
	BOARD_TEXT("slots", "event=0x00,umask=0x4"),
	BOARD_TEXT("topdown-retiring", "event=0x00,umask=0x80"),
	BOARD_TEXT("topdown-bad-spec", "event=0x00,umask=0x81"),
	BOARD_TEXT("topdown-fe-bound", "event=0x00,umask=0x82"),
	BOARD_TEXT("topdown-be-bound", "event=0x00,umask=0x83"),
	NULL
};

static struct attribute *slots_level2_events[] = {
	BOARD_TEXT("topdown-heavy-ops", "event=0x00,umask=0x84"),
	BOARD_TEXT("topdown-br-mispredict", "event=0x00,umask=0x85"),
	BOARD_TEXT("topdown-fetch-lat", "event=0x00,umask=0x86"),
	BOARD_TEXT("topdown-mem-bound", "event=0x00,umask=0x87"),
	NULL
};

/* As on silicon, the four level-1 counts do not quite add up to slots. */
static const struct board_rate slots_rates[] = {
	{ 0x0400, 5100 },
	{ 0x8000, 1550 }, { 0x8100, 350 }, { 0x8200, 850 }, { 0x8300, 2250 },
	{ 0x8400, 310 }, { 0x8500, 300 }, { 0x8600, 550 }, { 0x8700, 1500 },
	{}
};

#define SLOTS_CORE(pmu, family, level2, nr_metrics, limit_table, msr_table) {		\
	.name = pmu, .caps = FILES(BOARD_TEXT("pmu_name", family)), .vendor = &intel,	\
	.format = frontend_format, .events = { slots_events, level2 },			\
	.rates = { slots_rates }, .limits = limit_table, .msr_users = msr_table,	\
	.counters = 8, .metrics = nr_metrics }
#define GOLDEN_COVE(pmu, family) \
	SLOTS_CORE(pmu, family, slots_level2_events, 8, goldencove_limits, goldencove_msrs)

static const struct board_core_model icelake =
	SLOTS_CORE("cpu", "icelake", NULL, 4, icelake_limits, skylake_msrs);
static const struct board_core_model sapphirerapids = GOLDEN_COVE("cpu", "sapphire_rapids");
static const struct board_core_model goldencove = GOLDEN_COVE("cpu_core", "alderlake_hybrid");

/* 0.6 GHz, 0.80 instructions per cycle, and shares of 20, 10, 30 and 40%. */
static const struct board_core_model gracemont = {
	.name = "cpu_atom",
	.caps = FILES(BOARD_TEXT("pmu_name", "alderlake_hybrid")),
	.vendor = &intel,
	.events = { FILES(BOARD_TEXT("topdown-retiring", "event=0xc2,umask=0x0"),
			  BOARD_TEXT("topdown-bad-spec", "event=0x73,umask=0x0"),
			  BOARD_TEXT("topdown-fe-bound", "event=0x71,umask=0x0"),
			  BOARD_TEXT("topdown-be-bound", "event=0x74,umask=0x0")) },
	.rates = { RATES({ 0x3c, 600, true }, { 0xc0, 480 },
			 { 0xc2, 600 }, { 0x73, 300 }, { 0x71, 900 }, { 0x74, 1200 }) },
	.counters = 6,
};

/* Retired and dispatched operations, then slots lost to the frontend and the backend. */
#define ZEN_CORE(width) { .name = "cpu", .vendor = &amd, .counters = 6,			\
	.rates = { RATES({ 0xc1, 310 * (width) }, { 0x7aa, 380 * (width) },		\
			 { 0x1000001a0, 170 * (width) }, { 0x100001ea0, 450 * (width) }) } }

static const struct board_core_model zen4 = ZEN_CORE(6);
static const struct board_core_model zen5 = ZEN_CORE(8);

static const struct board_model models[] = {
	{ "haswell", PCI_VENDOR_ID_INTEL, 0x0c00, &haswell },
	{ "skylake", PCI_VENDOR_ID_INTEL, 0x191f, &skylake },
	{ "icelake", PCI_VENDOR_ID_INTEL, 0x8a12, &icelake },
	{ "sapphirerapids", PCI_VENDOR_ID_INTEL, 0x09a2, &sapphirerapids, .memory = BIT(BOARD_CAS) },
	{ "alderlake", PCI_VENDOR_ID_INTEL, 0x4660, &goldencove, &gracemont,
	  .memory = BIT(BOARD_FREE_RUNNING) },
	{ "zen4", PCI_VENDOR_ID_AMD, 0x14d8, &zen4, .memory = BIT(BOARD_UMC) | BIT(BOARD_DF4) },
	{ "zen5", PCI_VENDOR_ID_AMD, 0x14d8, &zen5, .memory = BIT(BOARD_UMC) },
};

const struct board_model *board_find_model(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(models); i++) {
		if (!strcmp(models[i].name, name))
			return &models[i];
	}
	return NULL;
}
