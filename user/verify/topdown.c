// SPDX-License-Identifier: GPL-2.0
/* The check of topdown, on work whose bottleneck is known. */
#include "source/perf/attr.h"
#include "verify/check.h"
#include "verify/load.h"
#include "verify/probe.h"

/* Fifty of the kernel's usual turns, where the events outnumber the counters. */
#define DURATION	(200 * NSEC_PER_MSEC)
/* Points by which taking turns may move a share below 0, or the sum from 100. */
#define SLACK		10
/* Others that ran for more of the time than this may have changed the shares. */
#define MAX_COMPANY	0.1

/* Documentation/verifying.rst derives these. */
static const struct bottleneck {
	enum load_kind kind;
	enum share_id share;
	double least;		/* percent */
	double frontend;	/* how many times that share Frontend Bound may be */
} bottlenecks[] = {
	{ LOAD_CHASE, SHARE_BACKEND, 60, 1 },
	{ LOAD_MISPREDICT, SHARE_BAD_SPECULATION, 25, 1.5 },
};

struct diagnosis {
	const struct bottleneck *bottleneck;
	struct probe probe;
	struct findings *findings;
	bool opened;
	struct reason why;	/* it did not */
};

static bool is_found(const struct bottleneck *bottleneck, const double *shares, double sum)
{
	double share = shares[bottleneck->share];

	for (int id = 0; id < NR_SHARES; id++)
		if (shares[id] < -SLACK ||
		    shares[id] > share * (id == SHARE_FRONTEND ? bottleneck->frontend : 1))
			return false;
	return share >= bottleneck->least && fabs(sum - 100) <= SLACK;
}

static enum grade measure(struct diagnosis *diagnosis, struct load *load, double *shares)
{
	struct probe *probe = &diagnosis->probe;
	const struct event *filtered;
	struct company company;
	bool shared;

	company_begin(&company, probe->site);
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
	shared = (!probe->own_thread && company_on_cpu(&company) > MAX_COMPANY) ||
		 company_on_siblings(&company) > MAX_COMPANY;

	if (is_found(diagnosis->bottleneck, shares, probe_shares(probe, shares)))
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

static void diagnose(void *arg)
{
	struct diagnosis *diagnosis = arg;
	const struct bottleneck *bottleneck = diagnosis->bottleneck;
	struct finding *finding;
	struct load load;

	diagnosis->opened = !open_probe(&diagnosis->probe, &diagnosis->why);
	if (!diagnosis->opened)
		return;
	finding = findings_add(diagnosis->findings, probe_origin(&diagnosis->probe),
			       load_names[bottleneck->kind].title,
			       share_wordings[bottleneck->share].title);
	load_init(&load, bottleneck->kind);
	finding->grade = measure(diagnosis, &load, finding->figures);
	load_free(&load);
	probe_close(&diagnosis->probe);
}

static void check_site(const struct site *site, struct findings *findings)
{
	for (size_t i = 0; i < ARRAY_SIZE(bottlenecks); i++) {
		struct diagnosis diagnosis = {
			.bottleneck = &bottlenecks[i],
			.probe.site = site,
			.findings = findings,
		};

		if (site_run(site, load_names[bottlenecks[i].kind].thread, diagnose, &diagnosis,
			     &diagnosis.why) || !diagnosis.opened) {
			findings_add(findings, site_origin(site), NULL, NULL)->why = diagnosis.why;
			return;
		}
	}
}

static void check_topdown(const struct setting *setting, struct findings *findings)
{
	for (int i = 0; i < setting->sites.nr; i++)
		check_site(&setting->sites.list[i], findings);
	findings_sum_up(findings, "topdown finds the known bottlenecks",
			"the shares do not fit the known bottlenecks");
}

const struct check topdown_check = {
	.key = "topdown",
	.title = "Topdown",
	.caption = "Topdown in user mode",
	.headings = (const struct heading[]){
		[SHARE_RETIRING] = { "retiring", "Ret%", 9, 1, false },
		[SHARE_BAD_SPECULATION] = { "bad_speculation", "Bad%", 7, 1, false },
		[SHARE_FRONTEND] = { "frontend_bound", "FE%", 7, 1, false },
		[SHARE_BACKEND] = { "backend_bound", "BE%", 7, 1, false },
		{}
	},
	.on_cores = true,
	.run = check_topdown,
};
