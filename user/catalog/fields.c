// SPDX-License-Identifier: GPL-2.0
/* From an entry's fields to a PMU's name, its terms and its counters, or a formula that is right. */
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <regex.h>
#include <stdlib.h>

#include "catalog/vendor.h"
#include "util/buffer.h"

/* A field's name, or a unit's, and what the kernel calls it. */
struct synonym {
	const char *json, *kernel;
};

static const struct synonym units[] = {
	{ "cpu", "" }, { "L3PMC", "amd_l3" }, { "DFPMC", "amd_df" }, { "UMCPMC", "amd_umc" },
	{ "CBO", "uncore_cbox" }, { "SBO", "uncore_sbox" }, { "QPI LL", "uncore_qpi" },
	{ "UPI LL", "uncore_upi" }, { "iMPH-U", "uncore_arb" },
};

/* Units that begin so are the kernel's names already. */
static const char * const own_names[] = { "cpu_", "arm_", "ali_", "imx", "hisi_" };

static const struct synonym fields[] = {
	{ "UMask", "umask" }, { "CounterMask", "cmask" }, { "EdgeDetect", "edge" },
	{ "Invert", "inv" }, { "AnyThread", "any" }, { "PortMask", "ch_mask" },
	{ "FCMask", "fc_mask" }, { "NodeType", "type" }, { "RdWrMask", "rdwrmask" },
	{ "EnAllCores", "enallcores" }, { "EnAllSlices", "enallslices" }, { "SliceId", "sliceid" },
	{ "ThreadMask", "threadmask" },
};

/* The JSON gives these the pseudo-codes of fixed counters, which only some CPUs take. */
static const struct synonym architectural[] = {
	{ "inst_retired.any", "event=0xc0" }, { "inst_retired.any_p", "event=0xc0" },
	{ "cpu_clk_unhalted.thread", "event=0x3c" }, { "cpu_clk_unhalted.core", "event=0x3c" },
	{ "cpu_clk_unhalted.thread_any", "event=0x3c,any=0x1" },
	{ "cpu_clk_unhalted.ref", "event=0x0,umask=0x3" },
};

static const struct {
	u64 first, last;
	const char *term;
} registers[] = {
	{ 0x1a6, 0x1a7, "offcore_rsp" }, { 0x3e0, 0x3e3, "offcore_rsp" },
	{ 0x3f6, 0x3f6, "ldlat" }, { 0x3f7, 0x3f7, "frontend" },
};

static const char *translate(const struct synonym *table, size_t nr, const char *json)
{
	for (size_t i = 0; i < nr; i++)
		if (!strcasecmp(table[i].json, json))
			return table[i].kernel;
	return NULL;
}

void entry_pmu(const struct entry *entry, char pmu[MAX_UNIT])
{
	const char *unit = entry_field(entry, "Unit") ?: "cpu";
	const char *known = translate(units, ARRAY_SIZE(units), unit);

	for (size_t i = 0; !known && i < ARRAY_SIZE(own_names); i++)
		known = skip_prefix(unit, own_names[i]) ? unit : NULL;
	*pmu = '\0';
	span_append(pmu, MAX_UNIT, span_of(known ?: "uncore_"));
	span_append(pmu, MAX_UNIT, span_of(known ? "" : unit));
	lower_case(pmu);
}

bool entry_is_for_core(const struct entry *entry, const struct pmu *core)
{
	char pmu[MAX_UNIT];

	entry_pmu(entry, pmu);
	return !*pmu || !strcmp(pmu, core->hybrid ? core->name : "cpu_core");
}

/* The first of a field's numbers, which is 0 if the field is absent. */
static int get_number(struct vendor *vendor, const struct entry *entry, const char *key, u64 *value)
{
	const char *text = skip_blanks(entry_field(entry, key) ?: "0");
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!is_digit(*text) || errno || !strchr(",", *skip_blanks(end)))
		return vendor_refuse(vendor, entry, key);
	return 0;
}

static int add_code(struct buf *terms, struct vendor *vendor, const struct entry *entry)
{
	static const struct synonym codes[] = {
		{ "ConfigCode", "config" }, { "EventidCode", "eventid" }, { "EventCode", "event" },
	};
	const struct synonym *code = codes;
	u64 value, extension;

	while (code + 1 < codes + ARRAY_SIZE(codes) && !entry_field(entry, code->json))
		code++;
	if (get_number(vendor, entry, code->json, &value) ||
	    get_number(vendor, entry, "ExtSel", &extension))
		return -1;
	buf_printf(terms, "%s=0x%" PRIx64, code->kernel, value | extension << 8);
	return 0;
}

static int add_register(struct buf *terms, struct vendor *vendor, const struct entry *entry)
{
	u64 index, value;

	if (get_number(vendor, entry, "MSRIndex", &index) ||
	    get_number(vendor, entry, "MSRValue", &value))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		if (index >= registers[i].first && index <= registers[i].last) {
			buf_printf(terms, ",%s=0x%" PRIx64, registers[i].term, value);
			return 0;
		}
	}
	return index ? vendor_refuse(vendor, entry, "MSRIndex") : 0;
}

char *entry_terms(struct vendor *vendor, const struct entry *entry)
{
	const char *known = translate(architectural, ARRAY_SIZE(architectural), entry->name);
	const char *filter = entry_field(entry, "Filter");
	struct buf terms = {};
	u64 value;
	int err;

	if (known)
		return xstrdup(known);
	err = add_code(&terms, vendor, entry);
	for (size_t i = 0; !err && i < ARRAY_SIZE(fields); i++) {
		err = get_number(vendor, entry, fields[i].json, &value);
		if (value)
			buf_printf(&terms, ",%s=0x%" PRIx64, fields[i].kernel, value);
	}
	if (filter && *filter)
		buf_printf(&terms, ",%s", filter);
	if (err || add_register(&terms, vendor, entry)) {
		buf_free(&terms);
		return NULL;
	}
	buf_string(&terms);
	return terms.data;
}

int entry_scale(struct vendor *vendor, const struct entry *entry, double *scale, const char **unit)
{
	char *end;

	*scale = strtod(entry_field(entry, "ScaleUnit") ?: "1", &end);
	*unit = end;
	if (!(*scale > 0 && *scale < 1e18) || strlen(end) > MAX_UNIT)
		return vendor_refuse(vendor, entry, "ScaleUnit");
	return 0;
}

u32 entry_counters(const struct entry *entry)
{
	u32 counters = 0;
	char *end;

	for (const char *at = entry_field(entry, "Counter") ?: ""; is_digit(*at);
	     at = end + !!*end) {
		unsigned long counter = strtoul(at, &end, 10);

		/* Fixed counters are numbered from 32. */
		counters |= counter < 32 ? BIT(counter) : 0;
	}
	return counters;
}

int entry_registers(const struct entry *entry, u32 *first)
{
	const char *list = entry_field(entry, "MSRIndex") ?: "";
	int nr = 1;

	*first = strtoul(list, NULL, 0);
	for (const char *c = list; *c; c++)
		nr += *c == ',';
	return nr;
}

#define TSC	"(TSC|msr@tsc[^@]*@)"
#define EVENT	"([[:alnum:]_.]+|[[:alnum:]_]+@[^@]*@)"

/*
 * Known mistakes in the kernel's pmu-events, which Documentation/catalog.rst lists for users.
 * In a formula of @metric that has @sign, what matches @wrong becomes @right.
 */
static const struct erratum {
	const char *metric;	/* with wildcards */
	const char *sign;
	const char *wrong;	/* an extended regular expression */
	const char *right;	/* with \1 and \2 for its groups */
} errata[] = {
	/*
	 * A count is the sum of whatever the scope has, but these formulas take it for that of one
	 * CPU or socket, or of the whole machine.
	 */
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
	/* Up to Broadwell, "if #SMT_on" takes in too much, for want of parentheses. */
	{ "tma_memory_bound", "RESOURCE_STALLS.SB) if #SMT_on else min(CPU_CLK_UNHALTED.THREAD, ",
	  "SB\\)( if #SMT_on.*)", "SB\\1)" },
	{ "tma_ports_utilization", "SB - RESOURCE_STALLS.SB", "\\+ RESOURCE_STALLS.SB( if #SMT_on)",
	  "- min(CPU_CLK_UNHALTED.THREAD, CYCLE_ACTIVITY.STALLS_LDM_PENDING)\\1" },
	{ "tma_ports_utilized_?", " / 2 if #SMT_on else ", "( / tma_info_core_core_clks)\\)", ")\\1" },
};

/* NULL if nothing matches. */
static char *substitute(const char *formula, const struct erratum *fix)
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

char *errata_formula(const char *name, const char *formula)
{
	for (size_t i = 0; !strstr(formula, "aggr_nr(") && i < ARRAY_SIZE(errata); i++) {
		const struct erratum *fix = &errata[i];
		char *right = !fnmatch(fix->metric, name, 0) && strstr(formula, fix->sign) ?
			      substitute(formula, fix) : NULL;

		if (right)
			return right;
	}
	return xstrdup(formula);
}
