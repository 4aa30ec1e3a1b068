// SPDX-License-Identifier: GPL-2.0
/*
 * The CPU families: their models, the encodings of their raw events, and their topdown
 * formulas. All are those of tools/perf/pmu-events/arch/x86 in the kernel tree.
 */
#include "catalog/families.h"
#include "catalog/metrics.h"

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

const char * const rare_events[] = {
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

/* The whole table. If the other shares leave less than nothing, their sum shows it. */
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
	HEAVY_OPERATIONS("idq.ms_uops", "retiring * (idq.ms_uops / uops_issued.any + " FEW_UOPS_PART ")"),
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

/* The catalogue's formulas make their own corrections, as for dropped micro-operations. */
const struct metric perf_metrics_equivalents[] = {
	/* It has no method, since metrics that are no shares name it too. */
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

const struct family families[] = {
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

const struct family guest_families[] = {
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
#define ATOM_EVENT(share, end)	"topdown_" #share ".all" end
#define ATOM_SHARE(SHARE_, share, end) \
	SHARE_(0, ATOM_EVENT(share, end), ATOM_EVENT(share, end) " / pipeline_slots")

#define ATOM_LEVEL1(end) {								\
	SLOTS(ATOM_EVENT(retiring, end) " + " ATOM_EVENT(bad_speculation, end) " + "	\
	      ATOM_EVENT(fe_bound, end) " + " ATOM_EVENT(be_bound, end)),		\
	ATOM_SHARE(RETIRING, retiring, end),						\
	ATOM_SHARE(BAD_SPECULATION, bad_speculation, end),				\
	ATOM_SHARE(FRONTEND_BOUND, fe_bound, end),					\
	ATOM_SHARE(BACKEND_BOUND, be_bound, end),					\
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
