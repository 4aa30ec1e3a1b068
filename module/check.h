/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_CHECK_H
#define PSTAT_CHECK_H

#include "counter.h"

bool pstat_check_counters(struct pstat_counter *counters, unsigned int nr,
			  struct pstat_value *scratch);
enum pstat_readout pstat_check_readout(void);

#endif
