/* SPDX-License-Identifier: GPL-2.0 */
/* The checks of verify, and what they find. Each has a file, and none prints anything but errors. */
#ifndef PSTAT_VERIFY_CHECK_H
#define PSTAT_VERIFY_CHECK_H

#include "report/report.h"
#include "util/json.h"
#include "verify/cpu.h"

#define MAX_VALUES	5

/* Of one finding, and of a whole check. Of several, the latest in this order holds. */
enum grade {
	GRADE_NOT_CHECKED,
	GRADE_MEASURED,		/* its values are neither right nor wrong */
	GRADE_OK,
	GRADE_TOO_BUSY,		/* a value is off, and other work may be the cause */
	GRADE_WRONG,		/* this and the rest are failures */
	GRADE_DIFFERS,
	GRADE_NOT_COUNTED,
	NR_GRADES,
};

/* Where a finding was counted. What does not apply is NULL. */
struct origin {
	const struct test_cpu *cpu;
	const char *source;	/* "module" or "direct" */
	bool own_thread;	/* only the workload was counted, and not all that the CPU ran */
};

/* One row of a check's table. */
struct finding {
	struct origin origin;
	const char *workload;		/* or NULL */
	char *name;			/* of what was measured, or NULL */
	double values[MAX_VALUES];	/* by the check's columns; NAN if unknown */
	int decimals;			/* where a column has OWN_DECIMALS */
	enum grade grade;
	struct reason why;		/* with GRADE_NOT_CHECKED */
};

/* Those of one check. The rest starts as all zero. */
struct findings {
	const struct check *check;
	struct finding *list;
	int nr;
	double facts[MAX_VALUES];	/* that hold for all of them, if there are any findings */
	enum grade grade;
	struct reason why;
};

struct check {
	const char *key;	/* for --only and JSON */
	const char *title;	/* in the summary */
	const char *caption;	/* of its table */
	/* A key that ends in "_percent" is a deviation, which text shows with its sign. */
	struct column columns[MAX_VALUES];
	const char *facts[MAX_VALUES];		/* their keys */
	const char *reasons[NR_GRADES];		/* for findings_sum_up() */

	/* It has one of these. This adds the findings of one CPU. */
	void (*run_on)(const struct test_cpu *cpu, struct findings *findings);
	/* This also concludes. @mib is the size of the buffer to stream; 0 chooses one. */
	void (*run)(u64 mib, struct findings *findings);
};

extern const struct check memory_check, counts_check, topdown_check, sources_check, overhead_check;

/* The facts of memory_check. */
enum { MEMORY_BUFFER, MEMORY_PASSES, MEMORY_CACHE, MEMORY_READ_TIME, MEMORY_WRITE_TIME };

/* Fill @findings in for their check. @cpus starts as all zero, and is found when first needed. */
void check_run(struct findings *findings, struct test_cpus *cpus, u64 mib);

/* The new finding has no values, and is not checked. The next call may move it. */
struct finding *findings_add(struct findings *findings, struct origin origin, const char *workload,
			     const char *name);
void findings_free(struct findings *findings);

void findings_conclude(struct findings *findings, enum grade grade, const char *why);
/* Conclude from the worst grade. If nothing was checked, the first finding has the reason. */
void findings_sum_up(struct findings *findings);
/* Of @nr checks together: not checked, ok, too busy or wrong. */
enum grade overall_grade(const struct findings *list, int nr);

/* Add a check's part to @report, which borrows the empty @table. @width is the terminal's, or 0. */
void findings_report(struct report *report, struct table *table, const struct findings *findings,
		     int width);
/* A line for each check, and a last one for all of them. */
void findings_summary(struct buf *out, const struct findings *list, int nr);
/* The members "result" and "checks" of the object that is open. */
void findings_json(const struct json_writer *json, const struct findings *list, int nr);

#endif
