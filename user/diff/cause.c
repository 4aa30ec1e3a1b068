// SPDX-License-Identifier: GPL-2.0
/*
 * The elapsed time is a product: instructions, times the cycles of each, over the clock, over the
 * CPUs that are busy. So its logarithm is a sum, and a factor accounts for a change if it has most
 * of that. The cycles of an instruction are split further by the slots of topdown's nodes.
 */
#include "diff/cause.h"
#include "diff/change.h"

#define MOST		0.5
#define NEARLY_ALL	0.8
/* From this many busy CPUs on, a change in their number is not taken for waiting. */
#define SEVERAL_CPUS	1.2
/* With less of a CPU than this, a task waits for something else than its turn. */
#define LEAST_BUSY	0.05

static bool is_sound(const struct pair *pair)
{
	return isfinite(pair->delta) && !pair_is_doubtful(pair) && !pair_formulas_differ(pair);
}

struct total total_of(const struct comparison *comparison, const char *name)
{
	const struct item *last = NULL;
	struct total total = {};

	for (int i = 0; i < comparison->nr_pairs; i++) {
		const struct pair *pair = &comparison->pairs[i];
		const struct item *item = pair->items[OLD];

		/* "cycles:u" is no part of "cycles", and an event that was named twice counts once. */
		if (!item_is(item, name) || isnan(pair->delta) ||
		    (last && (strcmp(item->meaning, last->meaning) != 0 ||
			      (!strcmp(item->pmu, last->pmu) && !strcmp(item->cgroup, last->cgroup)))))
			continue;
		if (!is_sound(pair))
			return (struct total){};
		last = item;
		total.item = total.item ?: item;
		total.values[OLD] += change_value(pair, OLD);
		total.values[NEW] += change_value(pair, NEW);
		total.changed |= change_is_real(pair);
	}
	return total;
}

/* The logarithm of new over old; NAN if that is not known. */
static double growth(const struct total *total)
{
	return total->values[OLD] > 0 && total->values[NEW] > 0 ?
	       log(total->values[NEW] / total->values[OLD]) : NAN;
}

static struct cause blame(enum cause_kind kind, const struct total *total)
{
	return (struct cause){ kind, total->item, { total->values[OLD], total->values[NEW] }, false };
}

static bool follow_tasks(const struct comparison *comparison)
{
	return comparison->sides[OLD].replay->plan.per_task &&
	       comparison->sides[NEW].replay->plan.per_task;
}

/* In seconds. A machine's clock event also counts the time that it is idle. */
static struct total cpu_time(const struct comparison *comparison)
{
	struct total clock = total_of(comparison, "task-clock");
	struct total user = total_of(comparison, "user"), system = total_of(comparison, "system");
	bool by_clock = clock.item && !strcmp(clock.item->unit, "msec") && follow_tasks(comparison);
	struct total sum = { .item = comparison->sides[OLD].items };

	if (!by_clock && !(user.item && system.item && user.item->kind == ITEM_CPU_TIME &&
			   system.item->kind == ITEM_CPU_TIME))
		return (struct total){};
	for (int side = OLD; side < NR_SIDES; side++)
		sum.values[side] = by_clock ? clock.values[side] / 1000 :
					      user.values[side] + system.values[side];
	return sum;
}

static double slots_of(const struct item *share)
{
	return share->value / 100 * share->slots;
}

/* The slots that a node has gained, beyond those that @work times as much work would take. */
static double gain(const struct pair *node, double work)
{
	return slots_of(node->items[NEW]) - work * slots_of(node->items[OLD]);
}

static bool is_part(const struct item *part, const struct item *share)
{
	if (!share)
		return part->level == 1;
	return part->level == share->level + 1 && part->parent && item_is(share, part->parent) &&
	       !strcmp(part->pmu, share->pmu) && !strcmp(part->cgroup, share->cgroup) &&
	       !strcmp(strrchr(part->meaning, ':'), strrchr(share->meaning, ':'));
}

/*
 * Go down from level 1 through the nodes that have gained the most, or with a @direction of -1
 * lost the most, for as long as a node has most of its parent's gain.
 */
static const struct pair *find_node(const struct comparison *comparison, double work,
				    double direction)
{
	const struct pair *node = NULL;

	for (;;) {
		double most = node ? MOST * direction * gain(node, work) : 0;
		const struct pair *best = NULL;

		for (int i = 0; i < comparison->nr_pairs; i++) {
			const struct pair *pair = &comparison->pairs[i];

			if (is_sound(pair) && is_part(pair->items[OLD], node ? node->items[OLD] : NULL) &&
			    direction * gain(pair, work) > most) {
				most = direction * gain(pair, work);
				best = pair;
			}
		}
		if (!best || !change_is_real(best) || direction * best->delta <= 0)
			return node;
		node = best;
	}
}

/* All the slots, or with @retired those that did useful work. */
static struct total slots_total(const struct comparison *comparison, bool retired)
{
	struct total total = { .changed = true };

	for (int i = 0; i < comparison->nr_pairs; i++) {
		const struct pair *pair = &comparison->pairs[i];

		if (!is_sound(pair) || !item_is(pair->items[OLD], "retiring") ||
		    pair->items[OLD]->level != 1)
			continue;
		total.item = pair->items[OLD];
		for (int side = OLD; side < NR_SIDES; side++)
			total.values[side] += retired ? slots_of(pair->items[side]) :
							pair->items[side]->slots;
	}
	return total;
}

/* @cycles have changed in the direction of the time. */
static struct cause split_cycles(const struct comparison *comparison, const struct total *cycles)
{
	struct total instructions = total_of(comparison, "instructions");
	struct total work = instructions.item ? instructions : slots_total(comparison, true);
	double part = growth(&work) / growth(cycles);
	const struct pair *node;
	struct cause cause;

	if (isnan(part))
		return (struct cause){};
	if (part >= MOST && work.changed) {
		cause = blame(instructions.item ? CAUSE_INSTRUCTIONS : CAUSE_RETIRING, &work);
		cause.alone = part >= NEARLY_ALL;
		return cause;
	}
	node = find_node(comparison, exp(growth(&work)), copysign(1, growth(cycles)));
	if (node)
		return (struct cause){ CAUSE_SHARE, node->items[OLD],
				       { node->values[OLD], node->values[NEW] }, false };
	if (part >= MOST || !instructions.item || !cycles->item->event)
		return (struct cause){};
	cause = blame(CAUSE_IPC, &instructions);
	for (int side = OLD; side < NR_SIDES; side++)
		cause.values[side] /= cycles->values[side];
	return cause;
}

static struct cause split_cpu_time(const struct comparison *comparison, const struct total *cpu,
				   double direction)
{
	struct total user = total_of(comparison, "user"), system = total_of(comparison, "system");
	bool in_kernel = direction * (system.values[NEW] - system.values[OLD]) >
			 direction * (user.values[NEW] - user.values[OLD]);
	const struct total *mode = in_kernel ? &system : &user;

	if (!mode->item || mode->item->kind != ITEM_CPU_TIME || !mode->changed ||
	    direction * (mode->values[NEW] - mode->values[OLD]) <= 0)
		return direction * growth(cpu) > 0 ? blame(CAUSE_CPU_TIME, cpu) : (struct cause){};
	return blame(in_kernel ? CAUSE_SYSTEM : CAUSE_USER, mode);
}

/* The part of the change in @elapsed that @cpu accounts for, on as many CPUs as before or on one. */
static double part_on_cpus(const struct total *cpu, const struct total *elapsed)
{
	double busy = fmax(cpu->values[OLD] / elapsed->values[OLD], 1);

	return (cpu->values[NEW] - cpu->values[OLD]) / busy /
	       (elapsed->values[NEW] - elapsed->values[OLD]);
}

/* On a busy machine a task waits for its turn in proportion to the CPU time that it takes. */
static bool grew_in_step(const struct total *cpu, const struct total *elapsed)
{
	return growth(cpu) / growth(elapsed) >= NEARLY_ALL &&
	       cpu->values[OLD] >= LEAST_BUSY * elapsed->values[OLD];
}

static struct cause blame_idleness(const struct total *cpu, const struct total *elapsed)
{
	struct cause waiting = blame(CAUSE_WAITING, cpu), busy = blame(CAUSE_PARALLELISM, cpu);

	for (int side = OLD; side < NR_SIDES; side++)
		busy.values[side] /= elapsed->values[side];
	return fmax(busy.values[OLD], busy.values[NEW]) >= SEVERAL_CPUS ? busy : waiting;
}

struct cause cause_find(const struct comparison *comparison)
{
	struct total elapsed = total_of(comparison, "elapsed"), cpu = cpu_time(comparison);
	struct total cycles = total_of(comparison, "cycles");
	double direction = copysign(1, growth(&elapsed));
	bool mostly_off = cpu.item && part_on_cpus(&cpu, &elapsed) < MOST;
	struct cause cause = {};

	if (isnan(growth(&elapsed)))
		return cause;
	if (mostly_off && !grew_in_step(&cpu, &elapsed))
		return blame_idleness(&cpu, &elapsed);
	if (!cycles.item)
		cycles = slots_total(comparison, false);
	if (cycles.item && growth(&cycles) / growth(cpu.item ? &cpu : &elapsed) >= MOST) {
		cause = split_cycles(comparison, &cycles);
	} else if (isfinite(growth(&cycles) / growth(&cpu)) && follow_tasks(comparison) &&
		   cycles.item && cycles.item->event && !cycles.item->event->id.exclude &&
		   !comparison->sides[OLD].replay->plan.mode) {
		/* Cycles of user mode alone would also lag behind time that went to the kernel. */
		cause = blame(CAUSE_CLOCK, &cycles);
		for (int side = OLD; side < NR_SIDES; side++)
			cause.values[side] /= cpu.values[side] * NSEC_PER_SEC;
	}
	if (cause.kind)
		return cause;
	return mostly_off ? blame(CAUSE_CPU_TIME, &cpu) : split_cpu_time(comparison, &cpu, direction);
}
