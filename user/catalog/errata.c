// SPDX-License-Identifier: GPL-2.0
/* The corrections, as rows of data. Documentation/catalog.rst lists them for users. */
#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/errata.h"
#include "util/buffer.h"

#define SMT_OFF	" if #SMT_on else min(CPU_CLK_UNHALTED.THREAD, CYCLE_ACTIVITY.CYCLES_NO_EXECUTE)"
#define CORE_CLOCKS	" / tma_info_core_core_clks"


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
};

#define TSC	"(TSC|msr@tsc[^@]*@)"
#define EVENT	"([[:alnum:]_.]+|[[:alnum:]_]+@[^@]*@)"

/*
 * A count is the sum of whatever the scope has, but these formulas take it for that of one CPU or
 * socket, or of the whole machine. Where @metric has @sign, what matches @wrong becomes @right.
 */
static const struct misscoped {
	const char *metric;	/* with wildcards */
	const char *sign;
	const char *wrong;	/* an extended regular expression */
	const char *right;	/* with \1 and \2 for its groups */
} misscoped[] = {
	{ "tma_info_system_core_frequency", "", "\\* " TSC " /", "* \\1 / aggr_nr(\\1) /" },
	{ "Average_Frequency", "", "\\* " TSC " / 1000000000$",
	  "* \\1 / aggr_nr(\\1) / 1e9 / duration_time" },
	{ "tma_info_system_cpus_utilized", "", " / " TSC, " * aggr_nr(\\1) / \\1" },
	{ "cpu_utilization", "", "^tma_info_system_cpus_utilized$", "tma_info_system_cpu_utilization" },
	{ "tma_info_system_cpu_utilization", "", "#num_cpus_online",
	  "aggr_nr(CPU_CLK_UNHALTED.REF_TSC)" },
	{ "tma_info_system_cpu_utilization", "cpu_atom@", "^" EVENT " / " TSC "$",
	  "\\1 / aggr_nr(\\1) * aggr_nr(\\2) / \\2" },
	{ "C*_Residency", "", "^" EVENT " / " TSC "$", "\\1 / aggr_nr(\\1) * aggr_nr(\\2) / \\2" },
	{ "tma_info_system_socket_clks", "", "^" EVENT "$", "\\1 / aggr_nr(\\1)" },
	{ "UNCORE_FREQ", "tma_info_system_socket_clks", " / #num_dies", "" },
	{ "cpu_cstate_c?", "", EVENT " \\* #num_packages$", "\\1 * aggr_nr(\\1)" },
	{ "*", "#num_packages", "source_count\\(" EVENT "\\) \\* #num_packages", "aggr_nr(\\1)" },
	{ "*", "#num_packages", EVENT " / \\(#num_cores / #num_packages \\* #num_packages\\)",
	  "\\1 / aggr_nr(\\1)" },
};

/* NULL if nothing matches. */
static char *substitute(const char *formula, const struct misscoped *fix)
{
	struct buf text = {};
	regmatch_t match[3];
	regex_t regex;
	bool found;

	if (regcomp(&regex, fix->wrong, REG_EXTENDED))
		out_of_memory();
	found = !regexec(&regex, formula, ARRAY_SIZE(match), match, 0);
	regfree(&regex);
	if (!found)
		return NULL;

	buf_add(&text, formula, match->rm_so);
	for (const char *c = fix->right; *c; c++) {
		const regmatch_t *group = *c == '\\' ? &match[*++c - '0'] : NULL;

		if (group)
			buf_add(&text, formula + group->rm_so, group->rm_eo - group->rm_so);
		else
			buf_char(&text, *c);
	}
	buf_text(&text, formula + match->rm_eo);
	buf_string(&text);
	return text.data;
}

const char *errata_folder(const struct cpu_id *cpu, const char *folder)
{
	/* The mapfile gives Zen 4 every model of its family that it does not list under Zen 3. */
	return !strcmp(folder, "amdzen4") && !family_of(cpu) ? "amdzen3" : folder;
}

char *errata_formula(const char *name, const char *formula)
{
	for (size_t i = 0; !strstr(formula, "aggr_nr(") && i < ARRAY_SIZE(misscoped); i++) {
		const struct misscoped *fix = &misscoped[i];
		char *right = !fnmatch(fix->metric, name, 0) && strstr(formula, fix->sign) ?
			      substitute(formula, fix) : NULL;

		if (right)
			return right;
	}
	for (const struct erratum *fix = errata; fix < errata + ARRAY_SIZE(errata); fix++) {
		const char *at = fnmatch(fix->metric, name, 0) ? NULL : strstr(formula, fix->wrong);

		if (at && strstr(formula, fix->sign))
			return xasprintf("%.*s%s%s%s", (int)(at - formula), formula, fix->right,
					 at + strlen(fix->wrong), fix->ending);
	}
	return xstrdup(formula);
}
