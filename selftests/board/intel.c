// SPDX-License-Identifier: GPL-2.0
/* The registers of Intel's core PMU, versions 2 to 5, as in volume 3B of its manual. */
#include <asm/cpu.h>

#include "cpu.h"

#define LEAF_PERFMON		0xa
#define ARCHITECTURAL_EVENTS	8
#define NO_ANY_THREAD		BIT(15)

#define CAP_FULL_WIDTH		BIT(13)
#define CAP_METRICS		BIT(15)

/* The event, the umask, edge, any, invert and the counter mask. */
#define EVENT_BITS		0xffa4ffffULL
#define EVENT_AND_UMASK		0xffffULL

/* In the global control and status. */
#define GLOBAL_FIXED		32
#define GLOBAL_METRICS		BIT_ULL(48)

/* Each fixed counter's four bits of their control. */
#define FIXED_KERNEL		BIT(0)
#define FIXED_USER		BIT(1)
#define FIXED_ANY		BIT(2)
#define FIXED_INTERRUPTS	BIT(3)

#define RDPMC_METRICS		BIT(29)
#define RDPMC_FIXED		BIT(30)

#define SLOTS			(FIRST_FIXED + 3)
#define FIRST_METRIC_EVENT	0x8000
#define LEVEL1_METRICS		4
#define ALL_SLOTS		0xff

#define TYPE_ATOM		0x20
#define TYPE_CORE		0x40

/* Instructions, cycles, reference cycles and slots, in the driver's spelling. */
static const u16 fixed_events[MAX_FIXED] = { 0x00c0, 0x003c, 0x0300, 0x0400 };

static const u32 extra_msrs[NR_EXTRA_MSRS] = {
	MSR_OFFCORE_RSP_0, MSR_OFFCORE_RSP_1, MSR_PEBS_LD_LAT_THRESHOLD, MSR_PEBS_FRONTEND
};

/* A hypervisor does not pass these on, and they do not read back. */
static u64 *find_extra(struct core *core, u32 msr)
{
	for (int i = 0; i < NR_EXTRA_MSRS && !core->model->is_virtual; i++) {
		if (extra_msrs[i] == msr)
			return &core->extra[i];
	}
	return NULL;
}

/* Give @config the one spelling that rates go by. Returns its MSR's row, if it has one. */
const struct msr_user *intel_respell(const struct core_model *model, u64 *config)
{
	for (const struct msr_user *user = model->msr_users; user && user->code; user++) {
		if ((*config & EVENT_AND_UMASK) != user->code)
			continue;
		*config = (*config & ~EVENT_AND_UMASK) | (user->same_as ?: user->code);
		return user;
	}
	return NULL;
}

static void select_general(struct core *core, unsigned int n)
{
	struct selection selection = decode_select(core->selects[n], EVENT_BITS, core->allowed & BIT(n));
	const struct msr_user *user = intel_respell(core->model, &selection.config);

	if (user)
		selection.config1 = *find_extra(core, user->msr);
	core_select(core, n, &selection);
}

/* The metrics count whenever the slots do, and the global control lets them. */
static void select_metrics(struct core *core, struct selection selection)
{
	if (!(core->allowed & GLOBAL_METRICS))
		selection = (struct selection) {};
	selection.interrupts = false;
	for (int i = 0; i < core->model->metrics; i++) {
		selection.config = FIRST_METRIC_EVENT + (i << 8);
		core_select(core, FIRST_METRIC + i, &selection);
	}
}

static void select_fixed(struct core *core, unsigned int n)
{
	unsigned int bits = core->allowed & BIT_ULL(GLOBAL_FIXED + n) ? core->fixed_control >> 4 * n : 0;
	struct selection selection = {
		.config = fixed_events[n] | (bits & FIXED_ANY ? ANY_THREAD : 0),
		.user = bits & FIXED_USER,
		.kernel = bits & FIXED_KERNEL,
		.interrupts = bits & FIXED_INTERRUPTS,
	};

	core_select(core, FIRST_FIXED + n, &selection);
	if (FIRST_FIXED + n == SLOTS)
		select_metrics(core, selection);
}

static void write_fixed_control(struct core *core, u64 value)
{
	u64 changed = value ^ core->fixed_control;

	core->fixed_control = value;
	for (int n = 0; n < MAX_FIXED; n++) {
		if (changed >> 4 * n & 0xf)
			select_fixed(core, n);
	}
}

static void allow(struct core *core, u64 changed)
{
	if (changed & GLOBAL_METRICS)
		changed |= BIT_ULL(GLOBAL_FIXED + SLOTS - FIRST_FIXED);
	for (int n = 0; n < MAX_GENERAL; n++) {
		if (changed & BIT(n))
			select_general(core, n);
	}
	for (int n = 0; n < MAX_FIXED; n++) {
		if (changed & BIT_ULL(GLOBAL_FIXED + n))
			select_fixed(core, n);
	}
}

/* The nearest 255th. A half goes up, also when a fraction of an event is missing from it. */
static u64 to_byte(u64 part, u64 all)
{
	return min_t(u64, (part * ALL_SLOTS + all / 2 + all / 1024) / all, ALL_SLOTS);
}

/* Level 1 is rounded as a running sum, so that its four shares make 255. */
static u64 read_metrics(struct core *core)
{
	u64 all = 0, sum = 0, given = 0, value = 0;

	for (int i = 0; i < LEVEL1_METRICS; i++)
		all += core_read(core, FIRST_METRIC + i);
	for (int i = 0; all && i < core->model->metrics; i++) {
		u64 part = core_read(core, FIRST_METRIC + i), share;

		sum += part;
		share = i < LEVEL1_METRICS ? to_byte(sum, all) - given : to_byte(part, all);
		given += share;
		value |= share << 8 * i;
	}
	return value;
}

/* The driver restores the slots first. */
static void write_metrics(struct core *core, u64 value)
{
	u64 slots = core_read(core, SLOTS) & COUNTER_MASK;

	for (int i = 0; i < core->model->metrics; i++)
		core_write(core, FIRST_METRIC + i, slots * (u8)(value >> 8 * i) / ALL_SLOTS);
}

static u64 read_status(const struct core *core)
{
	return (core->overflowed & GENMASK(MAX_GENERAL - 1, 0)) |
	       (u64)(core->overflowed >> FIRST_FIXED) << GLOBAL_FIXED;
}

static void clear_status(struct core *core, u64 bits)
{
	core->overflowed &= ~((bits & GENMASK(MAX_GENERAL - 1, 0)) | bits >> GLOBAL_FIXED << FIRST_FIXED);
}

static u64 intel_rdpmc(struct core *core, u32 index)
{
	if (index & RDPMC_METRICS)
		return read_metrics(core);
	return core_read(core, index & RDPMC_FIXED ? FIRST_FIXED + (u8)index : index) & COUNTER_MASK;
}

static bool intel_read(struct core *core, u32 msr, u64 *value)
{
	const struct core_model *big = board_model->core;
	const u64 *extra;

	switch (msr) {
	case MSR_ARCH_PERFMON_EVENTSEL0 ... MSR_ARCH_PERFMON_EVENTSEL0 + MAX_GENERAL - 1:
		*value = core->selects[msr - MSR_ARCH_PERFMON_EVENTSEL0];
		return true;
	case MSR_ARCH_PERFMON_PERFCTR0 ... MSR_ARCH_PERFMON_PERFCTR0 + MAX_GENERAL - 1:
		*value = intel_rdpmc(core, msr - MSR_ARCH_PERFMON_PERFCTR0);
		return true;
	case MSR_IA32_PMC0 ... MSR_IA32_PMC0 + MAX_GENERAL - 1:
		*value = intel_rdpmc(core, msr - MSR_IA32_PMC0);
		return true;
	case MSR_CORE_PERF_FIXED_CTR0 ... MSR_CORE_PERF_FIXED_CTR0 + MAX_FIXED - 1:
		*value = intel_rdpmc(core, RDPMC_FIXED | (msr - MSR_CORE_PERF_FIXED_CTR0));
		return true;
	case MSR_PERF_METRICS:
		*value = read_metrics(core);
		return true;
	case MSR_CORE_PERF_FIXED_CTR_CTRL:
		*value = core->fixed_control;
		return true;
	case MSR_CORE_PERF_GLOBAL_CTRL:
		*value = core->global_control;
		return true;
	case MSR_CORE_PERF_GLOBAL_STATUS:
		*value = read_status(core);
		return true;
	case MSR_IA32_PERF_CAPABILITIES:
		*value = (big->narrow_writes ? 0 : CAP_FULL_WIDTH) | (core->model->metrics ? CAP_METRICS : 0);
		return true;
	default:
		extra = find_extra(core, msr);
		if (extra)
			*value = *extra;
		return extra;
	}
}

static bool intel_write(struct core *core, u32 msr, u64 value)
{
	u64 *extra;

	switch (msr) {
	case MSR_ARCH_PERFMON_EVENTSEL0 ... MSR_ARCH_PERFMON_EVENTSEL0 + MAX_GENERAL - 1:
		core->selects[msr - MSR_ARCH_PERFMON_EVENTSEL0] = value;
		select_general(core, msr - MSR_ARCH_PERFMON_EVENTSEL0);
		return true;
	case MSR_ARCH_PERFMON_PERFCTR0 ... MSR_ARCH_PERFMON_PERFCTR0 + MAX_GENERAL - 1:
		core_write(core, msr - MSR_ARCH_PERFMON_PERFCTR0, (s32)value);
		return true;
	case MSR_IA32_PMC0 ... MSR_IA32_PMC0 + MAX_GENERAL - 1:
		core_write(core, msr - MSR_IA32_PMC0, value);
		return true;
	case MSR_CORE_PERF_FIXED_CTR0 ... MSR_CORE_PERF_FIXED_CTR0 + MAX_FIXED - 1:
		core_write(core, FIRST_FIXED + msr - MSR_CORE_PERF_FIXED_CTR0, value);
		return true;
	case MSR_PERF_METRICS:
		write_metrics(core, value);
		return true;
	case MSR_CORE_PERF_FIXED_CTR_CTRL:
		write_fixed_control(core, value);
		return true;
	case MSR_CORE_PERF_GLOBAL_CTRL:
		value = write_global_control(core, value);
		if (value)
			allow(core, value);
		return true;
	case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
		clear_status(core, value);
		return true;
	default:
		extra = find_extra(core, msr);
		if (extra)
			*extra = value;
		return extra;
	}
}

/* The kernel's test for a hybrid was patched at boot, so it gives both kinds of core these counters. */
static void intel_cpuid(u32 leaf, struct cpuid_answer *answer)
{
	const struct core_model *model = board_model->core;
	bool v5 = model->version >= 5;

	if (leaf != LEAF_PERFMON)
		return;
	*answer = (struct cpuid_answer) {
		.eax = model->version | nr_general << 8 | COUNTER_BITS << 16 | ARCHITECTURAL_EVENTS << 24,
		.ecx = v5 ? BIT(model->fixed) - 1 : 0,
		.edx = model->fixed | COUNTER_BITS << 5 | (v5 ? NO_ANY_THREAD : 0),
	};
}

static u8 core_type(unsigned int cpu)
{
	return per_cpu_ptr(cores, cpu)->model == board_model->atom ? TYPE_ATOM : TYPE_CORE;
}

#ifdef HAVE_INTEL_TYPE
static int tell_core_types(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		cpu_data(cpu).topo.intel_type = core_type(cpu);
	return 0;
}
#else
static u8 this_core_type(void)
{
	return core_type(raw_smp_processor_id());
}

static int tell_core_types(void)
{
	return divert(find_symbol("get_this_hybrid_cpu_type"), this_core_type);
}
#endif

static int intel_prepare(void)
{
	force_feature(X86_FEATURE_ARCH_PERFMON);
	force_feature(X86_FEATURE_PDCM);
	return board_model->atom ? tell_core_types() : 0;
}

/*
 * Up to Linux 6.1, a hybrid's PMUs share one context on each CPU. The driver points it at the
 * CPU's own PMU when that comes online, which here was before there was any PMU.
 */
static int point_contexts(void)
{
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
	void (*update)(struct pmu *pmu, int cpu) = find_symbol("x86_pmu_update_cpu_context");
	struct pmu *(*pmu_of)(unsigned int cpu) = find_symbol("x86_get_pmu");
	unsigned int cpu;

	if (!update || !pmu_of)
		return -ENOENT;
	for_each_online_cpu(cpu)
		update(pmu_of(cpu), cpu);
#endif
	return 0;
}

/* The first ends the workaround for the errata of SMT up to Haswell, where there is no SMT. */
static int intel_bind_others(void)
{
	return call_init("fixup_ht_bug") ?: board_model->atom ? point_contexts() : 0;
}

const struct vendor intel_vendor = {
	.prepare = intel_prepare,
	.bind_others = intel_bind_others,
	.cpuid = intel_cpuid,
	.read = intel_read,
	.write = intel_write,
	.read_pmc = intel_rdpmc,
	.cycles = 0x003c,
	.ref_cycles = 0x0300,
	.energy_unit = MSR_RAPL_POWER_UNIT,
	.package_energy = MSR_PKG_ENERGY_STATUS,
	.dram_energy = MSR_DRAM_ENERGY_STATUS,
};
