// SPDX-License-Identifier: GPL-2.0
/*
 * Choosing events from the formulas that need them. Each formula is compiled against what
 * the machine could count, and whatever is left in it after folding is opened.
 */
#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "metrics/compiler.h"
#include "model/generic.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "platform/plan.h"
#include "platform/pmu.h"

#define INTEL_CYCLES	0x3c

/* Marks a step whose value comes from one of topdown's events. */
#define OF_TOPDOWN	BIT(0)

struct planner {
	struct compiler compiler;
	struct program program;
	struct metric_list metrics;
	struct run *run;
	const struct pmu *core;		/* that is being planned for; NULL if there is none */
	struct names events;		/* per operand: its name for resolve_events() */
};

/* The formulas of a hybrid part are planned for each PMU, and of any other machine once. */
static int nr_passes(const struct run *run)
{
	return pmu_must_be_named(&run->cores) ? run->cores.nr : 1;
}

static char *on_core(const struct planner *planner, const char *base, unsigned int exclude)
{
	const char *modifiers = exclude_modifiers(exclude);

	if (!pmu_must_be_named(&planner->run->cores))
		return xasprintf("%s%s", base, modifiers);
	return xasprintf("%s/%s/%s", planner->core->name, base, modifiers + !!*modifiers);
}

/* The name to open @name by, to be freed; NULL if the machine lacks it. */
static char *name_to_open(const struct planner *planner, const char *name)
{
	enum availability found = resolve_probe(planner->run, planner->core, name);
	struct event_id id;

	event_identify(&id, name, &planner->run->cores);
	if (found == AVAILABLE_ON_CORE)
		return on_core(planner, id.base, id.exclude);
	/* The name may also be a label that name= has given to an event of -e. */
	return found || (!id.usual && plan_find(planner->run, name) >= 0) ? xstrdup(name) : NULL;
}

/* Vendors write INST_RETIRED.ANY and TSC for what the kernel calls instructions and tsc. */
static char *kernels_name_to_open(const struct planner *planner, const char *name)
{
	struct event_id id;
	char *other, *found;

	event_identify(&id, name, &planner->run->cores);
	if (*id.pmu.name || id.memory.driver)
		return NULL;
	for (char *c = id.base; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	other = xasprintf("%s%s", id.usual ?: id.base, exclude_modifiers(id.exclude));
	found = strcmp(other, name) != 0 ? name_to_open(planner, other) : NULL;
	free(other);
	return found;
}

static int find_event(struct compiler *compiler, enum query query, const char *name,
		      const struct metric *metric)
{
	struct planner *planner = container_of(compiler, struct planner, compiler);
	char *found = name_to_open(planner, name) ?: kernels_name_to_open(planner, name);
	int operand;

	(void)query;
	if (!found)
		return -1;
	operand = names_find(&planner->events, found);
	if (operand < 0)
		operand = names_add(&planner->events, found);
	free(found);
	return program_operand(&planner->program, operand, 1, metric->method ? OF_TOPDOWN : 0);
}

static void planner_init(struct planner *planner, struct run *run,
			 const struct metric_list *defined)
{
	*planner = (struct planner){
		.compiler = {
			.program = &planner->program,
			.metrics = &planner->metrics,
			.run = run,
			.event = find_event,
		},
		.run = run,
	};
	program_init(&planner->program);
	planner->compiler.seconds = program_operand(&planner->program, -1, 0, 0);
	catalog_metrics_for(&planner->metrics, run, defined);
}

static void planner_free(struct planner *planner)
{
	compiler_free(&planner->compiler);
	program_free(&planner->program);
	metric_list_free(&planner->metrics);
	names_free(&planner->events);
}

static int begin_pass(struct planner *planner, int pass)
{
	const struct cores *cores = &planner->run->cores;

	planner->core = cores->nr ? &cores->list[pass] : NULL;
	names_free(&planner->events);
	return compiler_begin(&planner->compiler, pmu_must_be_named(cores));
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
		event_identify(&id, name, &planner->run->cores);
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
			err = plan_event_once(planner->run, needs[i].name);
	return err;
}

/* The well-known events come in their fixed order, and the rest as the formulas name them. */
static int add_in_order(struct planner *planner, const int *roots, int nr)
{
	struct need *needs = find_needs(planner, roots, nr);
	int err = 0;

	for (size_t n = 0; !err && event_usual_name(n); n++)
		err = add_needs(planner, needs, event_usual_name(n));
	err = err ?: add_needs(planner, needs, NULL);
	free(needs);
	return err;
}

/* Put the shares of @level into @roots. Returns how many, or 0 unless the PMU has them all. */
static int compile_level(struct planner *planner, int level, int *roots)
{
	int nr = 0;

	for (int i = 0; i < planner->metrics.nr; i++) {
		const struct metric *metric = &planner->metrics.list[i];

		/*
		 * With SMT off this share is always zero, and its event would take the last
		 * free counter.
		 */
		if (metric->flags & METRIC_SMT_ONLY && !planner->run->smt)
			continue;
		if (metric->level != level || !compiler_applies(&planner->compiler, metric))
			continue;
		roots[nr] = compile_metric(&planner->compiler, i);
		if (roots[nr] < 0 || step_is_missing(&planner->program, roots[nr]))
			return 0;
		nr++;
	}
	return nr;
}

/* Without SMT, total slots are cycles scaled, and only one fixed counter counts those. */
static void share_cycles(struct run *run, int first_new)
{
	int cycles = plan_find(run, "cycles"), slots = plan_find(run, "topdown-total-slots");

	if (cycles < 0 || slots < MAX(first_new, cycles) ||
	    run->events[slots].encoding.config[0] != INTEL_CYCLES)
		return;
	run->events[slots].twin = cycles;
	run_drop_counters(run, slots);
}

/* Add level 1, on which all of topdown stands, ahead of the @nr steps that come @later. */
static int add_level1(struct planner *planner, const int *later, int nr)
{
	int *roots = xcalloc(planner->metrics.nr, sizeof(*roots));
	struct need *needs = find_needs(planner, later, nr);
	int first_new = planner->run->nr_events, err = 0;

	if (pmu_has_alias(planner->core->name, "slots")) {
		char *slots = on_core(planner, "slots", 0);

		err = plan_event_once(planner->run, slots);
		free(slots);
	}
	/* An event can share only an earlier one's counter, so cycles go before total slots. */
	err = err ?: add_needs(planner, needs, "cycles") ?:
	      add_in_order(planner, roots, compile_level(planner, 1, roots));
	share_cycles(planner->run, first_new);
	free(needs);
	free(roots);
	return err;
}

/* Returns the deepest level that this pass's PMU has, whatever @level asks for, or -1. */
static int plan_levels(struct planner *planner, int level)
{
	int *roots = xcalloc(planner->metrics.nr, sizeof(*roots));
	int depth = 1, wanted = 0, nr, err;

	while ((nr = compile_level(planner, depth + 1, roots + wanted))) {
		depth++;
		if (!level || depth <= level)
			wanted += nr;
	}
	err = add_level1(planner, roots, wanted) ?: add_in_order(planner, roots, wanted);
	free(roots);
	return err ? -1 : depth;
}

static int explain_no_topdown(const struct run *run, struct reason *why)
{
	const struct cpu_id *cpu = &run->cpu;

	if (!run->cores.nr)
		return refuse(why, -ENODEV, NO_CORE_PMU);
	if (!strcmp(cpu->vendor, AMD) && cpu->family <= 0x19)
		return refuse(why, -ENODEV,
			      "this CPU is Zen 3 or older, and AMD's topdown events begin with Zen 4");
	if (!strcmp(cpu->vendor, INTEL))
		return refuse(why, -ENODEV, "the kernel offers no topdown events for this CPU%s",
			      machine_is_virtual() ? ", as the hypervisor hides them" : "");
	return refuse(why, -EOPNOTSUPP, "pstat has no topdown formulas for this CPU");
}

int plan_topdown(struct run *run, int level, struct reason *why)
{
	int deepest = 0, depth = 0;
	struct planner planner;

	planner_init(&planner, run, NULL);
	for (int pass = 0; depth >= 0 && pass < nr_passes(run); pass++) {
		depth = begin_pass(&planner, pass);
		if (!depth && planner.compiler.method && planner.core)
			depth = plan_levels(&planner, level);
		deepest = MAX(deepest, depth);
	}
	planner_free(&planner);
	if (depth < 0 || plan_slots_groups(run))
		return -1;
	if (!deepest)
		return explain_no_topdown(run, why);
	run->only_level1 = deepest == 1;
	if (deepest >= level)
		return 0;
	if (!*run->cpu.vendor)
		return refuse(why, -EOPNOTSUPP, "the CPU's model is unknown: mount /proc");
	return refuse(why, -EOPNOTSUPP, "pstat has only level 1 for this CPU");
}

/*
 * Say why a formula's name cannot be counted. Returns 0 with the reason in @why if this
 * machine lacks the event, or -EXIT_USAGE if no machine has it.
 */
static int explain_missing(const struct planner *planner, const char *name, struct reason *why)
{
	const struct metric *share = metric_list_find(&planner->metrics, name);
	struct suggestion hint = { .typed = name };
	const struct run *run = planner->run;
	struct generic_event generic;
	struct metric_list all = {};
	struct event_id id;
	int err = 0;

	event_identify(&id, name, &run->cores);
	catalog_all_metrics(&all);
	share = share ?: metric_list_find(&all, name);
	if (id.memory.driver && !*id.pmu.name) {
		memory_explain_absence(why);
	} else if (share && !planner->compiler.method) {
		explain_no_topdown(run, why);
	} else if (share || catalog_is_topdown(&id)) {
		reason_set(why, "on this CPU pstat has no '%.100s'", name);
	} else if (!run->cores.nr && generic_find(id.base, &generic)) {
		reason_set(why, NO_CORE_PMU);
	} else {
		resolve_suggest(&hint);
		for (int i = 0; i < all.nr; i++)
			suggestion_offer(&hint, all.list[i].id);
		err = refuse(why, -EXIT_USAGE,
			     "there is no event, metric or constant '%.100s'%s%s%s", name,
			     *hint.best ? "; did you mean '" : "", hint.best,
			     *hint.best ? "'?" : "");
	}
	metric_list_free(&all);
	return err;
}

static int refuse_metric(const struct planner *planner, const char *id, int step)
{
	const struct metric *metric = metric_list_find(&planner->metrics, id);
	const struct step *missing = &planner->program.steps[step];
	const char *name = planner->program.missing.list[missing->name];
	struct reason why, hinted;
	int err = explain_missing(planner, name, &why);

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

/* A metric that only some PMUs of a hybrid part have is counted on those. */
static int plan_metric(struct planner *planner, const char *id)
{
	int missing = -1, err = 0;
	bool found = false;

	for (int pass = 0; !err && pass < nr_passes(planner->run); pass++) {
		int step = begin_pass(planner, pass) ?: compile_id(&planner->compiler, id);

		if (step < 0)
			return -EXIT_USAGE;
		if (step_is_missing(&planner->program, step)) {
			missing = missing < 0 ? step : missing;
			continue;
		}
		found = true;
		if (planner->program.steps[step].traits & OF_TOPDOWN && planner->core)
			err = add_level1(planner, &step, 1);
		err = err ?: add_in_order(planner, &step, 1);
	}
	return err || found ? err : refuse_metric(planner, id, missing);
}

int plan_metrics(struct run *run, const struct metric_choice *choice)
{
	struct planner planner;
	int err = 0;

	if (!choice->selected.nr && !choice->defined.nr)
		return 0;
	planner_init(&planner, run, &choice->defined);
	for (int i = 0; !err && i < choice->selected.nr; i++)
		err = plan_metric(&planner, choice->selected.list[i]);
	for (int i = 0; !err && i < choice->defined.nr; i++)
		err = plan_metric(&planner, choice->defined.list[i].id);
	planner_free(&planner);
	/* Even a formula of the time alone needs a counter to be woken for. */
	return err || run->nr_events ? err : resolve_events(run, "cpu-clock");
}
