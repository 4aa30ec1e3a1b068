/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of pstat-read list, as a table or as JSON. */
#ifndef PSTAT_CMD_LISTING_H
#define PSTAT_CMD_LISTING_H

#include "util/util.h"

/* Any but the first two may be NULL. */
struct listed {
	const char *name;
	const char *kind;
	const char *detail;
	/* These are searched too, but only JSON has them. */
	const char *description;
	const char *groups;
	/* And these are not searched. */
	const char *pmu;
	const char *encoding;
	const char *formula;
};

struct listing {
	const char *filter;
	bool json;
	int nr;			/* lines so far */
	/* private */
	struct libscols_table *table;
	bool flushed;
};

bool listing_wants(const struct listing *listing, const struct listed *line);
/* Add @line if it holds the filter's text. */
void listing_add(struct listing *listing, struct listed line);
/* Print the lines so far. Later ones may be much wider, and are laid out by themselves. */
void listing_flush(struct listing *listing, bool with_headings);

/* Add the catalogue's events and metrics. Returns 0, or -1 after printing an error. */
int list_vendor(struct listing *listing);

#endif
