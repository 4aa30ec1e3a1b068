// SPDX-License-Identifier: GPL-2.0
/*
 * The boards. Encodings are those of the kernel's drivers and of perf's pmu-events. The rates
 * make every big core run at 1 GHz and 1.10 instructions per cycle, and spend its slots so:
 *
 *	Retiring	31.0%	Heavy Operations   6.2%	  Light Operations  24.8%
 *	Bad Speculation	 7.0%	Branch Mispredict  6.0%	  Machine Clears     1.0%
 *	Frontend Bound	17.0%	Fetch Latency	  11.0%	  Fetch Bandwidth    6.0%
 *	Backend Bound	45.0%	Memory Bound	  30.0%	  Core Bound	    15.0%
 */
#include <linux/pci_ids.h>
#include <linux/string.h>

#include "cpu.h"

#define RATES(...) ((const struct model_rate[]) { __VA_ARGS__, {} })

static const struct model_rate intel_rates[] = {
	{ 0x003c, 1000, true },		/* cycles */
	{ 0x013c, 100, true },		/* bus-cycles */
	{ 0x0300, 800, true },		/* ref-cycles */
	{ 0x00c0, 1100 },		/* instructions */
	{ 0x00c4, 200 },		/* branches */
	{ 0x00c5, 6 },			/* branch-misses */
	{ 0x4f2e, 40 },			/* cache-references */
	{ 0x412e, 10 },			/* cache-misses */
	{ 0x81d0, 300 },		/* L1-dcache-loads */
	{ 0x82d0, 120 },		/* L1-dcache-stores */
	{ 0x0151, 15 },			/* L1-dcache-load-misses */
	{ 0x0108, 3 },			/* dTLB-load-misses */
	{}
};

/* The driver counts these two as offcore responses. */
#define LLC_LOADS(code, response)	{ code, 40, false, response }
#define LLC_LOAD_MISSES(code, response)	{ code, 10, false, response }

#define OFFCORE_0(code)		{ code, MSR_OFFCORE_RSP_0 }
#define OFFCORE_1(code, first)	{ code, MSR_OFFCORE_RSP_1, first }
#define LOAD_LATENCY		{ 0x01cd, MSR_PEBS_LD_LAT_THRESHOLD }
#define FRONTEND(code)		{ code, MSR_PEBS_FRONTEND }

static const struct msr_user sandybridge_msrs[] = {
	OFFCORE_0(0x01b7), OFFCORE_1(0x01bb, 0x01b7), LOAD_LATENCY, {}
};

static const struct msr_user skylake_msrs[] = {
	OFFCORE_0(0x01b7), OFFCORE_1(0x01bb, 0x01b7), LOAD_LATENCY, FRONTEND(0x01c6), {}
};

static const struct msr_user goldencove_msrs[] = {
	OFFCORE_0(0x012a), OFFCORE_1(0x012b, 0x012a), LOAD_LATENCY,
	FRONTEND(0x01c6), FRONTEND(0x40ad), FRONTEND(0x04c2), {}
};

static const struct model_rate four_wide_rates[] = {
	{ 0x000010e, 1400 },		/* UOPS_ISSUED.ANY */
	{ 0x00002c2, 1240 },		/* UOPS_RETIRED.RETIRE_SLOTS */
	{ 0x000019c, 680 },		/* IDQ_UOPS_NOT_DELIVERED.CORE */
	{ 0x400019c, 110 },		/* IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE */
	{ 0x10401c3, 1 },		/* MACHINE_CLEARS.COUNT */
	{ 0x40004a3, 400 },		/* CYCLE_ACTIVITY.CYCLES_NO_EXECUTE, or STALLS_TOTAL */
	{}
};

static const struct model_rate version3_rates[] = {
	{ 0x100030d, 30 },		/* INT_MISC.RECOVERY_CYCLES */
	{ 0x0003079, 280 },		/* IDQ.MS_UOPS */
	{ 0x60006a3, 330 },		/* CYCLE_ACTIVITY.STALLS_LDM_PENDING */
	{ 0x00008a2, 30 },		/* RESOURCE_STALLS.SB */
	{ 0x000015e, 70 },		/* RS_EVENTS.EMPTY_CYCLES */
	{ 0x10001b1, 600 },		/* UOPS_EXECUTED.THREAD, 1 or more */
	{ 0x20001b1, 420 },		/* 2 or more */
	{ 0x30001b1, 250 },		/* 3 or more */
	{ 0x10002b1, 600, true },	/* UOPS_EXECUTED.CORE, likewise */
	{ 0x20002b1, 420, true },
	{ 0x30002b1, 250, true },
	{}
};

#define FOUR_WIDE(pmu_version, msrs, ...) {						\
	.vendor = &intel_vendor, .version = pmu_version, .general = 4, .fixed = 3,	\
	.msr_users = msrs, .rates = { intel_rates, four_wide_rates, __VA_ARGS__ } }

static const struct core_model sandybridge =
	FOUR_WIDE(3, sandybridge_msrs, version3_rates,
		  RATES(LLC_LOADS(0x1b7, 0x10081), LLC_LOAD_MISSES(0x1b7, 0x3fffc00081),
			{ 0xf1d0, 300 }, { 0xf2d0, 120 },	/* L1-dcache-loads and -stores */
			{ 0x8108, 3 }));			/* Ivy Bridge's dTLB-load-misses */

static const struct core_model haswell =
	FOUR_WIDE(3, sandybridge_msrs, version3_rates,
		  RATES(LLC_LOADS(0x1b7, 0x10001), LLC_LOAD_MISSES(0x1b7, 0x3fb8400001)));

/* The cache events of Skylake and Ice Lake. The last is dTLB-load-misses. */
static const struct model_rate skylake_caches[] = {
	LLC_LOADS(0x1b7, 0x3fc0010001), LLC_LOAD_MISSES(0x1b7, 0x3ffc020001), { 0x0e08, 3 }, {}
};

static const struct core_model skylake =
	FOUR_WIDE(4, skylake_msrs, skylake_caches,
		  RATES({ 0x0100010d, 30 },		/* INT_MISC.RECOVERY_CYCLES, in sysfs */
			{ 0x0000010d, 30 },		/* and in pmu-events */
			{ 0x000004c2, 108 },		/* UOPS_RETIRED.MACRO_FUSED */
			{ 0x140014a3, 330 },		/* CYCLE_ACTIVITY.STALLS_MEM_ANY */
			{ 0x000040a6, 30 },		/* EXE_ACTIVITY.BOUND_ON_STORES */
			{ 0x000002a6, 79 },		/* EXE_ACTIVITY.1_PORTS_UTIL */
			{ 0x000004a6, 100 }));		/* EXE_ACTIVITY.2_PORTS_UTIL */

/* The last two are L1-dcache-load-misses and dTLB-load-misses. */
static const struct model_rate goldencove_caches[] = {
	LLC_LOADS(0x12a, 0x10001), LLC_LOAD_MISSES(0x12a, 0x3fbfc00001), { 0xe124, 15 }, { 0x0e12, 3 }, {}
};

/* Slots, and then the shares in the order of the metrics register. */
#define SLOTS_RATES(width)								\
	RATES({ 0x0400, 1000 * (width) },						\
	      { 0x8000, 310 * (width) }, { 0x8100, 70 * (width) },			\
	      { 0x8200, 170 * (width) }, { 0x8300, 450 * (width) },			\
	      { 0x8400, 62 * (width) }, { 0x8500, 60 * (width) },			\
	      { 0x8600, 110 * (width) }, { 0x8700, 300 * (width) })

#define SLOTS_CORE(width, nr_metrics, msrs, caches) {					\
	.vendor = &intel_vendor, .version = 5, .general = 8, .fixed = 4,		\
	.metrics = nr_metrics, .msr_users = msrs,					\
	.rates = { intel_rates, caches, SLOTS_RATES(width) } }

static const struct core_model icelake = SLOTS_CORE(5, 4, skylake_msrs, skylake_caches);
static const struct core_model goldencove = SLOTS_CORE(6, 8, goldencove_msrs, goldencove_caches);

/* 0.6 GHz, 0.80 instructions per cycle, and shares of 20, 10, 30 and 40%. */
static const struct core_model gracemont = {
	.vendor = &intel_vendor,
	.rates = { intel_rates,
		   RATES({ 0x3c, 600, true }, { 0xc0, 480 },
			 { 0xc2, 600 }, { 0x73, 300 }, { 0x71, 900 }, { 0x74, 1200 }) },
};

/* What KVM makes of a core: version 2, with neither the slots counter nor the metrics register. */
#define CLOUD_CORE(narrow, ...) {							\
	.vendor = &intel_vendor, .version = 2, .general = 8, .fixed = 3,		\
	.is_virtual = true, .narrow_writes = narrow, .rates = { intel_rates, __VA_ARGS__ } }

static const struct core_model cloud_goldencove =
	CLOUD_CORE(false, goldencove_caches,
		   RATES({ 0x00001a4, 6000 },		/* TOPDOWN.SLOTS_P */
			 { 0x00002c2, 1860 },		/* UOPS_RETIRED.SLOTS */
			 { 0x000019c, 1080 },		/* IDQ_BUBBLES.CORE */
			 { 0x00010ad, 60 },		/* INT_MISC.UOP_DROPPING */
			 { 0x00002a4, 2700 },		/* TOPDOWN.BACKEND_BOUND_SLOTS */
			 { 0x00001c2, 372 },		/* UOPS_RETIRED.HEAVY */
			 { 0x00008a4, 360 },		/* TOPDOWN.BR_MISPREDICT_SLOTS */
			 { 0x600019c, 120 },		/* IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE */
			 { 0x00010a4, 1800 }));		/* TOPDOWN.MEMORY_BOUND_SLOTS */

static const struct core_model cloud_icelake =
	CLOUD_CORE(true, skylake_caches,
		   RATES({ 0x00001a4, 5000 },		/* TOPDOWN.SLOTS_P */
			 { 0x00002c2, 1550 },		/* UOPS_RETIRED.SLOTS */
			 { 0x000019c, 900 },		/* IDQ_UOPS_NOT_DELIVERED.CORE */
			 { 0x000100d, 50 },		/* INT_MISC.UOP_DROPPING */
			 { 0x00002a4, 2240 },		/* TOPDOWN.BACKEND_BOUND_SLOTS */
			 { 0x104010d, 2 },		/* INT_MISC.CLEARS_COUNT */
			 { 0x000010e, 1900 },		/* UOPS_ISSUED.ANY */
			 { 0x0003079, 190 },		/* IDQ.MS_UOPS */
			 { 0x0000479, 500 },		/* IDQ.MITE_UOPS */
			 { 0x0000156, 150 },		/* UOPS_DECODED.DEC0 */
			 { 0x1000156, 100 },		/* its cycles */
			 { 0x10401c3, 1 },		/* MACHINE_CLEARS.COUNT */
			 { 0x500019c, 120 },		/* IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE */
			 { 0x140014a3, 330 },		/* CYCLE_ACTIVITY.STALLS_MEM_ANY */
			 { 0x20040a6, 30 },		/* EXE_ACTIVITY.BOUND_ON_STORES */
			 { 0x40004a3, 400 },		/* CYCLE_ACTIVITY.STALLS_TOTAL */
			 { 0x00002a6, 79 },		/* EXE_ACTIVITY.1_PORTS_UTIL */
			 { 0x00004a6, 100 }));		/* EXE_ACTIVITY.2_PORTS_UTIL */

static const struct model_rate amd_rates[] = {
	{ 0x76, 1000, true },		/* cycles */
	{ 0x100000120, 800, true },	/* ref-cycles */
	{ 0xc0, 1100 },			/* instructions */
	{ 0xc2, 200 },			/* branches */
	{ 0xc3, 6 },			/* branch-misses */
	{ 0xff60, 40 },			/* cache-references */
	{ 0x0964, 10 },			/* cache-misses */
	{}
};

#define ZEN_CORE(pmu_version, ...) \
	{ .vendor = &amd_vendor, .version = pmu_version, .general = 6, .rates = { amd_rates, __VA_ARGS__ } }

/* Retired and dispatched operations, then slots lost to the frontend and the backend. */
#define ZEN_RATES(width)							\
	RATES({ 0xc1, 310 * (width) }, { 0x7aa, 380 * (width) },		\
	      { 0x1000001a0, 170 * (width) }, { 0x100001ea0, 450 * (width) })

static const struct core_model zen2 = ZEN_CORE(1);
static const struct core_model zen4 = ZEN_CORE(2, ZEN_RATES(6));
static const struct core_model zen5 = ZEN_CORE(2, ZEN_RATES(8));

static const struct board_model models[] = {
	{ "sandybridge", PCI_VENDOR_ID_INTEL, 0x0100, &sandybridge },
	{ "ivybridge", PCI_VENDOR_ID_INTEL, 0x0150, &sandybridge },
	{ "haswell", PCI_VENDOR_ID_INTEL, 0x0c00, &haswell },
	{ "skylake", PCI_VENDOR_ID_INTEL, 0x191f, &skylake },
	{ "icelake", PCI_VENDOR_ID_INTEL, 0x8a12, &icelake },
	{ "icelake-server", PCI_VENDOR_ID_INTEL, 0x09a2, &icelake, .memory = BIT(BOARD_CAS) },
	{ "sapphirerapids", PCI_VENDOR_ID_INTEL, 0x09a2, &goldencove, .memory = BIT(BOARD_CAS) },
	{ "alderlake", PCI_VENDOR_ID_INTEL, 0x4660, &goldencove, &gracemont,
	  .memory = BIT(BOARD_FREE_RUNNING) },
	{ "cloud", PCI_VENDOR_ID_INTEL, PCI_DEVICE_ID_INTEL_82441, &cloud_goldencove },
	{ "cloud-icelake", PCI_VENDOR_ID_INTEL, PCI_DEVICE_ID_INTEL_82441, &cloud_icelake },
	{ "zen2", PCI_VENDOR_ID_AMD, 0x1480, &zen2 },
	{ "zen4", PCI_VENDOR_ID_AMD, 0x14a4, &zen4 },
	{ "zen5", PCI_VENDOR_ID_AMD, 0x14d8, &zen5 },
};

const struct board_model *find_model(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(models); i++) {
		if (!strcmp(models[i].name, name))
			return &models[i];
	}
	return NULL;
}
