// SPDX-License-Identifier: GPL-2.0
/* The registers that both vendors have: RAPL's, APERF and MPERF. Every socket draws a constant power. */
#include <linux/math64.h>

#include "cpu.h"

/* A joule is 2^16 counts, the one unit that the driver's quirks for servers agree with. */
#define ENERGY_BITS	16
#define UNIT_SHIFT	8

/* The driver leaves out a domain that reads 0 when it loads. */
#define PACKAGE_WATTS	65
#define DRAM_WATTS	12
static u32 package_watts = PACKAGE_WATTS, dram_watts = DRAM_WATTS;

static u32 energy(u32 watts)
{
	return mul_u64_u64_div_u64(model_now(), (u64)watts << ENERGY_BITS, NSEC_PER_SEC);
}

bool power_read(struct core *core, u32 msr, u64 *value)
{
	const struct vendor *vendor = core->model->vendor;

	if (core->model->is_virtual || !msr)
		return false;
	if (msr == MSR_IA32_APERF || msr == MSR_IA32_MPERF)
		*value = core_read(core, msr == MSR_IA32_APERF ? APERF : MPERF);
	else if (msr == vendor->energy_unit)
		*value = ENERGY_BITS << UNIT_SHIFT;
	else if (msr == vendor->package_energy)
		*value = energy(package_watts);
	else if (msr == vendor->dram_energy)
		*value = energy(dram_watts);
	else
		return false;
	return true;
}

void power_attach(struct dentry *dir)
{
	package_watts = PACKAGE_WATTS;
	dram_watts = DRAM_WATTS;
	debugfs_create_u32("package_watts", 0644, dir, &package_watts);
	debugfs_create_u32("dram_watts", 0644, dir, &dram_watts);
}
