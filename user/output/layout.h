/* SPDX-License-Identifier: GPL-2.0 */
/* The printed output: rows or columns, as text, CSV or JSON. */
#ifndef PSTAT_OUTPUT_LAYOUT_H
#define PSTAT_OUTPUT_LAYOUT_H

#include "util/stream.h"
#include "aggr/sink.h"

enum toggle {
	TOGGLE_AUTO,
	TOGGLE_ON,
	TOGGLE_OFF,
};

struct style {
	const char *separator;	/* CSV, if not NULL */
	bool json;
	enum toggle metric_only;
	enum toggle big_num;
	enum toggle colour;
	bool intervals;		/* without them there is always a summary */
	bool summary;
	bool no_csv_summary;
	bool timestamp;
	bool merges_hybrid;
	bool lists_runs;	/* --table */
	bool clears;		/* --interval-clear */
};

static inline bool style_is_text(const struct style *style)
{
	return !style->separator && !style->json;
}

static inline bool style_has_summary(const struct style *style, int nr_runs)
{
	return !style->intervals || style->summary || nr_runs > 1;
}

/* Whether metrics get a column each, where otherwise events get a row each. */
bool style_has_columns(const struct style *style, enum request request, bool by_owners);
bool style_wants_colour(const struct style *style, int fd);

/* The sink takes over @stream. */
struct sink *layout_sink(const struct style *style, const struct stream *stream);

/* After log rotation. Returns 0, or -1 after printing an error. */
int layout_reopen(struct sink *sink);

#endif
