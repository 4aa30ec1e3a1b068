// SPDX-License-Identifier: GPL-2.0
/* Gathering and printing what identifies this machine and this installation. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <netlink/genl/ctrl.h>
#include <netlink/genl/family.h>

#include "cmd/survey.h"
#include "pmu/memory.h"
#include "pmu/machine.h"
#include "pstat_version.h"
#include "source/module/client.h"

/* From generic netlink's own list: the module answers nobody who lacks CAP_PERFMON. */
static unsigned int family_version(const struct client *client)
{
	struct genl_family *family;
	unsigned int version = 0;
	struct nl_cache *cache;

	if (genl_ctrl_alloc_cache(client->sock, &cache))
		return 0;
	family = genl_ctrl_search(cache, client->family);
	if (family) {
		version = genl_family_get_version(family);
		genl_family_put(family);
	}
	nl_cache_free(cache);
	return version;
}

static void find_module(struct survey *survey)
{
	char *version = sysfs_text("/sys/module/pstat_uncore/version");
	struct client client;
	struct reason why;

	if (!version)
		return;
	survey->loaded = true;
	snprintf(survey->version, sizeof(survey->version), "%s", version);
	free(version);
	if (client_open(&client, &why))
		return;
	survey->protocol = family_version(&client);
	client_close(&client);
}

/* Where the cores differ, this is "4 x NAME, 4 x NAME". */
static void name_cpu(struct survey *survey)
{
	const struct arm_kinds *arm = &survey->arm;
	struct buf name = {};

	for (int i = 0; i < arm->nr; i++) {
		if (arm->nr > 1)
			buf_printf(&name, "%s%d x ", i ? ", " : "", arm->list[i].nr_cpus);
		arm_name_core(&name, arm->list[i].midr);
	}
	snprintf(survey->cpu_name, sizeof(survey->cpu_name), "%s",
		 name.len ? buf_string(&name) : survey->cpu.name);
	buf_free(&name);
}

int survey_take(struct survey *survey)
{
	struct plan plan;
	int err;

	plan_init(&plan);
	err = machine_describe(&plan, NULL);
	*survey = (struct survey){
		.cpu = plan.machine.cpu,
		.nr_cpus = plan.targets.nr,
		.smt = plan.machine.smt == 1,
		.has_module = loading_is_possible(),
	};
	arm_find_kinds(&survey->arm, &plan);
	plan_free(&plan);
	name_cpu(survey);
	survey->virtual = survey->arm.nr ? arm_is_virtual() : machine_is_virtual();
	uname(&survey->kernel);
	if (survey->has_module) {
		bridge_identify(&survey->bridge);
		find_module(survey);
	}
	return err;
}

static void print_bridge(struct buf *out, const struct bridge *bridge)
{
	buf_printf(out, SURVEY_LABEL, "Bridge");
	if (!bridge->vendor)
		buf_text(out, "none\n");
	else if (!bridge->generation)
		buf_printf(out, "%04x:%04x, not one of the module's\n", bridge->vendor,
			   bridge->device);
	else
		buf_printf(out, "%04x:%04x, %s%s\n", bridge->vendor, bridge->device,
			   bridge->generation,
			   bridge->inferred ? " (support inferred from bridges of the same die)" : "");
}

static void print_module(struct buf *out, const struct survey *survey)
{
	buf_printf(out, SURVEY_LABEL, "Module");
	if (!survey->loaded)
		buf_text(out, "not loaded\n");
	else if (!survey->protocol)
		buf_printf(out, "%s, out of reach from this network namespace\n", survey->version);
	else
		buf_printf(out, "%s, protocol %u\n", survey->version, survey->protocol);
}

static void print_cpu(struct buf *out, const struct survey *survey)
{
	const struct arm_kinds *arm = &survey->arm;

	buf_printf(out, SURVEY_LABEL "%s\n", "CPU",
		   *survey->cpu_name ? survey->cpu_name : survey->kernel.machine);
	buf_printf(out, SURVEY_LABEL, "");
	for (int i = 0; i < arm->nr; i++)
		buf_printf(out, "MIDR " MIDR_FORMAT ", ", arm->list[i].midr);
	if (!arm->nr && *survey->cpu.vendor)
		buf_printf(out, "family %d, model 0x%x, ", survey->cpu.family, survey->cpu.model);
	buf_printf(out, "%d online, SMT %s%s\n", survey->nr_cpus, survey->smt ? "on" : "off",
		   survey->virtual ? ", virtual" : "");
}

void survey_print(struct buf *out, const struct survey *survey)
{
	buf_printf(out, SURVEY_LABEL "%s", "Reader", PSTAT_VERSION);
	if (survey->has_module)
		buf_printf(out, ", protocol %d", PSTAT_GENL_VERSION);
	buf_char(out, '\n');
	if (survey->has_module)
		print_module(out, survey);
	buf_printf(out, SURVEY_LABEL "%s\n", "Kernel", survey->kernel.release);
	print_cpu(out, survey);
	if (survey->has_module)
		print_bridge(out, &survey->bridge);
}
