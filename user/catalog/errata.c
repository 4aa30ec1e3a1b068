// SPDX-License-Identifier: GPL-2.0
/* The corrections, as rows of data. Documentation/catalog.rst lists them for users. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/errata.h"

#define SMT_OFF	" if #SMT_on else min(CPU_CLK_UNHALTED.THREAD, CYCLE_ACTIVITY.CYCLES_NO_EXECUTE)"

static const struct erratum {
	const char *metric;
	const char *wrong, *right;
	const char *ending;
} errata[] = {
	/* On Haswell, "if #SMT_on" should choose only the cycles that the back end is bound for. */
	{ "tma_memory_bound", "RESOURCE_STALLS.SB)" SMT_OFF, "RESOURCE_STALLS.SB" SMT_OFF, ")" },
	{ "tma_ports_utilization", "+ RESOURCE_STALLS.SB" SMT_OFF,
	  "- min(CPU_CLK_UNHALTED.THREAD, CYCLE_ACTIVITY.STALLS_LDM_PENDING)" SMT_OFF, "" },
};

const char *errata_folder(const struct cpu_id *cpu, const char *folder)
{
	/* The mapfile gives Zen 4 every model of its family that it does not list under Zen 3. */
	return !strcmp(folder, "amdzen4") && !family_of(cpu) ? "amdzen3" : folder;
}

char *errata_formula(const char *name, const char *formula)
{
	for (const struct erratum *fix = errata; fix < errata + ARRAY_SIZE(errata); fix++) {
		const char *at = strcmp(name, fix->metric) ? NULL : strstr(formula, fix->wrong);

		if (at)
			return xasprintf("%.*s%s%s%s", (int)(at - formula), formula, fix->right,
					 at + strlen(fix->wrong), fix->ending);
	}
	return xstrdup(formula);
}
