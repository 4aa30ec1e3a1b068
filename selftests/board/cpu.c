// SPDX-License-Identifier: GPL-2.0
/*
 * Give a QEMU guest's CPUs the registers of a PMU, and have the kernel's own drivers bind to them.
 * Those have already looked once and found nothing. So the initramfs loads this module at the end
 * of the boot, while their init code is still there and the kernel's text can still be written.
 */
#include <linux/kasan.h>
#include <linux/module.h>

#include "cpu.h"

static char *board = "haswell";
module_param(board, charp, 0444);
MODULE_PARM_DESC(board, "One of those that scripts/vm --help lists");

unsigned int nr_general;
module_param_named(counters, nr_general, uint, 0444);
MODULE_PARM_DESC(counters, "General counters of an Intel core; 0 for the board's own number");

const struct board_model *board_model;
EXPORT_SYMBOL_GPL(board_model);

/* Put the CPUs in their first state, and their controls in @dir. @total gives the traffic. */
void board_cpu_attach(struct dentry *dir, u64 (*total)(enum board_register reg))
{
	bursts_attach(dir);
	tasks_attach(dir);
	knobs_attach(dir);
	rivals_attach(dir);
	fabric_attach(dir, total);
	power_attach(dir);
	registers_attach(dir);
	on_each_cpu(core_reset, NULL, true);
}
EXPORT_SYMBOL_GPL(board_cpu_attach);

/* The caller has removed the controls. */
void board_cpu_detach(void)
{
	fabric_detach();
	rivals_detach();
	tasks_detach();
}
EXPORT_SYMBOL_GPL(board_cpu_detach);

/* The msr PMU is there already, with the TSC alone. */
static int bind_msr_driver(void)
{
	struct pmu *pmu = find_symbol("pmu_msr");

	if (!pmu)
		return -ENOENT;
	force_feature(X86_FEATURE_APERFMPERF);
	perf_pmu_unregister(pmu);
	/* Or perf would not make its folder in sysfs again. */
	pmu->dev = NULL;
	return call_init("msr_init");
}

/* On a hybrid, the driver's check_hw_exists() takes a plain PMU for a hybrid one, and reads past it. */
static int bind_core_driver(void)
{
	int err;

	kasan_disable_current();
	err = call_init("init_hw_perf_events");
	kasan_enable_current();
	return err;
}

static int bind_drivers(const struct core_model *model)
{
	return model->vendor->prepare() ?: bind_core_driver() ?:
	       model->vendor->bind_others() ?: model->is_virtual ? 0 : bind_msr_driver();
}

/* None of this can be taken back, so there is no exit, and no way on from a failure. */
static int __init pstat_cpu_init(void)
{
	int err;

	board_model = find_model(board);
	if (!board_model) {
		pr_err("no board is named %s\n", board);
		return -EINVAL;
	}
	if (!nr_general || nr_general > MAX_GENERAL || board_model->core->vendor != &intel_vendor)
		nr_general = board_model->core->general;
	if (system_state != SYSTEM_SCHEDULING) {
		pr_err("the boot is over: only scripts/vm can load this module\n");
		return -EBUSY;
	}
	err = symbols_init() ?: core_init() ?: clock_init() ?: registers_init() ?:
	      bind_drivers(board_model->core);
	if (err)
		panic("the kernel's drivers do not bind to the modelled CPU: %d\n", err);
	return 0;
}
module_init(pstat_cpu_init);

MODULE_DESCRIPTION("A modelled CPU's counters for pstat's tests, for QEMU guests only");
MODULE_LICENSE("GPL");
