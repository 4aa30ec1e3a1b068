// SPDX-License-Identifier: GPL-2.0
/* Running a check, collecting its findings, and drawing its result from them. */
#include <sched.h>
#include <stdlib.h>

#include "verify/check.h"

static void run_on_cpus(struct findings *findings, struct test_cpus *cpus)
{
	if (!cpus->nr && !*cpus->why.text)
		test_cpus_find(cpus);
	for (int i = 0; i < cpus->nr; i++)
		findings->check->run_on(&cpus->list[i], findings);
	if (cpus->nr)
		findings_sum_up(findings);
	else
		findings->why = cpus->why;
}

void check_run(struct findings *findings, struct test_cpus *cpus, u64 mib)
{
	cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
	bool known = !sched_getaffinity(0, sizeof(allowed), allowed);

	if (findings->check->run_on)
		run_on_cpus(findings, cpus);
	else
		findings->check->run(mib, findings);
	/* The check may have pinned us to one CPU, and the later ones need them all. */
	if (known)
		sched_setaffinity(0, sizeof(allowed), allowed);
}

struct finding *findings_add(struct findings *findings, struct origin origin, const char *workload,
			     const char *name)
{
	struct finding *finding;

	findings->list = xreallocarray(findings->list, findings->nr + 1, sizeof(*finding));
	finding = &findings->list[findings->nr++];
	*finding = (struct finding){
		.origin = origin,
		.workload = workload,
		.name = name ? xstrdup(name) : NULL,
	};
	for (int i = 0; i < MAX_VALUES; i++)
		finding->values[i] = NAN;
	return finding;
}

void findings_free(struct findings *findings)
{
	for (int i = 0; i < findings->nr; i++)
		free(findings->list[i].name);
	free(findings->list);
}

void findings_conclude(struct findings *findings, enum grade grade, const char *why)
{
	findings->grade = grade;
	reason_set(&findings->why, "%s", why);
}

void findings_sum_up(struct findings *findings)
{
	const char *usual[NR_GRADES] = {
		[GRADE_NOT_CHECKED] = findings->list->why.text,
		[GRADE_TOO_BUSY] = "other work shared the core or its counters: stop it and try again",
		[GRADE_NOT_COUNTED] = SEE_STDERR,
	};
	enum grade worst = GRADE_NOT_CHECKED;

	for (int i = 0; i < findings->nr; i++)
		worst = MAX(worst, findings->list[i].grade);
	findings_conclude(findings, worst, findings->check->reasons[worst] ?: usual[worst]);
}

enum grade overall_grade(const struct findings *list, int nr)
{
	enum grade worst = GRADE_NOT_CHECKED;

	for (int i = 0; i < nr; i++)
		worst = MAX(worst, list[i].grade);
	return worst == GRADE_MEASURED ? GRADE_NOT_CHECKED : MIN(worst, GRADE_WRONG);
}
