// SPDX-License-Identifier: GPL-2.0
/*
 * Make a QEMU guest look like a machine with a memory controller and core
 * counters, to any unmodified driver or tool. Tests drive it through debugfs;
 * Documentation/testing.rst lists the files and the default rates.
 */
#include <linux/module.h>
#include <linux/pci_ids.h>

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

static char *memory[BOARD_MEMORY_KINDS];
static unsigned int nr_memory;
module_param_array(memory, charp, &nr_memory, 0444);
MODULE_PARM_DESC(memory, "Instead of the board's memory PMUs: none, or some of free_running, cas, hbm, umc, df1 and df4");

static char *power[BOARD_POWER_DOMAINS];
static unsigned int nr_power;
module_param_array(power, charp, &nr_power, 0444);
MODULE_PARM_DESC(power, "Instead of the board's RAPL domains: none, or some of pkg and ram");

static const char * const memory_names[BOARD_MEMORY_KINDS + 1] = {
	[BOARD_FREE_RUNNING] = "free_running",
	[BOARD_CAS] = "cas",
	[BOARD_HBM] = "hbm",
	[BOARD_UMC] = "umc",
	[BOARD_DF1] = "df1",
	[BOARD_DF4] = "df4",
};

static const char * const power_names[BOARD_POWER_DOMAINS + 1] = {
	[BOARD_PKG] = "pkg",
	[BOARD_RAM] = "ram",
};

static struct dentry *dir;

/* If a parameter has any words, replace @mask with their places in @names, which end at NULL. */
static int choose(unsigned int *mask, char **words, unsigned int nr_words, const char * const *names)
{
	if (nr_words)
		*mask = 0;
	for (unsigned int i = 0; i < nr_words; i++) {
		int place = match_string(names, -1, words[i]);

		if (place >= 0) {
			*mask |= BIT(place);
		} else if (strcmp(words[i], "none")) {
			pr_err("nothing is named %s\n", words[i]);
			return -EINVAL;
		}
	}
	return 0;
}

/* The caller removes what was added before an error. */
static int add_uncore_pmus(const struct board_model *model)
{
	unsigned int kinds = model->memory, domains = BIT(BOARD_PKG);
	int err;

	if (model->vendor == PCI_VENDOR_ID_INTEL)
		domains |= BIT(BOARD_RAM);
	err = choose(&kinds, memory, nr_memory, memory_names) ?:
	      choose(&domains, power, nr_power, power_names);
	if (err)
		return err;
	if (free_running)
		kinds |= BIT(BOARD_FREE_RUNNING);
	if (cas)
		kinds |= BIT(BOARD_CAS);
	return board_controllers_add(dir, kinds) ?: board_power_add(domains) ?: board_uncore_start();
}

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
	err = board_imc_init(dir, model->device);
	if (err)
		goto err_bridge;
	err = add_uncore_pmus(model);
	if (err)
		goto err_uncore;
	err = board_core_init(dir, model);
	if (err)
		goto err_uncore;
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
	board_core_exit();
	board_uncore_exit();
	board_imc_exit();
	board_bridge_exit();
}
module_exit(board_exit);

MODULE_DESCRIPTION("A modelled board for pstat's tests, for QEMU guests only");
MODULE_LICENSE("GPL");
