/* SPDX-License-Identifier: GPL-2.0 */
/* The ids by which the catalogue names CPUs, and the folder that it has for each. */
#ifndef PSTAT_CATALOG_MAPFILE_H
#define PSTAT_CATALOG_MAPFILE_H

#include "core/plan.h"

#define MAX_CPU_ID	64	/* bytes */

static inline bool cpu_is_known(const struct cpu_id *cpu)
{
	return *cpu->vendor || cpu->midr;
}

/* "x86" or "arm64". */
const char *cpu_architecture(const struct cpu_id *cpu);
/* As perf writes it: "GenuineIntel-6-8F-8" or "0x00000000410fd493". */
void cpu_id_format(char text[MAX_CPU_ID], const struct cpu_id *cpu);
/* And back. False if @text is neither. */
bool cpu_id_parse(struct cpu_id *cpu, const char *text);

/* Whether @pattern, as in mapfile.csv and strcmp_cpuid_str(), means @cpu: 1, 0, or -1 if bad. */
int cpu_id_matches(const struct cpu_id *cpu, const char *pattern);

/*
 * Set *@folder to the name that the mapfile at @path has for @cpu, to be freed, or to NULL if
 * it has none. Returns 0, or -1 after printing an error.
 */
int mapfile_find(const char *path, const struct cpu_id *cpu, char **folder);

#endif
