/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The syntax of an event's name, wherever it comes from: -e, a formula, a recording
 * or perf's output. It knows nothing of the machine.
 *
 *	EVENT[:MODIFIERS]	PMU/TERMS/[MODIFIERS]	PMU/EVENT:MODIFIERS/	EVENT [PMU]
 *	SYSTEM:TRACEPOINT[:MODIFIERS]			EVENT/TERMS/[MODIFIERS]
 */
#ifndef PSTAT_CORE_EVENT_NAME_H
#define PSTAT_CORE_EVENT_NAME_H

#include "util/span.h"

#define MAX_NAME	1024		/* bytes in an event's name */
#define PERF_MODIFIERS	"ukhpPGHISDWebR"	/* the letters that perf may print after one */

#define BREAKPOINT	"mem:"		/* and then an address */

#define EXCLUDE_USER	BIT(0)
#define EXCLUDE_KERNEL	BIT(1)
#define EXCLUDE_HV	BIT(2)
/* Without either of these, the cores' events take in virtual machines wherever the kernel lets them. */
#define EXCLUDE_HOST	BIT(3)	/* :G */
#define INCLUDE_GUEST	BIT(4)	/* :GH */

/* Spans and pointers are into the text that was parsed. */
struct event_name {
	struct span text;		/* the whole name */
	struct span label;		/* from name=; may be empty */
	char pmu[64];			/* may be empty */
	char base[MAX_NAME + 2];	/* the event, or its terms less name=; cut when too long */
	char modifiers[6];		/* those of "ukhGH" */
	bool pinned;			/* :D */
	bool weak;			/* :W */
	const char *unsupported;	/* the first other letter where modifiers go, or NULL */
};

/*
 * Parse from *@at up to a ',' or '}' or the end, and move *@at there. Returns NULL, or
 * else what should have stood at *@at, and then @name has what came before.
 */
const char *event_name_parse(struct event_name *name, const char **at);

/* Add @letters, as from a group, to the modifiers. */
void event_name_modify(struct event_name *name, struct span letters);

/* In "EVENT/TERMS/", take what looked like a PMU for the event, and put it before its terms. */
void event_name_drop_pmu(struct event_name *name, struct span event);

/* EXCLUDE_* bits for modifiers such as "uk". */
unsigned int modifiers_exclude(const char *letters);
/* And back: ":uk", or "" if nothing is excluded. */
const char *exclude_modifiers(unsigned int exclude);

#endif
