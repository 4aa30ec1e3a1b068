// SPDX-License-Identifier: GPL-2.0
/* The metrics that need no table of CPU models. Scripts and gates rely on the ids. */
#include "catalog/metrics.h"
#include "core/task.h"

#define AMOUNT(id_, title_, formula_, flags_)						\
	{ .id = (id_), .title = (title_), .formula = (formula_), .decimals = 2,		\
	  .flags = METRIC_RESTATES | (flags_) }

#define RATIO(id_, title_, unit_, decimals_, formula_)					\
	{ .id = (id_), .title = (title_), .unit = (unit_), .formula = (formula_),	\
	  .decimals = (decimals_) }

#define PERCENT(id_, title_, unit_, ratio)						\
	{ .id = (id_), .title = (title_), .unit = (unit_), .formula = "100 * " ratio,	\
	  .decimals = 2, .flags = METRIC_PERCENT }

/* perf divides by its clock event, which on a hybrid part also covers the other PMU's CPUs. */
#define GHZ_BY_CLOCK	"cycles / (cpu\\-clock * 1e6) if has_event(cpu\\-clock)"
#define GHZ_BY_OWN_TIME	"cycles / enabled_ns(cycles)"

#define FRONT_STALLS	"stalled\\-cycles\\-frontend"
#define BACK_STALLS	"stalled\\-cycles\\-backend"
#define LARGER(a, b)	"max(first_known(" a ", " b "), first_known(" b ", " a "))"

const struct metric general_metrics[] = {
	{ .id = "elapsed", .title = "Elapsed", .formula = "duration_time", .decimals = 6,
	  .flags = METRIC_RESTATES | METRIC_ON_REQUEST },
	AMOUNT("read_mib", "Read MiB", "data_reads", 0),
	AMOUNT("write_mib", "Write MiB", "data_writes", 0),
	AMOUNT("total_mib", "Total MiB",
	       "data_traffic if has_event(data_traffic) else data_reads + data_writes",
	       METRIC_NOT_IN_TABLE),
	{ .id = "mib_per_s", .title = "MiB/s", .formula = "total_mib / duration_time",
	  .decimals = 1, .digits = 7, .flags = METRIC_RESTATES },
	RATIO("cpus_utilized", "CPUs utilized", NULL, 3, "cpu\\-clock / 1000 / duration_time"),
	{ .id = EACH_EVENT "_per_s", .title = EACH_EVENT "/s",
	  .formula = EACH_EVENT " / duration_time", .decimals = 1, .digits = 10,
	  .flags = METRIC_RESTATES | METRIC_EACH_EVENT },
	RATIO("ghz", "GHz", NULL, 3,
	      GHZ_BY_OWN_TIME " if #hybrid & #has_times else " GHZ_BY_CLOCK
	      " else " GHZ_BY_OWN_TIME),
	RATIO("ipc", "IPC", "insn per cycle", 2, "instructions / cycles"),
	{ .id = "stalls_per_insn", .title = "Stalls/insn", .unit = "stalled cycles per insn",
	  .formula = LARGER(FRONT_STALLS, BACK_STALLS) " / instructions",
	  .beside = "instructions", .decimals = 2 },
	PERCENT("frontend_idle", "Frontend Idle", "frontend cycles idle", FRONT_STALLS " / cycles"),
	PERCENT("backend_idle", "Backend Idle", "backend cycles idle", BACK_STALLS " / cycles"),
	PERCENT("branch_miss_rate", "Branch Miss Rate", "of all branches",
		"branch\\-misses / branches"),
	PERCENT("cache_miss_rate", "Cache Miss Rate", "of all cache refs",
		"cache\\-misses / cache\\-references"),
	PERCENT("l1d_miss_rate", "L1D Miss Rate", "of all L1-dcache accesses",
		"L1\\-dcache\\-load\\-misses / L1\\-dcache\\-loads"),
	PERCENT("l1i_miss_rate", "L1I Miss Rate", "of all L1-icache accesses",
		"L1\\-icache\\-load\\-misses / L1\\-icache\\-loads"),
	PERCENT("llc_miss_rate", "LLC Miss Rate", "of all LL-cache accesses",
		"LLC\\-load\\-misses / LLC\\-loads"),
	PERCENT("dtlb_miss_rate", "dTLB Miss Rate", "of all dTLB cache accesses",
		"dTLB\\-load\\-misses / dTLB\\-loads"),
	PERCENT("itlb_miss_rate", "iTLB Miss Rate", "of all iTLB cache accesses",
		"iTLB\\-load\\-misses / iTLB\\-loads"),
	{}
};

#define EXTRA_FLAGS	(METRIC_RESTATES | METRIC_ON_REQUEST)

#define RATE(id_, title_, amount, digits_, decimals_)					\
	{ .id = (id_), .title = (title_), .formula = amount " / duration_time",		\
	  .digits = (digits_), .decimals = (decimals_), .flags = EXTRA_FLAGS }

#define ENERGY(id_, title_, formula_)							\
	{ .id = (id_), .title = (title_), .formula = (formula_), .decimals = 2,		\
	  .flags = EXTRA_FLAGS | METRIC_NOT_IN_TABLE }

/*
 * MPERF and ref-cycles both go at the TSC's rate while a CPU is not halted. Only the second is
 * a core PMU's event, and so tells the kinds of core apart.
 */
#define BY_MSRS		"has_event(msr@mperf@) & has_event(msr@aperf@) & (1 - #hybrid)"

#define BY_IDLE_TIME	"has_event(idle_time) & (1 - has_event(ref\\-cycles)) & (1 - (" BY_MSRS "))"
#define HELPER(id_, formula_) \
	{ .id = (id_), .formula = (formula_), .flags = METRIC_HELPER | METRIC_ON_REQUEST }

const struct extra_metric extra_metrics[] = {
	{ GROUP_RATES, RATE("read_mib_per_s", "Read MiB/s", "read_mib", 7, 1) },
	{ GROUP_RATES, RATE("write_mib_per_s", "Write MiB/s", "write_mib", 7, 1) },
	{ GROUP_PEAK, { .id = "percent_of_peak", .title = "Of peak", .unit = "of peak", .decimals = 1,
			.formula = "100 * mib_per_s / #peak_mib_per_s",
			.flags = EXTRA_FLAGS | METRIC_PERCENT | METRIC_OF_PEAK } },
	{ GROUP_BUSY, HELPER("tsc_ticks_per_ns",
			     "msr@tsc@ / enabled_ns(msr@tsc@) if has_event(msr@tsc@) else #system_tsc_freq / 1e9") },
	{ GROUP_BUSY, HELPER("unhalted_share", "max(1 - idle_time / enabled_ns(idle_time), 0) if " BY_IDLE_TIME
			     " else (msr@mperf@ / enabled_ns(msr@mperf@) if " BY_MSRS
			     " else ref\\-cycles / enabled_ns(ref\\-cycles)) / tsc_ticks_per_ns") },
	/* The two counts are not read in the same instant. */
	{ GROUP_BUSY, { .id = "busy_percent", .title = "Busy", .unit = "busy",
			.formula = "100 * (min(unhalted_share, 1) if unhalted_share < 1.02 else unhalted_share)",
			.beside = "cycles", .decimals = 1, .digits = 6,
			.flags = EXTRA_FLAGS | METRIC_PERCENT } },
	{ GROUP_BUSY, { .id = "busy_ghz", .title = "Busy GHz", .unit = "GHz while busy",
			.formula = "(msr@aperf@ / msr@mperf@ if " BY_MSRS
				   " else cycles / ref\\-cycles) * tsc_ticks_per_ns",
			.beside = "cycles", .decimals = 3, .flags = EXTRA_FLAGS } },
	{ GROUP_POWER, RATE("package_watts", "Package W", "package_joules", 0, 2) },
	{ GROUP_POWER, RATE("dram_watts", "DRAM W", "dram_joules", 0, 2) },
	{ GROUP_POWER, ENERGY("package_joules", "Package J", "power@energy\\-pkg@") },
	{ GROUP_POWER, ENERGY("dram_joules", "DRAM J", "power@energy\\-ram@") },
	{}
};

const struct metric owners_traffic = {
	.id = TRAFFIC_METRIC, .title = "Traffic MiB/s", .decimals = 1, .digits = 7,
	.formula = "first_known(measured\\-traffic, estimated\\-traffic) / duration_time",
	.flags = METRIC_RESTATES | METRIC_ON_REQUEST,
};

const struct metric slots_level1[] = {
	/* The hardware rounds each share, so they add up to their own sum, not to "slots". */
	SLOTS("topdown\\-retiring + topdown\\-bad\\-spec + topdown\\-fe\\-bound + topdown\\-be\\-bound"),
	RETIRING(0, "topdown-retiring", "topdown\\-retiring / pipeline_slots"),
	BAD_SPECULATION(0, "topdown-bad-spec", "topdown\\-bad\\-spec / pipeline_slots"),
	FRONTEND_BOUND(0, "topdown-fe-bound", "topdown\\-fe\\-bound / pipeline_slots"),
	BACKEND_BOUND(0, "topdown-be-bound", "topdown\\-be\\-bound / pipeline_slots"),
	{}
};

const struct metric slots_level2[] = {
	HEAVY_OPERATIONS("topdown-heavy-ops", "topdown\\-heavy\\-ops / pipeline_slots"),
	LIGHT_OPERATIONS("topdown-heavy-ops"),
	BRANCH_MISPREDICT("topdown-br-mispredict", "topdown\\-br\\-mispredict / pipeline_slots"),
	MACHINE_CLEARS("topdown-br-mispredict"),
	FETCH_LATENCY("topdown-fetch-lat", "topdown\\-fetch\\-lat / pipeline_slots"),
	FETCH_BANDWIDTH("topdown-fetch-lat"),
	MEMORY_BOUND("topdown-mem-bound", "topdown\\-mem\\-bound / pipeline_slots"),
	CORE_BOUND("topdown-mem-bound"),
	{}
};

#define NOT_RETIRED	"topdown\\-slots\\-issued - topdown\\-slots\\-retired"

/* The scales in sysfs have already turned cycles into slots, with or without SMT. */
const struct metric bubbles_level1[] = {
	SLOTS("topdown\\-total\\-slots"),
	RETIRING(METRIC_WHOLE_CORES, "topdown-slots-retired",
		 "topdown\\-slots\\-retired / pipeline_slots"),
	BAD_SPECULATION(METRIC_WHOLE_CORES, "topdown-recovery-bubbles",
			"(" NOT_RETIRED " + topdown\\-recovery\\-bubbles) / pipeline_slots"),
	FRONTEND_BOUND(METRIC_WHOLE_CORES, "topdown-fetch-bubbles",
		       "topdown\\-fetch\\-bubbles / pipeline_slots"),
	BACKEND_BOUND(METRIC_WHOLE_CORES, "topdown-slots-issued",
		      "1 - retiring - bad_speculation - frontend_bound"),
	{}
};

const struct metric printed_shares[] = {
	/*
	 * Their number is not known, and only weighs the shares and tells an idle machine.
	 * Without cycles, a CPU is taken to have been at work throughout.
	 */
	SLOTS("4 * cycles if has_event(cycles) else 4e9 * duration_time"),
	RETIRING(0, NULL, NULL), BAD_SPECULATION(0, NULL, NULL),
	FRONTEND_BOUND(0, NULL, NULL), BACKEND_BOUND(0, NULL, NULL), SMT_CONTENTION(NULL, NULL),
	HEAVY_OPERATIONS(NULL, NULL), LIGHT_OPERATIONS(NULL),
	BRANCH_MISPREDICT(NULL, NULL), MACHINE_CLEARS(NULL),
	FETCH_LATENCY(NULL, NULL), FETCH_BANDWIDTH(NULL),
	MEMORY_BOUND(NULL, NULL), CORE_BOUND(NULL),
	{}
};

const struct share_name amd_share_names[] = {
	/* Zen 4 */
	{ "retiring_microcode", "heavy_operations" },
	{ "retiring_fastpath", "light_operations" },
	{ "bad_speculation_mispredicts", "branch_mispredict" },
	{ "bad_speculation_pipeline_restarts", "machine_clears" },
	{ "frontend_bound_latency", "fetch_latency" },
	{ "frontend_bound_bandwidth", "fetch_bandwidth" },
	{ "backend_bound_memory", "memory_bound" },
	{ "backend_bound_cpu", "core_bound" },
	/* Zen 5 */
	{ "retiring_from_microcode", "heavy_operations" },
	{ "retiring_from_fastpath", "light_operations" },
	{ "bad_speculation_from_mispredicts", "branch_mispredict" },
	{ "bad_speculation_from_pipeline_restarts", "machine_clears" },
	{ "frontend_bound_by_latency", "fetch_latency" },
	{ "frontend_bound_by_bandwidth", "fetch_bandwidth" },
	{ "backend_bound_by_memory", "memory_bound" },
	{ "backend_bound_by_cpu", "core_bound" },
	{}
};
