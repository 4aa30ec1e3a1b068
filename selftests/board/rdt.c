// SPDX-License-Identifier: GPL-2.0
/*
 * Give a QEMU guest the bandwidth monitoring of a Xeon, under the kernel's own resctrl. That probes
 * the CPU only once, so the initramfs loads this module before it does. A probe on the function
 * that reads the hardware then supplies each RMID's bytes: its tasks' rates times their CPU time.
 */
#include <linux/debugfs.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/resctrl.h>
#include <linux/sched/clock.h>

#include "switches.h"

#define NR_RMIDS	8
#define MAX_RATES	16
#define OCCUPANCY	1	/* the event's id; it stays 0, so a freed RMID is soon clean */
#define BYTES_PER_UNIT	64

/* resctrl_arch_rmid_read() gained an argument before the RMID when this macro came. */
#ifdef RESCTRL_RESERVED_CLOSID
#define RMID_ARGUMENT	3
#else
#define RMID_ARGUMENT	2
#endif

struct stint {
	struct task_struct *task;	/* NULL until the CPU's first switch */
	u64 since;
};

struct request {
	u32 rmid, event;
	u64 *bytes;
};

static DEFINE_RAW_SPINLOCK(lock);
static DEFINE_PER_CPU(struct stint, stints);
static u64 totals[NR_RMIDS];
static struct rate {
	char name[TASK_COMM_LEN];
	unsigned int mib_per_s;
} rates[MAX_RATES];
static unsigned int nr_rates;
static bool unavailable;

static void settle(struct stint *stint, u64 now)
{
	struct task_struct *task = stint->task;

	for (struct rate *rate = rates; task && now > stint->since && rate < rates + nr_rates; rate++) {
		if (!strncmp(rate->name, task->comm, TASK_COMM_LEN))
			totals[task->rmid % NR_RMIDS] +=
				mul_u64_u64_div_u64(now - stint->since, (u64)rate->mib_per_s << 20,
						    NSEC_PER_SEC);
	}
	stint->since = now;
}

static void on_switch(SWITCH_PARAMETERS)
{
	struct stint *stint = this_cpu_ptr(&stints);

	raw_spin_lock(&lock);
	settle(stint, local_clock());
	stint->task = next;
	raw_spin_unlock(&lock);
}

static int on_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	*(struct request *)call->data = (struct request) {
		.rmid = regs_get_kernel_argument(regs, RMID_ARGUMENT),
		.event = regs_get_kernel_argument(regs, RMID_ARGUMENT + 1),
		.bytes = (u64 *)regs_get_kernel_argument(regs, RMID_ARGUMENT + 2),
	};
	return 0;
}

static int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const struct request *request = (struct request *)call->data;
	unsigned long flags;
	int cpu;

	raw_spin_lock_irqsave(&lock, flags);
	for_each_possible_cpu(cpu)
		settle(per_cpu_ptr(&stints, cpu), local_clock());
	*request->bytes = request->event == OCCUPANCY ? 0 : totals[request->rmid % NR_RMIDS];
	raw_spin_unlock_irqrestore(&lock, flags);
	regs_set_return_value(regs, unavailable && request->event != OCCUPANCY ? -EINVAL : 0);
	return 0;
}

static struct kretprobe probe = {
	.kp.symbol_name = "resctrl_arch_rmid_read",
	.entry_handler = on_entry,
	.handler = on_return,
	.data_size = sizeof(struct request),
};

/* "NAME MIB_PER_SECOND". Several for one name add up. */
static ssize_t traffic_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	struct rate rate = {};
	char line[48] = "";
	bool fits;

	if (size >= sizeof(line) || copy_from_user(line, text, size) ||
	    sscanf(line, "%15s %u", rate.name, &rate.mib_per_s) != 2)
		return -EINVAL;
	raw_spin_lock_irq(&lock);
	fits = nr_rates < MAX_RATES;
	if (fits)
		rates[nr_rates++] = rate;
	raw_spin_unlock_irq(&lock);
	return fits ? size : -ENOSPC;
}

static const struct file_operations traffic_fops = {
	.owner = THIS_MODULE,
	.write = traffic_write,
};

/* resctrl cannot be taken back, so there is no exit. */
static int __init rdt_init(void)
{
	static const int features[] = {
		X86_FEATURE_CQM, X86_FEATURE_CQM_LLC, X86_FEATURE_CQM_OCCUP_LLC,
		X86_FEATURE_CQM_MBM_TOTAL, X86_FEATURE_CQM_MBM_LOCAL,
	};
	int err = register_kretprobe(&probe);
	struct dentry *dir;

	if (err)
		return err;
	err = switches_hook(on_switch);
	if (err) {
		unregister_kretprobe(&probe);
		return err;
	}
	for (int i = 0; i < ARRAY_SIZE(features); i++)
		set_cpu_cap(&boot_cpu_data, features[i]);
	boot_cpu_data.x86_cache_max_rmid = NR_RMIDS - 1;
	boot_cpu_data.x86_cache_occ_scale = BYTES_PER_UNIT;
	dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("traffic", 0200, dir, NULL, &traffic_fops);
	debugfs_create_bool("unavailable", 0644, dir, &unavailable);
	return 0;
}
module_init(rdt_init);

MODULE_DESCRIPTION("Modelled bandwidth monitoring for pstat's tests, for QEMU guests only");
MODULE_LICENSE("GPL");
