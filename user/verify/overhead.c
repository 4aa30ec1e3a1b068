// SPDX-License-Identifier: GPL-2.0
/* The cost of each source, and of perf stat, for the same job. No figure of it passes or fails. */
#include <math.h>

#include "util/path.h"
#include "pmu/pmu.h"
#include "verify/check.h"
#include "verify/cost.h"

#define INTERVAL_MS	"10"
#define INTERVALS	100
#define SOFTWARE_EVENTS	"cpu-clock,context-switches,page-faults"

enum { START, OWN, WORKERS, PEAK };

static const struct tool {
	const char *name;
	const char *program;
	const char *source;
} tools[] = {
	{ "pstat-read, module", "/proc/self/exe", "module" },
	{ "pstat-read, direct", "/proc/self/exe", "direct" },
	{ "perf stat", "perf", NULL },
};

static bool has_core_pmu(void)
{
	struct plan plan;
	bool found;

	plan_init(&plan);
	pmu_find_cores(&plan.machine.cores);
	found = plan.machine.cores.nr;
	plan_free(&plan);
	return found;
}

static void measure(const struct tool *tool, const char *events, struct finding *finding)
{
	/* With --log-fd, perf buffers its output as pstat-read does. */
	const char * const argv[] = {
		tool->program, "stat", "-a", "-x,", "-I", INTERVAL_MS, "--log-fd", "1", "-e", events,
		tool->source ? "--source" : NULL, tool->source, NULL
	};
	struct cost cost;

	if (!path_is_program(tool->program)) {
		reason_set(&finding->why, "%s is not installed", tool->program);
		return;
	}
	if (cost_measure(&cost, argv, INTERVALS, &finding->why))
		return;
	finding->grade = GRADE_MEASURED;
	finding->figures[START] = cost.start / 1e6;
	finding->figures[OWN] = cost.own / 1e3;
	finding->figures[WORKERS] = cost.workers / 1e3;
	finding->figures[PEAK] = cost.peak_kib;
}

static double interval_cost(const struct finding *finding)
{
	return finding->figures[OWN] + finding->figures[WORKERS];
}

/* For the source that a run would take. */
static void conclude(struct findings *findings)
{
	const struct finding *module = &findings->list[0], *direct = module + 1, *perf = module + 2;
	const struct finding *ours = module->grade == GRADE_MEASURED ? module : direct;
	double ratio = interval_cost(ours) / interval_cost(perf);

	if (ours->grade != GRADE_MEASURED) {
		findings_conclude(findings, RESULT_NOT_CHECKED, ours->why.text);
		return;
	}
	findings->result = RESULT_MEASURED;
	if (isfinite(ratio))
		reason_set(&findings->why, "an interval takes %.2f times perf's CPU time%s", ratio,
			   ours == module ? ", besides the module's interrupts" : "");
	else if (perf->grade == GRADE_MEASURED)
		reason_set(&findings->why, "the kernel's threads are hidden, so their part is unknown");
	else
		reason_set(&findings->why, "there is no figure of perf to compare with");
}

static void check_overhead(const struct setting *setting __attribute__((unused)),
			   struct findings *findings)
{
	const char *events = has_core_pmu() ? "cycles,instructions," SOFTWARE_EVENTS : SOFTWARE_EVENTS;

	for (size_t i = 0; i < ARRAY_SIZE(tools); i++) {
		struct origin origin = { .cpu = -1, .source = tools[i].source };

		measure(&tools[i], events, findings_add(findings, origin, NULL, tools[i].name));
	}
	conclude(findings);
}

const struct check overhead_check = {
	.key = "overhead",
	.title = "Overhead",
	.caption = "CPU time at -a -I " INTERVAL_MS,
	.headings = (const struct heading[]){
		[START] = { "start_ms", "start ms", 8, 1, false },
		[OWN] = { "interval_us", "us/interval", 12, 1, false },
		[WORKERS] = { "kernel_threads_us", "+ kthreads", 11, 1, false },
		[PEAK] = { "peak_kib", "peak KiB", 9, 0, false },
		{}
	},
	.run = check_overhead,
};
