// SPDX-License-Identifier: GPL-2.0
/* Choosing between the module and the direct source. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>

#include "live/choice.h"
#include "live/permission.h"
#include "platform/packing.h"
#include "platform/turns.h"
#include "source/module/module.h"
#include "source/perf/attr.h"
#include "source/perf/direct.h"
#include "source/split/split.h"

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
	if (run->follows || run->split)
		return refuse(why, -EOPNOTSUPP, "the module counts only whole CPUs: tasks and cgroups take --source direct");
	for (int i = 0; i < run->nr_events; i++) {
		const char *need = beyond_the_module(&run->events[i].encoding);

		if (need)
			return refuse(why, -EOPNOTSUPP, "the module cannot count %s, which needs %s: that takes --source direct",
				      run->events[i].name, need);
	}
	return 0;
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

		err = run->split ? source_open_split(source, run, why) :
				   source_open_direct(source, run, why);
		if (attr_is_denied(err))
			permission_advise(run, module_err, why);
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
			   struct options *options, bool *again)
{
	bool verbose = options && options->verbose;
	/* The source of --by finds out for itself which events must take turns. */
	bool in_turns = options && !run->split &&
			(options->no_multiplex ||
			 (run->adopted.nr && !options->no_groups && *choice != SOURCE_MODULE));
	struct source *source = NULL;
	struct reason why;
	int err = in_turns ? try_in_turns(&source, choice, run, sums, options, &why) :
			     source_try(&source, choice, run, sums, &why);

	if (options && attr_is_denied(err) && permission_ask_for_less(options, run)) {
		*again = true;
		return NULL;
	}
	if (err) {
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
