// SPDX-License-Identifier: GPL-2.0
/* Planning topdown: by our own formulas as deep as they go, and below that by the catalogue's. */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "catalog/mapfile.h"
#include "metrics/adopt.h"
#include "pmu/topology.h"
#include "pmu/planner.h"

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

	if (adopted_shares(plan, core))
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

int deepen_topdown(struct plan *plan, int level, bool shown)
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

static void name_lack(const struct program *program, int step, struct reason *why)
{
	reason_set(why, "the vendor's formulas need %.100s, which the kernel does not offer here",
		   program->missing.list[program->steps[step].name]);
}

bool explain_adopted(struct plan *plan, struct reason *why)
{
	struct planner planner;
	bool found = false;

	planner_init(&planner, plan, NULL);
	if (!planner_begin(&planner, 0)) {
		planner.compiler.method = CATALOG_METHOD;
		for (int i = 0; !found && i < planner.metrics.nr; i++) {
			const struct metric *row = &planner.metrics.list[i];
			int step = row->level == 1 && compiler_applies(&planner.compiler, row) ?
				   compile_metric(&planner.compiler, i) : -1;

			found = step >= 0 && step_is_missing(&planner.program, step);
			if (found)
				name_lack(&planner.program, step, why);
		}
	}
	planner_free(&planner);
	return found;
}

int explain_no_topdown(struct plan *plan, struct reason *why)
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
