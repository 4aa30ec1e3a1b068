/* SPDX-License-Identifier: GPL-2.0 */
/* What can be measured here, found out by planning and opening the real counters. */
#ifndef PSTAT_CMD_ABILITY_H
#define PSTAT_CMD_ABILITY_H

#include "source/source.h"

enum ability_id {
	ABILITY_BANDWIDTH,
	ABILITY_CYCLES,
	ABILITY_LEVEL1,
	ABILITY_LEVEL2,
	ABILITY_SOFTWARE,
	ABILITY_POWER,
	NR_ABILITIES,
};

/* Why something cannot be measured. Of several causes, it is the one that root would meet too. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_PERMISSION,
	OBSTACLE_DRIVER,
	OBSTACLE_HARDWARE,
	OBSTACLE_UNSUPPORTED,	/* the hardware may have it, but pstat does not */
	OBSTACLE_ERROR,
};

struct ability {
	enum obstacle obstacle;
	enum source_choice source;	/* without an obstacle */
	struct reason why;		/* with one: the cause and the fix */
	const char *part;		/* with one: words for what works all the same, or NULL */
};

void ability_probe(struct ability *ability, enum ability_id id);

#endif
