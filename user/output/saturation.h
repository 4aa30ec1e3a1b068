/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the verdict that says whether memory is near its limit. */
#ifndef PSTAT_OUTPUT_SATURATION_H
#define PSTAT_OUTPUT_SATURATION_H

#include "output/printer.h"

enum load {
	LOAD_UNKNOWN,		/* there is no peak, or the traffic is doubtful */
	LOAD_LIGHT,
	LOAD_MODERATE,
	LOAD_SATURATED,
	LOAD_PAST_PEAK,		/* so the peak is wrong */
};

/* What topdown says of the same time and place. */
enum stalls {
	STALLS_ELSEWHERE,
	STALLS_BACK_END,	/* and there is no level 2 to say more */
	STALLS_MEMORY,		/* and there is no level 3 */
	STALLS_CACHES,
	STALLS_DRAM,
};

struct saturation {
	enum load load;
	double percent;		/* of the peak */
	double mib_per_s;	/* NAN if it is unknown or doubtful */
};

/* From the @figures of one scope. */
struct saturation saturation_of(const struct metrics *metrics, const struct metric_value *figures);
/*
 * Add a sentence on it and on what to try, with a blank before it, if there is anything to say.
 * With @room_elsewhere, another socket's memory is lightly loaded.
 */
void print_saturation(struct printer *printer, struct saturation saturation, enum stalls stalls,
		      bool room_elsewhere);

#endif
