// SPDX-License-Identifier: GPL-2.0
/* The check of instructions and branches, on loops that have a known number of each. */
#include <sys/resource.h>

#include "verify/load.h"
#include "verify/loops.h"
#include "verify/probe.h"

/* A few milliseconds, so that on a busy CPU a loop may still fit into one time slice. */
#define INSTRUCTIONS	16000000
/* In percent. Silicon adds about one count for each interrupt, which is far less. */
#define TOLERANCE	1
#define TRIES		3
#define BUSY_TRIES	10	/* while others have spoilt every one */
/* The module has us sleep while it reads. A task that takes the CPU then keeps it for longer. */
#define MAX_ABSENCE	0.2

enum { EXPECTED, COUNTED, ERROR };

static const char * const events[] = { "instructions", "branches" };
#define NR_EVENTS	((int)ARRAY_SIZE(events))

static const struct known_loop {
	enum load_kind kind;
	int per_round[NR_EVENTS];
} known_loops[] = {
	{ LOAD_STRAIGHT, { STRAIGHT_INSTRUCTIONS, STRAIGHT_BRANCHES } },
	{ LOAD_BRANCHY, { BRANCHY_INSTRUCTIONS, BRANCHY_BRANCHES } },
};

static long preemptions(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_THREAD, &usage) ? 0 : usage.ru_nivcsw;
}

/* Sets @shared if the count may hold the work of others. */
static int count_rounds(struct probe *probe, struct load *load, u64 rounds, bool *shared)
{
	struct contention since = contention_begin(probe->cpu);
	long before;

	if (probe_start(probe))
		return -1;
	before = preemptions();
	load_run_rounds(load, rounds);
	*shared = preemptions() != before;
	if (probe_stop(probe))
		return -1;
	*shared = (*shared || contention_on_cpu(&since) > MAX_ABSENCE) && !probe->own_thread;
	return 0;
}

/* What starting, one round and stopping count. Others can only add to that, so the least holds. */
static int count_empty(struct probe *probe, struct load *load, double *least)
{
	bool shared;

	for (int i = 0; i < NR_EVENTS; i++)
		least[i] = NAN;
	for (int try = 0; try < TRIES; try++) {
		if (count_rounds(probe, load, 1, &shared))
			return -1;
		for (int i = 0; i < NR_EVENTS; i++)
			least[i] = fmin(least[i], probe_count(probe, events[i]));
	}
	for (int i = 0; i < NR_EVENTS; i++)
		least[i] = isnan(least[i]) ? 0 : least[i];
	return 0;
}

/* A try that is right settles it. One that others cannot have spoilt says more than one they may. */
static void take_try(struct finding *finding, double counted, bool shared, bool estimated)
{
	double expected = finding->values[EXPECTED], error = 100 * (counted - expected) / expected;
	enum grade grade = fabs(error) <= TOLERANCE ? GRADE_OK :
			   estimated || (shared && error > 0) ? GRADE_TOO_BUSY : GRADE_WRONG;

	if (finding->grade == GRADE_NOT_CHECKED || finding->grade == GRADE_OK ||
	    (finding->grade == GRADE_WRONG && grade == GRADE_TOO_BUSY))
		return;
	finding->values[COUNTED] = counted;
	finding->values[ERROR] = error;
	finding->grade = grade;
}

static bool try_again(const struct finding *rows, int tries)
{
	for (int i = 0; i < NR_EVENTS; i++)
		if (rows[i].grade > GRADE_OK &&
		    tries < (rows[i].grade == GRADE_TOO_BUSY ? BUSY_TRIES : TRIES))
			return true;
	return false;
}

static void try_loop(struct probe *probe, struct load *load, u64 rounds, struct finding *rows)
{
	double empty[NR_EVENTS];
	bool shared;

	if (count_empty(probe, load, empty))
		return;
	for (int tries = 0; try_again(rows, tries); tries++) {
		if (count_rounds(probe, load, 1 + rounds, &shared))
			return;
		for (int i = 0; i < NR_EVENTS; i++)
			take_try(&rows[i], probe_count(probe, events[i]) - empty[i], shared,
				 probe_was_multiplexed(probe) || probe_is_unsound(probe));
	}
}

static void count_loop(struct probe *probe, const struct known_loop *loop, struct findings *findings)
{
	u64 rounds = INSTRUCTIONS / loop->per_round[0];
	struct load load;

	load_init(&load, loop->kind);
	for (int i = 0; i < NR_EVENTS; i++) {
		struct finding *row = findings_add(findings, probe_origin(probe), load.title,
						   events[i]);

		row->values[EXPECTED] = (double)(rounds * loop->per_round[i]);
		if (probe_has(probe, events[i], &row->why))
			row->grade = GRADE_NOT_COUNTED;
	}
	try_loop(probe, &load, rounds, findings->list + findings->nr - NR_EVENTS);
	load_free(&load);
}

static void count_loops(const struct test_cpu *cpu, bool own_thread, struct findings *findings)
{
	struct probe probe = {
		.cpu = cpu, .events = "instructions,branches", .own_thread = own_thread,
	};
	struct reason why;

	if (probe_open(&probe, &why)) {
		findings_add(findings, probe_origin(&probe), NULL, NULL)->why = why;
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(known_loops); i++)
		count_loop(&probe, &known_loops[i], findings);
	probe_close(&probe);
}

/* Many runs count whole CPUs. A thread's count takes less privilege, and no other work gets in. */
static void check_counts(const struct test_cpu *cpu, struct findings *findings)
{
	count_loops(cpu, false, findings);
	if (cpu->id >= 0)
		count_loops(cpu, true, findings);
}

const struct check counts_check = {
	.key = "counts",
	.title = "Counts",
	.caption = "Counts in user mode",
	.columns = {
		[EXPECTED] = { "expected", .forms = { FORM("expected", 0, 0) } },
		[COUNTED] = { "counted", .forms = { FORM("counted", 0, 0) } },
		[ERROR] = { "error_percent", .forms = { FORM("error", 0, 2) } },
	},
	.reasons = {
		[GRADE_OK] = "the counts match the loops",
		[GRADE_WRONG] = "the counts do not match the loops",
	},
	.run_on = check_counts,
};
