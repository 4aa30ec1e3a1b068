/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_READOUT_H
#define PSTAT_READOUT_H

#include "counter.h"

/* These give each open counter's count, enabled and running, as perf has them, in @raw. */
bool pstat_readout_here(const struct pstat_counter *counters, unsigned int nr,
			struct pstat_value *raw);
unsigned int pstat_readout_group(const struct pstat_counter *first,
				 const struct pstat_counter *end, struct pstat_value *raw);
bool pstat_readout(const struct pstat_counter *counters, unsigned int nr, struct pstat_value *raw,
		   bool slow);

bool pstat_readout_to_sums(struct pstat_counter *counters, unsigned int nr,
			   const struct pstat_value *last, struct pstat_value *raw, bool defer);

#endif
