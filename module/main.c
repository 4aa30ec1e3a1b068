// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. */
#include <linux/module.h>

#include "imc.h"
#include "main.h"
#include "netlink.h"
#include "pmu.h"
#include "pstat_version.h"
#include "registry.h"

struct workqueue_struct *pstat_wq;

static int __init pstat_init(void)
{
	int err;

	/* Unbound, so that no busy or departing CPU holds its work up. */
	pstat_wq = alloc_workqueue("pstat", WQ_UNBOUND | WQ_HIGHPRI | WQ_FREEZABLE, 0);
	if (!pstat_wq)
		return -ENOMEM;

	err = pstat_imc_init();
	if (err)
		goto err_wq;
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
err_wq:
	destroy_workqueue(pstat_wq);
	return err;
}

/* Sessions and perf events each hold the module, so none is left by now. */
static void __exit pstat_exit(void)
{
	pstat_netlink_uninit();
	pstat_registry_uninit();
	pstat_pmu_uninit();
	pstat_imc_uninit();
	destroy_workqueue(pstat_wq);
}

module_init(pstat_init);
module_exit(pstat_exit);

MODULE_DESCRIPTION("Intel client memory controller PMU and in-kernel interval sampler");
MODULE_LICENSE("GPL");
MODULE_VERSION(PSTAT_VERSION);
