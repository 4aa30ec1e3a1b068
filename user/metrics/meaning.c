// SPDX-License-Identifier: GPL-2.0
/* From the many spellings of an event to the quantity that it counts. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "metrics/family.h"
#include "model/generic.h"
#include "pstat.h"

#define MIB_PER_LINE	(64.0 / (1024 * 1024))

/*
 * The ceilings in MiB/s lie well above two channels of DDR4, the widest LPDDR5X
 * client and a server with 16 sockets.
 */
#define CLIENT_CEILING	PSTAT_MAX_IMC_MIB_PER_S
#define LPDDR5_CEILING	(1 << 20)
#define SERVER_CEILING	(16 << 20)

const struct memory_driver memory_drivers[] = {
	{ "pstat_uncore", { "data_reads" }, { "data_writes" }, CLIENT_CEILING, false },
	{ "uncore_imc", { "data_reads" }, { "data_writes" }, CLIENT_CEILING, false },
	{ "uncore_imc_free_running", { "data_read" }, { "data_write" }, LPDDR5_CEILING, false },
	{ "uncore_imc", { "cas_count_read_sch0", "cas_count_read_sch1" },
	  { "cas_count_write_sch0", "cas_count_write_sch1" }, SERVER_CEILING, true },
	{ "uncore_imc", { "cas_count_read" }, { "cas_count_write" }, SERVER_CEILING, true },
	{}
};

const char * const hybrid_pmus[NR_HYBRID_PMUS] = { "cpu_core", "cpu_atom", "cpu_lowpower" };

int hybrid_index(const char *pmu)
{
	for (int i = 0; i < NR_HYBRID_PMUS; i++)
		if (!strcmp(pmu, hybrid_pmus[i]))
			return i;
	return -1;
}

/* The rest are named in the CPU families' tables. */
static const char * const names[NR_QUANTITIES] = {
	[Q_CLOCK] = "cpu-clock",
	[Q_CONTEXT_SWITCHES] = "context-switches",
	[Q_MIGRATIONS] = "cpu-migrations",
	[Q_PAGE_FAULTS] = "page-faults",
	[Q_MEM_READS] = "data_reads",
	[Q_MEM_WRITES] = "data_writes",
	[Q_CYCLES] = "cycles",
	[Q_INSTRUCTIONS] = "instructions",
	[Q_BRANCHES] = "branches",
	[Q_BRANCH_MISSES] = "branch-misses",
	[Q_CACHE_REFERENCES] = "cache-references",
	[Q_CACHE_MISSES] = "cache-misses",
	[Q_STALLED_FRONTEND] = "stalled-cycles-frontend",
	[Q_STALLED_BACKEND] = "stalled-cycles-backend",
	[Q_L1D_LOADS] = "L1-dcache-loads",
	[Q_L1D_MISSES] = "L1-dcache-load-misses",
	[Q_L1I_LOADS] = "L1-icache-loads",
	[Q_L1I_MISSES] = "L1-icache-load-misses",
	[Q_LLC_LOADS] = "LLC-loads",
	[Q_LLC_MISSES] = "LLC-load-misses",
	[Q_DTLB_LOADS] = "dTLB-loads",
	[Q_DTLB_MISSES] = "dTLB-load-misses",
	[Q_ITLB_LOADS] = "iTLB-loads",
	[Q_ITLB_MISSES] = "iTLB-load-misses",
	[Q_SLOTS] = "slots",
	[Q_RETIRING] = "topdown-retiring",
	[Q_BAD_SPEC] = "topdown-bad-spec",
	[Q_FE_BOUND] = "topdown-fe-bound",
	[Q_BE_BOUND] = "topdown-be-bound",
	[Q_HEAVY_OPS] = "topdown-heavy-ops",
	[Q_BR_MISPREDICT] = "topdown-br-mispredict",
	[Q_FETCH_LAT] = "topdown-fetch-lat",
	[Q_MEM_BOUND] = "topdown-mem-bound",
	[Q_TOTAL_SLOTS] = "topdown-total-slots",
	[Q_SLOTS_ISSUED] = "topdown-slots-issued",
	[Q_SLOTS_RETIRED] = "topdown-slots-retired",
	[Q_FETCH_BUBBLES] = "topdown-fetch-bubbles",
	[Q_RECOVERY_BUBBLES] = "topdown-recovery-bubbles",
};

/* What perf calls the same events when it takes them from its own tables. */
static const struct {
	const char *name;
	enum quantity quantity;
} synonyms[] = {
	{ "task-clock", Q_CLOCK },
	{ "cpu_clk_unhalted.thread", Q_CYCLES },
	{ "ls_not_halted_cyc", Q_CYCLES },
	{ "inst_retired.any", Q_INSTRUCTIONS },
	{ "topdown.slots", Q_SLOTS },
};

const char *quantity_name(enum quantity quantity)
{
	return names[quantity] ?: family_find_event(NULL, quantity)->name;
}

unsigned int modifiers_exclude(const char *letters)
{
	unsigned int wanted = (strchr(letters, 'u') ? EXCLUDE_USER : 0) |
			      (strchr(letters, 'k') ? EXCLUDE_KERNEL : 0) |
			      (strchr(letters, 'h') ? EXCLUDE_HV : 0);
	unsigned int modes = wanted ? (EXCLUDE_USER | EXCLUDE_KERNEL | EXCLUDE_HV) & ~wanted : 0;

	if (!strchr(letters, 'G'))
		return modes;
	return modes | (strchr(letters, 'H') ? INCLUDE_GUEST : EXCLUDE_HOST);
}

#define MODES(guests) \
	":kh" guests, ":uh" guests, ":h" guests, ":uk" guests, ":k" guests, ":u" guests

const char *exclude_modifiers(unsigned int exclude)
{
	static const char * const texts[] = {
		"", MODES(""), "",
		[EXCLUDE_HOST] = ":G", MODES("G"), ":G",
		[INCLUDE_GUEST] = ":GH", MODES("GH"), ":GH",
	};

	return texts[exclude % ARRAY_SIZE(texts)];
}

/* "PMU/BASE/MODIFIERS", "PMU/BASE:MODIFIERS/", "BASE:MODIFIERS" or "BASE [PMU]". */
struct spelling {
	char text[MAX_NAME + 1];
	const char *pmu;
	const char *base;
	unsigned int exclude;
};

static bool are_modifiers(const char *text)
{
	return !text[strspn(text, ":ukhpPGHISDWeb")];
}

/* End @text at its first @mark, and return what follows. */
static char *cut_at(char *text, const char *mark)
{
	char *at = strstr(text, mark);

	if (!at)
		return NULL;
	*at = '\0';
	return at + strlen(mark);
}

static void split(const char *name, struct spelling *parts)
{
	char *base = parts->text, *rest;

	snprintf(parts->text, sizeof(parts->text), "%s", name);
	parts->pmu = "";
	parts->exclude = 0;
	rest = cut_at(base, " [");
	if (rest) {
		cut_at(rest, "]");
		parts->pmu = rest;
	}
	rest = cut_at(base, "/");
	if (rest) {
		parts->pmu = base;
		base = rest;
		parts->exclude = modifiers_exclude(cut_at(base, "/") ?: "");
	}
	rest = strchr(base, ':');
	if (rest && are_modifiers(rest)) {
		parts->exclude |= modifiers_exclude(rest);
		*rest = '\0';
	}
	parts->base = base;
}

static bool find_in_driver(const struct memory_driver *driver, const char *base,
			   struct meaning *meaning)
{
	for (int i = 0; i < MAX_SCHEDULERS && driver->reads[i]; i++) {
		bool reads = !strcmp(base, driver->reads[i]);

		if (!reads && strcmp(base, driver->writes[i]) != 0)
			continue;
		meaning->quantity = reads ? Q_MEM_READS : Q_MEM_WRITES;
		meaning->driver = driver;
		meaning->scheduler = i;
		return true;
	}
	return false;
}

/*
 * perf adds up a driver's controllers under the bare PMU name. That sum ranks
 * before the single controllers, lest a file with both count them twice.
 */
static bool find_memory(const struct spelling *parts, struct meaning *meaning)
{
	for (int i = 0; memory_drivers[i].pmu; i++) {
		const char *instance = skip_prefix(parts->pmu, memory_drivers[i].pmu);

		if (*parts->pmu && (!instance || instance[strspn(instance, "_0123456789")]))
			continue;
		if (!find_in_driver(&memory_drivers[i], parts->base, meaning))
			continue;
		meaning->rank = 3 * i + (!instance ? 2 : *instance != '\0');
		return true;
	}
	return false;
}

static enum quantity find_quantity(const char *base)
{
	const struct raw_event *raw = family_find_event(base, Q_NONE);
	struct generic_event generic;

	if (raw)
		return raw->quantity;
	if (generic_find(base, &generic))
		base = generic.name;
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (!strcasecmp(base, synonyms[i].name))
			return synonyms[i].quantity;
	for (int quantity = 0; quantity < NR_QUANTITIES; quantity++)
		if (names[quantity] && !strcasecmp(base, names[quantity]))
			return quantity;
	return Q_NONE;
}

void meaning_of(const char *name, struct meaning *meaning)
{
	struct spelling parts;
	int hybrid;

	split(name, &parts);
	*meaning = (struct meaning){ .pmu = "", .exclude = parts.exclude };
	if (find_memory(&parts, meaning))
		return;
	hybrid = hybrid_index(parts.pmu);
	if (hybrid >= 0)
		meaning->pmu = hybrid_pmus[hybrid];
	else if (*parts.pmu && strcmp(parts.pmu, "cpu") != 0)
		return;	/* some other device's "cycles" */
	meaning->quantity = find_quantity(parts.base);
}

/* Without a unit the count is of lines. No driver has a third unit, so none is guessed at. */
double memory_mib_per_count(const struct event *event)
{
	if (!*event->unit)
		return event->scale * MIB_PER_LINE;
	return strcmp(event->unit, "MiB") ? NAN : event->scale;
}

bool event_matches(const struct event *event, const char *typed)
{
	struct spelling wanted, held;
	struct meaning a, b;

	if (!strcasecmp(typed, event->name))
		return true;
	split(typed, &wanted);
	split(event->meaning, &held);
	if ((*wanted.pmu && strcmp(wanted.pmu, held.pmu) != 0) ||
	    (wanted.exclude && wanted.exclude != held.exclude))
		return false;
	meaning_of(typed, &a);
	meaning_of(event->meaning, &b);
	if (!strcasecmp(wanted.base, held.base))
		return true;
	/* The name of one scheduler does not stand for the other. */
	return a.quantity && a.quantity == b.quantity && !(a.driver && driver_is_split(a.driver));
}
