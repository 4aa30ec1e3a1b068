// SPDX-License-Identifier: GPL-2.0
/*
 * Make a QEMU guest look like a machine with a memory controller, to any unmodified driver or
 * tool. Loading this also puts the CPUs of pstat_cpu.ko in their first state. Tests drive both
 * through debugfs; Documentation/testing.rst lists the files and the default rates.
 */
#include <linux/module.h>

#include "board.h"

static bool free_running;
module_param(free_running, bool, 0444);
MODULE_PARM_DESC(free_running, "Add uncore_imc_free_running_N to any board");

static bool cas;
module_param(cas, bool, 0444);
MODULE_PARM_DESC(cas, "Add uncore_imc_N to any board");

static char *memory[BOARD_MEMORY_KINDS];
static unsigned int nr_memory;
module_param_array(memory, charp, &nr_memory, 0444);
MODULE_PARM_DESC(memory, "Instead of the board's memory PMUs: none, or some of free_running, cas and hbm");

static const char * const memory_names[BOARD_MEMORY_KINDS] = {
	[BOARD_FREE_RUNNING] = "free_running",
	[BOARD_CAS] = "cas",
	[BOARD_HBM] = "hbm",
};

static struct dentry *dir;

/* The caller removes what was added before an error. */
static int add_uncore_pmus(void)
{
	unsigned int kinds = nr_memory ? 0 : board_model->memory;

	for (unsigned int i = 0; i < nr_memory; i++) {
		int kind = match_string(memory_names, BOARD_MEMORY_KINDS, memory[i]);

		if (kind >= 0) {
			kinds |= BIT(kind);
		} else if (strcmp(memory[i], "none")) {
			pr_err("nothing is named %s\n", memory[i]);
			return -EINVAL;
		}
	}
	if (free_running)
		kinds |= BIT(BOARD_FREE_RUNNING);
	if (cas)
		kinds |= BIT(BOARD_CAS);
	return board_controllers_add(dir, kinds) ?: board_uncore_start();
}

static int __init board_init(void)
{
	int err;

	dir = debugfs_create_dir(KBUILD_MODNAME, NULL);

	err = board_bridge_init(dir, board_model->vendor, board_model->device);
	if (err)
		goto err_dir;
	err = board_imc_init(dir, board_model->device);
	if (err)
		goto err_bridge;
	err = add_uncore_pmus();
	if (err)
		goto err_uncore;
	board_cpu_attach(dir, board_imc_total);
	return 0;

err_uncore:
	board_uncore_exit();
	board_imc_exit();
err_bridge:
	board_bridge_exit();
err_dir:
	debugfs_remove(dir);
	return err;
}
module_init(board_init);

static void __exit board_exit(void)
{
	debugfs_remove(dir);
	board_cpu_detach();
	board_uncore_exit();
	board_imc_exit();
	board_bridge_exit();
}
module_exit(board_exit);

MODULE_DESCRIPTION("A modelled board for pstat's tests, for QEMU guests only");
MODULE_LICENSE("GPL");
