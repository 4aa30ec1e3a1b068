// SPDX-License-Identifier: GPL-2.0
/* Looking the host bridge up in the module's own list. */
#include "pmu/bridge.h"
#include "pmu/topology.h"

#define BRIDGE_DIR	"/sys/bus/pci/devices/0000:00:00.0"

static const struct bridge supported[] = {
#define PSTAT_BRIDGE(device, family, inferred, ...) { VENDOR_INTEL, device, family, inferred },
#include "pstat_bridges.h"
#undef PSTAT_BRIDGE
};

void bridge_identify(struct bridge *bridge)
{
	*bridge = (struct bridge){
		.vendor = sysfs_number(0, BRIDGE_DIR "/vendor"),
		.device = sysfs_number(0, BRIDGE_DIR "/device"),
	};
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++)
		if (supported[i].vendor == bridge->vendor && supported[i].device == bridge->device)
			*bridge = supported[i];
}
