// SPDX-License-Identifier: GPL-2.0
/* Reading the tree out of the metrics' groups, and naming its nodes. */
#include <ctype.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "util/buffer.h"

#define PARENT_SUFFIX	"_group"

const struct node_name amd_node_names[] = {
	/* Zen 4 */
	{ "retiring_microcode", "heavy_operations" },
	{ "retiring_fastpath", "light_operations" },
	{ "bad_speculation_mispredicts", "branch_mispredict" },
	{ "bad_speculation_pipeline_restarts", "machine_clears" },
	{ "frontend_bound_latency", "fetch_latency" },
	{ "frontend_bound_bandwidth", "fetch_bandwidth" },
	{ "backend_bound_memory", "memory_bound" },
	{ "backend_bound_cpu", "core_bound" },
	/* Zen 5 */
	{ "retiring_from_microcode", "heavy_operations" },
	{ "retiring_from_fastpath", "light_operations" },
	{ "bad_speculation_from_mispredicts", "branch_mispredict" },
	{ "bad_speculation_from_pipeline_restarts", "machine_clears" },
	{ "frontend_bound_by_latency", "fetch_latency" },
	{ "frontend_bound_by_bandwidth", "fetch_bandwidth" },
	{ "backend_bound_by_memory", "memory_bound" },
	{ "backend_bound_by_cpu", "core_bound" },
	{}
};

/* Where Intel, Ampere or HiSilicon differ from our ids by more than "tma_". */
static const struct node_name other_node_names[] = {
	{ "branch_mispredicts", "branch_mispredict" },
	{ "ifetch_latency", "fetch_latency" },
	{ "ifetch_bandwidth", "fetch_bandwidth" },
	{ "retired_fraction", "retiring" },
	{ "slots_lost_misspeculation_fraction", "bad_speculation" },
	{ "other_miss_pred", "machine_clears" },
	{ "frontend_latency", "fetch_latency" },
	{ "fetch_latency_bound", "fetch_latency" },
	{ "frontend_bandwidth", "fetch_bandwidth" },
	{ "fetch_bandwidth_bound", "fetch_bandwidth" },
	{ "backend_memory", "memory_bound" },
	{ "backend_core", "core_bound" },
	{}
};

static const char * const acronyms[] = {
	"ALU", "AMX", "AVX", "CISC", "DRAM", "DSB", "DTLB", "FB", "FP", "HBM", "ICache", "ITLB",
	"LCP", "LSD", "MBA", "MITE", "MS", "NOP", "PMM", "SQ", "STLB", "4K", "x87",
};

/* Any other node has the first sentence of its vendor's description. */
static const struct {
	const char *name, *meaning;
} meanings[] = {
	{ "branch_resteers", "fetching restarts after branches" },
	{ "icache_misses", "code is missing from the instruction cache" },
	{ "itlb_misses", "code pages are missing from the TLB" },
	{ "dsb_switches", "fetching keeps leaving the cache of decoded code" },
	{ "lcp", "prefixes make instructions slow to decode" },
	{ "ms_switches", "fetching keeps switching to microcode" },
	{ "dsb", "the cache of decoded code delivers too little" },
	{ "mite", "the decoders deliver too little" },
	{ "lsd", "the loop buffer delivers too little" },
	{ "l1_bound", "loads wait although they hit the L1 cache" },
	{ "l2_bound", "loads wait for the L2 cache" },
	{ "l3_bound", "loads wait for the L3 cache or another core" },
	{ "dram_bound", "loads wait for main memory" },
	{ "pmm_bound", "loads wait for persistent memory" },
	{ "store_bound", "the store buffer is full" },
	{ "divider", "divisions and square roots take long" },
	{ "ports_utilization", "too few operations can execute at once" },
	{ "serializing_operation", "instructions wait for all before them" },
	{ "amx_busy", "the matrix unit is busy" },
	{ "other_mispredicts", "predictions fail, but not of retired branches" },
	{ "other_nukes", "the pipeline is flushed, but not for memory ordering" },
	{ "microcode_sequencer", "instructions run as microcode" },
	{ "few_uops_instructions", "instructions take several operations each" },
	{ "mem_scheduler", "the queues for loads and stores are full" },
	{ "non_mem_scheduler", "the queues for arithmetic are full" },
	{ "reorder_buffer", "the reorder buffer is full" },
	{ "register", "no physical register is free" },
	{ "resource_bound", "queues and buffers of the back end are full" },
	{ "mem_bandwidth", "many loads queue for main memory at once" },
	{ "mem_latency", "single loads wait out the latency of main memory" },
	{ "l3_hit_latency", "loads wait out the latency of the L3 cache" },
	{ "l1_hit_latency", "loads depend on each other, as in a pointer chase" },
	{ "contested_accesses", "cores take modified lines from each other" },
	{ "data_sharing", "loads are served by another core" },
	{ "false_sharing", "cores write to the same lines" },
	{ "sq_full", "the queue to the L3 cache is full" },
	{ "fb_full", "too many L1 misses are outstanding" },
	{ "dtlb_load", "loads miss the TLB" },
	{ "dtlb_store", "stores miss the TLB" },
	{ "store_fwd_blk", "loads wait for stores that they overlap" },
	{ "lock_latency", "atomic operations miss the cache" },
	{ "split_loads", "loads cross cache lines" },
	{ "split_stores", "stores cross cache lines" },
	{ "4k_aliasing", "loads and stores lie a multiple of 4 KiB apart" },
	{ "store_latency", "stores miss the L1 cache" },
	{ "assists", "microcode handles rare cases, such as denormals" },
	{ "local_mem", "loads wait for this socket's memory" },
	{ "remote_mem", "loads wait for another socket's memory" },
	{ "remote_cache", "loads wait for another socket's cache" },
};

bool groups_have(const char *groups, const char *word)
{
	while (groups && *groups)
		if (span_is_any_case(next_item(&groups, ';'), word))
			return true;
	return false;
}

const struct entry *metric_named(const struct vendor *vendor, const struct entry *user,
				 struct span name)
{
	const struct entry *metric;
	int at = 0;

	while ((metric = entries_next(&vendor->metrics, name, &at))) {
		const char *unit = entry_field(metric, "Unit");

		if (!unit || !strcmp(unit, entry_field(user, "Unit") ?: ""))
			return metric;
	}
	return NULL;
}

static const char *stem_of(const struct entry *metric)
{
	return skip_prefix(metric->name, "tma_") ?: metric->name;
}

int node_stated_level(const struct entry *metric)
{
	static const char * const words[] = { "TopdownL", "PipelineL" };
	const char *groups = entry_field(metric, "MetricGroup");

	while (groups && *groups) {
		struct span group = next_item(&groups, ';');

		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			if (group.len == strlen(words[i]) + 1 && is_digit(span_end(group)[-1]) &&
			    !strncasecmp(group.at, words[i], group.len - 1))
				return span_end(group)[-1] - '0';
	}
	return 0;
}

static const char *id_among(const struct node_name *names, const char *name)
{
	while (names->name && strcasecmp(names->name, name) != 0)
		names++;
	return names->id;
}

static const struct metric *find_ours(const struct entry *metric, int level)
{
	const char *name = stem_of(metric);
	const struct metric *node;

	if (level < 1 || level > LAST_BUILT_IN_LEVEL)
		return NULL;
	node = catalog_node(id_among(amd_node_names, name) ?:
			      id_among(other_node_names, name) ?: name);
	return node && node->level == level ? node : NULL;
}

/* The metric X of the group X_group, if that is a level up. */
static const struct entry *stated_parent(const struct vendor *vendor, const struct entry *metric,
					 int level)
{
	const char *groups = entry_field(metric, "MetricGroup");
	size_t suffix = strlen(PARENT_SUFFIX);

	while (*groups) {
		struct span name = next_item(&groups, ';');
		const struct entry *parent;

		if (name.len <= suffix || !skip_prefix(span_end(name) - suffix, PARENT_SUFFIX))
			continue;
		name.len -= suffix;
		parent = metric_named(vendor, metric, name);
		if (parent && node_stated_level(parent) == level - 1)
			return parent;
	}
	return NULL;
}

/* A metric that hangs from no node of level 1 is an ordinary one, whatever level it states. */
struct node node_of(const struct vendor *vendor, const struct entry *metric)
{
	int level = node_stated_level(metric);
	struct node node = { level, NULL, find_ours(metric, level) };

	if (level < 2 || node.ours)
		return node.ours ? node : (struct node){};
	node.parent = stated_parent(vendor, metric, level);
	return node.parent && node_of(vendor, node.parent).level ? node : (struct node){};
}

char *node_id(const struct vendor *vendor, const struct entry *metric)
{
	const struct metric *ours = node_of(vendor, metric).ours;

	return lower_case(xstrdup(ours ? ours->id : metric->name));
}

static void add_word(struct buf *title, struct span word)
{
	for (size_t i = 0; i < ARRAY_SIZE(acronyms); i++) {
		if (span_is_any_case(word, acronyms[i])) {
			buf_text(title, acronyms[i]);
			return;
		}
	}
	buf_char(title, (char)toupper((unsigned char)*word.at));
	buf_add(title, word.at + 1, word.len - 1);
}

char *node_title(const struct entry *metric)
{
	struct buf title = {};

	for (const char *at = stem_of(metric); *(at += strspn(at, "_")); at += strcspn(at, "_")) {
		buf_text(&title, title.len ? " " : "");
		add_word(&title, (struct span){ at, strcspn(at, "_") });
	}
	buf_string(&title);
	return title.data;
}

char *node_meaning(const struct entry *metric)
{
	const char *text = entry_description(metric, false), *end = strstr(text, ". ");
	const char *rest = skip_prefix(text, "This metric ");
	int len;

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (!strcmp(stem_of(metric), meanings[i].name))
			return xstrdup(meanings[i].meaning);
	end = end ?: text + strlen(text);
	end -= end > text && end[-1] == '.';
	len = (int)(end - (rest ?: text));
	return xasprintf("%s%.*s", rest ? "it " : "", len < 0 ? 0 : len, rest ?: text);
}
