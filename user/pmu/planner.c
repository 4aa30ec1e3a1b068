// SPDX-License-Identifier: GPL-2.0
/*
 * Choosing the events of topdown, -M and --metric. Each formula is compiled against what the
 * machine could count, and whatever is left in it after folding is opened. Topdown goes by our own
 * formulas as deep as they go, and below that by the catalogue's.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "metrics/adopt.h"
#include "metrics/compiler.h"
#include "pmu/events.h"
#include "pmu/lookup.h"
#include "pmu/machine.h"
#include "pmu/memory.h"

#define INTEL_CYCLES	0x3c

/* Marks a step whose value comes from one of topdown's events. */
#define OF_TOPDOWN	BIT(0)

struct planner {
	struct compiler compiler;
	struct program program;
	struct metric_list metrics;
	struct plan *plan;
	const struct pmu *core;		/* that is being planned for; NULL if there is none */
	struct names events;		/* per operand: its name for resolve_events() */
	struct names probed;		/* as formulas have named them, on this core */
	int *operands;			/* for each of those, or -1 */
};

/* The formulas of a hybrid part are planned for each PMU, and of any other machine once. */
static int planner_nr_passes(const struct plan *plan)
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

static void planner_init(struct planner *planner, struct plan *plan, const struct metric_list *defined)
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

static void planner_free(struct planner *planner)
{
	compiler_free(&planner->compiler);
	program_free(&planner->program);
	metric_list_free(&planner->metrics);
	names_free(&planner->events);
	names_free(&planner->probed);
	free(planner->operands);
}

/* Returns 0, or -1 after printing an error. */
static int planner_begin(struct planner *planner, int pass)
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

/*
 * Add the events of @nr steps: the well-known ones in their fixed order, and the rest as the
 * formulas name them. Returns as resolve_events() does.
 */
static int planner_add(struct planner *planner, const int *roots, int nr)
{
	struct need *needs = find_needs(planner, roots, nr);
	int err = 0;

	for (size_t n = 0; !err && event_usual_name(n); n++)
		err = add_needs(planner, needs, event_usual_name(n));
	err = err ?: add_needs(planner, needs, NULL);
	free(needs);
	return err;
}

/*
 * Put the topdown nodes of @level into @roots, and return how many there are. Of ours that is all
 * or none; of the catalogue's, those that the PMU can count.
 */
static int planner_compile_level(struct planner *planner, int level, int *roots)
{
	int nr = 0;

	for (int i = 0; i < planner->metrics.nr; i++) {
		const struct metric *metric = &planner->metrics.list[i];

		/*
		 * With SMT off this node is always zero, and at level 1 its event would take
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

/* Add only level 1, on which all of topdown stands, ahead of the @nr steps that come @later. */
static int planner_add_level1(struct planner *planner, const int *later, int nr)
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

static const char *missing_name(const struct planner *planner, int step)
{
	return planner->program.missing.list[planner->program.steps[step].name];
}

/* The levels that this pass's PMU can count. */
static int depth_of(struct planner *planner)
{
	int *roots = xcalloc(planner->metrics.nr, sizeof(*roots));
	int depth = planner->compiler.method && planner->core;

	while (depth && planner_compile_level(planner, depth + 1, roots))
		depth++;
	free(roots);
	return depth;
}

/* Our level 1 stays as it is, with the catalogue's level 2 below it. */
static void keep_level1(struct planner *planner)
{
	for (int i = 0; i < planner->metrics.nr; i++) {
		struct metric row = planner->metrics.list[i];

		if (!row.method || row.level > 1 || !compiler_applies(&planner->compiler, &row))
			continue;
		row.method = CATALOG_METHOD;
		row.pmu = planner->compiler.core->hybrid ? planner->core->name : NULL;
		metric_list_add(&planner->plan->formulas.adopted, &row);
	}
}

static int deepen_core(struct planner *planner, int level, bool shown)
{
	const struct pmu *core = planner->compiler.core;
	struct plan *plan = planner->plan;
	int ours, theirs;

	if (adopted_nodes(plan, core))
		return adopt_tree(plan, core, level ?: LAST_BUILT_IN_LEVEL, shown, &theirs);
	ours = depth_of(planner);
	if (ours >= MAX(level, 1))
		return 0;
	if (adopt_tree(plan, core, 0, false, &theirs))
		return -1;
	if (theirs <= ours)
		return 0;
	if (ours == 1 && level == 2)
		keep_level1(planner);
	return adopt_tree(plan, core, MAX(level, 1), shown, &theirs);
}

/* Adopt the catalogue's tree where ours is less deep than @level. -1 after printing an error. */
static int deepen_topdown(struct plan *plan, int level, bool shown)
{
	struct planner planner;
	int err = 0;

	planner_init(&planner, plan, NULL);
	for (int pass = 0; !err && plan->machine.cores.nr && pass < planner_nr_passes(plan); pass++)
		err = planner_begin(&planner, pass) ?: deepen_core(&planner, level, shown);
	planner_free(&planner);
	return err;
}

/* Returns the deepest level that this pass's PMU has, whatever @level asks for, or -1. */
static int plan_levels(struct planner *planner, int level)
{
	int *roots = xcalloc(planner->metrics.nr, sizeof(*roots));
	int depth = depth_of(planner), nr = 0, err = 0;

	for (int next = 2; next <= depth && (!level || next <= level); next++)
		nr += planner_compile_level(planner, next, roots + nr);
	if (depth)
		err = planner_add_level1(planner, roots, nr) ?: planner_add(planner, roots, nr);
	free(roots);
	return err || vendor_any_broken() ? -1 : depth;
}

/* Returns the deepest level that any PMU has, or -1. */
static int plan_cores(struct plan *plan, int level)
{
	int deepest = 0, depth = 0;
	struct planner planner;

	planner_init(&planner, plan, NULL);
	for (int pass = 0; depth >= 0 && pass < planner_nr_passes(plan); pass++) {
		depth = planner_begin(&planner, pass) ?: plan_levels(&planner, level);
		deepest = MAX(deepest, depth);
	}
	planner_free(&planner);
	return depth < 0 ? -1 : deepest;
}

/* What the adopted formulas for level 1 find lacking. False if nothing, or if there are none. */
static bool explain_adopted(struct plan *plan, struct reason *why)
{
	struct planner planner;
	bool found = false;
	int err;

	planner_init(&planner, plan, NULL);
	err = planner_begin(&planner, 0);
	planner.compiler.method = CATALOG_METHOD;
	for (int i = 0; !err && !found && i < planner.metrics.nr; i++) {
		const struct metric *row = &planner.metrics.list[i];
		int step = row->level == 1 && compiler_applies(&planner.compiler, row) ?
			   compile_metric(&planner.compiler, i) : -1;

		found = step >= 0 && step_is_missing(&planner.program, step);
		if (found)
			reason_set(why, "the vendor's formulas need %.100s, which the kernel does not offer here",
				   missing_name(&planner, step));
	}
	planner_free(&planner);
	return found;
}

static int explain_no_topdown(struct plan *plan, struct reason *why)
{
	const struct cpu_id *cpu = &plan->machine.cpu;

	if (!plan->machine.cores.nr)
		return refuse(why, -ENODEV, NO_CORE_PMU);
	if (!strcmp(cpu->vendor, AMD) && cpu->family <= 0x19)
		return refuse(why, -ENODEV,
			      "this CPU is Zen 3 or older, and AMD's topdown events begin with Zen 4");
	if (!strcmp(cpu->vendor, INTEL))
		return refuse(why, -ENODEV, "the kernel offers no topdown events for this CPU%s",
			      machine_is_virtual() ? ", as the hypervisor hides them" : "");
	if (explain_adopted(plan, why))
		return -ENODEV;
	if (cpu->midr && !vendor_of(cpu)->folder)
		return refuse(why, -EOPNOTSUPP, "%s", vendor_of(cpu)->absence.text);
	return refuse(why, -EOPNOTSUPP, "pstat has no topdown formulas for this CPU");
}

static int explain_depth(struct plan *plan, int depth, struct reason *why)
{
	const struct vendor *vendor = vendor_of(&plan->machine.cpu);

	if (!cpu_is_known(&plan->machine.cpu))
		return refuse(why, -EOPNOTSUPP, "the CPU's model is unknown: mount /proc");
	if (explain_adopted(plan, why))
		return -ENODEV;
	if (!vendor->folder && depth > 1)
		return refuse(why, -EOPNOTSUPP, "%s", vendor->absence.text);
	if (depth > 1)
		return refuse(why, -EOPNOTSUPP, "pstat has only %d levels for this CPU", depth);
	return refuse(why, -EOPNOTSUPP, "pstat has only level 1 for this CPU%s",
		      vendor->folder ? "" : "; a catalogue from 'make catalog' may have more");
}

int plan_topdown(struct plan *plan, int level, struct reason *why)
{
	int depth = deepen_topdown(plan, level, true) ?: plan_cores(plan, level);

	if (depth < 0 || plan_slots_groups(plan))
		return -1;
	if (!depth)
		return explain_no_topdown(plan, why);
	plan->machine.only_level1 = depth == 1;
	return depth >= level ? 0 : explain_depth(plan, depth, why);
}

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
	bool is_metric = catalog_node(name) || metric_list_find(&planner->metrics, name);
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
	const struct metric *metric = metric_list_find(&planner->metrics, id) ?: catalog_node(id);
	const struct step *missing = &planner->program.steps[step];
	const char *name = missing_name(planner, step);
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

		if (step < 0)
			return vendor_any_broken() ? -1 : -EXIT_USAGE;
		if (step_is_missing(&planner->program, step)) {
			/* On a PMU that has no such metric, the id itself is what is missing. */
			if (missing < 0 || !strcmp(missing_name(planner, missing), id))
				missing = step;
			continue;
		}
		found = true;
		if (planner->program.steps[step].traits & OF_TOPDOWN && planner->core)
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
	struct names *asked = &planner->plan->formulas.asked, countable = {};
	const struct names *optional = &planner->plan->formulas.optional;
	int ret = 0;

	for (int i = 0; ret >= 0 && i < asked->nr; i++) {
		ret = plan_metric(planner, asked->list[i], names_find(optional, asked->list[i]) >= 0);
		if (!ret)
			names_add(&countable, asked->list[i]);
	}
	names_free(asked);
	*asked = countable;
	return ret < 0 ? ret : ret && !countable.nr ? -1 : 0;
}

int plan_metrics(struct plan *plan, const struct metric_choice *choice)
{
	struct planner planner;
	int level = 0, err;

	for (int i = 0; i < choice->selected.nr; i++) {
		const struct metric *node = catalog_node(choice->selected.list[i]);

		level = MAX(level, node ? node->level : 0);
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
