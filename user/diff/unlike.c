// SPDX-License-Identifier: GPL-2.0
/* Differences in how two runs were measured. What a file does not state is not compared. */
#include "diff/side.h"
#include "util/buffer.h"

static bool is_recording(const struct plan *plan)
{
	return *plan->machine.cpu.vendor;
}

static bool states_target(const struct plan *plan)
{
	return is_recording(plan) || (plan->from_perf_stat && !plan->target_unstated);
}

static void describe_model(const struct plan *plan, struct buf *text)
{
	if (is_recording(plan))
		buf_printf(text, "%s (%s family %d model %d)", plan->machine.cpu.name, plan->machine.cpu.vendor,
			   plan->machine.cpu.family, plan->machine.cpu.model);
}

static void describe_smt(const struct plan *plan, struct buf *text)
{
	if (plan->machine.smt >= 0)
		buf_text(text, plan->machine.smt ? "on" : "off");
}

/* As "0-3,8". Targets come in the order of their CPUs. */
static void describe_cpus(const struct plan *plan, struct buf *text)
{
	const struct target *targets = plan->targets.list;

	if (plan->grain != AGGR_CPU || plan->targets.generation || plan->follows || plan->cgroups.nr > 1)
		return;
	for (int first = 0, last; first < plan->targets.nr; first = last + 1) {
		for (last = first; last + 1 < plan->targets.nr; last++)
			if (targets[last + 1].id.cpu - 1 != targets[last].id.cpu)
				break;
		buf_printf(text, "%s%d", first ? "," : "", targets[first].id.cpu);
		if (last > first)
			buf_printf(text, "-%d", targets[last].id.cpu);
	}
}

static void describe_cpu_list(const struct plan *plan, struct buf *text)
{
	if (plan->per_task)
		buf_text(text, "only the workload's time on any");
	else if (states_target(plan))
		buf_text(text, plan->cpu_list ?: "all");
}

static void describe_subject(const struct plan *plan, struct buf *text)
{
	if (states_target(plan) && !plan->cgroups.nr)
		buf_text(text, plan->per_task ? "a task" : "the whole machine");
}

static void describe_command(const struct plan *plan, struct buf *text)
{
	if (plan->command)
		buf_printf(text, "'%s'", plan->command);
	else if (is_recording(plan))
		buf_text(text, "none");
}

/* Several cgroups are matched by their names. */
static void describe_cgroup(const struct plan *plan, struct buf *text)
{
	if (plan->cgroups.nr <= 1)
		buf_text(text, plan->cgroups.nr ? plan->cgroups.list[0] : "none");
}

/* Warn if the two files differ in this. Returns whether both of them state it. */
static bool warn_if_unlike(const char *what, void (*describe)(const struct plan *, struct buf *),
			   const struct side *old, const struct side *new)
{
	struct buf a = {}, b = {}, message = {};
	bool stated;

	describe(&old->replay->plan, &a);
	describe(&new->replay->plan, &b);
	stated = a.len && b.len;
	if (stated && strcmp(buf_string(&a), buf_string(&b)) != 0) {
		buf_label(&message, buf_string(&a), 0);
		buf_printf(&message, " in %s, ", old->replay->in->name);
		buf_label(&message, buf_string(&b), 0);
		note("warning: %s differs: %s in %s", what, buf_string(&message),
		     new->replay->in->name);
	}
	buf_free(&message);
	buf_free(&b);
	buf_free(&a);
	return stated;
}

void side_warn_unlike(const struct side *old, const struct side *new, bool any_commands)
{
	warn_if_unlike("the CPU model", describe_model, old, new);
	warn_if_unlike("SMT", describe_smt, old, new);
	warn_if_unlike("what was counted", describe_subject, old, new);
	if (!warn_if_unlike("the CPU list", describe_cpus, old, new))
		warn_if_unlike("the CPU list", describe_cpu_list, old, new);
	if (!any_commands)
		warn_if_unlike("the command", describe_command, old, new);
	warn_if_unlike("the cgroup", describe_cgroup, old, new);
}
