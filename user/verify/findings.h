/* SPDX-License-Identifier: GPL-2.0 */
/* What one check of verify has found, before it is printed as text or as JSON. */
#ifndef PSTAT_VERIFY_FINDINGS_H
#define PSTAT_VERIFY_FINDINGS_H

#include "util/util.h"

#define MAX_FIGURES	5

#define SEE_STDERR	"the counters could not be read; see the message on stderr"

/* Of a whole check. Of several results, the latest in this order holds. */
enum conclusion {
	RESULT_NOT_CHECKED,
	RESULT_MEASURED,	/* it has figures that are neither right nor wrong */
	RESULT_PASS,
	RESULT_INCONCLUSIVE,	/* a figure is off, and other work may be the cause */
	RESULT_FAIL,
	NR_RESULTS,
};

/* Of one finding. */
enum grade {
	GRADE_NOT_CHECKED,
	GRADE_MEASURED,
	GRADE_OK,
	GRADE_TOO_BUSY,
	GRADE_WRONG,
	GRADE_DIFFERS,
	GRADE_NOT_COUNTED,
	NR_GRADES,
};

struct wording {
	const char *key;	/* for programs */
	const char *title;	/* for people */
};

extern const struct wording result_wordings[NR_RESULTS];
extern const struct wording grade_wordings[NR_GRADES];

/* How a figure is printed. A list of these ends with an empty one. */
struct heading {
	const char *key;
	const char *title;
	int width;
	int decimals;		/* -1: those of the finding */
	bool deviation;		/* a percentage with a sign */
};

/* Where a finding was counted. What does not apply is NULL, or -1. */
struct origin {
	int cpu;
	const char *pmu;	/* the CPU's */
	const char *source;	/* "module" or "direct" */
	bool own_thread;	/* only the workload was counted, and not all that the CPU ran */
};

#define NO_ORIGIN	((struct origin){ .cpu = -1 })

/* One line of a check's table. */
struct finding {
	struct origin origin;
	const char *workload;		/* or NULL */
	char *name;			/* of what was measured, or NULL */
	double figures[MAX_FIGURES];	/* by the check's headings; NAN if unknown */
	int decimals;
	enum grade grade;
	struct reason why;		/* with GRADE_NOT_CHECKED */
};

/* Starts as all zero. */
struct findings {
	struct finding *list;
	int nr;
	double facts[MAX_FIGURES];	/* that hold for all of them, if there are any findings */
	enum conclusion result;
	struct reason why;
};

/* The new finding has no figures, and is not checked. The next call may move it. */
struct finding *findings_add(struct findings *findings, struct origin origin, const char *workload,
			     const char *name);
void findings_free(struct findings *findings);

bool findings_have(const struct findings *findings, enum grade grade);
void findings_conclude(struct findings *findings, enum conclusion result, const char *why);
/*
 * Conclude from the worst grade, with the sentence for a pass or that for a failure. If nothing was
 * checked, the first finding has the reason.
 */
void findings_sum_up(struct findings *findings, const char *right, const char *wrong);

#endif
