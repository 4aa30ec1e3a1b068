// SPDX-License-Identifier: GPL-2.0
/* The check of instructions and branches, on loops that have a known number of each. */
#include <sys/resource.h>

#include "verify/check.h"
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

struct counting {
	const struct known_loop *loop;
	struct probe probe;
	struct load load;
	struct findings *findings;
	bool opened;
	struct reason why;	/* it did not */
};

static long preemptions(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_THREAD, &usage) ? 0 : usage.ru_nivcsw;
}

/* Sets @shared if the count may hold the work of others. */
static int count_rounds(struct counting *counting, u64 rounds, bool *shared)
{
	struct company company;
	long before;

	company_begin(&company, counting->probe.site);
	if (probe_start(&counting->probe))
		return -1;
	before = preemptions();
	load_run_rounds(&counting->load, rounds);
	*shared = preemptions() != before;
	if (probe_stop(&counting->probe))
		return -1;
	*shared = (*shared || company_on_cpu(&company) > MAX_ABSENCE) && !counting->probe.own_thread;
	return 0;
}

/* What starting, one round and stopping count. Others can only add to that, so the least holds. */
static int count_empty(struct counting *counting, double *least)
{
	bool shared;

	for (int i = 0; i < NR_EVENTS; i++)
		least[i] = NAN;
	for (int try = 0; try < TRIES; try++) {
		if (count_rounds(counting, 1, &shared))
			return -1;
		for (int i = 0; i < NR_EVENTS; i++)
			least[i] = fmin(least[i], probe_count(&counting->probe, events[i]));
	}
	for (int i = 0; i < NR_EVENTS; i++)
		least[i] = isnan(least[i]) ? 0 : least[i];
	return 0;
}

/* A try that is right settles it. One that others cannot have spoilt says more than one they may. */
static void take_try(struct finding *finding, double counted, bool shared, bool estimated)
{
	double expected = finding->figures[EXPECTED], error = 100 * (counted - expected) / expected;
	enum grade grade = fabs(error) <= TOLERANCE ? GRADE_OK :
			   estimated || (shared && error > 0) ? GRADE_TOO_BUSY : GRADE_WRONG;

	if (finding->grade == GRADE_NOT_CHECKED || finding->grade == GRADE_OK ||
	    (finding->grade == GRADE_WRONG && grade == GRADE_TOO_BUSY))
		return;
	finding->figures[COUNTED] = counted;
	finding->figures[ERROR] = error;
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

static void try_loop(struct counting *counting, u64 rounds, struct finding *rows)
{
	const struct probe *probe = &counting->probe;
	double empty[NR_EVENTS];
	bool shared;

	if (count_empty(counting, empty))
		return;
	for (int tries = 0; try_again(rows, tries); tries++) {
		if (count_rounds(counting, 1 + rounds, &shared))
			return;
		for (int i = 0; i < NR_EVENTS; i++)
			take_try(&rows[i], probe_count(probe, events[i]) - empty[i], shared,
				 probe_took_turns(probe) || probe_is_unsound(probe));
	}
}

static void count_loop(void *arg)
{
	struct counting *counting = arg;
	const struct known_loop *loop = counting->loop;
	struct findings *findings = counting->findings;
	u64 rounds = INSTRUCTIONS / loop->per_round[0];

	counting->opened = !probe_open(&counting->probe, &counting->why);
	if (!counting->opened)
		return;
	for (int i = 0; i < NR_EVENTS; i++) {
		struct finding *finding = findings_add(findings, probe_origin(&counting->probe),
						       load_names[loop->kind].title, events[i]);

		finding->figures[EXPECTED] = (double)(rounds * loop->per_round[i]);
		if (probe_has(&counting->probe, events[i], &finding->why))
			finding->grade = GRADE_NOT_COUNTED;
	}
	load_init(&counting->load, loop->kind);
	try_loop(counting, rounds, findings->list + findings->nr - NR_EVENTS);
	load_free(&counting->load);
	probe_close(&counting->probe);
}

static void count_loops(const struct site *site, bool own_thread, struct findings *findings)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_loops); i++) {
		struct counting counting = {
			.loop = &known_loops[i],
			.probe = { .site = site, .events = "instructions,branches", .own_thread = own_thread },
			.findings = findings,
		};

		if (site_run(site, load_names[counting.loop->kind].thread, count_loop, &counting,
			     &counting.why) || !counting.opened) {
			findings_add(findings, probe_origin(&counting.probe), NULL, NULL)->why = counting.why;
			return;
		}
	}
}

/* Most runs count whole CPUs. A thread's count takes less privilege, and no other work gets in. */
static void check_counts(const struct setting *setting, struct findings *findings)
{
	for (int i = 0; i < setting->sites.nr; i++) {
		const struct site *site = &setting->sites.list[i];

		count_loops(site, false, findings);
		if (site->cpu >= 0)
			count_loops(site, true, findings);
	}
	findings_sum_up(findings, "the counts match the loops", "the counts do not match the loops");
}

const struct check counts_check = {
	.key = "counts",
	.title = "Counts",
	.caption = "Counts in user mode",
	.headings = (const struct heading[]){
		[EXPECTED] = { "expected", "expected", 11, 0, false },
		[COUNTED] = { "counted", "counted", 11, 0, false },
		[ERROR] = { "error_percent", "error", 9, 2, true },
		{}
	},
	.on_cores = true,
	.run = check_counts,
};
