// SPDX-License-Identifier: GPL-2.0
/* Every metric's names. Scripts and gates rely on the ids. */
#include "metrics/metrics.h"

#define PLAIN(id_, title_, unit_, decimals_) \
	{ .id = (id_), .title = (title_), .unit = (unit_), .decimals = (decimals_) }

#define PERCENT(id_, title_, unit_, above_, below_)					\
	{ .id = (id_), .title = (title_), .unit = (unit_), .decimals = 2, .share = true,	\
	  .above = (above_), .below = (below_) }

#define TOPDOWN(level_, id_, title_, threshold_)					\
	{ .id = (id_), .title = (title_), .decimals = 1, .share = true, .level = (level_),	\
	  .threshold = (threshold_) }

const struct metric metric_table[NR_METRICS] = {
	[M_READ_MIB] = PLAIN("read_mib", "Read MiB", NULL, 2),
	[M_WRITE_MIB] = PLAIN("write_mib", "Write MiB", NULL, 2),
	[M_TOTAL_MIB] = PLAIN("total_mib", "Total MiB", NULL, 2),
	[M_MIB_PER_S] = PLAIN("mib_per_s", "MiB/s", NULL, 1),
	[M_CPUS_UTILIZED] = PLAIN("cpus_utilized", "CPUs utilized", NULL, 3),
	[M_RATE] = PLAIN("EVENT_per_s", "EVENT/s", NULL, 1),
	[M_GHZ] = PLAIN("ghz", "GHz", NULL, 3),
	[M_IPC] = {
		.id = "ipc", .title = "IPC", .unit = "insn per cycle", .decimals = 2,
		.above = Q_INSTRUCTIONS, .below = Q_CYCLES,
	},
	[M_STALLS_PER_INSN] = PLAIN("stalls_per_insn", "Stalls/insn", "stalled cycles per insn", 2),
	[M_FRONTEND_IDLE] = PERCENT("frontend_idle", "Frontend Idle", "frontend cycles idle",
				    Q_STALLED_FRONTEND, Q_CYCLES),
	[M_BACKEND_IDLE] = PERCENT("backend_idle", "Backend Idle", "backend cycles idle",
				   Q_STALLED_BACKEND, Q_CYCLES),
	[M_BRANCH_MISSES] = PERCENT("branch_miss_rate", "Branch Miss Rate", "of all branches",
				    Q_BRANCH_MISSES, Q_BRANCHES),
	[M_CACHE_MISSES] = PERCENT("cache_miss_rate", "Cache Miss Rate", "of all cache refs",
				   Q_CACHE_MISSES, Q_CACHE_REFERENCES),
	[M_L1D_MISSES] = PERCENT("l1d_miss_rate", "L1D Miss Rate", "of all L1-dcache accesses",
				 Q_L1D_MISSES, Q_L1D_LOADS),
	[M_L1I_MISSES] = PERCENT("l1i_miss_rate", "L1I Miss Rate", "of all L1-icache accesses",
				 Q_L1I_MISSES, Q_L1I_LOADS),
	[M_LLC_MISSES] = PERCENT("llc_miss_rate", "LLC Miss Rate", "of all LL-cache accesses",
				 Q_LLC_MISSES, Q_LLC_LOADS),
	[M_DTLB_MISSES] = PERCENT("dtlb_miss_rate", "dTLB Miss Rate", "of all dTLB cache accesses",
				  Q_DTLB_MISSES, Q_DTLB_LOADS),
	[M_ITLB_MISSES] = PERCENT("itlb_miss_rate", "iTLB Miss Rate", "of all iTLB cache accesses",
				  Q_ITLB_MISSES, Q_ITLB_LOADS),

	[M_RETIRING] = TOPDOWN(1, "retiring", "Retiring", 70),
	[M_BAD_SPECULATION] = TOPDOWN(1, "bad_speculation", "Bad Speculation", 10),
	[M_FRONTEND_BOUND] = TOPDOWN(1, "frontend_bound", "Frontend Bound", 20),
	[M_BACKEND_BOUND] = TOPDOWN(1, "backend_bound", "Backend Bound", 20),
	/* AMD gives no threshold. */
	[M_SMT_CONTENTION] = TOPDOWN(1, "smt_contention", "SMT Contention", 100),

	[M_HEAVY_OPERATIONS] = TOPDOWN(2, "heavy_operations", "Heavy Operations", 10),
	[M_LIGHT_OPERATIONS] = TOPDOWN(2, "light_operations", "Light Operations", 60),
	[M_BRANCH_MISPREDICT] = TOPDOWN(2, "branch_mispredict", "Branch Mispredict", 5),
	[M_MACHINE_CLEARS] = TOPDOWN(2, "machine_clears", "Machine Clears", 5),
	[M_FETCH_LATENCY] = TOPDOWN(2, "fetch_latency", "Fetch Latency", 15),
	[M_FETCH_BANDWIDTH] = TOPDOWN(2, "fetch_bandwidth", "Fetch Bandwidth", 10),
	[M_MEMORY_BOUND] = TOPDOWN(2, "memory_bound", "Memory Bound", 20),
	[M_CORE_BOUND] = TOPDOWN(2, "core_bound", "Core Bound", 10),
};
