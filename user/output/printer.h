/* SPDX-License-Identifier: GPL-2.0 */
/* What the layouts share. */
#ifndef PSTAT_OUTPUT_PRINTER_H
#define PSTAT_OUTPUT_PRINTER_H

#include "output/columns.h"
#include "output/layout.h"
#include "output/rows.h"

struct printer;

struct printer_ops {
	void (*header)(struct printer *printer, bool summary);	/* or NULL */
	void (*print)(struct printer *printer, const struct result *result);
};

struct printer {
	struct sink sink;
	const struct printer_ops *ops;
	const struct view *view;
	struct style style;
	struct stream stream;
	struct buf *out;
	struct numerals numerals;
	bool colour;
	bool has_header;	/* this file already has one */
	int since_header;	/* intervals */
	struct rows rows;
	struct columns columns;
};

extern const struct printer_ops rows_text, rows_csv, rows_json;
extern const struct printer_ops columns_text, columns_csv, columns_json;

#define DATA_DECIMALS		6
#define NOISE_SUFFIX		"_stddev"
#define TIMESTAMP_WIDTH		((int)sizeof("2026-01-02T03:04:05.678Z"))

/* For text. */
void print_header_start(struct printer *printer);
void print_timestamp(struct printer *printer, const struct interval *interval);
void print_coloured(struct printer *printer, enum colour colour, double value, int decimals,
		    int width, const char *suffix);
void print_banner(struct printer *printer, const struct result *result);
void print_footer(struct printer *printer, const struct result *result);
void print_verdict(struct printer *printer, const struct result *result);

/* Whether @result sums up intervals that were printed before it. */
static inline bool follows_intervals(const struct printer *printer, const struct result *result)
{
	return result->nr_runs && printer->style.intervals;
}

/* Whether a scope holds several CPUs, whose number is then printed. */
static inline bool counts_cpus(const struct scopes *scopes)
{
	return scopes->aggr != AGGR_GLOBAL && scopes->aggr != AGGR_CPU;
}

#endif
