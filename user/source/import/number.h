/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as perf prints them, in a locale that the file does not name. */
#ifndef PSTAT_SOURCE_IMPORT_NUMBER_H
#define PSTAT_SOURCE_IMPORT_NUMBER_H

#include "util/words.h"

#define MILLION	1000000

struct number {
	u64 whole;
	u32 billionths;
	int decimals;		/* as written */
	char point;		/* '.' or ',', or 0 without decimals */
	char unsure;		/* the '.' of "21.091", which was taken to group digits */
	int digits;		/* of "1.0005E+03", which a spreadsheet has rounded to them; or 0 */
};

/* Digits, then perhaps a point or a comma and more digits, and perhaps "E+03". */
bool number_plain(struct span text, struct number *number);

/* The same, with digits in groups: "9.134,89", "1'234", "12,34,567". */
bool number_grouped(struct span text, struct number *number);

/* The grouped number, well formed or not, that @text begins with. */
struct span number_extent(const char *text);

bool number_integer(struct span text, u64 *value);
/* The same, up to INT_MAX. @value stays as it is otherwise. */
bool number_id(struct span text, int *value);
/* An integer that a spreadsheet may have saved as "1,234" or "1234.0". */
bool number_whole(struct span text, u64 *value);
/* Seconds, as ns. */
bool number_seconds(struct span text, u64 *ns);
/* A plain number followed by '%'. */
bool number_percent(struct span text, struct number *number);

static inline double number_value(const struct number *number)
{
	return (double)number->whole + number->billionths / 1e9;
}

#endif
