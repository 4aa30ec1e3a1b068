/* SPDX-License-Identifier: GPL-2.0 */
/* A finding: what accounts for a run's time or for a change in it, with the evidence. */
#ifndef PSTAT_REPORT_FINDING_H
#define PSTAT_REPORT_FINDING_H

#include "report/report.h"

#define MAX_LOCATIONS	4

enum confidence { CONFIDENCE_LOW, CONFIDENCE_MEDIUM, CONFIDENCE_HIGH };

/* A function of the program. What is not known is NULL. */
struct location {
	const char *symbol, *object;
	/* The rest is that of most of its samples. */
	const char *path;
	u32 line;
	const char *inlined;	/* the function that has this line, if that is another */
	const char *call;	/* in a system library; it is @symbol too if what calls it has no name */
	const char *caller;	/* then the nearest function above that has one */
	const char *comm;
	double percent;		/* of the finding's samples */
	u64 samples;
};

struct locations {
	const char *event;	/* whose samples they are from; NULL if there are none */
	u64 samples;
	struct location list[MAX_LOCATIONS];
	int nr;
	/* Who has the most of all those samples. */
	const char *comm;
	int pid;		/* 0 if unknown, or if no one process of that name has most */
	double comm_percent;
};

/* It owns its buffers, and borrows the rest. */
struct finding {
	const char *id;		/* a cause's or a topdown node's; NULL if the evidence tells nothing */
	const char *pmu;	/* of a node, on a hybrid part; or NULL */
	double percent;		/* of the elapsed time, or a node's value; NAN if there is none */
	bool dominates;
	enum confidence confidence;
	struct buf text;	/* whole lines of sentences */
	const char *advice;	/* or NULL */
	struct locations where;
};

#define NO_FINDING	((struct finding){ .percent = NAN })

static inline void finding_free(struct finding *finding)
{
	buf_free(&finding->text);
}

/* For people: its sentences. */
void finding_report(struct report *report, const struct finding *finding);
/* And its locations, in an empty @table. With @has_comms, each has its command. */
void finding_fill_table(struct table *table, const struct finding *finding, bool has_comms);

/* For scripts. A caller may add further columns after these. */
void finding_add_columns(struct table *table);
/* Returns the cells of those further columns. */
struct cell *finding_add_record(struct table *table, const struct finding *finding);
void finding_add_locations(struct table *table, const struct finding *finding);

#endif
