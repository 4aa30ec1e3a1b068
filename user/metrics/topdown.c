// SPDX-License-Identifier: GPL-2.0
/*
 * Intel's and AMD's topdown formulas. The raw-event ones are those of
 * tools/perf/pmu-events/arch/x86 in the kernel tree. An unknown count is NAN,
 * and must stay NAN in every share that depends on it.
 */
#include <math.h>

#include "metrics/topdown.h"

/* Sandy Bridge to Comet Lake issue four micro-operations a cycle. */
#define WIDTH	4

/* The hardware rounds each share, so they add up to their own sum, not to slots. */
static void solve_slots(struct topdown_sums *t)
{
	const double *n = t->count;

	t->slots = n[Q_RETIRING] + n[Q_BAD_SPEC] + n[Q_FE_BOUND] + n[Q_BE_BOUND];
	t->share[M_RETIRING] = n[Q_RETIRING] / t->slots;
	t->share[M_BAD_SPECULATION] = n[Q_BAD_SPEC] / t->slots;
	t->share[M_FRONTEND_BOUND] = n[Q_FE_BOUND] / t->slots;
	t->share[M_BACKEND_BOUND] = n[Q_BE_BOUND] / t->slots;
}

const struct level1 level1_slots = {
	.needs = { Q_RETIRING, Q_BAD_SPEC, Q_FE_BOUND, Q_BE_BOUND },
	.beside = { Q_RETIRING, Q_BAD_SPEC, Q_FE_BOUND, Q_BE_BOUND },
	.solve = solve_slots,
};

static void split_slots(struct topdown_sums *t)
{
	t->share[M_HEAVY_OPERATIONS] = t->count[Q_HEAVY_OPS] / t->slots;
	t->share[M_BRANCH_MISPREDICT] = t->count[Q_BR_MISPREDICT] / t->slots;
	t->share[M_FETCH_LATENCY] = t->count[Q_FETCH_LAT] / t->slots;
	t->share[M_MEMORY_BOUND] = t->count[Q_MEM_BOUND] / t->slots;
}

const struct level2 level2_slots = {
	.needs = { Q_HEAVY_OPS, Q_BR_MISPREDICT, Q_FETCH_LAT, Q_MEM_BOUND },
	.beside = { Q_HEAVY_OPS, Q_BR_MISPREDICT, Q_FETCH_LAT, Q_MEM_BOUND },
	.solve = split_slots,
};

/* The scales in sysfs have already turned cycles into slots, with or without SMT. */
static void solve_bubbles(struct topdown_sums *t)
{
	const double *n = t->count;
	double wasted = n[Q_SLOTS_ISSUED] - n[Q_SLOTS_RETIRED] + n[Q_RECOVERY_BUBBLES];

	t->slots = n[Q_TOTAL_SLOTS];
	t->share[M_RETIRING] = n[Q_SLOTS_RETIRED] / t->slots;
	t->share[M_BAD_SPECULATION] = wasted / t->slots;
	t->share[M_FRONTEND_BOUND] = n[Q_FETCH_BUBBLES] / t->slots;
	t->share[M_BACKEND_BOUND] = 1 - t->share[M_RETIRING] - t->share[M_BAD_SPECULATION] -
				    t->share[M_FRONTEND_BOUND];
}

const struct level1 level1_bubbles = {
	.needs = { Q_TOTAL_SLOTS, Q_SLOTS_ISSUED, Q_SLOTS_RETIRED, Q_FETCH_BUBBLES,
		   Q_RECOVERY_BUBBLES },
	.beside = { Q_SLOTS_RETIRED, Q_RECOVERY_BUBBLES, Q_FETCH_BUBBLES, Q_SLOTS_ISSUED },
	.whole_cores = true,
	.solve = solve_bubbles,
};

static void solve_zen(struct topdown_sums *t, int width)
{
	const double *n = t->count;

	t->slots = width * n[Q_CYCLES];
	t->share[M_RETIRING] = n[Q_ZEN_RETIRED] / t->slots;
	t->share[M_BAD_SPECULATION] = (n[Q_ZEN_DISPATCHED] - n[Q_ZEN_RETIRED]) / t->slots;
	t->share[M_FRONTEND_BOUND] = n[Q_ZEN_FRONTEND] / t->slots;
	t->share[M_BACKEND_BOUND] = n[Q_ZEN_BACKEND] / t->slots;
	t->share[M_SMT_CONTENTION] = n[Q_ZEN_SMT] / t->slots;
}

static void solve_zen4(struct topdown_sums *t)
{
	solve_zen(t, 6);
}

static void solve_zen5(struct topdown_sums *t)
{
	solve_zen(t, 8);
}

#define ZEN(formula) {										\
	.needs = { Q_CYCLES, Q_ZEN_RETIRED, Q_ZEN_DISPATCHED, Q_ZEN_FRONTEND, Q_ZEN_BACKEND,	\
		   Q_ZEN_SMT },									\
	.beside = { Q_ZEN_RETIRED, Q_ZEN_DISPATCHED, Q_ZEN_FRONTEND, Q_ZEN_BACKEND, Q_ZEN_SMT },\
	.solve = (formula),									\
}

const struct level1 level1_zen4 = ZEN(solve_zen4);
const struct level1 level1_zen5 = ZEN(solve_zen5);

static void split_speculation(struct topdown_sums *t)
{
	const double *n = t->count;

	t->share[M_BRANCH_MISPREDICT] = t->share[M_BAD_SPECULATION] * n[Q_MISPREDICTS] /
					(n[Q_MISPREDICTS] + n[Q_MACHINE_CLEARS]);
}

/* Before Broadwell, a count of stalled cycles can pass the count of cycles. */
static double stalls(const struct topdown_sums *t, enum quantity quantity, bool capped)
{
	return capped && t->count[quantity] > t->count[Q_CYCLES] ? t->count[Q_CYCLES] :
								   t->count[quantity];
}

/* @threads: how many threads each counted the whole core's executed micro-operations. */
static void split_by_execution(struct topdown_sums *t, bool capped, int threads)
{
	const double *n = t->count;
	double ipc = n[Q_INSTRUCTIONS] / n[Q_CYCLES];
	double latency = WIDTH * stalls(t, Q_NOTHING_DELIVERED, capped) / t->slots;
	double few_executed = n[Q_EXECUTED_GE_1] - n[ipc > 1.8 ? Q_EXECUTED_GE_3 : Q_EXECUTED_GE_2];
	double memory = stalls(t, Q_STALLS_MEMORY, capped) + n[Q_STALLS_STORES];
	double backend = stalls(t, Q_STALLS_TOTAL, capped) + few_executed / threads -
			 (latency > 0.1 ? n[Q_RS_EMPTY] : 0) + n[Q_STALLS_STORES];

	t->share[M_HEAVY_OPERATIONS] = t->share[M_RETIRING] * n[Q_MICROCODE_UOPS] /
				       n[Q_SLOTS_ISSUED];
	split_speculation(t);
	t->share[M_FETCH_LATENCY] = latency;
	t->share[M_MEMORY_BOUND] = isnan(ipc + latency) ? NAN :
				   t->share[M_BACKEND_BOUND] * memory / backend;
}

static void split_sandybridge(struct topdown_sums *t)
{
	split_by_execution(t, true, 1);
}

/* With SMT off, the kernel tree's formula has lost its numerator to a misplaced parenthesis. */
static void split_haswell(struct topdown_sums *t)
{
	split_by_execution(t, true, t->smt ? 2 : 1);
}

static void split_broadwell(struct topdown_sums *t)
{
	split_by_execution(t, false, 1);
}

#define BY_EXECUTION(formula) {								\
	.needs = { Q_CYCLES, Q_INSTRUCTIONS, Q_MICROCODE_UOPS, Q_MISPREDICTS,		\
		   Q_MACHINE_CLEARS, Q_NOTHING_DELIVERED, Q_STALLS_MEMORY,		\
		   Q_STALLS_STORES, Q_STALLS_TOTAL, Q_EXECUTED_GE_1, Q_EXECUTED_GE_2,	\
		   Q_EXECUTED_GE_3, Q_RS_EMPTY },					\
	.beside = { Q_MICROCODE_UOPS, Q_MISPREDICTS, Q_NOTHING_DELIVERED, Q_STALLS_MEMORY }, \
	.solve = (formula),								\
}

const struct level2 level2_sandybridge = BY_EXECUTION(split_sandybridge);
const struct level2 level2_haswell = BY_EXECUTION(split_haswell);
const struct level2 level2_broadwell = BY_EXECUTION(split_broadwell);

static void split_skylake(struct topdown_sums *t)
{
	const double *n = t->count;
	double few_ports = n[Q_ONE_PORT] + t->share[M_RETIRING] * n[Q_TWO_PORTS];
	double memory = n[Q_STALLS_MEMORY] + n[Q_STALLS_STORES];
	double backend = n[Q_STALLS_TOTAL] + few_ports + n[Q_STALLS_STORES];

	t->share[M_HEAVY_OPERATIONS] = (n[Q_SLOTS_RETIRED] + n[Q_MACRO_FUSED] - n[Q_INSTRUCTIONS]) /
				       t->slots;
	split_speculation(t);
	t->share[M_FETCH_LATENCY] = WIDTH * n[Q_NOTHING_DELIVERED] / t->slots;
	t->share[M_MEMORY_BOUND] = t->share[M_BACKEND_BOUND] * memory / backend;
}

const struct level2 level2_skylake = {
	.needs = { Q_INSTRUCTIONS, Q_MACRO_FUSED, Q_MISPREDICTS, Q_MACHINE_CLEARS,
		   Q_NOTHING_DELIVERED, Q_STALLS_MEMORY, Q_STALLS_STORES, Q_STALLS_TOTAL,
		   Q_ONE_PORT, Q_TWO_PORTS },
	.beside = { Q_MACRO_FUSED, Q_MISPREDICTS, Q_NOTHING_DELIVERED, Q_STALLS_MEMORY },
	.solve = split_skylake,
};
