// SPDX-License-Identifier: GPL-2.0
/* One target, as in perf stat, or all of them at once. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/args.h"
#include "cli/flags.h"
#include "cli/targets.h"

/* perf lets a list go on in a further flag. */
static void extend_list(char **list, const char *more)
{
	char *old = *list;

	*list = old ? xasprintf("%s,%s", old, more) : xstrdup(more);
	free(old);
}

static void take_cgroups(struct names *cgroups)
{
	char *copy = xstrdup(optarg), *rest = copy;

	while (rest)
		names_add(cgroups, strsep(&rest, ","));
	free(copy);
}

static int take_by(struct order *order)
{
	order->by = task_kind_of(optarg);
	if (order->by == TASK_PROCESS || order->by == TASK_THREAD || order->by == TASK_CGROUP)
		return 0;
	return fail("--by takes process, thread or cgroup, not '%s'", optarg);
}

static int take_limit(struct order *order)
{
	u64 limit = 0;
	int err = arg_number("--limit", optarg, 0, MAX_LIMIT, &limit);

	order->limit = (int)limit ?: MAX_LIMIT;
	return err;
}

int targets_take_flag(struct options *options, unsigned int command, int id)
{
	switch (id) {
	case FLAG_TASK:
		options->task = true;
		return 0;
	case 'p':
	case 't':
		extend_list(id == 'p' ? &options->pids : &options->tids, optarg);
		return 0;
	case 'i':
		if (!(command & CMD_LIVE))
			return 1;
		options->no_inherit = true;
		return 0;
	case 'G':
		take_cgroups(&options->cgroups);
		return 0;
	case FLAG_EACH_CGROUP:
		options->each_cgroup = optarg;
		return 0;
	case FLAG_BY:
		return take_by(&options->selection.order);
	case FLAG_LIMIT:
		return take_limit(&options->selection.order);
	case FLAG_SORT:
		options->selection.order.sort = optarg;
		return 0;
	case FLAG_RESCTRL:
		options->resctrl = true;
		return 0;
	case FLAG_TOP:
		options->top = true;
		return 0;
	default:
		return 1;
	}
}

/*
 * "--top" has always been short for --topdown, and stays so for every command line that a
 * screen cannot serve, as those of scripts.
 */
static void settle_top(struct options *options)
{
	struct order *order = &options->selection.order;
	bool printed = options->command || options->output || options->log_fd >= 0 ||
		       options->quiet || options->prometheus || options->has_aggr ||
		       options->source == SOURCE_MODULE || !style_is_text(&options->style) ||
		       options_follow_tasks(options) || options_name_cgroups(options) ||
		       !isatty(STDOUT_FILENO);

	if (printed) {
		options->top = false;
		options->selection.metrics.topdown = true;
		if (isatty(STDERR_FILENO))
			note("--top is short for --topdown here: its screen takes a terminal, and no COMMAND, target or output");
	} else if (!order->by) {
		order->by = TASK_PROCESS;
	}
}

void options_list_threads(struct options *options)
{
	options->has_aggr = false;
	options->selection.aggr = AGGR_GLOBAL;
	options->selection.order.by = TASK_THREAD;
	options->selection.order.limit = options->selection.order.limit ?: MAX_LIMIT;
	if (options->style.metric_only == TOGGLE_AUTO)
		options->style.metric_only = TOGGLE_OFF;
}

/* Where perf opens events on every thread that there is, --by also has those that come later. */
static int settle_per_thread(struct options *options)
{
	if (options->selection.aggr != AGGR_TASK || options->pids || options->tids)
		return 0;
	if (options->selection.order.by)
		return fail("choose one of --per-thread and --by");
	if (!options_name_a_target(options))
		return fail("--per-thread needs to know whose threads: add --task, -p, -t, -G or -a");
	options_list_threads(options);
	return 0;
}

static int check_tasks(struct options *options)
{
	const char *flag = options->pids ? "-p" : options->tids ? "-t" : "--task";

	if (options->task && !options->command)
		return fail("--task follows a workload: add -- COMMAND, or use -p for a process that runs");
	if (options->task && (options->all_cpus || options->cpu_list))
		return fail("choose one of --task and %s", options->all_cpus ? "-a" : "-C");
	if (options->has_aggr && options->selection.aggr != AGGR_TASK)
		return fail("%s follows tasks to any CPU, so it has no figures per %s", flag,
			    aggr_names[options->selection.aggr]);
	if (options->storage.store != AGGR_CPU && options->storage.store != AGGR_GLOBAL)
		return fail("%s follows tasks to any CPU: use --store machine, or no --store", flag);
	if (options->no_multiplex && !options->task)
		return fail("--no-multiplex needs the same work in each run: use --task, not %s", flag);
	if (options->all_cpus || options->cpu_list)
		note("%s overrides %s", flag, options->all_cpus ? "-a" : "-C");
	options->all_cpus = false;
	options->cpu_list = NULL;
	return 0;
}

static int check_split(const struct options *options)
{
	if (options->has_aggr)
		return fail("--by has a line for each %s, not for each %s; -C narrows it to some CPUs",
			    task_kind_names[options->selection.order.by],
			    aggr_names[options->selection.aggr]);
	if (options->nr_runs > 1 || options->forever || options->no_multiplex)
		return fail("--by cannot match the tasks of several runs: drop it, or %s",
			    options->no_multiplex ? "--no-multiplex" : "-r");
	if (options->cgroups.nr > 1 || options->each_cgroup)
		return fail("--by looks inside one cgroup: name only that, with -G; --by cgroup shows them all");
	if (options->storage.store != AGGR_CPU)
		return fail("--store would add up what --by has split: drop it");
	if (options->null)
		return fail("-n counts nothing: drop it, or --by");
	if (options->prometheus && options->selection.order.by != TASK_CGROUP)
		return fail("--prometheus would make a series of each %s that ever runs: use --by cgroup",
			    task_kind_names[options->selection.order.by]);
	return 0;
}

int targets_settle(struct options *options, unsigned int command)
{
	const struct order *order = &options->selection.order;

	if (!(command & CMD_LIVE))
		return options->cgroups.nr > 1 ? fail("-G shows one cgroup of the file: name only one") : 0;
	if (options->top)
		settle_top(options);
	if (settle_per_thread(options))
		return -1;
	if (options->task + !!options->pids + !!options->tids + !!options->cgroups.nr +
	    !!options->each_cgroup > 1)
		return fail("choose one of --task, -p, -t, -G and --for-each-cgroup");
	if (!order->by && (order->limit || order->sort || options->resctrl))
		return fail("%s is for --by and --top: add --by process",
			    options->resctrl ? "--resctrl" : order->sort ? "--sort" : "--limit");
	/* As in perf, a COMMAND with -i is counted without its children. */
	if (options->no_inherit && options->command && !options_name_a_target(options))
		options->task = true;
	if (order->by && check_split(options))
		return -1;
	return options_follow_tasks(options) ? check_tasks(options) : 0;
}
