// SPDX-License-Identifier: GPL-2.0
/* Give the host bridge at 00:00.0 a chosen identity and MCHBAR, or take it away. */
#include <linux/pci.h>

#include "board.h"

#define MCHBAR_LOW	0x48
#define MCHBAR_HIGH	0x4c
#define MCHBAR_ENABLED	1

static struct pci_bus *root_bus;
static struct pci_ops *real_ops, model_ops;
static u16 vendor_id, device_id;	/* device 0: no bridge */
static u64 mchbar = BOARD_MCHBAR | MCHBAR_ENABLED;

static int read_config(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 *value)
{
	int dword = round_down(where, 4);
	u32 contents;

	if (bus != root_bus || devfn)
		return real_ops->read(bus, devfn, where, size, value);

	if (!device_id)
		contents = U32_MAX;
	else if (dword == PCI_VENDOR_ID)
		contents = (u32)device_id << 16 | vendor_id;
	else if (dword == MCHBAR_LOW)
		contents = lower_32_bits(mchbar);
	else if (dword == MCHBAR_HIGH)
		contents = upper_32_bits(mchbar);
	else
		return real_ops->read(bus, devfn, where, size, value);

	*value = contents >> (where - dword) * 8 & GENMASK(size * 8 - 1, 0);
	return PCIBIOS_SUCCESSFUL;
}

/* struct pci_dev keeps the IDs that it was made with, so make it again. */
static void replug(struct pci_ops *ops, u16 device)
{
	struct pci_dev *dev;

	pci_lock_rescan_remove();
	dev = pci_get_slot(root_bus, 0);
	if (dev)
		pci_stop_and_remove_bus_device(dev);
	pci_dev_put(dev);

	device_id = device;
	pci_bus_set_ops(root_bus, ops);
	dev = pci_scan_single_device(root_bus, 0);
	if (dev)
		pci_bus_add_device(dev);
	pci_unlock_rescan_remove();
}

static int device_get(void *unused, u64 *value)
{
	*value = device_id;
	return 0;
}

static int device_set(void *unused, u64 value)
{
	if (value > U16_MAX)
		return -ERANGE;
	if (value)
		board_imc_plug(value);
	replug(&model_ops, value);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(device_fops, device_get, device_set, "0x%04llx\n");

/* virtio's 9p, and with it the guest's root, would not survive the reset that a suspend brings. */
static void keep_virtio_awake(void)
{
	struct pci_dev *dev = NULL;

	while ((dev = pci_get_device(PCI_VENDOR_ID_REDHAT_QUMRANET, PCI_ANY_ID, dev)))
		dev_pm_syscore_device(&dev->dev, true);
}

int board_bridge_init(struct dentry *dir, u16 vendor, u16 device)
{
	struct pci_dev *qemu = pci_get_subsys(PCI_VENDOR_ID_INTEL, PCI_DEVICE_ID_INTEL_82441,
					      PCI_SUBVENDOR_ID_REDHAT_QUMRANET,
					      PCI_SUBDEVICE_ID_QEMU, NULL);

	if (!qemu) {
		pr_err("this is not the guest of scripts/vm\n");
		return -ENODEV;
	}
	root_bus = qemu->bus;
	pci_dev_put(qemu);
	keep_virtio_awake();

	real_ops = root_bus->ops;
	model_ops = *real_ops;
	model_ops.read = read_config;
	vendor_id = vendor;
	replug(&model_ops, device);

	debugfs_create_file_unsafe("device", 0644, dir, NULL, &device_fops);
	debugfs_create_x16("vendor", 0644, dir, &vendor_id);
	debugfs_create_x64("mchbar", 0644, dir, &mchbar);
	return 0;
}

void board_bridge_exit(void)
{
	replug(real_ops, 0);
}
