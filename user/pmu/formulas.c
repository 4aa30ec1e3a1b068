// SPDX-License-Identifier: GPL-2.0
/* Planning -M and --metric, and saying why a metric cannot be counted. */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "catalog/nearest.h"
#include "metrics/adopt.h"
#include "pmu/lookup.h"
#include "pmu/memory.h"
#include "pmu/planner.h"

/* What stands in the way of an event or a constant that a vendor's formula names. */
static void explain_vendors(const struct plan *plan, const char *name, struct reason *why)
{
	struct event_name parsed;
	const char *rest = name;

	event_name_parse(&parsed, &rest);
	parsed.base[strcspn(parsed.base, ",")] = '\0';
	if (parsed.unsupported && *parsed.unsupported == 'R')
		reason_set(why, "%.100s is a sampled latency, and pstat only counts", name);
	else if (*name == '#')
		reason_set(why, "this machine does not tell its %.100s", name);
	else if (!plan->machine.cores.nr && !*parsed.pmu && !strchr(name, '.'))
		reason_set(why, NO_CORE_PMU);
	else if (!lookup_explain_absent_pmu(plan, parsed.base, why))
		reason_set(why, "it needs %.100s, which the kernel does not offer here", name);
}

static int explain_unknown(const struct planner *planner, const char *name, bool in_formula,
			   struct reason *why)
{
	struct vendor *vendor = vendor_of(&planner->plan->machine.cpu);
	struct suggestion hint = { .typed = name };
	struct metric_list all = {};
	struct reason more = {};

	if (in_formula && lookup_explain_absent_pmu(planner->plan, name, why))
		return 0;
	lookup_suggest(&hint);
	catalog_all_metrics(&all);
	for (int i = 0; i < all.nr; i++)
		suggestion_offer(&hint, all.list[i].id);
	metric_list_free(&all);
	if (*hint.best)
		reason_set(&more, "did you mean '%s'?", hint.best);
	else if (!(vendor_explain_unknown(vendor, name, true, &more) ||
		   (in_formula && vendor_explain_unknown(vendor, name, false, &more))) ||
		 (in_formula && !vendor->folder && !strpbrk(name, "._")))
		*more.text = '\0';
	return refuse(why, -EXIT_USAGE, "there is no event, metric or constant '%.100s'%s%s", name,
		      *more.text ? "; " : "", more.text);
}

/*
 * Say why a name in @metric, which may be NULL, cannot be counted. Returns 0 with the reason in
 * @why if this machine lacks the event, or -EXIT_USAGE if no machine has it.
 */
static int explain_missing(const struct planner *planner, const struct metric *metric,
			   const char *name, struct reason *why)
{
	bool is_metric = catalog_share(name) || metric_list_find(&planner->metrics, name);
	struct plan *plan = planner->plan;
	struct generic_event generic;
	struct event_id id;

	event_identify(&id, name, &plan->machine.cores);
	if (id.memory.driver && !*id.pmu.name && !(metric && metric->flags & METRIC_VENDORS))
		memory_explain_lack(id.memory.flow, why);
	else if ((is_metric || skip_prefix(name, "tma_")) && metric && !planner->compiler.method)
		explain_no_topdown(plan, why);
	else if (is_metric && metric && metric->flags & METRIC_VENDORS && explain_adopted(plan, why))
		return 0;
	else if (metric && metric->flags & METRIC_VENDORS)
		explain_vendors(plan, name, why);
	else if (is_metric || catalog_is_topdown(&plan->machine.cpu, &id))
		reason_set(why, "on this CPU pstat has no '%.100s'", name);
	else if (!plan->machine.cores.nr && generic_find(id.base, &generic))
		reason_set(why, NO_CORE_PMU);
	else
		return explain_unknown(planner, name, metric, why);
	return 0;
}

static int refuse_metric(const struct planner *planner, const char *id, int step)
{
	const struct metric *metric = metric_list_find(&planner->metrics, id) ?: catalog_share(id);
	const struct step *missing = &planner->program.steps[step];
	const char *name = planner->program.missing.list[missing->name];
	struct reason why, hinted;
	int err = explain_missing(planner, metric, name, &why);

	if (vendor_any_broken())
		return -1;
	if (metric && metric->flags & METRIC_USERS) {
		reason_set(&hinted, "%s%s", why.text,
			   formula_dash_hint(metric->formula, missing->column, name));
		formula_note(id, metric->formula, missing->column, hinted.text);
	} else if (err) {
		note("-M takes the ids that 'pstat-read list metric' shows: %s", why.text);
	} else {
		note("cannot count the metric %s: %s", id, why.text);
	}
	return err ?: -1;
}

/*
 * A metric that only some PMUs of a hybrid part have is counted on those. Returns 1 after saying
 * why an @optional one cannot be.
 */
static int plan_metric(struct planner *planner, const char *id, bool optional)
{
	int missing = -1, err = 0;
	bool found = false;

	for (int pass = 0; !err && pass < planner_nr_passes(planner->plan); pass++) {
		int step = planner_begin(planner, pass) ?: compile_id(&planner->compiler, id);
		const struct step *steps = planner->program.steps;

		if (step < 0)
			return vendor_any_broken() ? -1 : -EXIT_USAGE;
		if (step_is_missing(&planner->program, step)) {
			/* On a PMU that has no such metric, the id itself is what is missing. */
			if (missing < 0 ||
			    !strcmp(planner->program.missing.list[steps[missing].name], id))
				missing = step;
			continue;
		}
		found = true;
		if (steps[step].traits & OF_TOPDOWN && planner->core)
			err = planner_add_level1(planner, &step, 1);
		err = err ?: planner_add(planner, &step, 1);
	}
	if (err || found)
		return err ?: vendor_any_broken() ? -1 : 0;
	err = refuse_metric(planner, id, missing);
	return optional && !vendor_any_broken() ? 1 : err;
}

/* A group is counted without the members that this machine cannot count. */
static int plan_asked(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct names kept = {};
	int ret = 0;

	for (int i = 0; ret >= 0 && i < plan->formulas.asked.nr; i++) {
		ret = plan_metric(planner, plan->formulas.asked.list[i],
				  names_find(&plan->formulas.optional, plan->formulas.asked.list[i]) >= 0);
		if (!ret)
			names_add(&kept, plan->formulas.asked.list[i]);
	}
	names_free(&plan->formulas.asked);
	plan->formulas.asked = kept;
	return ret < 0 ? ret : ret && !kept.nr ? -1 : 0;
}

int plan_metrics(struct plan *plan, const struct metric_choice *choice)
{
	struct planner planner;
	int level = 0, err;

	for (int i = 0; i < choice->selected.nr; i++) {
		const struct metric *share = catalog_share(choice->selected.list[i]);

		level = MAX(level, share ? share->level : 0);
	}
	if (level && deepen_topdown(plan, level, false))
		return -1;
	adopt_finish(plan, choice);
	if (!choice->selected.nr && !choice->defined.nr)
		return 0;
	planner_init(&planner, plan, &choice->defined);
	err = plan_asked(&planner);
	for (int i = 0; !err && i < choice->defined.nr; i++)
		err = plan_metric(&planner, choice->defined.list[i].id, false);
	planner_free(&planner);
	/* Even a formula of the time alone needs a counter to be woken for. */
	return err || plan->nr_events ? err : resolve_events(plan, "cpu-clock");
}
