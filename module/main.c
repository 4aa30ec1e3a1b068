// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. */
#include <linux/module.h>

#include "imc.h"
#include "netlink.h"
#include "pmu.h"
#include "pstat_version.h"
#include "registry.h"
#include "work.h"

static int __init pstat_init(void)
{
	int err;

	err = pstat_work_init();
	if (err)
		return err;
	err = pstat_imc_init();
	if (err)
		goto err_work;
	err = pstat_pmu_init();
	if (err)
		goto err_imc;
	err = pstat_registry_init();
	if (err)
		goto err_pmu;
	err = pstat_netlink_init();
	if (err)
		goto err_registry;
	return 0;

err_registry:
	pstat_registry_uninit();
err_pmu:
	pstat_pmu_uninit();
err_imc:
	pstat_imc_uninit();
err_work:
	pstat_work_uninit();
	return err;
}

/* Sessions and perf events each hold the module, so none is left by now. */
static void __exit pstat_exit(void)
{
	pstat_netlink_uninit();
	pstat_registry_uninit();
	pstat_pmu_uninit();
	pstat_imc_uninit();
	pstat_work_uninit();
}

module_init(pstat_init);
module_exit(pstat_exit);

MODULE_DESCRIPTION("Intel client memory controller PMU and in-kernel interval sampler");
MODULE_LICENSE("GPL");
MODULE_VERSION(PSTAT_VERSION);
