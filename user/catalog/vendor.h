/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the catalogue has for one CPU: its vendor's events and metrics, as the JSON gives them.
 * Most of the data is on devices outside the cores, and is read only when a name calls for it.
 */
#ifndef PSTAT_CATALOG_VENDOR_H
#define PSTAT_CATALOG_VENDOR_H

#include "core/plan.h"
#include "util/span.h"

#define MAX_UNIT	64	/* bytes */
#define MAX_TD_LEVEL	6

/* An event or a metric. */
struct entry {
	const char *name;
	const char *file;
	struct json_object *own;
	struct json_object *standard;	/* on Arm, it has the fields that @own lacks; or NULL */
	u32 hash;			/* private */
};

struct entries {
	struct entry **list;
	int nr;
};

struct vendor {
	struct cpu_id cpu;
	char *folder;		/* the CPU's own; NULL if there is none */
	struct reason absence;	/* then why not, and what to do */
	bool broken;		/* a file was refused, and that has been printed */
	struct entries events, metrics;
	/* private */
	char *id;		/* of the CPU, as perf writes it */
	struct entries standards;
	struct names paths;
	bool *read;		/* per path */
	struct json_object *documents;
	struct vendor *next;
};

/*
 * From --catalog; @path must last. Without it, the catalogue is $PSTAT_CATALOG, or else the one
 * that is installed with this program.
 */
void folder_choose(const char *path);

static inline bool cpu_is_known(const struct cpu_id *cpu)
{
	return *cpu->vendor || cpu->midr;
}

/* Whether @pattern, as in mapfile.csv and strcmp_cpuid_str(), means @cpu: 1, 0, or -1 if bad. */
int cpu_id_matches(const struct cpu_id *cpu, const char *pattern);
/* From "GenuineIntel-6-8F-8" or "0x00000000410fd493", as perf writes it. False if it is neither. */
bool cpu_id_parse(struct cpu_id *cpu, const char *text);

/* Never NULL, and lasts until the program ends. Without a folder it has no entries. */
struct vendor *vendor_of(const struct cpu_id *cpu);
/* Whether any catalogue file has been refused so far. */
bool vendor_any_broken(void);

/* Read the remaining files that hold @word in any case. "" reads all. */
void vendor_read_more(struct vendor *vendor, const char *word);
/* Read the files with the cores' metrics. Until then, vendor.metrics may lack them. */
void vendor_read_metrics(struct vendor *vendor);

/* The next entry called @name in any case, from index *@at on, or NULL. Moves *@at past it. */
const struct entry *entries_next(const struct entries *entries, struct span name, int *at);
/* Whether there is an event of this name. If need be, more files are read. */
bool vendor_has_event(struct vendor *vendor, const char *name);

/*
 * Set @why to "did you mean ...?" with the nearest names of @vendor's events, or of its
 * @metrics and their groups; or else to how to get a catalogue. False if there is nothing to say.
 */
bool vendor_explain_unknown(struct vendor *vendor, const char *typed, bool metrics,
			    struct reason *why);

/* A field as text, or NULL. */
const char *entry_field(const struct entry *entry, const char *key);
/* Its description, in a line or in full. It may be empty. */
const char *entry_description(const struct entry *entry, bool full);

/* Print that @entry's @key is wrong, and take the catalogue for broken. Returns -1. */
int vendor_refuse(struct vendor *vendor, const struct entry *entry, const char *key);

/*
 * The PMU that an entry is for, as "uncore_cha" or "cpu_atom". It is empty for the only kind
 * of core. Commas separate parts of the name, as in "hisi_sccl,ddrc".
 */
void entry_pmu(const struct entry *entry, char pmu[MAX_UNIT]);

/* Whether @pmu, from entry_pmu(), is a kind of core. */
static inline bool unit_is_core(const char *pmu)
{
	return !*pmu || skip_prefix(pmu, "cpu_");
}

/* Whether the entry is for @core. A hybrid part without its small cores has a plain "cpu". */
bool entry_is_for_core(const struct entry *entry, const struct pmu *core);

/* An event as "event=0xd1,umask=0x20", to be freed. NULL after printing an error. */
char *entry_terms(struct vendor *vendor, const struct entry *entry);

/* Split "6.1e-5MiB". Without the field, they are 1 and "". -1 after printing an error. */
int entry_scale(struct vendor *vendor, const struct entry *entry, double *scale, const char **unit);

/* The general counters that can count an event, as bits; 0 if the entry does not say. */
u32 entry_counters(const struct entry *entry);
/* How many registers there are for the event's MSRValue. *@first is the first one's number. */
int entry_registers(const struct entry *entry, u32 *first);

/* The formula of the metric @name without the catalogue's known mistakes. To be freed. */
char *errata_formula(const char *name, const char *formula);

/* A vendor's metric as a node of the topdown tree. */
struct node {
	int level;		/* 0 if the metric is not in the tree */
	const struct entry *parent;
	const struct metric *ours;	/* the built-in node of the same meaning, or NULL */
};

/* Whether @word, in any case, is one of @groups, which have ';' between them or are NULL. */
bool groups_have(const char *groups, const char *word);

/* The metric that @name means in a formula of @user, or NULL. */
const struct entry *metric_named(const struct vendor *vendor, const struct entry *user,
				 struct span name);

/* The level that its groups state for it, or 0. node_of() also wants a way up to level 1. */
int node_stated_level(const struct entry *metric);
struct node node_of(const struct vendor *vendor, const struct entry *metric);

/* The rest are to be freed. The id is ours on levels 1 and 2, and else the name in lower case. */
char *node_id(const struct vendor *vendor, const struct entry *metric);
/* "DRAM Bound" for tma_dram_bound. */
char *node_title(const struct entry *metric);
/* What it means if the node is large, as a clause. */
char *node_meaning(const struct entry *metric);

#endif
