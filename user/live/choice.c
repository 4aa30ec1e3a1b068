// SPDX-License-Identifier: GPL-2.0
/* Choosing between the module and the direct source. */
#include <errno.h>
#include <stdlib.h>

#include "live/choice.h"
#include "live/permission.h"
#include "pmu/groups.h"
#include "pmu/packing.h"
#include "source/open.h"
#include "source/perf/attr.h"

static int check_module_can_serve(const struct plan *plan, struct reason *why)
{
	if (plan->follows || plan->per_task || plan->split)
		return refuse(why, -EOPNOTSUPP, "the module counts only whole CPUs: tasks and cgroups take --source direct");
	if (plan->sampling.plan)
		return refuse(why, -EOPNOTSUPP, "the module takes no samples: those take --source direct");
	/* A record may be fetched well after its time, and /proc tells only the present. */
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].encoding.type == TYPE_TIMER &&
		    plan->events[i].encoding.config[0] != TIMER_DURATION)
			return refuse(why, -EOPNOTSUPP, "the module cannot count %s, which needs the reader's own clock: that takes --source direct",
				      plan->events[i].name);
	return 0;
}

/* A program may open many sources, and says this once. */
static void note_other_release(struct reason *why)
{
	static bool noted;

	if (!noted)
		note("%s; until then the counters are read directly", why->text);
	noted = true;
	reason_set(why, "the module is of another release");
}

static int open_chosen(struct source **source, enum source_choice *choice,
		       const struct open_args *args, struct reason *why)
{
	int err, module_err = 0;

	reason_set(why, "it was asked for");
	if (*choice != SOURCE_DIRECT)
		module_err = check_module_can_serve(args->plan, why) ?:
			     source_open_module(source, args, why);
	if (*choice == SOURCE_AUTO) {
		*choice = module_err ? SOURCE_DIRECT : SOURCE_MODULE;
		if (!module_err)
			reason_set(why, "it is loaded, and can serve every event");
		if (module_err == -EPROTONOSUPPORT)
			note_other_release(why);
	}
	if (*choice == SOURCE_MODULE) {
		/* The module's own refusal is -EPERM, and comes with its advice. */
		if (module_err == -EACCES)
			permission_advise(args->plan, module_err, why);
		return module_err;
	}
	err = args->plan->split ? source_open_switch(source, args, why) :
				  source_open_direct(source, args, why);
	if (!err && args->plan->sampling.plan)
		err = source_add_sampling(source, args, why);
	if (attr_is_denied(err))
		permission_advise(args->plan, module_err, why);
	return err;
}

static int open_first(struct source **source, struct source_request *request, struct plan *plan,
		      struct reason *why)
{
	struct open_args args = {
		.plan = plan, .draft = plan, .sums = request->sums, .symbolizer = request->symbolizer
	};
	int err = open_chosen(source, &request->choice, &args, why);

	/* A sum that lacks one controller would be wrong. */
	for (int i = 0; !err && i < plan->nr_events; i++)
		plan->events[plan->events[i].head].unsupported |= plan->events[i].unsupported;
	for (int i = 0; !err && i < plan->nr_events; i++)
		plan->events[i].unsupported = plan->events[plan->events[i].head].unsupported;
	return err;
}

/* Plan the sets for fewer and fewer counters, until the kernel takes them. */
static int try_in_sets(struct source **source, struct source_request *request, struct plan *plan,
		       struct reason *why)
{
	struct encoding *unplanned = xcalloc(plan->nr_events, sizeof(*unplanned));
	struct set_rules rules = { .in_runs = request->no_multiplex };
	enum source_choice asked = request->choice;
	int err = -E2BIG;

	for (int i = 0; i < plan->nr_events; i++)
		unplanned[i] = plan->events[i].encoding;
	for (; err == -E2BIG && rules.withheld < MAX_GENERAL; rules.withheld++) {
		for (int i = 0; i < plan->nr_events; i++)
			plan->events[i].encoding = unplanned[i];
		request->choice = asked;
		*why->text = '\0';
		err = groups_plan_sets(plan, request->metrics, rules) ?:
		      open_first(source, request, plan, why);
	}
	free(unplanned);
	return err;
}

int source_open(struct source **source, struct source_request *request, struct plan *plan,
		struct reason *why)
{
	bool wants_sets = request->no_multiplex || plan->explains ||
			  (plan->formulas.adopted.nr &&
			   (request->choice != SOURCE_MODULE || module_may_attach()));

	/* The switch source rotates the events by itself. */
	if (request->metrics && !plan->split && wants_sets)
		return try_in_sets(source, request, plan, why);
	return open_first(source, request, plan, why);
}

struct source *source_reopen(const struct source_request *request, const struct plan *plan, int set)
{
	struct open_args args = {
		.plan = plan, .set = set, .sums = request->sums, .symbolizer = request->symbolizer
	};
	enum source_choice choice = request->choice;
	struct source *source = NULL;
	struct reason why;

	if (!open_chosen(&source, &choice, &args, &why))
		return source;
	if (*why.text)
		note("%s", why.text);
	return NULL;
}
