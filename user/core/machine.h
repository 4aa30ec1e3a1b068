/* SPDX-License-Identifier: GPL-2.0 */
/* A machine: what its hardware and its kernel offer. It may be another than the one that we run on. */
#ifndef PSTAT_CORE_MACHINE_H
#define PSTAT_CORE_MACHINE_H

#include "util/names.h"
#include "core/peak.h"
#include "core/pmu.h"
#include "core/target.h"

#define INTEL	"GenuineIntel"
#define AMD	"AuthenticAMD"

struct cpu_id {
	char vendor[16];	/* empty if unknown */
	char name[64];		/* empty if unknown */
	int family;
	int model;
	int stepping;
	u64 midr;		/* Arm's id register; 0 on x86 */
	bool no_perf_metrics;	/* its model has the PERF_METRICS register, but this guest has not */
};

#define MAX_CONSTANTS	256

/* Facts that formulas name with a '#', as in #num_cores. Names ignore case, and have no '#'. */
struct constants {
	struct names names;
	double *values;		/* NAN if the machine does not tell */
};

/* What else the CPUs did during the runs of diff --run, in ns of CPU time. All zero if it is not known. */
struct machine_load {
	u64 capacity;		/* of the CPUs that the commands might use */
	u64 others;		/* what other tasks took of that */
	u64 steal;		/* and the hypervisor */
};

struct machine {
	struct cpu_id cpu;
	struct cores cores;	/* empty if the file does not list them */
	struct constants constants;
	struct plan_peak peak;
	int smt;		/* 1, 0, or -1 if unknown */
	bool only_level1;	/* pstat has no deeper topdown for this CPU */
	int *spare_cpus;	/* offline when a run of the whole machine began */
	int nr_spare_cpus;
};

void machine_free(struct machine *machine);

void constants_set(struct constants *constants, const char *name, double value);
/* NULL if there is none by that name. */
const double *constants_find(const struct constants *constants, const char *name);
void constants_free(struct constants *constants);

/* Set the numbers of online CPUs, cores, dies and packages from all @nr online @cpus. */
void constants_count_cpus(struct constants *constants, const struct target_id *cpus, int nr);

#endif
