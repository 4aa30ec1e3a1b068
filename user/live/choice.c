// SPDX-License-Identifier: GPL-2.0
/* Choosing between the module and the direct source. */
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <unistd.h>

#include "live/choice.h"
#include "platform/loading.h"
#include "platform/packing.h"
#include "platform/turns.h"
#include "platform/machine.h"
#include "source/module/module.h"
#include "source/perf/direct.h"

/* What the event needs that kernel counters or the protocol cannot give, or NULL. */
static const char *beyond_the_module(const struct encoding *encoding)
{
	if (encoding->leader >= 0)
		return "a group";
	if (encoding->config[1] || encoding->config[2])
		return "config1 or config2";
	if (encoding->pinned || encoding->turn)
		return "a counter of its own";
	if (encoding->type == PERF_TYPE_TRACEPOINT)
		return "a tracepoint";
	return encoding->type == TYPE_TIMER ? "the reader's own clock" : NULL;
}

static int check_module_can_serve(const struct run *run, struct reason *why)
{
	for (int i = 0; i < run->nr_events; i++) {
		const char *need = beyond_the_module(&run->events[i].encoding);

		if (need)
			return refuse(why, -EOPNOTSUPP, "the module cannot count %s, which needs %s: that takes --source direct",
				      run->events[i].name, need);
	}
	return 0;
}

/* Above 2, which only some distributions know, perf_event_open() wants CAP_SYS_ADMIN. */
static void advise_on_permission(int module_err, struct reason *why)
{
	long paranoid = sysfs_number(LONG_MIN, "/proc/sys/kernel/perf_event_paranoid");
	const char *fix = "run as root, or with CAP_PERFMON";

	if (paranoid > 2 && module_err == -ENOENT && loading_is_possible() &&
	    access("/sys/module/pstat_uncore", F_OK))
		fix = "run as root, or with CAP_PERFMON and either the module loaded or that setting at 2";
	else if (paranoid > 2 && module_err != -EPERM)
		fix = "run as root, or with CAP_PERFMON after 'sysctl kernel.perf_event_paranoid=2'";
	if (!geteuid())
		fix = "a container or a security policy withholds it from root; allow perf_event_open(), with CAP_PERFMON and that setting at 2";

	if (paranoid == LONG_MIN)
		reason_set(why, "no permission to count system-wide (kernel.perf_event_paranoid is unknown): %s",
			   fix);
	else
		reason_set(why, "no permission to count system-wide (kernel.perf_event_paranoid is %ld): %s",
			   paranoid, fix);
}

int source_try(struct source **source, enum source_choice *choice, struct run *run,
	       const struct sums *sums, struct reason *why)
{
	int err = 0;

	reason_set(why, "it was asked for");
	if (*choice != SOURCE_DIRECT) {
		err = check_module_can_serve(run, why) ?:
		      source_open_module(source, run, sums, why);
		if (*choice == SOURCE_AUTO && !err)
			reason_set(why, "it is loaded, and can serve every event");
		if (*choice == SOURCE_AUTO)
			*choice = err ? SOURCE_DIRECT : SOURCE_MODULE;
	}
	if (*choice == SOURCE_DIRECT) {
		int module_err = err;

		err = source_open_direct(source, run, why);
		if (err == -EACCES || err == -EPERM)
			advise_on_permission(module_err, why);
	}

	/* A sum that lacks one controller would be wrong. */
	for (int i = 0; !err && i < run->nr_events; i++)
		run->events[run->events[i].head].unsupported |= run->events[i].unsupported;
	for (int i = 0; !err && i < run->nr_events; i++)
		run->events[i].unsupported = run->events[run->events[i].head].unsupported;
	run->settled |= !err;
	return err;
}

/* Plan the turns for fewer and fewer counters, until the kernel takes them. */
static int try_in_turns(struct source **source, enum source_choice *choice, struct run *run,
			const struct sums *sums, const struct options *options, struct reason *why)
{
	struct encoding *unplanned = xcalloc(run->nr_events, sizeof(*unplanned));
	struct turn_rules rules = { .in_runs = options->no_multiplex };
	int err = -E2BIG;

	for (int i = 0; i < run->nr_events; i++)
		unplanned[i] = run->events[i].encoding;
	for (; err == -E2BIG && rules.withheld < MAX_GENERAL; rules.withheld++) {
		for (int i = 0; i < run->nr_events; i++)
			run->events[i].encoding = unplanned[i];
		*choice = options->source;
		*why->text = '\0';
		err = plan_turns(run, &options->selection.metrics, rules) ?:
		      source_try(source, choice, run, sums, why);
	}
	free(unplanned);
	return err;
}

struct source *source_open(enum source_choice *choice, struct run *run, const struct sums *sums,
			   const struct options *options)
{
	bool verbose = options && options->verbose;
	bool in_turns = options &&
			(options->no_multiplex ||
			 (run->adopted.nr && !options->no_groups && *choice != SOURCE_MODULE));
	struct source *source = NULL;
	struct reason why;

	if (in_turns ? try_in_turns(&source, choice, run, sums, options, &why) :
		       source_try(&source, choice, run, sums, &why)) {
		if (*why.text)
			note("%s", why.text);
		return NULL;
	}
	if (verbose && run->nr_turns)
		note("the events take turns on the counters in %d sets", run->nr_turns);
	if (verbose)
		note("source: %s (%s)", *choice == SOURCE_MODULE ? "module" : "direct", why.text);
	return source;
}
