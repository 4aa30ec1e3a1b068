// SPDX-License-Identifier: GPL-2.0
/*
 * The check of the module against the direct source. Both count the same CPU at the same time, so
 * they must agree whatever else runs there, and also on cycles, which no two runs have alike.
 */
#include "verify/load.h"
#include "verify/probe.h"

#define COUNT_DURATION		(50 * NSEC_PER_MSEC)
#define TOPDOWN_DURATION	(200 * NSEC_PER_MSEC)
/* In percent. The two are started and stopped some tens of microseconds apart. */
#define COUNT_TOLERANCE		1
/* In points. Two sets of topdown's events do not fit at once, so each sees other moments. */
#define TOPDOWN_TOLERANCE	5
#define MAX_TRIES		3

/* The first two also number the probes. */
enum { MODULE, DIRECT, APART };

/* The module's time encloses the other's, as it takes longer to start and to stop. */
static int count_together(struct probe *probes, struct load *load, u64 ns)
{
	if (probe_start(&probes[MODULE]) || probe_start(&probes[DIRECT]))
		return -1;
	load_run_for(load, ns);
	return probe_stop(&probes[DIRECT]) ?: probe_stop(&probes[MODULE]);
}

static enum grade grade_gap(double gap, double tolerance, bool excused)
{
	return fabs(gap) <= tolerance ? GRADE_OK : excused ? GRADE_TOO_BUSY : GRADE_DIFFERS;
}

/* Returns whether another try might tell more. */
static bool compare_counts(struct probe *probes, struct load *load, struct finding *finding)
{
	const struct probe *module = &probes[MODULE], *direct = &probes[DIRECT];
	double *values = finding->values, overhang;

	if (count_together(probes, load, COUNT_DURATION))
		return false;
	values[MODULE] = probe_count(module, probes->events);
	values[DIRECT] = probe_count(direct, probes->events);
	if (values[MODULE] == 0 && values[DIRECT] == 0) {
		finding->grade = GRADE_NOT_CHECKED;
		return refuse(&finding->why, false, "neither source counted any %s", probes->events);
	}
	values[APART] = 100 * (values[MODULE] / values[DIRECT] - 1);
	/* If we lost the CPU between the two starts or stops, only the module counted that time. */
	overhang = 100 * ((double)module->counted.duration / (double)direct->counted.duration - 1);
	finding->grade = grade_gap(values[APART], COUNT_TOLERANCE,
				   probe_was_multiplexed(module) || probe_was_multiplexed(direct) ||
				   (values[APART] > 0 && overhang > COUNT_TOLERANCE / 2.0));
	return finding->grade != GRADE_OK;
}

static bool compare_topdown(struct probe *probes, struct load *load, struct finding *rows)
{
	struct contention since = contention_begin(probes->cpu);
	double module[NR_LEVEL1], direct[NR_LEVEL1];
	bool excused, again = false;

	if (count_together(probes, load, TOPDOWN_DURATION))
		return false;
	excused = fmax(contention_on_cpu(&since), contention_on_siblings(&since)) > MAX_CONTENTION ||
		  probe_is_unsound(&probes[MODULE]) || probe_is_unsound(&probes[DIRECT]);
	probe_topdown(&probes[MODULE], module);
	probe_topdown(&probes[DIRECT], direct);
	for (int node = 0; node < NR_LEVEL1; node++) {
		struct finding *row = &rows[node];

		row->values[MODULE] = module[node];
		row->values[DIRECT] = direct[node];
		row->values[APART] = module[node] - direct[node];
		row->decimals = 1;
		row->grade = grade_gap(row->values[APART], TOPDOWN_TOLERANCE, excused);
		if (isnan(module[node]) && isnan(direct[node]))
			row->grade = refuse(&row->why, GRADE_NOT_CHECKED,
					    "neither source counted any slots");
		again |= row->grade > GRADE_OK;
	}
	return again;
}

static void compare(struct probe *probes, struct findings *findings)
{
	const char *event = probes->events;
	int first = findings->nr;
	struct load load;

	load_init(&load, event ? LOAD_BRANCHY : LOAD_MISPREDICT);
	for (int node = 0; node < (event ? 1 : NR_LEVEL1); node++)
		findings_add(findings, (struct origin){ .cpu = probes->cpu }, load.title,
			     event ?: level1_names[node].title)->grade = GRADE_NOT_COUNTED;
	for (int try = 0; try < MAX_TRIES; try++)
		if (!(event ? compare_counts : compare_topdown)(probes, &load, &findings->list[first]))
			break;
	load_free(&load);
}

static void check_event(const struct test_cpu *cpu, const char *event, struct findings *findings)
{
	struct probe probes[] = {
		[MODULE] = { .cpu = cpu, .events = event, .request.choice = SOURCE_MODULE },
		[DIRECT] = { .cpu = cpu, .events = event, .request.choice = SOURCE_DIRECT },
	};
	struct reason why;
	bool usable = true;
	size_t opened;

	for (opened = 0; usable && opened < ARRAY_SIZE(probes); opened++) {
		if (probe_open(&probes[opened], &why))
			break;
		usable = !event || probe_has(&probes[opened], event, &why);
	}
	if (usable && opened == ARRAY_SIZE(probes))
		compare(probes, findings);
	else
		findings_add(findings, (struct origin){ .cpu = cpu }, NULL,
			     event ?: "topdown")->why = why;
	while (opened--)
		probe_close(&probes[opened]);
}

/* One event at a time, so that both copies get a counter even beside the NMI watchdog. */
static void check_sources(const struct test_cpu *cpu, struct findings *findings)
{
	check_event(cpu, "instructions", findings);
	check_event(cpu, "branches", findings);
	check_event(cpu, "cycles", findings);
	check_event(cpu, NULL, findings);
}

const struct check sources_check = {
	.key = "sources",
	.title = "Sources",
	.caption = "Both sources at once",
	.columns = {
		[MODULE] = { "module", .forms = { FORM("module", 0, OWN_DECIMALS) } },
		[DIRECT] = { "direct", .forms = { FORM("direct", 0, OWN_DECIMALS) } },
		[APART] = { "apart_percent", .forms = { FORM("apart", 0, 2) } },
	},
	.reasons = {
		[GRADE_OK] = "the module and the direct source agree",
		[GRADE_DIFFERS] = "the module and the direct source disagree",
	},
	.run_on = check_sources,
};
