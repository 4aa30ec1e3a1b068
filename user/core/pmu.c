// SPDX-License-Identifier: GPL-2.0
/* What kind a PMU is, and the order of a machine's core PMUs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/pmu.h"

const struct pmu any_core = { .kind = PMU_CORE };

bool pmu_is_instance(const char *name, const char *stem)
{
	const char *suffix = skip_prefix(name, stem);

	if (!suffix || !suffix[strspn(suffix, "_0123456789")])
		return suffix;
	/* An address, as in ali_drw_4002a000. */
	return *suffix == '_' && strlen(suffix) > 4 && !suffix[1 + strspn(suffix + 1, "0123456789abcdef")];
}

bool pmu_name_is_plain(const char *name)
{
	return *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

bool pmu_is_arm_core(const char *name)
{
	return (skip_prefix(name, "armv7_") || skip_prefix(name, "armv8_") ||
		skip_prefix(name, "armv9_") || skip_prefix(name, "apple_")) &&
	       pmu_name_is_plain(name);
}

static enum pmu_kind kind_by_name(const char *name)
{
	/* On x86 the kernel names the cores' PMU "cpu", and those of a hybrid part "cpu_KIND". */
	if (!strcmp(name, "cpu") || (skip_prefix(name, "cpu_") && pmu_name_is_plain(name)))
		return PMU_CORE;
	if (pmu_is_arm_core(name))
		return PMU_CORE;
	for (const struct memory_driver *driver = memory_drivers; driver->pmu; driver++)
		if (pmu_is_instance(name, driver->pmu))
			return PMU_MEMORY;
	if (!strcmp(name, "power"))
		return PMU_POWER;
	return strcmp(name, "software") ? PMU_OTHER : PMU_SOFTWARE;
}

void pmu_identify(struct pmu *pmu, const char *name, const struct cores *cores)
{
	const struct pmu *core = cores ? cores_find(cores, name) : NULL;

	if (core) {
		*pmu = *core;
		return;
	}
	snprintf(pmu->name, sizeof(pmu->name), "%s", name);
	pmu->kind = kind_by_name(name);
	pmu->hybrid = pmu->kind == PMU_CORE && strcmp(name, "cpu") != 0;
	pmu->small = pmu->hybrid && strcmp(name, "cpu_core") != 0;
}

int pmu_compare(const void *a, const void *b)
{
	const struct pmu *x = a, *y = b;

	return x->small - y->small ?: strcmp(x->name, y->name);
}

void cores_add(struct cores *cores, const struct pmu *pmu)
{
	cores->list = xreallocarray(cores->list, cores->nr + 1, sizeof(*pmu));
	cores->list[cores->nr++] = *pmu;
	qsort(cores->list, cores->nr, sizeof(*pmu), pmu_compare);
}

const struct pmu *cores_find(const struct cores *cores, const char *name)
{
	for (int i = 0; i < cores->nr; i++)
		if (!strcmp(name, cores->list[i].name))
			return &cores->list[i];
	return NULL;
}
