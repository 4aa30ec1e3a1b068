/* SPDX-License-Identifier: GPL-2.0 */
/* Which DIMM slots share a channel. No field of SMBIOS says so; only the slots' names can. */
#ifndef PSTAT_PEAK_CHANNELS_H
#define PSTAT_PEAK_CHANNELS_H

#include "peak/smbios.h"

/* Each number is the index of the first slot that is on the same one, or -1 if none is named. */
struct wiring {
	int channel;
	int controller;		/* as Intel's clients name them */
};

/* One for each slot, to be freed. NULL if the names leave a filled slot's channel in doubt. */
struct wiring *channels_trace(const struct smbios *smbios);

#endif
