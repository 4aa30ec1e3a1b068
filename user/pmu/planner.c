// SPDX-License-Identifier: GPL-2.0
/* Compiling formulas against the machine, and adding the events that they need. */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "pmu/lookup.h"
#include "pmu/planner.h"

#define INTEL_CYCLES	0x3c

int planner_nr_passes(const struct plan *plan)
{
	return pmu_must_be_named(plan) ? plan->machine.cores.nr : 1;
}

static char *on_core(const struct planner *planner, const char *base, unsigned int exclude)
{
	const char *modifiers = exclude_modifiers(exclude);

	if (!pmu_must_be_named(planner->plan) && !strchr(base, ','))
		return xasprintf("%s%s", base, modifiers);
	return xasprintf("%s/%s/%s", planner->core->name, base, modifiers + !!*modifiers);
}

/* The name to open @name by, to be freed; NULL if the machine lacks it. */
static char *name_to_open(const struct planner *planner, const char *name, bool with_catalog)
{
	enum availability found = lookup_probe(planner->plan, planner->core, name, with_catalog);
	struct event_id id;

	event_identify(&id, name, &planner->plan->machine.cores);
	if (found == AVAILABLE_ON_CORE && !*id.pmu.name)
		return on_core(planner, id.base, id.exclude);
	/* The name may also be a label that name= has given to an event of -e. */
	return found || (!id.usual && plan_find(planner->plan, name) >= 0) ? xstrdup(name) : NULL;
}

/* Vendors write INST_RETIRED.ANY for what the kernel calls instructions. */
static char *usual_name_to_open(const struct planner *planner, const char *name)
{
	struct event_id id;
	char *usual, *found;

	event_identify(&id, name, &planner->plan->machine.cores);
	if (!id.usual || id.memory.driver || !strcmp(id.usual, id.base) ||
	    (id.pmu.hybrid && strcmp(id.pmu.name, planner->core ? planner->core->name : "") != 0))
		return NULL;
	usual = xasprintf("%s%s", id.usual, exclude_modifiers(id.exclude));
	found = name_to_open(planner, usual, false);
	free(usual);
	return found;
}

/* A built-in formula never has the catalogue read, so that it means the same without one. */
static int probe(struct planner *planner, const char *name, const struct metric *metric)
{
	bool with_catalog = metric->flags & (METRIC_VENDORS | METRIC_USERS);
	char *found = usual_name_to_open(planner, name) ?:
		      name_to_open(planner, name, with_catalog);
	int operand = found ? names_find(&planner->events, found) : -1;

	if (found && operand < 0)
		operand = names_add(&planner->events, found);
	free(found);
	if (operand >= 0 || with_catalog) {
		int index = names_add(&planner->probed, name);

		planner->operands = xreallocarray(planner->operands, index + 1, sizeof(operand));
		planner->operands[index] = operand;
	}
	return operand;
}

static int find_event(struct compiler *compiler, enum query query, const char *name,
		      const struct metric *metric)
{
	struct planner *planner = container_of(compiler, struct planner, compiler);
	int index = names_find(&planner->probed, name);
	int operand = index < 0 ? probe(planner, name, metric) : planner->operands[index];

	(void)query;
	if (operand < 0)
		return -1;
	return program_operand(&planner->program, operand, 1, metric->method ? OF_TOPDOWN : 0);
}

void planner_init(struct planner *planner, struct plan *plan, const struct metric_list *defined)
{
	*planner = (struct planner){
		.compiler = {
			.program = &planner->program,
			.metrics = &planner->metrics,
			.plan = plan,
			.event = find_event,
		},
		.plan = plan,
	};
	program_init(&planner->program);
	planner->compiler.seconds = program_operand(&planner->program, -1, 0, 0);
	planner->compiler.peak = program_operand(&planner->program, -1, 0, 0);
	catalog_metrics_for(&planner->metrics, plan, defined);
}

void planner_free(struct planner *planner)
{
	compiler_free(&planner->compiler);
	program_free(&planner->program);
	metric_list_free(&planner->metrics);
	names_free(&planner->events);
	names_free(&planner->probed);
	free(planner->operands);
}

int planner_begin(struct planner *planner, int pass)
{
	const struct cores *cores = &planner->plan->machine.cores;
	const struct pmu *core = cores->nr ? &cores->list[pass] : NULL;

	if (core != planner->core) {
		names_free(&planner->events);
		names_free(&planner->probed);
	}
	planner->core = core;
	if (compiler_begin(&planner->compiler, pmu_must_be_named(planner->plan) ? core : &any_core))
		return -1;
	return vendor_any_broken() ? -1 : 0;
}

/* Per operand. It is all zero for one that is not needed. */
struct need {
	const char *name;
	const char *usual;
};

/* Which operands the @nr @roots are made of. To be freed. */
static struct need *find_needs(struct planner *planner, const int *roots, int nr)
{
	struct need *needs = xcalloc(planner->events.nr, sizeof(*needs));
	struct indices steps = {};
	struct event_id id;

	program_reach(&planner->program, roots, nr, &steps);
	for (int i = 0; i < steps.nr; i++) {
		const struct step *step = &planner->program.steps[steps.list[i]];
		const char *name;

		if (step->op != OP_OPERAND || step->operand < 0)
			continue;
		name = planner->events.list[step->operand];
		event_identify(&id, name, &planner->plan->machine.cores);
		needs[step->operand] = (struct need){ name, id.usual };
	}
	free(steps.list);
	return needs;
}

/* Add the @needs that are the well-known event @usual, or all if that is NULL. */
static int add_needs(struct planner *planner, const struct need *needs, const char *usual)
{
	int err = 0;

	for (int i = 0; !err && i < planner->events.nr; i++)
		if (needs[i].name && (!usual || !strcmp(needs[i].usual ?: "", usual)))
			err = plan_event_once(planner->plan, needs[i].name);
	return err;
}

/* The well-known events come in their fixed order, and the rest as the formulas name them. */
int planner_add(struct planner *planner, const int *roots, int nr)
{
	struct need *needs = find_needs(planner, roots, nr);
	int err = 0;

	for (size_t n = 0; !err && event_usual_name(n); n++)
		err = add_needs(planner, needs, event_usual_name(n));
	err = err ?: add_needs(planner, needs, NULL);
	free(needs);
	return err;
}

int planner_compile_level(struct planner *planner, int level, int *roots)
{
	int nr = 0;

	for (int i = 0; i < planner->metrics.nr; i++) {
		const struct metric *metric = &planner->metrics.list[i];

		/*
		 * With SMT off this share is always zero, and at level 1 its event would take
		 * the last free counter.
		 */
		if ((metric->flags & (METRIC_SMT_ONLY | METRIC_VENDORS)) == METRIC_SMT_ONLY &&
		    !planner->plan->machine.smt)
			continue;
		if (metric->level != level || !compiler_applies(&planner->compiler, metric))
			continue;
		if (level > 1 && metric->flags & METRIC_ON_REQUEST)
			continue;
		roots[nr] = compile_metric(&planner->compiler, i);
		if (roots[nr] >= 0 && !step_is_missing(&planner->program, roots[nr]))
			nr++;
		else if (roots[nr] < 0 || !(metric->flags & METRIC_VENDORS))
			return 0;
	}
	return nr;
}

/* Without SMT, total slots are cycles scaled, and only one fixed counter counts those. */
static void share_cycles(struct plan *plan, int first_new)
{
	int cycles = plan_find(plan, "cycles"), slots = plan_find(plan, "topdown-total-slots");

	if (cycles < 0 || slots < MAX(first_new, cycles) ||
	    plan->events[slots].encoding.config[0] != INTEL_CYCLES)
		return;
	plan->events[slots].twin = cycles;
	targets_drop_counters(&plan->targets, slots);
}

int planner_add_level1(struct planner *planner, const int *later, int nr)
{
	int *roots = xcalloc(planner->metrics.nr, sizeof(*roots));
	struct need *needs = find_needs(planner, later, nr);
	int first_new = planner->plan->nr_events, err = 0;

	if (pmu_has_alias(planner->core->name, "slots")) {
		char *slots = on_core(planner, "slots", 0);

		err = plan_event_once(planner->plan, slots);
		free(slots);
	} else if (planner->plan->machine.cpu.no_perf_metrics) {
		/* They tell a filtered event from an idle CPU, and scale the runs of --no-multiplex. */
		err = plan_event_once(planner->plan, "cycles");
	}
	/* An event can share only an earlier one's counter, so cycles go before total slots. */
	err = err ?: add_needs(planner, needs, "cycles") ?:
	      planner_add(planner, roots, planner_compile_level(planner, 1, roots));
	share_cycles(planner->plan, first_new);
	free(needs);
	free(roots);
	return err;
}
