// SPDX-License-Identifier: GPL-2.0
/* Collecting a check's findings, and drawing its result from them. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "verify/findings.h"

const struct wording result_wordings[NR_RESULTS] = {
	[RESULT_NOT_CHECKED] = { "not_checked", "not checked" },
	[RESULT_MEASURED] = { "measured", "measured" },
	[RESULT_PASS] = { "pass", "passed" },
	[RESULT_INCONCLUSIVE] = { "inconclusive", "inconclusive" },
	[RESULT_FAIL] = { "fail", "FAILED" },
};

const struct wording grade_wordings[NR_GRADES] = {
	[GRADE_NOT_CHECKED] = { "not_checked", "not checked" },
	[GRADE_MEASURED] = { "measured", "" },
	[GRADE_OK] = { "ok", "ok" },
	[GRADE_TOO_BUSY] = { "too_busy", "too busy" },
	[GRADE_WRONG] = { "wrong", "WRONG" },
	[GRADE_DIFFERS] = { "differs", "DIFFERS" },
	[GRADE_NOT_COUNTED] = { "not_counted", "not counted" },
};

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
	for (int i = 0; i < MAX_FIGURES; i++)
		finding->figures[i] = NAN;
	return finding;
}

void findings_free(struct findings *findings)
{
	for (int i = 0; i < findings->nr; i++)
		free(findings->list[i].name);
	free(findings->list);
}

bool findings_have(const struct findings *findings, enum grade grade)
{
	for (int i = 0; i < findings->nr; i++)
		if (findings->list[i].grade == grade)
			return true;
	return false;
}

void findings_conclude(struct findings *findings, enum conclusion result, const char *why)
{
	findings->result = result;
	reason_set(&findings->why, "%s", why);
}

void findings_sum_up(struct findings *findings, const char *right, const char *wrong)
{
	enum grade worst = GRADE_NOT_CHECKED;

	for (int i = 0; i < findings->nr; i++)
		worst = MAX(worst, findings->list[i].grade);

	switch (worst) {
	case GRADE_NOT_CHECKED:
		findings_conclude(findings, RESULT_NOT_CHECKED, findings->list->why.text);
		break;
	case GRADE_MEASURED:
		findings_conclude(findings, RESULT_MEASURED, right);
		break;
	case GRADE_OK:
		findings_conclude(findings, RESULT_PASS, right);
		break;
	case GRADE_TOO_BUSY:
		findings_conclude(findings, RESULT_INCONCLUSIVE,
				  "other work shared the core or its counters: stop it and try again");
		break;
	case GRADE_NOT_COUNTED:
		findings_conclude(findings, RESULT_FAIL, SEE_STDERR);
		break;
	default:
		findings_conclude(findings, RESULT_FAIL, wrong);
	}
}
