// SPDX-License-Identifier: GPL-2.0
/*
 * The check of the module against the direct source. Both count the same CPU at the same time, so
 * they must agree whatever else runs there, and also on cycles, which no two runs have alike.
 */
#include "verify/check.h"
#include "verify/load.h"
#include "verify/probe.h"

#define COUNT_DURATION	(50 * NSEC_PER_MSEC)
#define SHARE_DURATION	(200 * NSEC_PER_MSEC)
/* In percent. The two are started and stopped some tens of microseconds apart. */
#define COUNT_TOLERANCE	1
/* In points. Two sets of topdown's events do not fit at once, so each sees other moments. */
#define SHARE_TOLERANCE	5
#define MAX_COMPANY	0.1
#define MAX_TRIES	3

/* The first two also number the probes. */
enum { MODULE, DIRECT, APART };

/* One at a time, so that both copies get a counter even beside the NMI watchdog. NULL is topdown. */
static const char * const subjects[] = { "instructions", "branches", "cycles", NULL };

struct duet {
	const struct site *site;
	const char *event;
	struct probe probes[2];
	struct load load;
	struct findings *findings;
	bool opened;
	struct reason why;	/* it did not */
};

static enum load_kind load_for(const char *event)
{
	return event ? LOAD_BRANCHY : LOAD_MISPREDICT;
}

/* The module's time encloses the other's, as it takes longer to start and to stop. */
static int count_together(struct duet *duet, u64 ns)
{
	if (probe_start(&duet->probes[MODULE]) || probe_start(&duet->probes[DIRECT]))
		return -1;
	load_run_for(&duet->load, ns);
	return probe_stop(&duet->probes[DIRECT]) ?: probe_stop(&duet->probes[MODULE]);
}

static enum grade grade_gap(double gap, double tolerance, bool excused)
{
	return fabs(gap) <= tolerance ? GRADE_OK : excused ? GRADE_TOO_BUSY : GRADE_DIFFERS;
}

/* Returns whether another try might tell more. */
static bool compare_counts(struct duet *duet, struct finding *finding)
{
	const struct probe *module = &duet->probes[MODULE], *direct = &duet->probes[DIRECT];
	double *figures = finding->figures, overhang;

	if (count_together(duet, COUNT_DURATION))
		return false;
	figures[MODULE] = probe_count(module, duet->event);
	figures[DIRECT] = probe_count(direct, duet->event);
	if (figures[MODULE] == 0 && figures[DIRECT] == 0) {
		finding->grade = GRADE_NOT_CHECKED;
		return refuse(&finding->why, false, "neither source counted any %s", duet->event);
	}
	figures[APART] = 100 * (figures[MODULE] / figures[DIRECT] - 1);
	/* If we lost the CPU between the two starts or stops, only the module counted that time. */
	overhang = 100 * ((double)module->counted.duration / (double)direct->counted.duration - 1);
	finding->grade = grade_gap(figures[APART], COUNT_TOLERANCE,
				   probe_took_turns(module) || probe_took_turns(direct) ||
				   (figures[APART] > 0 && overhang > COUNT_TOLERANCE / 2.0));
	return finding->grade != GRADE_OK;
}

static bool compare_shares(struct duet *duet, struct finding *rows)
{
	const struct probe *module = &duet->probes[MODULE], *direct = &duet->probes[DIRECT];
	double shares[2][NR_SHARES];
	struct company company;
	bool excused, again = false;

	company_begin(&company, duet->site);
	if (count_together(duet, SHARE_DURATION))
		return false;
	excused = company_on_cpu(&company) > MAX_COMPANY || company_on_siblings(&company) > MAX_COMPANY ||
		  probe_is_unsound(module) || probe_is_unsound(direct);
	probe_shares(module, shares[MODULE]);
	probe_shares(direct, shares[DIRECT]);
	for (int id = 0; id < NR_SHARES; id++) {
		double *figures = rows[id].figures;

		figures[MODULE] = shares[MODULE][id];
		figures[DIRECT] = shares[DIRECT][id];
		figures[APART] = figures[MODULE] - figures[DIRECT];
		rows[id].decimals = 1;
		rows[id].grade = grade_gap(figures[APART], SHARE_TOLERANCE, excused);
		if (isnan(figures[MODULE]) && isnan(figures[DIRECT]))
			rows[id].grade = refuse(&rows[id].why, GRADE_NOT_CHECKED,
						"neither source counted any slots");
		again |= rows[id].grade > GRADE_OK;
	}
	return again;
}

static void compare(struct duet *duet)
{
	const char *workload = load_names[duet->load.kind].title;
	struct findings *findings = duet->findings;
	int first = findings->nr;

	for (int id = 0; id < (duet->event ? 1 : NR_SHARES); id++)
		findings_add(findings, site_origin(duet->site), workload,
			     duet->event ?: share_wordings[id].title)->grade = GRADE_NOT_COUNTED;
	for (int try = 0; try < MAX_TRIES; try++)
		if (!(duet->event ? compare_counts : compare_shares)(duet, &findings->list[first]))
			break;
}

static int open_probe(struct duet *duet, int which, enum source_choice choice)
{
	struct probe *probe = &duet->probes[which];

	*probe = (struct probe){ .site = duet->site, .events = duet->event, .request.choice = choice };
	if (probe_open(probe, &duet->why))
		return -1;
	if (!duet->event || probe_has(probe, duet->event, &duet->why))
		return 0;
	probe_close(probe);
	return -1;
}

static void open_and_compare(void *arg)
{
	struct duet *duet = arg;

	if (open_probe(duet, MODULE, SOURCE_MODULE))
		return;
	duet->opened = !open_probe(duet, DIRECT, SOURCE_DIRECT);
	if (duet->opened) {
		load_init(&duet->load, load_for(duet->event));
		compare(duet);
		load_free(&duet->load);
		probe_close(&duet->probes[DIRECT]);
	}
	probe_close(&duet->probes[MODULE]);
}

static void check_sources(const struct setting *setting, struct findings *findings)
{
	for (int i = 0; i < setting->sites.nr; i++) {
		for (size_t n = 0; n < ARRAY_SIZE(subjects); n++) {
			const struct site *site = &setting->sites.list[i];
			struct duet duet = { .site = site, .event = subjects[n], .findings = findings };

			if (site_run(site, load_names[load_for(duet.event)].thread, open_and_compare,
				     &duet, &duet.why) || !duet.opened)
				findings_add(findings, site_origin(site), NULL,
					     duet.event ?: "topdown")->why = duet.why;
		}
	}
	findings_sum_up(findings, "the module and the direct source agree",
			"the module and the direct source disagree");
}

const struct check sources_check = {
	.key = "sources",
	.title = "Sources",
	.caption = "Both sources at once",
	.headings = (const struct heading[]){
		[MODULE] = { "module", "module", 11, -1, false },
		[DIRECT] = { "direct", "direct", 11, -1, false },
		[APART] = { "apart_percent", "apart", 9, 2, true },
		{}
	},
	.on_cores = true,
	.run = check_sources,
};
