/* SPDX-License-Identifier: GPL-2.0 */
/* What printed.c and printed_metrics.c share. */
#ifndef PSTAT_SOURCE_IMPORT_PRINTED_EVENT_H
#define PSTAT_SOURCE_IMPORT_PRINTED_EVENT_H

#include "source/import/printed.h"

/* A formula names a figure's event as this and the figure's id. */
#define PRINTED_PREFIX	"printed."

struct printed_event {
	struct printed_figure title;	/* of TITLE_NONE for a count, or a figure that is dropped */
	double least, most;
	int decimals;		/* that its values need */
	bool in_table;
	double offset;		/* is added to keep the count from being negative */
	int weigher;		/* the event that weighs it, or -1 */
};

/* Write the name of the event for the figure @id. @pmu may be empty. */
void printed_spell(char *name, size_t size, const char *pmu, const char *id, unsigned int exclude);
/* Give each of the run's events its place in printed->events. */
void printed_grow(struct printed *printed);

/* @name is the file's. Returns 0, or -1 after naming the limit that was passed. */
int printed_make_metrics(struct printed *printed, const char *name);

#endif
