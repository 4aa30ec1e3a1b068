// SPDX-License-Identifier: GPL-2.0
/*
 * Make a QEMU guest look like a machine with a memory controller and core
 * counters, to any unmodified driver or tool. Tests drive it through debugfs;
 * Documentation/testing.rst lists the files and the default rates.
 */
#include <linux/module.h>

#include "board.h"

static char *board = "haswell";
module_param(board, charp, 0444);
MODULE_PARM_DESC(board, "haswell, skylake, icelake, sapphirerapids, alderlake, zen4 or zen5");

static bool free_running;
module_param(free_running, bool, 0444);
MODULE_PARM_DESC(free_running, "Add uncore_imc_free_running_N to any board");

static bool cas;
module_param(cas, bool, 0444);
MODULE_PARM_DESC(cas, "Add uncore_imc_N to any board");

static struct dentry *dir;

static int __init board_init(void)
{
	const struct board_model *model = board_find_model(board);
	int err;

	if (!model) {
		pr_err("no board is named %s\n", board);
		return -EINVAL;
	}
	dir = debugfs_create_dir(KBUILD_MODNAME, NULL);

	err = board_bridge_init(dir, model->vendor, model->device);
	if (err)
		goto err_dir;
	err = board_imc_init(dir);
	if (err)
		goto err_bridge;
	err = board_controllers_init(dir, free_running || model->free_running,
				     cas || model->cas);
	if (err)
		goto err_imc;
	err = board_core_init(dir, model);
	if (err)
		goto err_controllers;
	return 0;

err_controllers:
	board_controllers_exit();
err_imc:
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
	board_core_exit();
	board_controllers_exit();
	board_imc_exit();
	board_bridge_exit();
}
module_exit(board_exit);

MODULE_DESCRIPTION("A modelled board for pstat's tests, for QEMU guests only");
MODULE_LICENSE("GPL");
