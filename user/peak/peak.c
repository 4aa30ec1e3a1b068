// SPDX-License-Identifier: GPL-2.0
/* Choosing where the peak comes from. */
#include <math.h>

#include "peak/dimms.h"
#include "peak/kept.h"
#include "peak/peak.h"

static double larger(const struct throughput *throughput)
{
	return fmax(throughput->mib_per_s[DIRECTION_READ], throughput->mib_per_s[DIRECTION_WRITE]);
}

int peak_find(struct peak *peak, struct reason *why)
{
	struct calibration calibration;
	struct reason uncalibrated, unlisted;

	*peak = (struct peak){};
	if (!kept_load(&calibration, &uncalibrated)) {
		peak->basis = PEAK_CALIBRATED;
		peak->mib_per_s = larger(&calibration.whole);
		for (int node = 0; node < MAX_NODES; node++)
			peak->of_node[node] = larger(&calibration.of_node[node]);
		return 0;
	}
	peak->mib_per_s = dimms_peak(&unlisted);
	if (!peak->mib_per_s)
		return refuse(why, -1, "%s, and %s: run 'pstat-read --calibrate', or give --peak MIB_PER_S",
			      uncalibrated.text, unlisted.text);
	peak->basis = PEAK_DIMMS;
	return 0;
}
