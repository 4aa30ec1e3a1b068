/* SPDX-License-Identifier: GPL-2.0 */
/* The layout with a column per metric: what is in a record, whatever its format. */
#ifndef PSTAT_OUTPUT_COLUMNS_H
#define PSTAT_OUTPUT_COLUMNS_H

#include "util/buffer.h"
#include "aggr/sink.h"

struct column {
	const struct binding *named;	/* gives the column its id and title */
	const struct binding *shared;	/* the one that is of no hybrid PMU, or NULL */
	const struct binding **of_pmu;	/* for each of columns.pmus, or NULL */
	struct metric_value part;		/* of @shared, for the record in hand */
	bool printed;			/* on some PMU it is taken as perf printed it */
	/* In text: */
	bool apart;			/* it is a socket's, and goes in a record of that socket */
	int width;
	int decimals;
	char suffix;
	/* In JSON: */
	struct buf key;			/* its id, in quotes */
};

struct columns {
	struct column *list;
	int nr;
	struct cores pmus;	/* of a hybrid part, where each scope has a record per PMU */
	int pmu_width;		/* of the longest PMU's name */
	const struct metric_value **cells;
	struct buf printed;	/* the ids of the printed columns, with blanks between */
	int cgroup_width;	/* of the longest cgroup's name; 0 if there is none */
	bool has_basis;		/* owners' traffic is among them */
	bool has_peak;		/* percent_of_peak is */
	bool has_sockets;	/* some are apart */
	bool is_special;	/* there are printed columns, cgroups, a basis or a peak */
};

struct flat {
	const struct result *result;
	int scope;			/* with @of_socket, one of view->sockets */
	bool of_socket;
	const char *pmu;
	const struct metric_value **cells;	/* per column */
	bool doubtful;			/* any of them */
};

struct printer;

/* For a terminal, rates take the place of amounts, and the order is that of brief_place(). */
void columns_init(struct columns *columns, const struct view *view, bool text, bool terminal);
bool columns_have(const struct columns *columns, const struct binding *binding);
void columns_free(struct columns *columns);
void columns_walk(struct printer *printer, const struct result *result,
		  void (*print)(struct printer *printer, const struct flat *record));

/* A cell's spread over runs, or NAN if it has none. */
double record_noise(const struct printer *printer, const struct flat *record, int column);
/* Those of all bindings, for the record's scope. */
const struct metric_value *record_figures(const struct printer *printer, const struct flat *record);
/* That of its scope. It is empty for the machine, unless the record is of sockets. */
const char *record_name(const struct printer *printer, const struct flat *record);
/* NULL in a run that has no cgroups. */
const char *record_cgroup(const struct printer *printer, const struct flat *record);

#endif
