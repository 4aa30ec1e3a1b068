// SPDX-License-Identifier: GPL-2.0
/* The fields and numbers of the MIDR are those of the kernel's arch/arm64/include/asm/cputype.h. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/arm.h"
#include "pmu/topology.h"

#define DMI_DIR		"/sys/class/dmi/id"

static const char * const implementers[256] = {
	[0x41] = "Arm", [0x42] = "Broadcom", [0x43] = "Cavium", [0x46] = "Fujitsu",
	[0x48] = "HiSilicon", [0x4e] = "NVIDIA", [0x50] = "APM", [0x51] = "Qualcomm",
	[0x61] = "Apple", [0x6d] = "Microsoft", [0xc0] = "Ampere",
};

static const struct part {
	unsigned int implementer;
	unsigned int number;
	const char *name;
} parts[] = {
	{ 0x41, 0xd03, "Cortex-A53" },
	{ 0x41, 0xd04, "Cortex-A35" },
	{ 0x41, 0xd05, "Cortex-A55" },
	{ 0x41, 0xd07, "Cortex-A57" },
	{ 0x41, 0xd08, "Cortex-A72" },
	{ 0x41, 0xd09, "Cortex-A73" },
	{ 0x41, 0xd0a, "Cortex-A75" },
	{ 0x41, 0xd0b, "Cortex-A76" },
	{ 0x41, 0xd0c, "Neoverse N1" },
	{ 0x41, 0xd0d, "Cortex-A77" },
	{ 0x41, 0xd40, "Neoverse V1" },
	{ 0x41, 0xd41, "Cortex-A78" },
	{ 0x41, 0xd44, "Cortex-X1" },
	{ 0x41, 0xd46, "Cortex-A510" },
	{ 0x41, 0xd47, "Cortex-A710" },
	{ 0x41, 0xd48, "Cortex-X2" },
	{ 0x41, 0xd49, "Neoverse N2" },
	{ 0x41, 0xd4d, "Cortex-A715" },
	{ 0x41, 0xd4e, "Cortex-X3" },
	{ 0x41, 0xd4f, "Neoverse V2" },
	{ 0x41, 0xd80, "Cortex-A520" },
	{ 0x41, 0xd81, "Cortex-A720" },
	{ 0x41, 0xd82, "Cortex-X4" },
	{ 0x41, 0xd84, "Neoverse V3" },
	{ 0x41, 0xd85, "Cortex-X925" },
	{ 0x41, 0xd87, "Cortex-A725" },
	{ 0x41, 0xd8e, "Neoverse N3" },
	{ 0x43, 0x0af, "ThunderX2" },
	{ 0x46, 0x001, "A64FX" },
	{ 0x48, 0xd01, "TSV110" },
	{ 0x6d, 0xd49, "Azure Cobalt 100" },
	{ 0xc0, 0xac3, "AmpereOne" },
	{ 0xc0, 0xac4, "AmpereOne X" },
};

/* Files, and how they begin in a guest. The first is the device tree of QEMU, kvmtool and others. */
static const struct sign {
	const char *path;
	const char *text;
} guest_signs[] = {
	{ "/sys/firmware/devicetree/base/compatible", "linux,dummy-virt" },
	{ "/sys/hypervisor/type", "xen" },
	{ DMI_DIR "/sys_vendor", "QEMU" },
	{ DMI_DIR "/product_name", "KVM" },
	{ DMI_DIR "/product_name", "VMware" },
	{ DMI_DIR "/product_name", "Virtual Machine" },
};

static void count_cpu(struct arm_kinds *kinds, unsigned int midr)
{
	int i = 0;

	while (i < kinds->nr && kinds->list[i].midr != midr)
		i++;
	if (i == MAX_ARM_KINDS)
		return;
	if (i == kinds->nr)
		kinds->list[kinds->nr++].midr = midr;
	kinds->list[i].nr_cpus++;
}

void arm_find_kinds(struct arm_kinds *kinds, const struct plan *plan)
{
	*kinds = (struct arm_kinds){};
	for (int i = 0; i < plan->targets.nr; i++) {
		long midr = sysfs_number(-1, CPU_DIR "/cpu%d/regs/identification/midr_el1",
					 plan->targets.list[i].id.cpu);

		if (midr >= 0)
			count_cpu(kinds, (unsigned int)midr);
	}
}

static const char *part_name(unsigned int implementer, unsigned int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].implementer == implementer && parts[i].number == number)
			return parts[i].name;
	return NULL;
}

void arm_name_core(struct buf *name, unsigned int midr)
{
	unsigned int implementer = midr >> 24, number = midr >> 4 & 0xfff;
	const char *part = part_name(implementer, number);

	if (implementers[implementer])
		buf_printf(name, "%s ", implementers[implementer]);
	else
		buf_printf(name, "implementer 0x%02x ", implementer);
	if (part)
		buf_text(name, part);
	else
		buf_printf(name, "part 0x%03x", number);
	buf_printf(name, " r%up%u", midr >> 20 & 0xf, midr & 0xf);
}

u64 arm_event_code(u64 generic)
{
	static const unsigned char codes[] = {
		[PERF_COUNT_HW_CPU_CYCLES] = 0x11,
		[PERF_COUNT_HW_INSTRUCTIONS] = 0x08,
		[PERF_COUNT_HW_CACHE_REFERENCES] = 0x04,
		[PERF_COUNT_HW_CACHE_MISSES] = 0x03,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0x21,
		[PERF_COUNT_HW_BRANCH_MISSES] = 0x10,
		[PERF_COUNT_HW_BUS_CYCLES] = 0x1d,
		[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = 0x23,
		[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = 0x24,
	};

	return generic < ARRAY_SIZE(codes) ? codes[generic] : 0;
}

bool arm_is_virtual(void)
{
	bool found = false;

	for (size_t i = 0; !found && i < ARRAY_SIZE(guest_signs); i++) {
		char *text = sysfs_text("%s", guest_signs[i].path);

		found = text && skip_prefix(text, guest_signs[i].text);
		free(text);
	}
	return found;
}
