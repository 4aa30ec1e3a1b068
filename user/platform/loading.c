// SPDX-License-Identifier: GPL-2.0
/* Advise insmod only where the kernel would take the module. */
#include <stdlib.h>
#include <string.h>

#include "platform/loading.h"
#include "platform/machine.h"

static bool wants_signatures(void)
{
	char *lockdown = sysfs_text("/sys/kernel/security/lockdown");
	char *enforce = sysfs_text("/sys/module/module/parameters/sig_enforce");
	bool wants = (lockdown && !strstr(lockdown, "[none]")) || (enforce && *enforce == 'Y');

	free(enforce);
	free(lockdown);
	return wants;
}

const char *loading_advice(void)
{
	if (sysfs_number(0, "/proc/sys/kernel/modules_disabled"))
		return "kernel.modules_disabled is set, so load it early in the next boot, from /etc/modules-load.d";
	if (wants_signatures())
		return "this kernel loads only signed modules, so sign it with an enrolled key; install.rst explains signing under Secure Boot";
	return "run 'insmod pstat_uncore.ko' or 'modprobe pstat_uncore' as root";
}
