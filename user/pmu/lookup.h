/* SPDX-License-Identifier: GPL-2.0 */
/* What a name means on this machine, without adding its event to a run. */
#ifndef PSTAT_PMU_LOOKUP_H
#define PSTAT_PMU_LOOKUP_H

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

#endif
