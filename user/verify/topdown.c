// SPDX-License-Identifier: GPL-2.0
/* The check of topdown, on work whose bottleneck is known. */
#include "source/perf/attr.h"
#include "verify/load.h"
#include "verify/probe.h"

/* Fifty of the kernel's usual rotations, where the events outnumber the counters. */
#define DURATION	(200 * NSEC_PER_MSEC)
/* Points by which multiplexing may move a node below 0, or the sum from 100. */
#define SLACK		10

/* Documentation/verifying.rst derives these. */
static const struct bottleneck {
	enum load_kind kind;
	enum level1 node;
	double least;		/* percent */
	double frontend;	/* how many times that node Frontend Bound may be */
} bottlenecks[] = {
	{ LOAD_CHASE, BACKEND_BOUND, 60, 1 },
	{ LOAD_MISPREDICT, BAD_SPECULATION, 25, 1.5 },
};

static bool is_found(const struct bottleneck *bottleneck, const double *percents, double sum)
{
	double percent = percents[bottleneck->node];

	for (int node = 0; node < NR_LEVEL1; node++)
		if (percents[node] < -SLACK ||
		    percents[node] > percent * (node == FRONTEND_BOUND ? bottleneck->frontend : 1))
			return false;
	return percent >= bottleneck->least && fabs(sum - 100) <= SLACK;
}

static enum grade measure(struct probe *probe, struct load *load,
			  const struct bottleneck *bottleneck, double *percents)
{
	struct contention since = contention_begin(probe->cpu);
	const struct event *filtered;
	bool shared;

	if (probe_start(probe))
		return GRADE_NOT_COUNTED;
	load_run_for(load, DURATION);
	if (probe_stop(probe))
		return GRADE_NOT_COUNTED;
	filtered = probe_filtered_event(probe);
	if (filtered) {
		note("%s counted 0, as when the hypervisor filters an event", filtered->name);
		return GRADE_NOT_COUNTED;
	}
	shared = (!probe->own_thread && contention_on_cpu(&since) > MAX_CONTENTION) ||
		 contention_on_siblings(&since) > MAX_CONTENTION;

	if (is_found(bottleneck, percents, probe_topdown(probe, percents)))
		return GRADE_OK;
	return shared || probe_is_unsound(probe) ? GRADE_TOO_BUSY : GRADE_WRONG;
}

/* Whoever may not count the CPU may still be allowed to follow their own thread. */
static int open_probe(struct probe *probe, struct reason *why)
{
	int err = probe_open(probe, why);
	struct reason unused;

	if (!attr_is_denied(err))
		return err;
	probe->own_thread = true;
	probe->own_thread = !probe_open(probe, &unused);
	return probe->own_thread ? 0 : err;
}

static void check_topdown(const struct test_cpu *cpu, struct findings *findings)
{
	struct probe probe = { .cpu = cpu };
	struct reason why;

	if (open_probe(&probe, &why)) {
		findings_add(findings, probe_origin(&probe), NULL, NULL)->why = why;
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(bottlenecks); i++) {
		struct finding *row;
		struct load load;

		load_init(&load, bottlenecks[i].kind);
		row = findings_add(findings, probe_origin(&probe), load.title,
				   level1_names[bottlenecks[i].node].title);
		row->grade = measure(&probe, &load, &bottlenecks[i], row->values);
		load_free(&load);
	}
	probe_close(&probe);
}

const struct check topdown_check = {
	.key = "topdown",
	.title = "Topdown",
	.caption = "Topdown in user mode",
	.columns = {
		[RETIRING] = { "retiring", .forms = { FORM("Ret%", 0, 1) } },
		[BAD_SPECULATION] = { "bad_speculation", .forms = { FORM("Bad%", 0, 1) } },
		[FRONTEND_BOUND] = { "frontend_bound", .forms = { FORM("FE%", 0, 1) } },
		[BACKEND_BOUND] = { "backend_bound", .forms = { FORM("BE%", 0, 1) } },
	},
	.reasons = {
		[GRADE_OK] = "topdown finds the known bottlenecks",
		[GRADE_WRONG] = "the shares do not fit the known bottlenecks",
	},
	.run_on = check_topdown,
};
