// SPDX-License-Identifier: GPL-2.0
/* Choosing a calibration's CPUs, their nodes, and buffers that the caches cannot hold. */
#include <errno.h>
#include <inttypes.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "peak/allowance.h"
#include "peak/crew.h"
#include "pmu/topology.h"

/* The buffers are this many times the caches, which then serve 6% at most, or else 12%. */
#define USUAL_MULTIPLE	16
#define LEAST_MULTIPLE	8
/* For caches that sysfs does not list, such as eDRAM, an Arm mesh's, or a hypervisor's. */
#define USUAL_MIB	1024
#define LEAST_MIB	256
/* Where sysfs lists none. Few CPUs have more than this for each thread. */
#define ASSUMED_CACHE_MIB	8

static int find_cpus(struct crew *crew)
{
	cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
	double quota = allowance_cpus();
	struct cpuset online;
	int nr_online = 0;

	if (!machine_online(&online))
		return fail("cannot read the CPUs in " CPU_DIR "/online; is /sys mounted?");
	if (sched_getaffinity(0, sizeof(allowed), allowed))
		return fail("cannot tell which CPUs may be used: %s", strerror(errno));
	crew->members = xcalloc(MAX_CPUS, sizeof(*crew->members));
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		nr_online += online.has[cpu];
		if (online.has[cpu] && CPU_ISSET_S(cpu, sizeof(allowed), allowed))
			crew->members[crew->nr++] = (struct member){ .cpu = cpu };
	}
	if (!crew->nr)
		return fail("this process may use none of the CPUs in " CPU_DIR "/online");
	if (crew->nr < nr_online)
		reason_set(&crew->partial,
			   "this process may use only %d of the %d CPUs: give it all with taskset, outside any cpuset",
			   crew->nr, nr_online);
	else if (quota < nr_online)
		reason_set(&crew->partial,
			   "a cgroup limits this process to the time of %.3g of the %d CPUs: run it outside that cgroup",
			   quota, nr_online);
	return 0;
}

static bool read_set(struct cpuset *set, char *list)
{
	bool found = list && cpuset_parse(set, list);

	free(list);
	return found;
}

/* Whether our cpuset has @node's memory. If the kernel will not say, binding to it tells later. */
static bool may_use_memory(int node)
{
	unsigned long mask[NODE_MASK_LONGS] = {};

	return syscall(SYS_get_mempolicy, NULL, mask, NODE_MASK_BITS, NULL, MPOL_F_MEMS_ALLOWED) ||
	       mask[node / LONG_BITS] >> node % LONG_BITS & 1;
}

static void place_node(struct crew *crew, int node, bool has_memory)
{
	bool usable = has_memory && may_use_memory(node);
	struct cpuset cpus;

	if (!read_set(&cpus, sysfs_text(NODE_DIR "/node%d/cpulist", node))) {
		if (has_memory)
			note("node %d has memory but no CPUs, so that memory is not measured", node);
		return;
	}
	if (!has_memory)
		note("node %d has no memory, so its CPUs count only for the whole machine", node);
	else if (!usable && !*crew->partial.text)
		reason_set(&crew->partial,
			   "this process may not use the memory of node %d: run it outside its cpuset",
			   node);
	for (int i = 0; i < crew->nr; i++)
		if (cpus.has[crew->members[i].cpu])
			crew->members[i].node = usable ? node : NO_NODE;
}

/* A kernel without NUMA lists no node, and then all is on node 0. */
static void find_nodes(struct crew *crew)
{
	struct cpuset online, with_memory;
	int nr_with_memory = 0;

	if (!read_set(&online, sysfs_text(NODE_DIR "/online")) ||
	    !read_set(&with_memory, sysfs_text(NODE_DIR "/has_memory")))
		return;
	for (int node = 0; node < NODE_MASK_BITS; node++) {
		if (online.has[node])
			place_node(crew, node, with_memory.has[node]);
		nr_with_memory += with_memory.has[node];
	}
	crew->numa = nr_with_memory > 1;
	for (int i = 0; i < crew->nr; i++) {
		if (crew->members[i].node >= MAX_NODES) {
			note("nodes from %d up count only for the whole machine", MAX_NODES);
			break;
		}
	}
}

/* Every level counts, since the last need not hold what the others do. */
static double cache_share_kib(const struct crew *crew, int cpu)
{
	double kib = 0;

	for (int index = 0; ; index++) {
		char *folder = xasprintf(CPU_DIR "/cpu%d/cache/index%d", cpu, index);
		long size = sysfs_number(0, "%s/size", folder);
		struct cpuset shared;
		bool exists = read_set(&shared, sysfs_text("%s/shared_cpu_list", folder));
		int sharers = 0;

		free(folder);
		if (!exists)
			return kib;
		for (int i = 0; i < crew->nr; i++)
			sharers += shared.has[crew->members[i].cpu];
		kib += (double)size / MAX(sharers, 1);
	}
}

/* The KiB of the member that has the most cache to itself. */
static u64 find_caches(struct crew *crew)
{
	double most = 0, total = 0;

	for (int i = 0; i < crew->nr; i++) {
		double kib = cache_share_kib(crew, crew->members[i].cpu);

		most = MAX(most, kib);
		total += kib;
	}
	crew->cache_mib = howmany((u64)total, 1024);
	if (most)
		return (u64)most;
	note("sysfs does not tell the caches' sizes, so %d MiB for each CPU is assumed",
	     ASSUMED_CACHE_MIB);
	return ASSUMED_CACHE_MIB << 10;
}

/* A member's buffer: @multiple times its cache, and @mib at least for the whole crew. */
static u64 buffer_mib(const struct crew *crew, u64 cache_kib, u64 multiple, u64 mib)
{
	mib = MAX(howmany(multiple * cache_kib, 1024), howmany(mib, crew->nr));
	return roundup(mib, STRIDE_MIB);
}

/* Shrink the buffers until @nr of them take at most half of what is @available at @place. */
static int fit(struct crew *crew, u64 least, int nr, u64 available, const char *place)
{
	crew->mib = MIN(crew->mib, available / 2 / nr / STRIDE_MIB * STRIDE_MIB);
	if (crew->mib >= least)
		return 0;
	return fail("outgrowing the caches takes %" PRIu64 " MiB, more than half of the %" PRIu64
		    " MiB available %s: free some memory, or raise the cgroup's limit",
		    least * nr, available, place);
}

static int choose_size(struct crew *crew)
{
	u64 cache_kib = find_caches(crew);
	u64 least = buffer_mib(crew, cache_kib, LEAST_MULTIPLE, LEAST_MIB);
	int err;

	crew->mib = buffer_mib(crew, cache_kib, USUAL_MULTIPLE, USUAL_MIB);
	err = fit(crew, least, crew->nr, allowance_mib(), "to this process");
	for (int node = 0; crew->numa && !err && node < NODE_MASK_BITS; node++) {
		int nr = crew_count(crew, node);
		char *place = xasprintf("on node %d", node);

		if (nr)
			err = fit(crew, least, nr, allowance_node_mib(node), place);
		free(place);
	}
	return err;
}

int crew_gather(struct crew *crew)
{
	*crew = (struct crew){};
	if (find_cpus(crew))
		return -1;
	find_nodes(crew);
	return choose_size(crew);
}

void crew_free(struct crew *crew)
{
	free(crew->members);
}

int crew_count(const struct crew *crew, int node)
{
	int nr = 0;

	for (int i = 0; i < crew->nr; i++)
		nr += crew->members[i].node == node;
	return nr;
}
