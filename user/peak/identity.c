// SPDX-License-Identifier: GPL-2.0
/* Identifying this machine, from a few small files. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "util/buffer.h"
#include "peak/allowance.h"
#include "peak/identity.h"
#include "pmu/topology.h"

#define DMI_ID_DIR	"/sys/class/dmi/id"

/* Kernels differ in what they reserve, as for crash dumps. One DIMM of 32 is still 3%. */
#define MEMORY_SLACK		0.02
#define MEMORY_SLACK_MIB	1024

const struct trait_name trait_names[NR_TRAITS] = {
	[TRAIT_HOST] = { "host", "machine ID" },
	[TRAIT_BOARD] = { "board", "board" },
	[TRAIT_CPU] = { "cpu", "CPU model" },
	[TRAIT_ONLINE] = { "online", "set of online CPUs" },
	[TRAIT_NODES] = { "nodes", "layout of NUMA nodes" },
};

/* FNV-1a */
static u64 hash(const char *text)
{
	u64 sum = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		sum = (sum ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return sum;
}

/* A laptop's name changes with its network, so the ID comes first. That is not to be shown. */
static char *read_host(void)
{
	char *id = sysfs_text("/etc/machine-id"), *host;
	struct utsname names;

	uname(&names);
	host = xasprintf("%016" PRIx64, hash(id && *id ? id : names.nodename));
	free(id);
	return host;
}

static char *read_board(void)
{
	char *product = sysfs_text(DMI_ID_DIR "/product_name");
	char *board = sysfs_text(DMI_ID_DIR "/board_name");
	char *both = xasprintf("%s; %s", product ?: "", board ?: "");

	free(product);
	free(board);
	return both;
}

static char *read_cpu(void)
{
	struct cpu_id id;

	machine_cpu_id(&id);
	if (id.midr)
		return xasprintf("MIDR %#" PRIx64, id.midr);
	return xasprintf("%s-%d-%X %s", id.vendor, id.family, id.model, id.name);
}

/* As "0:0-3 1:4-7". */
static char *read_nodes(void)
{
	char *list = sysfs_text(NODE_DIR "/online"), *layout;
	struct cpuset nodes = {};
	struct buf text = {};

	cpuset_parse(&nodes, list ?: "");
	free(list);
	for (int node = 0; node < MAX_CPUS; node++) {
		if (!nodes.has[node])
			continue;
		list = sysfs_text(NODE_DIR "/node%d/cpulist", node);
		buf_printf(&text, "%s%d:%s", text.len ? " " : "", node, list ?: "");
		free(list);
	}
	layout = xstrdup(buf_string(&text));
	buf_free(&text);
	return layout;
}

void identity_read(struct identity *identity)
{
	char **traits = identity->traits, *lasting;

	traits[TRAIT_HOST] = read_host();
	traits[TRAIT_BOARD] = read_board();
	traits[TRAIT_CPU] = read_cpu();
	traits[TRAIT_ONLINE] = sysfs_text(CPU_DIR "/online") ?: xstrdup("");
	traits[TRAIT_NODES] = read_nodes();
	identity->memory_mib = allowance_total_mib();
	lasting = xasprintf("%s\n%s\n%s", traits[TRAIT_HOST], traits[TRAIT_BOARD], traits[TRAIT_CPU]);
	identity->tag = hash(lasting);
	free(lasting);
}

void identity_free(struct identity *identity)
{
	for (int trait = 0; trait < NR_TRAITS; trait++)
		free(identity->traits[trait]);
}

bool identity_same_memory(const struct identity *identity, double mib)
{
	double now = identity->memory_mib;

	return fabs(mib - now) <= fmax(MEMORY_SLACK * now, MEMORY_SLACK_MIB);
}
