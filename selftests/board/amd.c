// SPDX-License-Identifier: GPL-2.0
/* The registers of Zen's core PMU. Version 2, from Zen 4 on, has a global control and status. */
#include <linux/topology.h>

#include "cpu.h"

#define LEAF_TOPOLOGY	0x8000001e
#define LEAF_PERFMON	0x80000022

/* Linux 5.10 has no names for these. */
#define GLOBAL_STATUS		0xc0000300
#define GLOBAL_CONTROL		0xc0000301
#define GLOBAL_CLEAR		0xc0000302

/* The event's twelve bits, the umask, edge, invert and the counter mask. */
#define EVENT_BITS	0xfff84ffffULL

/* Each counter has its select, and then its count. */
#define CORE_COUNTERS	6
#define LAST_CORE_MSR	(MSR_F15H_PERF_CTL + 2 * CORE_COUNTERS - 1)

/* For RDPMC, the six counters of the L3 come after the first four of the fabric. */
#define RDPMC_L3	10
#define L3_COUNTERS	6

static void select_counter(struct core *core, unsigned int n)
{
	u64 select = core->selects[n];
	/* No virtual machine runs on this board. */
	bool for_guests = select & AMD64_EVENTSEL_GUESTONLY && !(select & AMD64_EVENTSEL_HOSTONLY);
	bool allowed = core->model->version < 2 || core->allowed & BIT(n);
	struct selection selection = decode_select(select, EVENT_BITS, allowed && !for_guests);

	/* With no global control, the driver stops each counter before perf has looked at the clock. */
	if (core->model->version < 2)
		local_clock();
	core_select(core, n, &selection);
}

static u64 amd_rdpmc(struct core *core, u32 index)
{
	u64 value = 0;

	if (index < CORE_COUNTERS)
		return core_read(core, index) & COUNTER_MASK;
	index -= CORE_COUNTERS + (index < RDPMC_L3 ? 0 : L3_COUNTERS);
	fabric_read(MSR_F15H_NB_PERF_CTR + 2 * index, &value);
	return value;
}

static bool amd_read(struct core *core, u32 msr, u64 *value)
{
	unsigned int n = (msr - MSR_F15H_PERF_CTL) / 2;

	switch (msr) {
	case MSR_F15H_PERF_CTL ... LAST_CORE_MSR:
		*value = msr & 1 ? amd_rdpmc(core, n) : core->selects[n];
		return true;
	case GLOBAL_STATUS:
		*value = core->overflowed;
		return true;
	case GLOBAL_CONTROL:
		*value = core->global_control;
		return true;
	default:
		return fabric_read(msr, value);
	}
}

static bool amd_write(struct core *core, u32 msr, u64 value)
{
	unsigned int n = (msr - MSR_F15H_PERF_CTL) / 2;
	unsigned long changed;

	switch (msr) {
	case MSR_F15H_PERF_CTL ... LAST_CORE_MSR:
		if (msr & 1) {
			core_write(core, n, value);
		} else {
			core->selects[n] = value;
			select_counter(core, n);
		}
		return true;
	case GLOBAL_CONTROL:
		changed = write_global_control(core, value);
		for_each_set_bit(n, &changed, CORE_COUNTERS)
			select_counter(core, n);
		return true;
	case GLOBAL_CLEAR:
		core->overflowed &= ~value;
		return true;
	default:
		return fabric_write(msr, value);
	}
}

static void amd_cpuid(u32 leaf, struct cpuid_answer *answer)
{
	/* Each socket is one node. */
	if (leaf == LEAF_TOPOLOGY)
		answer->ecx = topology_physical_package_id(raw_smp_processor_id());
	if (leaf == LEAF_PERFMON)
		*answer = (struct cpuid_answer) {
			.eax = 1,
			.ebx = CORE_COUNTERS | FABRIC_COUNTERS << 10 | UMCS * COUNTERS_PER_UMC << 16,
			.ecx = BIT(UMCS) - 1,
		};
}

/* The probe that failed has noted where the K7's registers are. */
static int forget_offsets(const char *name)
{
	unsigned int *offsets = find_symbol(name);

	if (!offsets)
		return -ENOENT;
	memset(offsets, 0, CORE_COUNTERS * sizeof(*offsets));
	return 0;
}

static int amd_prepare(void)
{
	force_feature(X86_FEATURE_PERFCTR_CORE);
	force_feature(X86_FEATURE_PERFCTR_NB);
#ifdef X86_FEATURE_RAPL
	force_feature(X86_FEATURE_RAPL);
#endif
#ifdef X86_FEATURE_PERFMON_V2
	if (board_model->core->version >= 2)
		force_feature(X86_FEATURE_PERFMON_V2);
#endif
	return forget_offsets("event_offsets") ?: forget_offsets("count_offsets") ?: fabric_init();
}

/* QEMU has no topology extensions, so only this driver is told that there are. */
static int amd_bind_others(void)
{
	int err;

#ifdef HAVE_AMD_NODE_ID
	unsigned int cpu;

	for_each_online_cpu(cpu)
		cpu_data(cpu).topo.amd_node_id = topology_physical_package_id(cpu);
#endif
	set_cpu_cap(&boot_cpu_data, X86_FEATURE_TOPOEXT);
	err = call_init("amd_uncore_init");
	clear_bit(X86_FEATURE_TOPOEXT, (unsigned long *)boot_cpu_data.x86_capability);
	return err;
}

const struct vendor amd_vendor = {
	.prepare = amd_prepare,
	.bind_others = amd_bind_others,
	.cpuid = amd_cpuid,
	.read = amd_read,
	.write = amd_write,
	.read_pmc = amd_rdpmc,
	.cycles = 0x76,
	.ref_cycles = 0x100000120,
	.energy_unit = MSR_AMD_RAPL_POWER_UNIT,
	.package_energy = MSR_AMD_PKG_ENERGY_STATUS,
};
