// SPDX-License-Identifier: GPL-2.0
/* Choosing CPUs, their nodes, and buffers that the caches cannot hold, within our limits. */
#include <errno.h>
#include <inttypes.h>
#include <linux/mempolicy.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/span.h"
#include "peak/loops.h"
#include "peak/workers.h"
#include "pmu/machine.h"

#define CGROUP_DIR	"/sys/fs/cgroup"

/* The buffers are this many times the caches, which then serve 6% at most, or else 12%. */
#define USUAL_MULTIPLE	16
#define LEAST_MULTIPLE	8
/* For caches that sysfs does not list, such as eDRAM, an Arm mesh's, or a hypervisor's. */
#define USUAL_MIB	1024
#define LEAST_MIB	256
#define LEAST_EXERCISE_MIB	64
/* Where sysfs lists none. Few CPUs have more than this for each thread. */
#define ASSUMED_CACHE_MIB	8

/* Version 2 writes "max" for no limit, and version 1 writes -1 or a huge number. */
static double limit_in(const char *folder, const char *name)
{
	char *text = sysfs_text("%s/%s", folder, name);
	double limit = text && is_digit(*text) ? strtod(text, NULL) : INFINITY;

	free(text);
	return limit;
}

/* Cached files count as used, but the inactive ones make way. */
static double bytes_left(const char *folder, bool version1)
{
	const char *inactive = version1 ? "total_inactive_file " : "inactive_file ";
	double limit = version1 ? limit_in(folder, "memory.limit_in_bytes") :
		       fmin(limit_in(folder, "memory.max"), limit_in(folder, "memory.high"));
	double used = sysfs_number(0, "%s/memory.%s", folder, version1 ? "usage_in_bytes" : "current");

	used -= sysfs_to_number(sysfs_field(inactive, "%s/memory.stat", folder), 0);
	return fmax(limit - used, 0);
}

static double cpus_granted(const char *folder, bool version1)
{
	char *text = version1 ? sysfs_text("%s/cpu.cfs_period_us", folder) :
				sysfs_text("%s/cpu.max", folder);
	double period = text ? strtod(strchr(text, ' ') ?: text, NULL) : 0;

	free(text);
	return period ? limit_in(folder, version1 ? "cpu.cfs_quota_us" : "cpu.max") / period : INFINITY;
}

static bool lists(const char *list, const char *controller)
{
	while (*list)
		if (span_is(next_item(&list, ','), controller))
			return true;
	return false;
}

/*
 * The least @limit of our cgroup and those above it. A container may see the host's path while
 * its own cgroup is mounted at the top, and going up finds that one too.
 */
static double tightest(const char *controller, double (*limit)(const char *folder, bool version1))
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	double least = INFINITY;
	char *line = NULL;
	size_t size;

	if (!file)
		return least;
	while (getline(&line, &size, file) > 0) {
		char *path = line, *controllers, *folder;

		strsep(&path, ":");
		controllers = strsep(&path, ":");
		if (!path || (*controllers && !lists(controllers, controller)))
			continue;
		folder = xasprintf(CGROUP_DIR "/%s%s", *controllers ? controller : "",
				   strsep(&path, "\n"));
		for (; strlen(folder) > strlen(CGROUP_DIR); *strrchr(folder, '/') = '\0')
			least = fmin(least, limit(folder, *controllers));
		free(folder);
	}
	free(line);
	fclose(file);
	return least;
}

/* What can be taken without swapping, within the limits of our cgroups. */
static u64 available_mib(void)
{
	double kib = sysfs_to_number(sysfs_field("MemAvailable:", "/proc/meminfo"), 0);

	return (u64)fmin(kib * 1024, tightest("memory", bytes_left)) >> 20;
}

/* A line of a NUMA node's meminfo. */
static u64 node_kib(int node, const char *name)
{
	char key[64];

	snprintf(key, sizeof(key), "Node %d %s:", node, name);
	return sysfs_to_number(sysfs_field(key, NODE_DIR "/node%d/meminfo", node), 0);
}

static int find_cpus(struct workers *workers)
{
	double quota = tightest("cpu", cpus_granted);
	struct cpuset online, allowed;
	int nr_online;

	if (!machine_online(&online))
		return fail("cannot read the CPUs in " CPU_DIR "/online; is /sys mounted?");
	nr_online = cpuset_count(&online);
	cpuset_allowed(&allowed);
	workers->list = xcalloc(nr_online, sizeof(*workers->list));
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (online.has[cpu] && allowed.has[cpu])
			workers->list[workers->nr++] = (struct worker){ .cpu = cpu };
	if (!workers->nr)
		return fail("this process may use none of the CPUs in " CPU_DIR "/online");
	if (workers->nr < nr_online)
		reason_set(&workers->partial,
			   "this process may use only %d of the %d CPUs: give it all with taskset, outside any cpuset",
			   workers->nr, nr_online);
	else if (quota < nr_online)
		reason_set(&workers->partial,
			   "a cgroup limits this process to the time of %.3g of the %d CPUs: run it outside that cgroup",
			   quota, nr_online);
	return 0;
}

/* Whether our cpuset has @node's memory. If the kernel will not say, binding to it tells later. */
static bool may_use_memory(int node)
{
	unsigned long mask[NODE_MASK_LONGS] = {};

	return syscall(SYS_get_mempolicy, NULL, mask, NODE_MASK_BITS, NULL, MPOL_F_MEMS_ALLOWED) ||
	       mask[node / LONG_BITS] >> node % LONG_BITS & 1;
}

static void place_node(struct workers *workers, int node, bool has_memory)
{
	bool usable = has_memory && may_use_memory(node);
	struct cpuset cpus;

	if (!sysfs_cpus(&cpus, NODE_DIR "/node%d/cpulist", node) || !cpuset_count(&cpus)) {
		if (has_memory)
			note("node %d has memory but no CPUs, so that memory is not measured", node);
		return;
	}
	if (!has_memory)
		note("node %d has no memory, so its CPUs count only for the whole machine", node);
	else if (!usable && !*workers->partial.text)
		reason_set(&workers->partial,
			   "this process may not use the memory of node %d: run it outside its cpuset",
			   node);
	for (int i = 0; i < workers->nr; i++)
		if (cpus.has[workers->list[i].cpu])
			workers->list[i].node = usable ? node : NO_NODE;
}

/* A kernel without NUMA lists no node, and then all is on node 0. */
static void find_nodes(struct workers *workers)
{
	struct cpuset online, with_memory;
	bool beyond = false;

	if (!sysfs_cpus(&online, NODE_DIR "/online") ||
	    !sysfs_cpus(&with_memory, NODE_DIR "/has_memory") || !cpuset_count(&with_memory))
		return;
	workers->numa = cpuset_count(&with_memory) > 1;
	for (int node = 0; node < NODE_MASK_BITS; node++) {
		if (online.has[node])
			place_node(workers, node, with_memory.has[node]);
		beyond |= node >= MAX_NODES && workers_on_node(workers, node);
	}
	if (beyond)
		note("nodes from %d up count only for the whole machine", MAX_NODES);
}

/* What @cpu has to itself. Every level counts, since the last need not hold what the others do. */
static double own_cache_kib(const struct workers *workers, int cpu)
{
	struct cpuset shared;
	double kib = 0;

	for (int index = 0; sysfs_cpus(&shared, CACHE_DIR "/shared_cpu_list", cpu, index); index++) {
		int sharers = 0;

		for (int i = 0; i < workers->nr; i++)
			sharers += shared.has[workers->list[i].cpu];
		kib += (double)sysfs_number(0, CACHE_DIR "/size", cpu, index) / MAX(sharers, 1);
	}
	return kib;
}

/* The KiB of the worker that has the most cache to itself. */
static u64 find_caches(struct workers *workers)
{
	double most = 0, total = 0;

	for (int i = 0; i < workers->nr; i++) {
		double kib = own_cache_kib(workers, workers->list[i].cpu);

		most = MAX(most, kib);
		total += kib;
	}
	workers->cache_mib = howmany((u64)total, 1024);
	if (most)
		return (u64)most;
	note("sysfs does not tell the caches' sizes, so %d MiB for each CPU is assumed",
	     ASSUMED_CACHE_MIB);
	return ASSUMED_CACHE_MIB << 10;
}

/* A worker's buffer: @multiple times its cache, and @mib at least for all together. */
static u64 buffer_mib(const struct workers *workers, u64 cache_kib, u64 multiple, u64 mib)
{
	mib = MAX(howmany(multiple * cache_kib, 1024), howmany(mib, workers->nr));
	return roundup(mib, STRIDE_MIB);
}

/* Shrink the buffers until @nr of them take at most half of what is @available at @place. */
static int fit(struct workers *workers, u64 least, int nr, u64 available, const char *place)
{
	workers->mib = MIN(workers->mib, available / 2 / nr / STRIDE_MIB * STRIDE_MIB);
	if (workers->mib >= least)
		return 0;
	return fail("outgrowing the caches takes %" PRIu64 " MiB, more than half of the %" PRIu64
		    " MiB available %s: free some memory, or raise the cgroup's limit",
		    least * nr, available, place);
}

static int choose_size(struct workers *workers)
{
	u64 cache_kib = find_caches(workers);
	u64 least = buffer_mib(workers, cache_kib, LEAST_MULTIPLE, LEAST_MIB);
	int err;

	workers->mib = buffer_mib(workers, cache_kib, USUAL_MULTIPLE, USUAL_MIB);
	err = fit(workers, least, workers->nr, available_mib(), "to this process");
	for (int node = 0; workers->numa && !err && node < NODE_MASK_BITS; node++) {
		int nr = workers_on_node(workers, node);
		char place[32];
		u64 kib;

		if (!nr)
			continue;
		kib = node_kib(node, "MemFree") + node_kib(node, "Active(file)") +
		      node_kib(node, "Inactive(file)");
		snprintf(place, sizeof(place), "on node %d", node);
		err = fit(workers, least, nr, kib >> 10, place);
	}
	return err;
}

int workers_init(struct workers *workers)
{
	*workers = (struct workers){};
	if (find_cpus(workers))
		return -1;
	find_nodes(workers);
	return choose_size(workers);
}

int workers_on_node(const struct workers *workers, int node)
{
	int nr = 0;

	for (int i = 0; i < workers->nr; i++)
		nr += workers->list[i].node == node;
	return nr;
}

int exercise_init(struct exercise *exercise, u64 mib, struct reason *why)
{
	u64 least, most = available_mib() / 2;
	int cpu = sched_getcpu();
	long kib;

	/* On another socket, reading the buffer would also cause writes to its directory. */
	cpuset_pin(pthread_self(), cpu);
	exercise->cache_mib = 0;
	for (int index = 0; (kib = sysfs_number(0, CACHE_DIR "/size", cpu, index)); index++)
		exercise->cache_mib = MAX(exercise->cache_mib, howmany((u64)kib, 1024));
	least = MAX(LEAST_EXERCISE_MIB, USUAL_MULTIPLE * exercise->cache_mib);
	exercise->mib = mib ?: MAX(least, MIN(USUAL_MIB, most));
	if (exercise->mib < least)
		return refuse(why, -1, "the caches would serve too much of %" PRIu64
			      " MiB: give --size %" PRIu64 " or more", exercise->mib, least);
	if (exercise->mib > most)
		return refuse(why, -1, "a buffer of %" PRIu64
			      " MiB is more than half of the available memory: free some, or lower --size",
			      exercise->mib);
	exercise->buffer = mmap(NULL, exercise->mib << 20, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (exercise->buffer == MAP_FAILED)
		return refuse(why, -1, "cannot allocate %" PRIu64 " MiB: %s; lower --size",
			      exercise->mib, strerror(errno));
	/* Until it is written, every page is the one page of zeros, which stays cached. */
	mem_loop_best()->write(exercise->buffer, exercise->mib << 20, MEM_LOOP_FILL);
	return 0;
}

void exercise_free(struct exercise *exercise)
{
	munmap(exercise->buffer, exercise->mib << 20);
}

void exercise_read(const struct exercise *exercise)
{
	for (int pass = 0; pass < EXERCISE_PASSES; pass++)
		mem_loop_best()->read(exercise->buffer, exercise->mib << 20);
}

void exercise_write(const struct exercise *exercise)
{
	for (int pass = 0; pass < EXERCISE_PASSES; pass++)
		mem_loop_best()->write(exercise->buffer, exercise->mib << 20, MEM_LOOP_FILL + 1 + pass);
}
