// SPDX-License-Identifier: GPL-2.0
/* The CPU families, and the encodings of their raw topdown events. */
#include <string.h>

#include "metrics/family.h"

#define EVENT(code, umask)	(((code) & 0xff) | (umask) << 8 | (u64)((code) >> 8) << 32)
#define CMASK(n)		((u64)(n) << 24)
#define EDGE			BIT(18)

/* Events that several families encode alike. */
#define NOTHING_DELIVERED								\
	{ Q_NOTHING_DELIVERED, "idq_uops_not_delivered.cycles_0_uops_deliv.core",	\
	  EVENT(0x9c, 0x01) | CMASK(4) }
#define MISPREDICTS	{ Q_MISPREDICTS, "br_misp_retired.all_branches", EVENT(0xc5, 0x00) }
#define CLEARS \
	{ Q_MACHINE_CLEARS, "machine_clears.count", EVENT(0xc3, 0x01) | CMASK(1) | EDGE }
#define MICROCODE_UOPS	{ Q_MICROCODE_UOPS, "idq.ms_uops", EVENT(0x79, 0x30) }
#define STORE_STALLS	{ Q_STALLS_STORES, "resource_stalls.sb", EVENT(0xa2, 0x08) }
#define RS_EMPTY	{ Q_RS_EMPTY, "rs_events.empty_cycles", EVENT(0x5e, 0x01) }

static const struct raw_event sandybridge[] = {
	NOTHING_DELIVERED, MISPREDICTS, CLEARS, MICROCODE_UOPS, STORE_STALLS, RS_EMPTY,
	{ Q_STALLS_MEMORY, "cycle_activity.stalls_l1d_pending", EVENT(0xa3, 0x06) | CMASK(6) },
	{ Q_STALLS_TOTAL, "cycle_activity.cycles_no_dispatch", EVENT(0xa3, 0x04) | CMASK(4) },
	/* Intel has no names for these three. */
	{ Q_EXECUTED_GE_1, "uops_dispatched.thread_cycles_ge_1", EVENT(0xb1, 0x01) | CMASK(1) },
	{ Q_EXECUTED_GE_2, "uops_dispatched.thread_cycles_ge_2", EVENT(0xb1, 0x01) | CMASK(2) },
	{ Q_EXECUTED_GE_3, "uops_dispatched.thread_cycles_ge_3", EVENT(0xb1, 0x01) | CMASK(3) },
	{}
};

static const struct raw_event ivybridge[] = {
	NOTHING_DELIVERED, MISPREDICTS, CLEARS, MICROCODE_UOPS, STORE_STALLS, RS_EMPTY,
	{ Q_STALLS_MEMORY, "cycle_activity.stalls_ldm_pending", EVENT(0xa3, 0x06) | CMASK(6) },
	{ Q_STALLS_TOTAL, "cycle_activity.cycles_no_execute", EVENT(0xa3, 0x04) | CMASK(4) },
	{ Q_EXECUTED_GE_1, "uops_executed.cycles_ge_1_uop_exec", EVENT(0xb1, 0x01) | CMASK(1) },
	{ Q_EXECUTED_GE_2, "uops_executed.cycles_ge_2_uops_exec", EVENT(0xb1, 0x01) | CMASK(2) },
	{ Q_EXECUTED_GE_3, "uops_executed.cycles_ge_3_uops_exec", EVENT(0xb1, 0x01) | CMASK(3) },
	{}
};

static const struct raw_event haswell[] = {
	NOTHING_DELIVERED, MISPREDICTS, CLEARS, MICROCODE_UOPS, STORE_STALLS, RS_EMPTY,
	{ Q_STALLS_MEMORY, "cycle_activity.stalls_ldm_pending", EVENT(0xa3, 0x06) | CMASK(6) },
	{ Q_STALLS_TOTAL, "cycle_activity.cycles_no_execute", EVENT(0xa3, 0x04) | CMASK(4) },
	{ Q_EXECUTED_GE_1, "uops_executed.core_cycles_ge_1", EVENT(0xb1, 0x02) | CMASK(1) },
	{ Q_EXECUTED_GE_2, "uops_executed.core_cycles_ge_2", EVENT(0xb1, 0x02) | CMASK(2) },
	{ Q_EXECUTED_GE_3, "uops_executed.core_cycles_ge_3", EVENT(0xb1, 0x02) | CMASK(3) },
	{}
};

static const struct raw_event skylake[] = {
	NOTHING_DELIVERED, MISPREDICTS, CLEARS,
	{ Q_MACRO_FUSED, "uops_retired.macro_fused", EVENT(0xc2, 0x04) },
	{ Q_STALLS_MEMORY, "cycle_activity.stalls_mem_any", EVENT(0xa3, 0x14) | CMASK(20) },
	{ Q_STALLS_STORES, "exe_activity.bound_on_stores", EVENT(0xa6, 0x40) },
	{ Q_STALLS_TOTAL, "cycle_activity.stalls_total", EVENT(0xa3, 0x04) | CMASK(4) },
	{ Q_ONE_PORT, "exe_activity.1_ports_util", EVENT(0xa6, 0x02) },
	{ Q_TWO_PORTS, "exe_activity.2_ports_util", EVENT(0xa6, 0x04) },
	{}
};

static const struct raw_event zen[] = {
	{ Q_ZEN_RETIRED, "ex_ret_ops", EVENT(0xc1, 0x00) },
	{ Q_ZEN_DISPATCHED, "de_src_op_disp.all", EVENT(0xaa, 0x07) },
	{ Q_ZEN_FRONTEND, "de_no_dispatch_per_slot.no_ops_from_frontend", EVENT(0x1a0, 0x01) },
	{ Q_ZEN_BACKEND, "de_no_dispatch_per_slot.backend_stalls", EVENT(0x1a0, 0x1e) },
	{ Q_ZEN_SMT, "de_no_dispatch_per_slot.smt_contention", EVENT(0x1a0, 0x60) },
	{}
};

static const struct family families[] = {
	{ "Sandy Bridge", INTEL, 6, { { 0x2a, 0x2a }, { 0x2d, 0x2d } },
	  sandybridge, &level1_bubbles, &level2_sandybridge },
	{ "Ivy Bridge", INTEL, 6, { { 0x3a, 0x3a }, { 0x3e, 0x3e } },
	  ivybridge, &level1_bubbles, &level2_sandybridge },
	{ "Haswell", INTEL, 6, { { 0x3c, 0x3c }, { 0x3f, 0x3f }, { 0x45, 0x46 } },
	  haswell, &level1_bubbles, &level2_haswell },
	/* It has Ivy Bridge's events under their old names too. */
	{ "Broadwell", INTEL, 6, { { 0x3d, 0x3d }, { 0x47, 0x47 }, { 0x4f, 0x4f }, { 0x56, 0x56 } },
	  ivybridge, &level1_bubbles, &level2_broadwell },
	{ "Skylake", INTEL, 6,
	  { { 0x4e, 0x4e }, { 0x55, 0x55 }, { 0x5e, 0x5e }, { 0x8e, 0x8e }, { 0x9e, 0x9e },
	    { 0xa5, 0xa6 } },
	  skylake, &level1_bubbles, &level2_skylake },
	/* As in the kernel's arch/x86/kernel/cpu/amd.c. perf's map adds some Zen 3 models. */
	{ "Zen 4", AMD, 0x19, { { 0x10, 0x1f }, { 0x60, 0xaf } }, zen, &level1_zen4, NULL },
	{ "Zen 5", AMD, 0x1a, { { 0x00, 0xff } }, zen, &level1_zen5, NULL },
};

static bool has_model(const struct family *family, int model)
{
	for (size_t i = 0; i < ARRAY_SIZE(family->models) && family->models[i].last; i++)
		if (model >= family->models[i].first && model <= family->models[i].last)
			return true;
	return false;
}

const struct family *family_of(const struct cpu_id *cpu)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (!strcmp(cpu->vendor, families[i].vendor) &&
		    cpu->family == families[i].cpu_family && has_model(&families[i], cpu->model))
			return &families[i];
	return NULL;
}

bool cpu_has_two_schedulers(const struct cpu_id *cpu)
{
	/* Granite Rapids and its D model, Sierra Forest, Grand Ridge and Clearwater Forest. */
	static const int models[] = { 0xad, 0xae, 0xaf, 0xb6, 0xdd };

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(cpu->vendor, INTEL) && cpu->family == 6 && cpu->model == models[i])
			return true;
	return false;
}

const struct raw_event *family_event(const struct family *family, const char *name,
				     enum quantity quantity)
{
	for (const struct raw_event *raw = family ? family->events : NULL; raw && raw->name; raw++)
		if (name ? !strcasecmp(name, raw->name) : quantity == raw->quantity)
			return raw;
	return NULL;
}

const struct raw_event *family_find_event(const char *name, enum quantity quantity)
{
	const struct raw_event *raw = NULL;

	for (size_t i = 0; !raw && i < ARRAY_SIZE(families); i++)
		raw = family_event(&families[i], name, quantity);
	return raw;
}
