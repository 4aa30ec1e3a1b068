// SPDX-License-Identifier: GPL-2.0
/* Choosing between the module and the direct source. */
#include <errno.h>
#include <stdlib.h>

#include "live/choice.h"
#include "live/permission.h"
#include "pmu/packing.h"
#include "pmu/turns.h"
#include "source/module/handover.h"
#include "source/module/module.h"
#include "source/perf/attr.h"
#include "source/perf/direct.h"
#include "source/switch/split.h"

static int check_module_can_serve(const struct plan *plan, struct reason *why)
{
	if (plan->follows || plan->split)
		return refuse(why, -EOPNOTSUPP, "the module counts only whole CPUs: tasks and cgroups take --source direct");
	/* A record may be fetched well after its time, and /proc tells only the present. */
	for (const struct event *event = plan->events; event < plan->events + plan->nr_events; event++)
		if (event->encoding.type == TYPE_TIMER && event->encoding.config[0] != TIMER_DURATION)
			return refuse(why, -EOPNOTSUPP, "the module cannot count %s, which needs the reader's own clock: that takes --source direct",
				      event->name);
	return 0;
}

static int source_try(struct source **source, enum source_choice *choice, struct plan *plan,
	       const struct sums *sums, struct reason *why)
{
	int err = 0;

	reason_set(why, "it was asked for");
	if (*choice != SOURCE_DIRECT) {
		err = check_module_can_serve(plan, why) ?:
		      source_open_module(source, plan, sums, why);
		/* The module's own refusal is -EPERM, and comes with its advice. */
		if (*choice == SOURCE_MODULE && err == -EACCES)
			permission_advise(plan, err, why);
		if (*choice == SOURCE_AUTO && !err)
			reason_set(why, "it is loaded, and can serve every event");
		if (*choice == SOURCE_AUTO)
			*choice = err ? SOURCE_DIRECT : SOURCE_MODULE;
	}
	if (*choice == SOURCE_DIRECT) {
		int module_err = err;

		err = plan->split ? source_open_split(source, plan, why) :
				    source_open_direct(source, plan, why);
		if (attr_is_denied(err))
			permission_advise(plan, module_err, why);
	}

	/* A sum that lacks one controller would be wrong. */
	for (int i = 0; !err && i < plan->nr_events; i++)
		plan->events[plan->events[i].head].unsupported |= plan->events[i].unsupported;
	for (int i = 0; !err && i < plan->nr_events; i++)
		plan->events[i].unsupported = plan->events[plan->events[i].head].unsupported;
	plan->settled |= !err;
	return err;
}

/* Plan the sets for fewer and fewer counters, until the kernel takes them. */
static int try_in_sets(struct source **source, struct source_request *request, struct plan *plan,
		       struct reason *why)
{
	struct encoding *unplanned = xcalloc(plan->nr_events, sizeof(*unplanned));
	struct turn_rules rules = { .in_runs = request->no_multiplex };
	enum source_choice asked = request->choice;
	int err = -E2BIG;

	for (int i = 0; i < plan->nr_events; i++)
		unplanned[i] = plan->events[i].encoding;
	for (; err == -E2BIG && rules.withheld < MAX_GENERAL; rules.withheld++) {
		for (int i = 0; i < plan->nr_events; i++)
			plan->events[i].encoding = unplanned[i];
		request->choice = asked;
		*why->text = '\0';
		err = plan_turns(plan, request->metrics, rules) ?:
		      source_try(source, &request->choice, plan, request->sums, why);
	}
	free(unplanned);
	return err;
}

int source_open(struct source **source, struct source_request *request, struct plan *plan,
		struct reason *why)
{
	/* The source of --by finds out for itself which events must take turns. */
	if (request->metrics && !plan->split &&
	    (request->no_multiplex ||
	     (plan->formulas.adopted.nr && (request->choice != SOURCE_MODULE || handover_is_possible()))))
		return try_in_sets(source, request, plan, why);
	return source_try(source, &request->choice, plan, request->sums, why);
}

struct source *source_reopen(const struct source_request *request, const struct plan *plan, int set)
{
	enum source_choice choice = request->choice;
	struct source *source = NULL;
	struct reason why;

	((struct plan *)plan)->set = set;
	if (!source_try(&source, &choice, (struct plan *)plan, request->sums, &why))
		return source;
	if (*why.text)
		note("%s", why.text);
	return NULL;
}
