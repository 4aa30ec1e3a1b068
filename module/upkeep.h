/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_UPKEEP_H
#define PSTAT_UPKEEP_H

#include "sampler.h"

/* The session's lock must be held, and @events are its own. */
int pstat_upkeep_open(struct pstat_sampler *sampler, const struct pstat_event *events,
		      unsigned int index);
int pstat_upkeep_attach(struct pstat_sampler *sampler, const struct pstat_event *events,
			const s32 *fds, struct netlink_ext_ack *extack);
bool pstat_upkeep_find_vacant(const struct pstat_sampler *sampler,
			      const struct pstat_event *events, unsigned long *vacant);
bool pstat_upkeep_has_worn(const struct pstat_sampler *sampler);
bool pstat_upkeep_refresh(struct pstat_sampler *sampler, const struct pstat_event *events);
void pstat_upkeep_suspend(struct pstat_sampler *sampler);

#endif
