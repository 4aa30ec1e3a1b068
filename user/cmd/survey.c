// SPDX-License-Identifier: GPL-2.0
/* Gathering and printing what identifies this machine and this installation. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <netlink/genl/ctrl.h>
#include <netlink/genl/family.h>

#include "cmd/survey.h"
#include "platform/machine.h"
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

int survey_take(struct survey *survey)
{
	struct run run;
	int err;

	run_init(&run);
	err = machine_describe(&run, NULL);
	*survey = (struct survey){
		.cpu = run.cpu,
		.nr_cpus = run.nr_targets,
		.smt = run.smt == 1,
		.virtual = machine_is_virtual(),
	};
	run_free(&run);
	uname(&survey->kernel);
	bridge_identify(&survey->bridge);
	find_module(survey);
	return err;
}

static void print_bridge(const struct bridge *bridge)
{
	printf(SURVEY_LABEL, "Bridge");
	if (!bridge->vendor)
		puts("none");
	else if (!bridge->generation)
		printf("%04x:%04x, not one of the module's\n", bridge->vendor, bridge->device);
	else
		printf("%04x:%04x, %s%s\n", bridge->vendor, bridge->device, bridge->generation,
		       bridge->inferred ? " (support inferred from bridges of the same die)" : "");
}

void survey_print(const struct survey *survey)
{
	const struct cpu_id *cpu = &survey->cpu;

	printf(SURVEY_LABEL "%s, protocol %d\n", "Reader", PSTAT_VERSION, PSTAT_GENL_VERSION);
	printf(SURVEY_LABEL, "Module");
	if (!survey->loaded)
		puts("not loaded");
	else if (!survey->protocol)
		printf("%s, out of reach from this network namespace\n", survey->version);
	else
		printf("%s, protocol %u\n", survey->version, survey->protocol);
	printf(SURVEY_LABEL "%s\n", "Kernel", survey->kernel.release);
	printf(SURVEY_LABEL "%s\n", "CPU", *cpu->name ? cpu->name : survey->kernel.machine);
	printf(SURVEY_LABEL "family %d, model 0x%x, %d online, SMT %s%s\n", "", cpu->family,
	       cpu->model, survey->nr_cpus, survey->smt ? "on" : "off",
	       survey->virtual ? ", virtual" : "");
	print_bridge(&survey->bridge);
}
