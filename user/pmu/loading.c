// SPDX-License-Identifier: GPL-2.0
/* Advise insmod only where the kernel would take the module. */
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "pmu/loading.h"
#include "pmu/topology.h"

static bool wants_signatures(void)
{
	char *lockdown = sysfs_text("/sys/kernel/security/lockdown");
	char *enforce = sysfs_text("/sys/module/module/parameters/sig_enforce");
	bool wants = (lockdown && !strstr(lockdown, "[none]")) || (enforce && *enforce == 'Y');

	free(enforce);
	free(lockdown);
	return wants;
}

bool loading_is_possible(void)
{
	char *alias = sysfs_text(CPU_DIR "/modalias");
	struct utsname kernel;
	bool x86;

	/* Not every architecture has that file. */
	if (!alias)
		return !uname(&kernel) && !strcmp(kernel.machine, "x86_64");
	x86 = skip_prefix(alias, "cpu:type:x86");
	free(alias);
	return x86;
}

const char *loading_advice(void)
{
	if (!loading_is_possible())
		return "it exists only for x86-64, and the direct source does without it";
	if (sysfs_number(0, "/proc/sys/kernel/modules_disabled"))
		return "kernel.modules_disabled is set, so load it early in the next boot, from /etc/modules-load.d";
	if (wants_signatures())
		return "this kernel loads only signed modules, so sign it with an enrolled key; install.rst explains signing under Secure Boot";
	return "run 'insmod pstat_uncore.ko' or 'modprobe pstat_uncore' as root";
}
