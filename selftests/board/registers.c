// SPDX-License-Identifier: GPL-2.0
/*
 * Lead the kernel's CPUID, RDMSR, WRMSR and RDPMC to the model. QEMU ignores an MSR that it does
 * not know, so nothing traps. But with CONFIG_PARAVIRT_XXL each of them is a function.
 */
#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif
#include <asm/msr.h>
#include <asm/paravirt.h>

#include "cpu.h"

static const struct vendor *vendor;

struct board_meter board_meter;
EXPORT_SYMBOL_GPL(board_meter);

static __always_inline struct core *enter(unsigned long *flags)
{
	local_irq_save(*flags);
	board_meter_start();
	return this_cpu_ptr(cores);
}

static __always_inline void leave(unsigned long flags)
{
	board_meter_stop();
	local_irq_restore(flags);
}

static __always_inline bool model_read(u32 msr, u64 *value)
{
	unsigned long flags;
	struct core *core = enter(&flags);
	bool known = vendor->read(core, msr, value) || power_read(core, msr, value);

	leave(flags);
	return known;
}

static noinline bool write_register(u32 msr, u64 value)
{
	unsigned long flags;
	bool known = vendor->write(enter(&flags), msr, value);

	leave(flags);
	return known;
}

/* A CPU that comes online has no per-CPU data, and no stack canary, until it has written this MSR. */
static __always_inline bool model_write(u32 msr, u64 value)
{
	return msr != MSR_GS_BASE && write_register(msr, value);
}

static u64 read_pmc(int index)
{
	unsigned long flags;
	u64 value = vendor->read_pmc(enter(&flags), index);

	leave(flags);
	return value;
}

static void ask_cpuid(unsigned int *eax, unsigned int *ebx, unsigned int *ecx, unsigned int *edx)
{
	struct cpuid_answer answer = { .eax = *eax, .ecx = *ecx };

	native_cpuid(&answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
	vendor->cpuid(*eax, &answer);
	*eax = answer.eax;
	*ebx = answer.ebx;
	*ecx = answer.ecx;
	*edx = answer.edx;
}

static u64 read_msr(u32 msr)
{
	u64 value;

	return model_read(msr, &value) ? value : native_read_msr(msr);
}

#ifdef HAVE_WHOLE_MSR_VALUES
static int read_msr_safe(u32 msr, u64 *value)
{
	return model_read(msr, value) ? 0 : native_read_msr_safe(msr, value);
}

static void write_msr(u32 msr, u64 value)
{
	if (!model_write(msr, value))
		native_write_msr(msr, value);
}

static int write_msr_safe(u32 msr, u64 value)
{
	return model_write(msr, value) ? 0 : native_write_msr_safe(msr, value);
}
#else
static u64 read_msr_safe(u32 msr, int *err)
{
	u64 value;

	*err = 0;
	return model_read(msr, &value) ? value : native_read_msr_safe(msr, err);
}

static void write_msr(u32 msr, u32 low, u32 high)
{
	if (!model_write(msr, (u64)high << 32 | low))
		native_write_msr(msr, low, high);
}

static int write_msr_safe(u32 msr, u32 low, u32 high)
{
	return model_write(msr, (u64)high << 32 | low) ? 0 : native_write_msr_safe(msr, low, high);
}
#endif

/* The compiler checks that the two are of one type. */
#define DIVERT_OP(op, replacement) divert(pv_ops.cpu.op, true ? replacement : pv_ops.cpu.op)

int registers_init(void)
{
	vendor = board_model->core->vendor;
	return DIVERT_OP(cpuid, ask_cpuid) ?: DIVERT_OP(read_pmc, read_pmc) ?:
	       DIVERT_OP(read_msr, read_msr) ?: DIVERT_OP(read_msr_safe, read_msr_safe) ?:
	       DIVERT_OP(write_msr, write_msr) ?: DIVERT_OP(write_msr_safe, write_msr_safe);
}

void registers_attach(struct dentry *dir)
{
	board_meter.on = false;
	debugfs_create_bool("metering", 0644, dir, &board_meter.on);
	debugfs_create_u64("spent", 0644, dir, &board_meter.spent);
}
