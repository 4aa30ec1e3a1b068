/* SPDX-License-Identifier: GPL-2.0 */
/* perf stat --metric-only as text and CSV: a line of titles, and lines of values under it. */
#ifndef PSTAT_SOURCE_IMPORT_TABLE_H
#define PSTAT_SOURCE_IMPORT_TABLE_H

#include "source/import/row.h"

/* Whether @line holds the titles. If so, they are now those of @dialect. */
bool table_text_titles(struct dialect *dialect, const char *line);
bool table_csv_titles(struct dialect *dialect, const char *line);

/* A line under the titles. In text, the time and the label are already in @row. */
enum line_kind table_text_row(const struct dialect *dialect, const char *text,
			      struct perf_row *row);
enum line_kind table_csv_row(const struct dialect *dialect, const char *line,
			     struct perf_row *row);

#endif
