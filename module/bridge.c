// SPDX-License-Identifier: GPL-2.0
/*
 * Recognise the host bridge and find its MCHBAR window.
 *
 * intel_uncore and the EDAC drivers may want the same device, so it is only
 * looked at: no driver is bound and no region is claimed.
 */
#include <linux/module.h>

#include "bridge.h"

#define MCHBAR_LOW	0x48
#define MCHBAR_HIGH	0x4c
#define MCHBAR_ENABLED	BIT_ULL(0)

/* Only for loading the module by alias. */
static const struct pci_device_id bridge_ids[] __maybe_unused = {
#define PSTAT_BRIDGE(device, ...)	{ PCI_VDEVICE(INTEL, device) },
#include "pstat_bridges.h"
#undef PSTAT_BRIDGE
	{ }
};
MODULE_DEVICE_TABLE(pci, bridge_ids);

static const struct bridge_model {
	const char *family;
	u16 device;
	bool inferred;
	enum pstat_generation_id generation;
} bridge_models[] = {
#define PSTAT_BRIDGE(device, family, inferred, generation) \
	{ family, device, inferred, PSTAT_GENERATION_##generation },
#include "pstat_bridges.h"
#undef PSTAT_BRIDGE
};

static const struct bridge_model *find_model(const struct pci_dev *pdev)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(bridge_models); i++)
		if (pdev->vendor == PCI_VENDOR_ID_INTEL && pdev->device == bridge_models[i].device)
			return &bridge_models[i];
	return NULL;
}

static enum pstat_bridge_state read_mchbar(struct pci_dev *pdev, u64 mask, u64 *address)
{
	u32 low, high;
	u64 mchbar;

	/* A device that does not answer reads as all ones. */
	if (pci_read_config_dword(pdev, MCHBAR_LOW, &low) ||
	    pci_read_config_dword(pdev, MCHBAR_HIGH, &high) || low == U32_MAX || high == U32_MAX)
		return PSTAT_BRIDGE_MCHBAR_INVALID;

	mchbar = (u64)high << 32 | low;
	/* ioremap() would warn of an address that this CPU does not have. */
	if (!(mchbar & mask) || (mchbar & mask) >> boot_cpu_data.x86_phys_bits)
		return PSTAT_BRIDGE_MCHBAR_INVALID;
	if (!(mchbar & MCHBAR_ENABLED))
		return PSTAT_BRIDGE_MCHBAR_DISABLED;

	*address = mchbar & mask;
	return PSTAT_BRIDGE_OK;
}

bool pstat_bridge_is_host(const struct pci_dev *pdev)
{
	return !pci_domain_nr(pdev->bus) && !pdev->bus->number && !pdev->devfn;
}

void pstat_bridge_identify(struct pstat_bridge *bridge, struct pci_dev *pdev)
{
	const struct bridge_model *model = find_model(pdev);

	*bridge = (struct pstat_bridge){
		.state = PSTAT_BRIDGE_UNKNOWN,
		.vendor = pdev->vendor,
		.device = pdev->device,
	};
	if (!model)
		return;

	bridge->family = model->family;
	bridge->inferred = model->inferred;
	bridge->generation = &pstat_generations[model->generation];
	bridge->state = read_mchbar(pdev, bridge->generation->mchbar_address, &bridge->mchbar);
}

void pstat_bridge_find(struct pstat_bridge *bridge)
{
	struct pci_dev *pdev = pci_get_domain_bus_and_slot(0, 0, PCI_DEVFN(0, 0));

	if (!pdev) {
		*bridge = (struct pstat_bridge){ .state = PSTAT_BRIDGE_ABSENT };
		return;
	}
	pstat_bridge_identify(bridge, pdev);
	pci_dev_put(pdev);
}

static const char *fault(enum pstat_bridge_state state)
{
	switch (state) {
	case PSTAT_BRIDGE_UNKNOWN:
		return "is not supported";
	case PSTAT_BRIDGE_MCHBAR_DISABLED:
		return "has its MCHBAR disabled by the firmware";
	default:
		return "has no usable MCHBAR address";
	}
}

/* The one line that loading the module leaves in the log. */
void pstat_bridge_log(const struct pstat_bridge *bridge)
{
	if (bridge->state == PSTAT_BRIDGE_OK)
		pr_info("%s host bridge %04x:%04x, MCHBAR %#llx%s\n", bridge->family,
			bridge->vendor, bridge->device, bridge->mchbar,
			bridge->inferred ? " (support inferred from bridges of the same die)" : "");
	else if (bridge->state == PSTAT_BRIDGE_ABSENT)
		pr_notice("no host bridge at 0000:00:00.0: no memory PMU, other counters are still served\n");
	else
		pr_notice("host bridge %04x:%04x %s: no memory PMU, other counters are still served\n",
			  bridge->vendor, bridge->device, fault(bridge->state));
}
