/* SPDX-License-Identifier: GPL-2.0 */
/* The facts that open a bug report: versions, CPU, bridge and module. Needs no privilege. */
#ifndef PSTAT_CMD_SURVEY_H
#define PSTAT_CMD_SURVEY_H

#include <sys/utsname.h>

#include "model/run.h"
#include "platform/bridge.h"

/* Starts a line of the report with its label. */
#define SURVEY_LABEL	"%-13s"

struct survey {
	struct utsname kernel;
	struct cpu_id cpu;
	int nr_cpus;		/* online */
	bool smt;
	bool virtual;
	struct bridge bridge;
	bool loaded;		/* the module */
	char version[32];
	unsigned int protocol;
};

/* Returns 0, or -1 after printing an error. */
int survey_take(struct survey *survey);
void survey_print(const struct survey *survey);

#endif
