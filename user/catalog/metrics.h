/* SPDX-License-Identifier: GPL-2.0 */
/* The built-in metrics, as rows of data. Each table ends with an empty row. */
#ifndef PSTAT_CATALOG_METRICS_H
#define PSTAT_CATALOG_METRICS_H

#include "core/metric.h"

/* Those that are the same on every CPU, in the order of their columns. */
extern const struct metric general_metrics[];
/* Those that come after all others, and only with the GROUP_* that each belongs to, or with -M. */
extern const struct extra_metric {
	unsigned int group;
	struct metric row;
} extra_metrics[];
/* Only in a run that is split by owners. */
extern const struct metric owners_traffic;

/* Topdown from the events that the kernel lists in sysfs: from Ice Lake on, and before it. */
extern const struct metric slots_level1[], slots_level2[], bubbles_level1[];

/* Every share that perf may print. The import gives each its formula and its event. */
extern const struct metric printed_shares[];

/* A vendor's name for one of our shares. */
struct share_name {
	const char *name;
	const char *id;
};

/* Those of level 2, in the catalogue and in perf's output. Up to an empty row. */
extern const struct share_name amd_share_names[];

/*
 * What follows makes the rows of topdown. A share is a fraction of SLOTS(), and is shown
 * beside @event. The last term of a threshold allows for the rounding of a share that
 * is exactly on it.
 */
#define SLOTS(formula_)	{ .id = "pipeline_slots", .formula = (formula_), .flags = METRIC_HELPER }

#define PAST(id, percent)	"100 * " #id " > " #percent " + 1e-9"

#define SHARE(level_, id_, title_, event, formula_)				\
	.id = #id_, .title = (title_), .level = (level_), .beside = (event),	\
	.formula = (formula_), .scale = 100, .decimals = 1, .whole = "pipeline_slots"

#define LEVEL1(id, title, percent, cause_, flags_, event, formula)			\
	{ SHARE(1, id, title, event, formula), .threshold = PAST(id, percent),		\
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
	{ SHARE(1, smt_contention, "SMT Contention", event, formula), \
	  .flags = METRIC_PERCENT | METRIC_SMT_ONLY }

#define LEVEL2(parent_, parent_percent, flags_, id, title, percent, cause_, event, formula)	\
	{ SHARE(2, id, title, event, formula), .parent = #parent_, .cause = (cause_),		\
	  .threshold = PAST(id, percent) " & " PAST(parent_, parent_percent),			\
	  .flags = METRIC_PERCENT | (flags_) }

/* Each level-1 share has two parts. A CPU gives the first, and the second is the rest. */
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

#endif
