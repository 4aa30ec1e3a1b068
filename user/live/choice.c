// SPDX-License-Identifier: GPL-2.0
/* Choosing between the module and the direct source. */
#include <errno.h>
#include <stdlib.h>

#include "live/choice.h"
#include "live/permission.h"
#include "platform/packing.h"
#include "platform/turns.h"
#include "source/module/handover.h"
#include "source/module/module.h"
#include "source/perf/attr.h"
#include "source/perf/direct.h"
#include "source/split/split.h"

static int check_module_can_serve(const struct run *run, struct reason *why)
{
	if (run->follows || run->split)
		return refuse(why, -EOPNOTSUPP, "the module counts only whole CPUs: tasks and cgroups take --source direct");
	/* A record may be fetched well after its time, and /proc tells only the present. */
	for (const struct event *event = run->events; event < run->events + run->nr_events; event++)
		if (event->encoding.type == TYPE_TIMER && event->encoding.config[0] != TIMER_DURATION)
			return refuse(why, -EOPNOTSUPP, "the module cannot count %s, which needs the reader's own clock: that takes --source direct",
				      event->name);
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
		/* The module's own refusal is -EPERM, and comes with its advice. */
		if (*choice == SOURCE_MODULE && err == -EACCES)
			permission_advise(run, err, why);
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
			 (run->adopted.nr && !options->no_groups &&
			  (*choice != SOURCE_MODULE || handover_is_possible())));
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
