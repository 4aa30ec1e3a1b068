/* SPDX-License-Identifier: GPL-2.0 */
/* The facts that open a bug report: versions, CPU, bridge and module. Needs no privilege. */
#ifndef PSTAT_CMD_SURVEY_H
#define PSTAT_CMD_SURVEY_H

#include <sys/utsname.h>

#include "core/plan.h"
#include "pmu/machine.h"
#include "pmu/memory.h"

/* Starts a line of the report with its label. */
#define SURVEY_LABEL	"%-13s"
#define MIDR_FORMAT	"0x%08x"

struct survey {
	struct utsname kernel;
	struct cpu_id cpu;
	struct arm_kinds arm;
	char cpu_name[256];	/* of every kind of core; empty if unknown */
	int nr_cpus;		/* online */
	bool smt;
	bool virtual;
	bool has_module;	/* there is one for this architecture; if not, what follows is zero */
	struct bridge bridge;
	bool loaded;		/* the module */
	char version[32];
	unsigned int protocol;
};

/* Returns 0, or -1 after printing an error. */
int survey_take(struct survey *survey);
void survey_print(struct buf *out, const struct survey *survey);

/* For JSON, which has null for a text that is unknown. */
static inline const char *unless_empty(const char *text)
{
	return *text ? text : NULL;
}

#endif
