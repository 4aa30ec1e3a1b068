// SPDX-License-Identifier: GPL-2.0
/* Choosing the metrics and events to show, and saying why one that was asked for is not. */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "core/generic.h"
#include "metrics/adopt.h"
#include "metrics/compiler.h"
#include "metrics/internal.h"

static bool shows_its_events(struct metrics *metrics, const struct binding *binding)
{
	bool *events = xcalloc(metrics->plan->nr_events, sizeof(*events)), all = true;

	metrics_mark_events(metrics, binding, events);
	for (int i = 0; i < metrics->plan->nr_events; i++)
		all &= !events[i] || metrics->event_shown[i];
	free(events);
	return all;
}

static bool is_usually_shown(struct metrics *metrics, const struct binding *binding, int level)
{
	if (!binding->usual || (level && binding->metric->level > level))
		return false;
	if (binding->metric->flags & METRIC_RESTATES)
		return shows_its_events(metrics, binding);
	return binding->event < 0 || metrics->event_shown[binding->event];
}

/* The columns of -M come in the order in which they were named, and before any other. */
static void list_shown(struct metrics *metrics, const struct names *selected)
{
	metrics->shown = xcalloc(metrics->nr, sizeof(const struct binding *));
	for (int rank = 0; rank <= selected->nr; rank++) {
		for (int i = 0; i < metrics->nr; i++) {
			const struct binding *binding = &metrics->bindings[i];

			if (binding->shown &&
			    (rank < selected->nr ? !strcasecmp(binding->id, selected->list[rank]) :
						   names_find(selected, binding->id) < 0))
				metrics->shown[metrics->nr_shown++] = binding;
		}
	}
}

static void append_modifiers(char **text, unsigned int exclude)
{
	char *plain = *text;

	*text = xasprintf("%s%s", plain, exclude_modifiers(exclude));
	free(plain);
}

/*
 * Add the modifiers to the id of a metric that is shown for several sets of them, as in
 * "ipc:u" and "ipc:k". If one event's rate needs them, all rates get them.
 */
static void show_modifiers(struct metrics *metrics)
{
	for (int first = 0, end; first < metrics->nr; first = end) {
		struct binding *bindings = metrics->bindings;
		bool mixed = false;

		for (end = first; end < metrics->nr; end++) {
			if (strcmp(bindings[end].metric->id, bindings[first].metric->id) != 0)
				break;
			for (int i = first; !mixed && bindings[end].shown && i < end; i++)
				mixed = bindings[i].shown &&
					bindings[i].exclude != bindings[end].exclude &&
					!strcmp(bindings[i].id, bindings[end].id);
		}
		for (int i = first; mixed && i < end; i++) {
			append_modifiers(&bindings[i].id, bindings[i].exclude);
			append_modifiers(&bindings[i].title, bindings[i].exclude);
		}
	}
}

/*
 * Refuse a --metric whose id is that of an event or another metric of this plan: its key, and a
 * gate on it, would be ambiguous.
 */
static int check_ids(const struct metrics *metrics, const struct metric_list *defined)
{
	for (int i = 0; i < defined->nr; i++) {
		const char *id = defined->list[i].id;

		for (int event = 0; event < metrics->plan->nr_events; event++)
			if (event_matches(&metrics->plan->events[event], id))
				return fail("--metric: '%s' is the name of an event; choose another id",
					    id);
		for (int j = 0; j < metrics->nr; j++)
			if (!(metrics->bindings[j].metric->flags & METRIC_USERS) &&
			    !strcasecmp(metrics->bindings[j].id, id))
				return fail("--metric: there is already a metric '%s'; choose another id",
					    id);
	}
	return 0;
}

/* Each metric that was asked for needs a row to stand in. */
static void show_events(struct metrics *metrics, bool only_theirs)
{
	const struct plan *plan = metrics->plan;
	int first = -1;

	for (int i = 0; only_theirs && i < plan->nr_events; i++)
		metrics->event_shown[i] = false;
	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *binding = &metrics->bindings[i];

		if (binding->shown && binding->event >= 0 &&
		    (binding->asked || binding->flagged || only_theirs)) {
			metrics_mark_events(metrics, binding, metrics->event_shown);
			metrics->event_shown[binding->event] = true;
		}
	}
	for (int i = plan->nr_events - 1; i >= 0; i--)
		if (metrics->event_shown[i] && event_is_usable(plan, i))
			first = i;
	for (int i = 0; i < metrics->nr; i++) {
		struct binding *binding = &metrics->bindings[i];

		if (binding->event >= 0)
			continue;
		binding->event = first < 0 ? 0 : first;
		metrics->event_shown[binding->event] |= binding->shown;
	}
}

static bool applies(const struct plan *plan, int index, const struct metric_choice *choice)
{
	const struct event_id *id = &plan->events[index].id;

	if (choice->for_channels)
		return plan_takes_traffic_from(plan, index);
	if (!choice->for_tasks)
		return !(plan->split && id->traits & EVENT_TRAFFIC);
	return id->kind != PMU_MEMORY && id->kind != PMU_POWER && !timer_find(id->base, NULL);
}

/* Whatever else is selected, a line says how much its task ran, and what traffic it caused. */
static bool every_task_has(const struct binding *binding)
{
	return !strcmp(binding->metric->id, CPU_METRIC) ||
	       !strcmp(binding->metric->id, TRAFFIC_METRIC);
}

static bool is_in_groups(const struct metrics *metrics, const struct binding *binding,
			 const struct metric_choice *choice)
{
	return binding->group & choice->groups && !metrics->selective && binding->event >= 0 &&
	       binding->value != STEP_UNKNOWN && metrics->event_shown[binding->event];
}

static const struct names *asked_for(const struct plan *plan, const struct metric_choice *choice)
{
	return plan->formulas.asked.nr ? &plan->formulas.asked : &choice->selected;
}

static int choose_shown(struct metrics *metrics, const struct metric_choice *choice)
{
	const struct plan *plan = metrics->plan;
	/* A recording that was made with -M shows the same again, unless it is told otherwise. */
	bool own = choice->selected.nr || choice->hidden || choice->keeps_the_rest;
	const struct names *selected = own ? asked_for(plan, choice) : &plan->formulas.selected;

	if (check_ids(metrics, &choice->defined))
		return -1;
	metrics->selective = selected->nr && !choice->keeps_the_rest;
	metrics->event_shown = xcalloc(plan->nr_events, sizeof(bool));
	for (int i = 0; i < plan->nr_events; i++)
		metrics->event_shown[i] = plan->events[i].head == i && applies(plan, i, choice) &&
					  plan->request != REQUEST_NOTHING &&
					  !(choice->hidden && choice->hidden[i]);
	for (int i = 0; i < metrics->nr; i++) {
		struct binding *binding = &metrics->bindings[i];
		int level = binding->metric->level;

		binding->id_len = (int)strlen(binding->id);
		binding->asked = (names_find(selected, binding->id) >= 0 &&
				  (own || !choice->level || level <= choice->level)) ||
				 metric_list_find(&choice->defined, binding->metric->id) ||
				 (choice->sort && !strcasecmp(binding->id, choice->sort));
		binding->flagged = binding->group & plan->groups &
				   ~(metrics->selective ? GROUP_RATES : 0);
		binding->shown = binding->asked || binding->flagged ||
				 is_in_groups(metrics, binding, choice) ||
				 (is_usually_shown(metrics, binding, choice->level) &&
				  (!metrics->selective || (level && choice->topdown))) ||
				 (choice->for_tasks && every_task_has(binding));
		if (binding->event >= 0 && !applies(plan, binding->event, choice))
			binding->shown = false;
	}
	show_events(metrics, choice->selected.nr && choice->narrows_events);
	list_shown(metrics, selected);
	show_modifiers(metrics);
	return 0;
}

int metrics_init(struct metrics *metrics, const struct plan *plan,
		 const struct metric_choice *choice)
{
	*metrics = (struct metrics){ .plan = plan, .clock = -1 };
	metrics->zero_is_suspect = xcalloc(plan->nr_events, sizeof(bool));
	for (int i = plan->nr_events - 1; i >= 0; i--) {
		const struct event_id *id = &plan->events[i].id;

		if (event_is_usable(plan, i) && id->traits & EVENT_CLOCK)
			metrics->clock = i;
		metrics->zero_is_suspect[i] = catalog_zero_is_suspect(&plan->machine.cpu, id);
	}
	catalog_metrics_for(&metrics->list, plan, &choice->defined);
	program_init(&metrics->program);
	if (metrics_bind(metrics) || choose_shown(metrics, choice))
		return choice->defined.nr ? -EXIT_USAGE : -1;
	for (int i = 0; i < metrics->nr; i++)
		metrics->adopts |= metrics->bindings[i].metric->flags & METRIC_VENDORS;
	schedules_init(metrics);
	return 0;
}

void metrics_free(struct metrics *metrics)
{
	schedules_free(metrics);
	for (int i = 0; i < metrics->nr; i++) {
		free(metrics->bindings[i].id);
		free(metrics->bindings[i].title);
	}
	for (int i = 0; i < metrics->nr_operands; i++)
		free(metrics->operands[i].terms.list);
	free(metrics->operands);
	free(metrics->bindings);
	free(metrics->shown);
	free(metrics->event_shown);
	free(metrics->lacks);
	free(metrics->zero_is_suspect);
	program_free(&metrics->program);
	metric_list_free(&metrics->list);
	*metrics = (struct metrics){};
}

const struct binding *metrics_find(const struct metrics *metrics, const char *id)
{
	for (int i = 0; i < metrics->nr_shown; i++)
		if (!strcmp(metrics->shown[i]->metric->id, id))
			return metrics->shown[i];
	return NULL;
}

bool binding_gives_way(const struct metrics *metrics, const struct binding *binding)
{
	static const char * const pairs[][2] = {
		{ "read_mib", "read_mib_per_s" }, { "write_mib", "write_mib_per_s" },
		{ "ghz", "busy_ghz" },
	};

	for (size_t i = 0; !binding->asked && i < ARRAY_SIZE(pairs); i++)
		if (!strcmp(binding->id, pairs[i][0]))
			return metrics_find(metrics, pairs[i][1]);
	return false;
}

void metrics_mark_events(struct metrics *metrics, const struct binding *binding, bool *events)
{
	struct indices steps = {};

	program_reach(&metrics->program, &binding->value, 1, &steps);
	for (int i = 0; i < steps.nr; i++) {
		int event = step_first_event(metrics, steps.list[i]);

		if (event >= 0)
			events[event] = true;
	}
	free(steps.list);
}

bool count_is_filtered(const struct metrics *metrics, const struct value *values, int event)
{
	const struct plan *plan = metrics->plan;

	if (!metrics->zero_is_suspect[event] || values[event].count || !value_counted(&values[event]))
		return false;
	for (int i = 0; i < plan->nr_events; i++)
		if (values[i].count && plan->events[i].id.kind == PMU_CORE &&
		    plan->events[i].id.exclude == plan->events[event].id.exclude)
			return true;
	return false;
}

int metrics_depth(const struct metrics *metrics)
{
	int depth = 0;

	for (int i = 0; i < metrics->nr_shown; i++)
		depth = MAX(depth, metrics->shown[i]->metric->level);
	return depth;
}

bool metrics_leads_level1(const struct metrics *metrics, int nth)
{
	for (int i = 0; i < nth; i++)
		if (metrics->shown[i]->metric->level == 1 &&
		    metrics->shown[i]->context == metrics->shown[nth]->context)
			return false;
	return metrics->shown[nth]->metric->level == 1;
}

const char *metrics_missing_level(const struct metrics *metrics, int level)
{
	static const char * const below[] = {
		NULL, "topdown level 2", "topdown level 3", "topdown level 4", "topdown level 5",
		"topdown level 6",
	};
	size_t depth = metrics_depth(metrics);

	if (!metrics_find(metrics, "retiring"))
		return "topdown";
	if (level >= 2 && !metrics->adopts && !metrics_find(metrics, "memory_bound"))
		return below[1];
	return depth < (size_t)level && depth < ARRAY_SIZE(below) ? below[depth] : NULL;
}

bool metrics_may_have_level2(const struct metrics *metrics, const struct binding *node)
{
	const struct machine *machine = &metrics->plan->machine;
	const struct family *family = family_of(&machine->cpu);

	return !machine->only_level1 && !node->pmu->small && (!family || family->level2);
}

static bool is_met(const struct metrics *metrics, const char *id)
{
	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *binding = &metrics->bindings[i];

		if (!strncasecmp(binding->id, id, binding->id_len) && !id[binding->id_len])
			return true;
	}
	return false;
}

static void note_lack(const struct metrics *metrics, const struct metric *metric,
		      const struct lack *lack, const char *source)
{
	struct suggestion hint = { .typed = lack->name };
	struct reason why;

	if (!strcmp(lack->name, "#" PEAK_KEY)) {
		note("metric %s needs a peak, which %s lacks: give --peak MIB_PER_S", metric->id, source);
		return;
	}
	if (!(metric->flags & METRIC_USERS)) {
		note("metric %s needs the %s %s, which %s lacks", metric->id,
		     *lack->name == '#' ? "constant" : "event", lack->name, source);
		return;
	}
	for (int i = 0; i < metrics->plan->nr_events; i++)
		if (event_is_usable(metrics->plan, i))
			suggestion_offer(&hint, metrics->plan->events[i].name);
	for (int i = 0; i < metrics->nr; i++)
		suggestion_offer(&hint, metrics->bindings[i].id);
	if (*hint.best && hint.distance)
		reason_set(&why, "%s lacks '%.100s'; did you mean '%s'?", source, lack->name,
			   hint.best);
	else
		reason_set(&why, "%s lacks '%.100s'%s", source, lack->name,
			   formula_dash_hint(metric->formula, lack->column, lack->name));
	formula_note(metric->id, metric->formula, lack->column, why.text);
}

static void note_unknown(const struct metrics *metrics, const char *id, const char *source)
{
	struct suggestion hint = { .typed = id };
	struct metric_list all = {};
	struct reason why;

	catalog_all_metrics(&all);
	for (int i = 0; i < metrics->nr; i++)
		suggestion_offer(&hint, metrics->bindings[i].id);
	if (metric_list_find(&all, id))
		note("metric %s needs topdown events that %s lacks", id, source);
	else if (*hint.best)
		note("%s has no metric '%s'; did you mean '%s'?", source, id, hint.best);
	else if (vendor_explain_unknown(plan_vendor(metrics->plan), id, true, &why))
		note("%s has no metric '%s'; %s", source, id, why.text);
	else
		note("%s has no metric '%s'; 'pstat-read list metric' shows the built-in ones",
		     source, id);
	metric_list_free(&all);
}

static bool note_if_unmet(const struct metrics *metrics, const char *id, const char *source)
{
	if (is_met(metrics, id))
		return false;
	for (int i = 0; i < metrics->list.nr; i++) {
		if (metrics->lacks[i].name && !strcasecmp(metrics->list.list[i].id, id)) {
			note_lack(metrics, &metrics->list.list[i], &metrics->lacks[i], source);
			return true;
		}
	}
	note_unknown(metrics, id, source);
	return true;
}

int metrics_note_unmet(const struct metrics *metrics, const struct metric_choice *choice,
		       const char *source)
{
	const struct names *asked = asked_for(metrics->plan, choice);
	int nr = 0, unmet = 0;

	for (int i = 0; i < choice->defined.nr; i++)
		nr += note_if_unmet(metrics, choice->defined.list[i].id, source);
	for (int i = 0; i < asked->nr; i++) {
		if (metric_list_find(&choice->defined, asked->list[i]) ||
		    !note_if_unmet(metrics, asked->list[i], source))
			continue;
		unmet++;
		nr += names_find(&metrics->plan->formulas.optional, asked->list[i]) < 0;
	}
	return nr ?: unmet == asked->nr ? unmet : 0;
}
