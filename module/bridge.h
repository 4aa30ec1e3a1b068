/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_BRIDGE_H
#define PSTAT_BRIDGE_H

#include <linux/pci.h>

#include "generation.h"
#include "pstat.h"

struct pstat_bridge {
	enum pstat_bridge_state state;
	u16 vendor;
	u16 device;
	const char *family;	/* NULL for an unknown ID */
	const struct pstat_generation *generation;	/* likewise */
	bool inferred;
	u64 mchbar;		/* its address, if the state is OK */
};

bool pstat_bridge_is_host(const struct pci_dev *pdev);
void pstat_bridge_identify(struct pstat_bridge *bridge, struct pci_dev *pdev);
void pstat_bridge_find(struct pstat_bridge *bridge);
void pstat_bridge_log(const struct pstat_bridge *bridge);

#endif
