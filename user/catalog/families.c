// SPDX-License-Identifier: GPL-2.0
/*
 * The built-in topdown: its nodes, and for each CPU family its models, the encodings of its raw
 * events and its formulas. All are those of tools/perf/pmu-events/arch/x86 in the kernel tree.
 */
#include "catalog/catalog.h"

/*
 * These make the rows of topdown. A node is a fraction of SLOTS(), and is shown
 * beside @event. The last term of a threshold allows for the rounding of a node that
 * is exactly on it.
 */
#define SLOTS(formula_)	{ .id = "pipeline_slots", .formula = (formula_), .flags = METRIC_HELPER }

#define PAST(id, percent)	"100 * " #id " > " #percent " + 1e-9"

#define NODE(level_, id_, title_, event, formula_)				\
	.id = #id_, .title = (title_), .level = (level_), .beside = (event),	\
	.formula = (formula_), .scale = 100, .decimals = 1, .whole = "pipeline_slots"

#define LEVEL1(id, title, percent, cause_, flags_, event, formula)			\
	{ NODE(1, id, title, event, formula), .threshold = PAST(id, percent),		\
	  .cause = (cause_), .flags = METRIC_PERCENT | (flags_) }

#define RETIRING(flags, event, formula) \
	LEVEL1(retiring, "Retiring", 70, NULL, (flags) | METRIC_GOOD, event, formula)
#define BAD_SPECULATION(flags, event, formula) \
	LEVEL1(bad_speculation, "Bad Speculation", 10, "wasted speculation", flags, event, formula)
#define FRONTEND_BOUND(flags, event, formula) \
	LEVEL1(frontend_bound, "Frontend Bound", 20, "the front end", flags, event, formula)
#define BACKEND_BOUND(flags, event, formula) \
	LEVEL1(backend_bound, "Backend Bound", 20, "the back end", flags, event, formula)
/* AMD gives no threshold. */
#define SMT_CONTENTION(event, formula) \
	{ NODE(1, smt_contention, "SMT Contention", event, formula), \
	  .flags = METRIC_PERCENT | METRIC_SMT_ONLY }

#define LEVEL2(parent_, parent_percent, flags_, id, title, percent, cause_, event, formula)	\
	{ NODE(2, id, title, event, formula), .parent = #parent_, .cause = (cause_),		\
	  .threshold = PAST(id, percent) " & " PAST(parent_, parent_percent),			\
	  .flags = METRIC_PERCENT | (flags_) }

/* Each level-1 node has two parts. A CPU gives the first, and the second is the rest. */
#define HEAVY_OPERATIONS(event, formula)							\
	LEVEL2(retiring, 70, METRIC_GOOD, heavy_operations, "Heavy Operations", 10, NULL,	\
	       event, formula)
#define LIGHT_OPERATIONS(event)									\
	LEVEL2(retiring, 70, METRIC_GOOD, light_operations, "Light Operations", 60, NULL,	\
	       event, "retiring - heavy_operations")
#define BRANCH_MISPREDICT(event, formula)							\
	LEVEL2(bad_speculation, 10, 0, branch_mispredict, "Branch Mispredict", 5,		\
	       "mispredicted branches", event, formula)
#define MACHINE_CLEARS(event)									\
	LEVEL2(bad_speculation, 10, 0, machine_clears, "Machine Clears", 5, "pipeline flushes",	\
	       event, "bad_speculation - branch_mispredict")
#define FETCH_LATENCY(event, formula)								\
	LEVEL2(frontend_bound, 20, 0, fetch_latency, "Fetch Latency", 15,			\
	       "waiting for instructions", event, formula)
#define FETCH_BANDWIDTH(event)									\
	LEVEL2(frontend_bound, 20, 0, fetch_bandwidth, "Fetch Bandwidth", 10,			\
	       "slow decoding of instructions", event, "frontend_bound - fetch_latency")
#define MEMORY_BOUND(event, formula)								\
	LEVEL2(backend_bound, 20, 0, memory_bound, "Memory Bound", 20, "memory", event, formula)
#define CORE_BOUND(event)									\
	LEVEL2(backend_bound, 20, 0, core_bound, "Core Bound", 10, "the execution units",	\
	       event, "backend_bound - memory_bound")

/* From the events that the kernel lists in sysfs: from Ice Lake on, and then before it. */
static const struct metric slots_level1[] = {
	/* The hardware rounds each node, so they add up to their own sum, not to "slots". */
	SLOTS("topdown\\-retiring + topdown\\-bad\\-spec + topdown\\-fe\\-bound + topdown\\-be\\-bound"),
	RETIRING(0, "topdown-retiring", "topdown\\-retiring / pipeline_slots"),
	BAD_SPECULATION(0, "topdown-bad-spec", "topdown\\-bad\\-spec / pipeline_slots"),
	FRONTEND_BOUND(0, "topdown-fe-bound", "topdown\\-fe\\-bound / pipeline_slots"),
	BACKEND_BOUND(0, "topdown-be-bound", "topdown\\-be\\-bound / pipeline_slots"),
	{}
};

static const struct metric slots_level2[] = {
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
static const struct metric bubbles_level1[] = {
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

const struct metric printed_nodes[] = {
	/*
	 * Their number is not known, and only weighs the nodes and tells an idle machine.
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

#define EVENT(code, umask)	(((code) & 0xff) | (umask) << 8 | (u64)((code) >> 8) << 32)
#define CMASK(n)		((u64)(n) << 24)
#define EDGE			BIT(18)

/* Events that several families encode alike. */
#define NOTHING_DELIVERED \
	{ "idq_uops_not_delivered.cycles_0_uops_deliv.core", EVENT(0x9c, 0x01) | CMASK(4) }
#define MISPREDICTS	{ "br_misp_retired.all_branches", EVENT(0xc5, 0x00) }
#define CLEARS		{ "machine_clears.count", EVENT(0xc3, 0x01) | CMASK(1) | EDGE }
#define MICROCODE_UOPS	{ "idq.ms_uops", EVENT(0x79, 0x30) }
#define STORE_STALLS	{ "resource_stalls.sb", EVENT(0xa2, 0x08) }
#define RS_EMPTY	{ "rs_events.empty_cycles", EVENT(0x5e, 0x01) }
#define SLOTS_P		{ "topdown.slots_p", EVENT(0xa4, 0x01) }
#define RETIRED		{ "uops_retired.slots", EVENT(0xc2, 0x02) }
#define NOT_DELIVERED	{ "idq_uops_not_delivered.core", EVENT(0x9c, 0x01) }
#define BACKEND		{ "topdown.backend_bound_slots", EVENT(0xa4, 0x02) }

static const struct raw_event sandybridge[] = {
	NOTHING_DELIVERED, MISPREDICTS, CLEARS, MICROCODE_UOPS, STORE_STALLS, RS_EMPTY,
	{ "cycle_activity.stalls_l1d_pending", EVENT(0xa3, 0x06) | CMASK(6) },
	{ "cycle_activity.cycles_no_dispatch", EVENT(0xa3, 0x04) | CMASK(4) },
	/* Intel has no names for these three. */
	{ "uops_dispatched.thread_cycles_ge_1", EVENT(0xb1, 0x01) | CMASK(1) },
	{ "uops_dispatched.thread_cycles_ge_2", EVENT(0xb1, 0x01) | CMASK(2) },
	{ "uops_dispatched.thread_cycles_ge_3", EVENT(0xb1, 0x01) | CMASK(3) },
	{}
};

static const struct raw_event ivybridge[] = {
	NOTHING_DELIVERED, MISPREDICTS, CLEARS, MICROCODE_UOPS, STORE_STALLS, RS_EMPTY,
	{ "cycle_activity.stalls_ldm_pending", EVENT(0xa3, 0x06) | CMASK(6) },
	{ "cycle_activity.cycles_no_execute", EVENT(0xa3, 0x04) | CMASK(4) },
	{ "uops_executed.cycles_ge_1_uop_exec", EVENT(0xb1, 0x01) | CMASK(1) },
	{ "uops_executed.cycles_ge_2_uops_exec", EVENT(0xb1, 0x01) | CMASK(2) },
	{ "uops_executed.cycles_ge_3_uops_exec", EVENT(0xb1, 0x01) | CMASK(3) },
	{}
};

static const struct raw_event haswell[] = {
	NOTHING_DELIVERED, MISPREDICTS, CLEARS, MICROCODE_UOPS, STORE_STALLS, RS_EMPTY,
	{ "cycle_activity.stalls_ldm_pending", EVENT(0xa3, 0x06) | CMASK(6) },
	{ "cycle_activity.cycles_no_execute", EVENT(0xa3, 0x04) | CMASK(4) },
	{ "uops_executed.core_cycles_ge_1", EVENT(0xb1, 0x02) | CMASK(1) },
	{ "uops_executed.core_cycles_ge_2", EVENT(0xb1, 0x02) | CMASK(2) },
	{ "uops_executed.core_cycles_ge_3", EVENT(0xb1, 0x02) | CMASK(3) },
	{}
};

static const struct raw_event skylake[] = {
	NOTHING_DELIVERED, MISPREDICTS, CLEARS,
	{ "uops_retired.macro_fused", EVENT(0xc2, 0x04) },
	{ "cycle_activity.stalls_mem_any", EVENT(0xa3, 0x14) | CMASK(20) },
	{ "exe_activity.bound_on_stores", EVENT(0xa6, 0x40) },
	{ "cycle_activity.stalls_total", EVENT(0xa3, 0x04) | CMASK(4) },
	{ "exe_activity.1_ports_util", EVENT(0xa6, 0x02) },
	{ "exe_activity.2_ports_util", EVENT(0xa6, 0x04) },
	{}
};

static const struct raw_event icelake[] = {
	SLOTS_P, RETIRED, NOT_DELIVERED, BACKEND, MISPREDICTS, CLEARS, MICROCODE_UOPS,
	{ "int_misc.uop_dropping", EVENT(0x0d, 0x10) },
	{ "int_misc.clears_count", EVENT(0x0d, 0x01) | CMASK(1) | EDGE },
	{ "uops_issued.any", EVENT(0x0e, 0x01) },
	{ "idq.mite_uops", EVENT(0x79, 0x04) },
	{ "uops_decoded.dec0", EVENT(0x56, 0x01) },
	/* Intel has no name for this one. */
	{ "uops_decoded.dec0_cycles_ge_1", EVENT(0x56, 0x01) | CMASK(1) },
	{ "idq_uops_not_delivered.cycles_0_uops_deliv.core", EVENT(0x9c, 0x01) | CMASK(5) },
	{ "cycle_activity.stalls_mem_any", EVENT(0xa3, 0x14) | CMASK(20) },
	{ "exe_activity.bound_on_stores", EVENT(0xa6, 0x40) | CMASK(2) },
	{ "cycle_activity.stalls_total", EVENT(0xa3, 0x04) | CMASK(4) },
	{ "exe_activity.1_ports_util", EVENT(0xa6, 0x02) },
	{ "exe_activity.2_ports_util", EVENT(0xa6, 0x04) },
	{}
};

static const struct raw_event sapphirerapids[] = {
	SLOTS_P, RETIRED, NOT_DELIVERED, BACKEND,
	{ "int_misc.uop_dropping", EVENT(0xad, 0x10) },
	{ "uops_retired.heavy", EVENT(0xc2, 0x01) },
	/* It takes counter 0. No other event here needs a certain one, so any group fits. */
	{ "topdown.br_mispredict_slots", EVENT(0xa4, 0x08) },
	{ "idq_bubbles.cycles_0_uops_deliv.core", EVENT(0x9c, 0x01) | CMASK(6) },
	{ "topdown.memory_bound_slots", EVENT(0xa4, 0x10) },
	{}
};

/* Those of the guests' events that a real load may never cause. */
static const char * const rare_events[] = {
	"int_misc.uop_dropping", "int_misc.clears_count", "machine_clears.count",
	"exe_activity.bound_on_stores", NULL
};

static const struct raw_event zen[] = {
	{ "ex_ret_ops", EVENT(0xc1, 0x00) },
	{ "de_src_op_disp.all", EVENT(0xaa, 0x07) },
	{ "de_no_dispatch_per_slot.no_ops_from_frontend", EVENT(0x1a0, 0x01) },
	{ "de_no_dispatch_per_slot.backend_stalls", EVENT(0x1a0, 0x1e) },
	{ "de_no_dispatch_per_slot.smt_contention", EVENT(0x1a0, 0x60) },
	{}
};

/* Before Broadwell, a count of stalled cycles can pass the count of cycles. */
#define CAPPED(event)	"first_known(min(" event ", cycles), " event ")"
#define UNCAPPED(event)	event

#define MISPREDICTED	"br_misp_retired.all_branches"
#define EMPTY_CYCLES	"idq_uops_not_delivered.cycles_0_uops_deliv.core"

#define BY_MICROCODE \
	HEAVY_OPERATIONS("idq.ms_uops", "retiring * idq.ms_uops / topdown\\-slots\\-issued")

#define BY_MISPREDICTS								\
	BRANCH_MISPREDICT(MISPREDICTED, "bad_speculation * " MISPREDICTED	\
			  " / (" MISPREDICTED " + machine_clears.count)")

/* These CPUs issue four micro-operations a cycle. */
#define BY_EMPTY_CYCLES(STALLS) \
	FETCH_LATENCY(EMPTY_CYCLES, "4 * " STALLS(EMPTY_CYCLES) " / pipeline_slots")

/*
 * Up to Broadwell, the cycles that execute some micro-operations, but few. @ge1 to @ge3
 * count those that execute at least so many.
 */
#define LOW_IPC \
	{ .id = "low_ipc", .formula = "1 - (instructions / cycles > 1.8)", .flags = METRIC_HELPER }
#define FEW_UOPS(ge1, ge2, ge3)	"(" ge1 " - (" ge2 " if low_ipc else " ge3 "))"

#define BY_EXECUTION(STALLS, memory, total, few)						\
	MEMORY_BOUND(memory, "backend_bound * (" STALLS(memory) " + resource_stalls.sb) / ("	\
		     STALLS(total) " + " few							\
		     " - (rs_events.empty_cycles if fetch_latency > 0.1 else 0) + resource_stalls.sb)")

/* The whole table up to Broadwell. These CPUs differ only in how they count their stalls. */
#define LEVEL2_BY_EXECUTION(STALLS, memory, total, few) {				\
	BY_MICROCODE, LIGHT_OPERATIONS("idq.ms_uops"),					\
	BY_MISPREDICTS, MACHINE_CLEARS(MISPREDICTED),					\
	BY_EMPTY_CYCLES(STALLS), FETCH_BANDWIDTH(EMPTY_CYCLES),				\
	LOW_IPC,									\
	BY_EXECUTION(STALLS, memory, total, few), CORE_BOUND(memory),			\
	{}										\
}

static const struct metric sandybridge_level2[] =
	LEVEL2_BY_EXECUTION(CAPPED, "cycle_activity.stalls_l1d_pending",
			    "cycle_activity.cycles_no_dispatch",
			    FEW_UOPS("uops_dispatched.thread_cycles_ge_1",
				     "uops_dispatched.thread_cycles_ge_2",
				     "uops_dispatched.thread_cycles_ge_3"));

#define LOAD_STALLS	"cycle_activity.stalls_ldm_pending"
#define NONE_EXECUTED	"cycle_activity.cycles_no_execute"
#define FEW_EXECUTED										\
	FEW_UOPS("uops_executed.cycles_ge_1_uop_exec", "uops_executed.cycles_ge_2_uops_exec",	\
		 "uops_executed.cycles_ge_3_uops_exec")

static const struct metric ivybridge_level2[] =
	LEVEL2_BY_EXECUTION(CAPPED, LOAD_STALLS, NONE_EXECUTED, FEW_EXECUTED);

/*
 * With SMT on, both threads count the micro-operations of the whole core. With it off, the
 * kernel tree's formula has lost its numerator to a misplaced parenthesis.
 */
static const struct metric haswell_level2[] =
	LEVEL2_BY_EXECUTION(CAPPED, LOAD_STALLS, NONE_EXECUTED,
			    FEW_UOPS("uops_executed.core_cycles_ge_1",
				     "uops_executed.core_cycles_ge_2",
				     "uops_executed.core_cycles_ge_3") " / (2 if #smt_on else 1)");

static const struct metric broadwell_level2[] =
	LEVEL2_BY_EXECUTION(UNCAPPED, LOAD_STALLS, NONE_EXECUTED, FEW_EXECUTED);

#define FUSED_UOPS	"uops_retired.macro_fused"
#define MEMORY_STALLS	"cycle_activity.stalls_mem_any"
#define STORES_FULL	"exe_activity.bound_on_stores"
#define FEW_PORTS	"(exe_activity.1_ports_util + retiring * exe_activity.2_ports_util)"

#define BY_PORTS										\
	MEMORY_BOUND(MEMORY_STALLS, "backend_bound * (" MEMORY_STALLS " + " STORES_FULL		\
		     ") / (cycle_activity.stalls_total + " FEW_PORTS " + " STORES_FULL ")")

static const struct metric skylake_level2[] = {
	HEAVY_OPERATIONS(FUSED_UOPS, "(topdown\\-slots\\-retired + " FUSED_UOPS
			 " - instructions) / pipeline_slots"),
	LIGHT_OPERATIONS(FUSED_UOPS),
	BY_MISPREDICTS, MACHINE_CLEARS(MISPREDICTED),
	BY_EMPTY_CYCLES(UNCAPPED), FETCH_BANDWIDTH(EMPTY_CYCLES),
	BY_PORTS, CORE_BOUND(MEMORY_STALLS),
	{}
};

#define ALL_SLOTS	"topdown.slots_p"
#define RETIRED_SLOTS	"uops_retired.slots"
#define FRONTEND_SLOTS	"idq_uops_not_delivered.core"
#define BACKEND_SLOTS	"topdown.backend_bound_slots"
#define HEAVY_SLOTS	"uops_retired.heavy"
#define MISPREDICT_SLOTS "topdown.br_mispredict_slots"
#define BUBBLE_CYCLES	"idq_bubbles.cycles_0_uops_deliv.core"
#define LATENCY_SLOTS	"6 * " BUBBLE_CYCLES
#define MEMORY_SLOTS	"topdown.memory_bound_slots"

#define LESS_DROPPED(slots)	"(" slots " - int_misc.uop_dropping) / pipeline_slots"

/* The whole table. If the other nodes leave less than nothing, their sum shows it. */
#define GUEST_LEVEL1(backend) {								\
	SLOTS(ALL_SLOTS),								\
	RETIRING(0, RETIRED_SLOTS, RETIRED_SLOTS " / pipeline_slots"),			\
	BAD_SPECULATION(0, ALL_SLOTS,							\
			"max(1 - retiring - frontend_bound - backend_bound, 0)"),	\
	FRONTEND_BOUND(0, FRONTEND_SLOTS, LESS_DROPPED(FRONTEND_SLOTS)),		\
	BACKEND_BOUND(0, BACKEND_SLOTS, backend " / pipeline_slots"),			\
	{}										\
}

static const struct metric icelake_level1[] =
	GUEST_LEVEL1("(" BACKEND_SLOTS " + 5 * int_misc.clears_count)");

/* Only decoder 0 takes instructions of several micro-operations. */
#define FEW_UOPS_PART	"(uops_decoded.dec0 - uops_decoded.dec0_cycles_ge_1) / idq.mite_uops"

static const struct metric icelake_level2[] = {
	HEAVY_OPERATIONS("idq.ms_uops",
			 "retiring * (idq.ms_uops / uops_issued.any + " FEW_UOPS_PART ")"),
	LIGHT_OPERATIONS("idq.ms_uops"),
	BY_MISPREDICTS, MACHINE_CLEARS(MISPREDICTED),
	FETCH_LATENCY(EMPTY_CYCLES, LESS_DROPPED("5 * " EMPTY_CYCLES)),
	FETCH_BANDWIDTH(EMPTY_CYCLES),
	BY_PORTS, CORE_BOUND(MEMORY_STALLS),
	{}
};

static const struct metric sapphirerapids_level1[] = GUEST_LEVEL1(BACKEND_SLOTS);

static const struct metric sapphirerapids_level2[] = {
	HEAVY_OPERATIONS(HEAVY_SLOTS, HEAVY_SLOTS " / pipeline_slots"),
	LIGHT_OPERATIONS(HEAVY_SLOTS),
	BRANCH_MISPREDICT(MISPREDICT_SLOTS, MISPREDICT_SLOTS " / pipeline_slots"),
	MACHINE_CLEARS(MISPREDICT_SLOTS),
	FETCH_LATENCY(BUBBLE_CYCLES, LESS_DROPPED(LATENCY_SLOTS)), FETCH_BANDWIDTH(BUBBLE_CYCLES),
	MEMORY_BOUND(MEMORY_SLOTS, MEMORY_SLOTS " / pipeline_slots"), CORE_BOUND(MEMORY_SLOTS),
	{}
};

#define EQUIVALENT(id_, event, formula_)						\
	{ .id = (id_), .alias = (event), .formula = (formula_), .flags = METRIC_HELPER,	\
	  .method = CATALOG_METHOD }

/*
 * What the names of the metrics register's events, and of its slots, mean where a guest lacks it.
 * The catalogue's formulas make their own corrections, as for dropped micro-operations.
 */
static const struct metric perf_metrics_equivalents[] = {
	/* It has no method, since metrics that are no nodes name it too. */
	{ .id = "slots", .alias = "topdown.slots", .formula = ALL_SLOTS, .flags = METRIC_HELPER },
	EQUIVALENT("topdown_retiring", "topdown-retiring", RETIRED_SLOTS),
	EQUIVALENT("topdown_bad_spec", "topdown-bad-spec",
		   ALL_SLOTS " - " RETIRED_SLOTS " - " FRONTEND_SLOTS " - " BACKEND_SLOTS),
	EQUIVALENT("topdown_fe_bound", "topdown-fe-bound", FRONTEND_SLOTS),
	EQUIVALENT("topdown_be_bound", "topdown-be-bound", BACKEND_SLOTS),
	EQUIVALENT("topdown_heavy_ops", "topdown-heavy-ops", HEAVY_SLOTS),
	EQUIVALENT("topdown_br_mispredict", "topdown-br-mispredict", MISPREDICT_SLOTS),
	EQUIVALENT("topdown_fetch_lat", "topdown-fetch-lat", LATENCY_SLOTS),
	EQUIVALENT("topdown_mem_bound", "topdown-mem-bound", MEMORY_SLOTS),
	{}
};

#define NO_OPS		"de_no_dispatch_per_slot.no_ops_from_frontend"
#define BACKEND_STALLS	"de_no_dispatch_per_slot.backend_stalls"
#define SIBLING_OPS	"de_no_dispatch_per_slot.smt_contention"

/* The whole table, for a core that has @width slots in each cycle. */
#define ZEN_LEVEL1(width) {								\
	SLOTS(width " * cycles"),							\
	RETIRING(0, "ex_ret_ops", "ex_ret_ops / pipeline_slots"),			\
	BAD_SPECULATION(0, "de_src_op_disp.all",					\
			"(de_src_op_disp.all - ex_ret_ops) / pipeline_slots"),		\
	FRONTEND_BOUND(0, NO_OPS, NO_OPS " / pipeline_slots"),				\
	BACKEND_BOUND(0, BACKEND_STALLS, BACKEND_STALLS " / pipeline_slots"),		\
	SMT_CONTENTION(SIBLING_OPS, SIBLING_OPS " / pipeline_slots"),			\
	{}										\
}

static const struct metric zen4_level1[] = ZEN_LEVEL1("6");
static const struct metric zen5_level1[] = ZEN_LEVEL1("8");

static const struct family families[] = {
	{ "Sandy Bridge", INTEL, 6, { { 0x2a, 0x2a }, { 0x2d, 0x2d } },
	  sandybridge, bubbles_level1, sandybridge_level2 },
	{ "Ivy Bridge", INTEL, 6, { { 0x3a, 0x3a }, { 0x3e, 0x3e } },
	  ivybridge, bubbles_level1, ivybridge_level2 },
	{ "Haswell", INTEL, 6, { { 0x3c, 0x3c }, { 0x3f, 0x3f }, { 0x45, 0x46 } },
	  haswell, bubbles_level1, haswell_level2 },
	/* It has Ivy Bridge's events under their old names too. */
	{ "Broadwell", INTEL, 6, { { 0x3d, 0x3d }, { 0x47, 0x47 }, { 0x4f, 0x4f }, { 0x56, 0x56 } },
	  ivybridge, bubbles_level1, broadwell_level2 },
	{ "Skylake", INTEL, 6,
	  { { 0x4e, 0x4e }, { 0x55, 0x55 }, { 0x5e, 0x5e }, { 0x8e, 0x8e }, { 0x9e, 0x9e },
	    { 0xa5, 0xa6 } },
	  skylake, bubbles_level1, skylake_level2 },
	/* As in the kernel's arch/x86/kernel/cpu/amd.c. perf's map adds some Zen 3 models. */
	{ "Zen 4", AMD, 0x19, { { 0x10, 0x1f }, { 0x60, 0xaf } }, zen, zen4_level1, NULL },
	{ "Zen 5", AMD, 0x1a, { { 0x00, 0xff } }, zen, zen5_level1, NULL },
	{}
};

/* The same for CPUs with no_perf_metrics, whose topdown takes general counters. */
static const struct family guest_families[] = {
	/* With Tiger Lake and Rocket Lake. */
	{ "Ice Lake", INTEL, 6,
	  { { 0x6a, 0x6a }, { 0x6c, 0x6c }, { 0x7d, 0x7e }, { 0x8c, 0x8d }, { 0xa7, 0xa7 } },
	  icelake, icelake_level1, icelake_level2 },
	/* With Granite Rapids and Emerald Rapids. */
	{ "Sapphire Rapids", INTEL, 6, { { 0x8f, 0x8f }, { 0xad, 0xae }, { 0xcf, 0xcf } },
	  sapphirerapids, sapphirerapids_level1, sapphirerapids_level2 },
	{}
};

/* Multiplexing moves the sum by far less than the widths differ. */
static const struct metric any_zen_level1[] =
	ZEN_LEVEL1("(8 if de_src_op_disp.all + " NO_OPS " + " BACKEND_STALLS " + " SIBLING_OPS
		   " > 7 * cycles else 6)");

/* From Crestmont on, the events of the general counters end in "_p". */
#define ATOM_EVENT(node, end)	"topdown_" #node ".all" end
#define ATOM_NODE(NODE_, node, end) \
	NODE_(0, ATOM_EVENT(node, end), ATOM_EVENT(node, end) " / pipeline_slots")

#define ATOM_LEVEL1(end) {								\
	SLOTS(ATOM_EVENT(retiring, end) " + " ATOM_EVENT(bad_speculation, end) " + "	\
	      ATOM_EVENT(fe_bound, end) " + " ATOM_EVENT(be_bound, end)),		\
	ATOM_NODE(RETIRING, retiring, end),						\
	ATOM_NODE(BAD_SPECULATION, bad_speculation, end),				\
	ATOM_NODE(FRONTEND_BOUND, fe_bound, end),					\
	ATOM_NODE(BACKEND_BOUND, be_bound, end),					\
	{}										\
}

static const struct metric atom_level1[] = ATOM_LEVEL1("");
static const struct metric crestmont_level1[] = ATOM_LEVEL1("_p");

#define ATOM_EVENTS(end) \
	{ ATOM_EVENT(retiring, end), ATOM_EVENT(fe_bound, end), ATOM_EVENT(be_bound, end) }

const struct modelless_topdown modelless_topdown[] = {
	{ "Zen", { "cycles", "ex_ret_ops", "de_src_op_disp.all", NO_OPS, BACKEND_STALLS },
	  SIBLING_OPS, any_zen_level1 },
	{ "Atom", ATOM_EVENTS(""), ATOM_EVENT(bad_speculation, ""), atom_level1 },
	{ "newer Atom", ATOM_EVENTS("_p"), ATOM_EVENT(bad_speculation, "_p"), crestmont_level1 },
	{}
};

static const struct family *find_family(const struct family *family, const struct cpu_id *cpu)
{
	for (; family->name; family++)
		for (size_t i = 0; i < ARRAY_SIZE(family->models) && family->models[i].last; i++)
			if (cpu->model >= family->models[i].first &&
			    cpu->model <= family->models[i].last &&
			    cpu->family == family->cpu_family && !strcmp(cpu->vendor, family->vendor))
				return family;
	return NULL;
}

const struct family *family_of(const struct cpu_id *cpu)
{
	return find_family(cpu->no_perf_metrics ? guest_families : families, cpu);
}

bool cpu_has_guest_family(const struct cpu_id *cpu)
{
	return find_family(guest_families, cpu);
}

const struct raw_event *family_event(const struct family *family, const char *name)
{
	for (const struct raw_event *raw = family ? family->events : NULL; raw && raw->name; raw++)
		if (!strcasecmp(name, raw->name))
			return raw;
	return NULL;
}

const char *catalog_event_name(const struct event_id *id)
{
	const struct raw_event *raw = NULL;

	if (id->usual || id->kind != PMU_CORE)
		return id->usual;
	for (const struct family *family = families; !raw && family->name; family++)
		raw = family_event(family, id->base);
	return raw ? raw->name : NULL;
}

static bool is_of_family(const struct cpu_id *cpu, const struct event_id *id)
{
	return id->kind == PMU_CORE && family_event(family_of(cpu), id->base);
}

bool catalog_is_topdown(const struct cpu_id *cpu, const struct event_id *id)
{
	return id->usual || id->traits ? id->traits & EVENT_TOPDOWN :
					 catalog_event_name(id) || is_of_family(cpu, id);
}

bool catalog_zero_is_suspect(const struct cpu_id *cpu, const struct event_id *id)
{
	const char * const *rare = rare_events;

	while (*rare && strcasecmp(*rare, id->base) != 0)
		rare++;
	return cpu->no_perf_metrics && !*rare && is_of_family(cpu, id);
}

const struct metric *catalog_node(const char *id)
{
	/* Zen has the only node that the others lack. */
	static const struct metric * const tables[] = { slots_level1, slots_level2, zen4_level1 };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct metric *row = tables[i]; row->id; row++)
			if (row->level && !strcasecmp(row->id, id))
				return row;
	return NULL;
}

void catalog_all_nodes(struct metric_list *metrics)
{
	for (const struct metric *row = printed_nodes; row->id; row++)
		if (row->level)
			metric_list_add(metrics, catalog_node(row->id));
}

static void add_method(struct metric_list *metrics, const char *method, const struct metric *rows)
{
	for (; rows && rows->id; rows++) {
		struct metric row = *rows;

		row.method = method;
		metric_list_add(metrics, &row);
	}
}

void catalog_add_topdown(struct metric_list *metrics, const struct cpu_id *cpu)
{
	const struct family *family = family_of(cpu);
	bool has_method = false;

	for (int i = 0; i < metrics->nr; i++)
		has_method |= metrics->list[i].method != NULL;
	if (!has_method) {
		add_method(metrics, "slots", slots_level1);
		add_method(metrics, "slots", slots_level2);
		if (family) {
			add_method(metrics, family->name, family->level1);
			add_method(metrics, family->name, family->level2);
		}
		add_method(metrics, "bubbles", bubbles_level1);
	}
	for (const struct metric *row = perf_metrics_equivalents; row->id; row++)
		if (cpu->no_perf_metrics && !metric_list_find(metrics, row->id))
			metric_list_add(metrics, row);
}
