/* SPDX-License-Identifier: GPL-2.0 */
/* The argument of -e: names with commas between them, and groups in braces. */
#ifndef PSTAT_CORE_EVENT_LIST_H
#define PSTAT_CORE_EVENT_LIST_H

#include "core/event_name.h"

#define MODIFIERS_ARE	"the modifiers are u, k, h, G, H, p, P, S, D and W"

struct listed_event {
	struct event_name name;		/* with its group's modifiers too */
	char *text;			/* as typed */
	char *label;			/* from name=, or NULL */
	int group;			/* which pair of braces, from 1; 0 if none */
};

struct event_list {
	struct listed_event *list;
	int nr;
};

/* Returns 0, or -EXIT_USAGE after printing an error. Free @events either way. */
int event_list_parse(struct event_list *events, const char *text);
void event_list_free(struct event_list *events);

#endif
