/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the catalogue has for one CPU: its vendor's events and metrics, as the JSON gives them.
 * Most of the data is on devices outside the cores, and is read only when a name calls for it.
 */
#ifndef PSTAT_CATALOG_VENDOR_H
#define PSTAT_CATALOG_VENDOR_H

#include "catalog/folder.h"
#include "core/plan.h"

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
	struct entries standards;
	struct names paths;
	bool *read;		/* per path */
	struct json_object *documents;
	struct vendor *next;
};

/* Never NULL, and kept until the program ends. Without a folder it has no entries. */
struct vendor *vendor_of(const struct cpu_id *cpu);
/* Whether any catalogue file has been refused so far. */
bool vendor_any_broken(void);

/* Read the remaining files that hold @word in any case. "" reads all. */
void vendor_read_more(struct vendor *vendor, const char *word);

/* The next entry called @name in any case, from index *@at on, or NULL. Moves *@at past it. */
const struct entry *entries_next(const struct entries *entries, struct span name, int *at);
/* Whether there is an event of this name. If need be, more files are read. */
bool vendor_has_event(struct vendor *vendor, const char *name);

/* A field as text, or NULL. */
const char *entry_field(const struct entry *entry, const char *key);
/* Its description, in a line or in full. It may be empty. */
const char *entry_description(const struct entry *entry, bool full);

/* Print that @entry's @key is wrong, and take the catalogue for broken. Returns -1. */
int vendor_refuse(struct vendor *vendor, const struct entry *entry, const char *key);

#endif
