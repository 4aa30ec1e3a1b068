// SPDX-License-Identifier: GPL-2.0
/* The corrections, as rows of data. Documentation/catalog.rst lists them for users. */
#include <fnmatch.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/errata.h"

#define SMT_OFF	" if #SMT_on else min(CPU_CLK_UNHALTED.THREAD, CYCLE_ACTIVITY.CYCLES_NO_EXECUTE)"
#define CORE_CLOCKS	" / tma_info_core_core_clks"

/* Two metrics mean the TSC of one CPU, and a count is that of all that are added up. */
#define FREQUENCY(tsc) \
	{ "tma_info_system_core_frequency", "", "* " tsc " /", \
	  "* " tsc " / aggr_nr(" tsc ") /", "" }
#define UTILIZED(tsc) \
	{ "tma_info_system_cpus_utilized", "", " / " tsc, " * aggr_nr(" tsc ") / " tsc, "" }

/* In a formula of @metric that has @sign, @wrong becomes @right, and @ending is added. */
static const struct erratum {
	const char *metric;	/* with wildcards */
	const char *sign;
	const char *wrong, *right;
	const char *ending;
} errata[] = {
	/* Up to Broadwell, "if #SMT_on" takes in too much, for want of parentheses. */
	{ "tma_memory_bound", "", "RESOURCE_STALLS.SB)" SMT_OFF,
	  "RESOURCE_STALLS.SB" SMT_OFF, ")" },
	{ "tma_ports_utilization", "SB - RESOURCE_STALLS.SB", "+ RESOURCE_STALLS.SB" SMT_OFF,
	  "- min(CPU_CLK_UNHALTED.THREAD, CYCLE_ACTIVITY.STALLS_LDM_PENDING)" SMT_OFF, "" },
	{ "tma_ports_utilized_?", " / 2 if #SMT_on else ", CORE_CLOCKS ")", ")" CORE_CLOCKS, "" },
	FREQUENCY("TSC"), FREQUENCY("msr@tsc@"), FREQUENCY("msr@tsc\\,cpu=cpu_core@"),
	UTILIZED("TSC"), UTILIZED("msr@tsc@"), UTILIZED("msr@tsc\\,cpu=cpu_core@"),
};

const char *errata_folder(const struct cpu_id *cpu, const char *folder)
{
	/* The mapfile gives Zen 4 every model of its family that it does not list under Zen 3. */
	return !strcmp(folder, "amdzen4") && !family_of(cpu) ? "amdzen3" : folder;
}

char *errata_formula(const char *name, const char *formula)
{
	for (const struct erratum *fix = errata; fix < errata + ARRAY_SIZE(errata); fix++) {
		const char *at = fnmatch(fix->metric, name, 0) ? NULL : strstr(formula, fix->wrong);

		if (at && strstr(formula, fix->sign) && !strstr(formula, "aggr_nr("))
			return xasprintf("%.*s%s%s%s", (int)(at - formula), formula, fix->right,
					 at + strlen(fix->wrong), fix->ending);
	}
	return xstrdup(formula);
}
