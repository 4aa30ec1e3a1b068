/* SPDX-License-Identifier: GPL-2.0 */
/* What a name means on this machine, without adding its event to a plan. */
#ifndef PSTAT_PMU_LOOKUP_H
#define PSTAT_PMU_LOOKUP_H

#include "catalog/vendor.h"
#include "core/generic.h"
#include "core/plan.h"

enum name_kind {
	NAME_UNKNOWN,
	NAME_MEMORY,		/* the traffic of whichever driver there is */
	NAME_BUILT_IN,		/* generic, raw, or from the CPU family's table */
	NAME_TIMER,
	NAME_TRACEPOINT,	/* by its form; it need not exist */
	NAME_ON_PMUS,		/* terms, or an event from sysfs or from the catalogue */
};

struct meaning {
	enum name_kind kind;
	struct generic_event built_in;
	struct names pmus;	/* that it is on; those of NAME_BUILT_IN only if it names them */
	bool one_sum;		/* they are devices whose counts are added up in one row */
};

/*
 * @name may be changed to the kernel's spelling. The catalogue is read only @with_catalog, and
 * only for what the kernel does not know. Free meaning->pmus.
 */
void lookup_name(const struct plan *plan, struct event_name *name, bool with_catalog,
		 struct meaning *meaning);

enum availability {
	UNAVAILABLE,
	AVAILABLE,
	AVAILABLE_ON_CORE,	/* and each kind of core has its own */
};

/* Whether this machine can count the event. @core is NULL if no core has a PMU. */
enum availability lookup_probe(const struct plan *plan, const struct pmu *core, const char *text,
			       bool with_catalog);

/* Offer the name of every event that the kernel has. */
void lookup_suggest(struct suggestion *hint);

/* If the catalogue has the event @name, but for a PMU that is not there, say so in @why. */
bool lookup_explain_absent_pmu(const struct plan *plan, const char *name, struct reason *why);
/* Print why @name is NAME_UNKNOWN. Returns as resolve_events() does. */
int lookup_refuse(const struct plan *plan, const struct event_name *name);

/* Whether @entry is for @pmu: it is of that kind and, on some Arm devices, of that version. */
bool alias_is_for(const struct plan *plan, const struct entry *entry, const char *pmu);
/* The catalogue's event @name on @pmu, or NULL. It reads no further file for it. */
const struct entry *alias_find_loaded(const struct plan *plan, const char *pmu, struct span name);
/*
 * @terms, with the catalogue's event spelt out before the others, which then override its fields.
 * To be freed; NULL after printing an error. *@found is that event, or NULL.
 */
char *alias_expand(const struct plan *plan, const char *pmu, const char *terms,
		   const struct entry **found);

/*
 * Set @found to the tracepoints that "SYSTEM:NAME" means, with wildcards in either part. Returns
 * 0 if there are any, and else the cause and the fix in @why: -ENOENT if there is no such
 * tracepoint, or -EACCES if they cannot be listed.
 */
int tracepoints_find(const char *pattern, struct names *found, struct reason *why);
/* The config that opens one of those, or -1. */
long tracepoint_id(const char *name);

#endif
