/* SPDX-License-Identifier: GPL-2.0 */
/* What a workload or a script asks of the run that is going on. */
#ifndef PSTAT_LIVE_CUE_H
#define PSTAT_LIVE_CUE_H

#include "pstat_mark.h"

enum cue_kind {
	CUE_ENABLE,
	CUE_DISABLE,
	CUE_MARK,
	CUE_LOST_MARK,		/* a caller has left without a name */
	CUE_LIST,
	CUE_PING,
};

struct cue {
	enum cue_kind kind;
	char text[PSTAT_MARK_MESSAGE];	/* the name of a phase, or of the one event; or empty */
};

#endif
