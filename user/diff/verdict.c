// SPDX-License-Identifier: GPL-2.0
/*
 * How much slower or faster the new runs are, and why. It says no more than the counts show.
 *
 * The elapsed time is a product: instructions, times the cycles of each, over the clock, over the
 * CPUs that are busy. So its logarithm is a sum, and a factor accounts for a change if it has most
 * of that. The cycles of an instruction are split further by the slots of topdown's nodes.
 */
#include "report/causes.h"
#include "diff/change.h"
#include "diff/diff.h"
#include "diff/functions.h"

#define MOST		0.5
#define NEARLY_ALL	0.8
/* From this many busy CPUs on, a change in their number is not taken for waiting. */
#define SEVERAL_CPUS	1.2
/* With less of a CPU than this, a task waits for something else than a CPU. */
#define LEAST_BUSY	0.05
/* Beside the time, a change of fewer percent is not worth a clause. */
#define NOTABLE_CHANGE	2

/* A quantity that is sound in both files, with all its rows added up. */
struct total {
	const struct item *item;	/* of its first row; NULL if it is not known */
	double values[NR_SETS];
	bool changed;			/* in some row, beyond the noise */
};

static bool is_sound(const struct pair *pair)
{
	return isfinite(pair->delta) && !pair_is_doubtful(pair) && !pair_formulas_differ(pair);
}

/* @name is as in a gate. */
static struct total total_of(const struct comparison *comparison, const char *name)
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

static bool follow_tasks(const struct comparison *comparison)
{
	return comparison->sets[OLD].replay->plan.per_task &&
	       comparison->sets[NEW].replay->plan.per_task;
}

/* In seconds. A machine's clock event also counts the time that it is idle. */
static struct total cpu_time(const struct comparison *comparison)
{
	struct total clock = total_of(comparison, "task-clock");
	struct total user = total_of(comparison, "user"), system = total_of(comparison, "system");
	bool by_clock = clock.item && !strcmp(clock.item->unit, "msec") && follow_tasks(comparison);
	struct total sum = { .item = comparison->sets[OLD].items };

	if (!by_clock && !(user.item && system.item && user.item->kind == ITEM_CPU_TIME &&
			   system.item->kind == ITEM_CPU_TIME))
		return (struct total){};
	for (int set = OLD; set < NR_SETS; set++)
		sum.values[set] = by_clock ? clock.values[set] / 1000 :
					     user.values[set] + system.values[set];
	return sum;
}

static double slots_of(const struct item *node)
{
	return node->value / 100 * node->slots;
}

/* The slots that a node has gained, beyond those that @work times as much work would take. */
static double gain(const struct pair *node, double work)
{
	return slots_of(node->items[NEW]) - work * slots_of(node->items[OLD]);
}

static bool is_part(const struct item *part, const struct item *node)
{
	if (!node)
		return part->level == 1;
	return part->level == node->level + 1 && part->parent && item_is(node, part->parent) &&
	       !strcmp(part->pmu, node->pmu) && !strcmp(part->cgroup, node->cgroup) &&
	       !strcmp(strrchr(part->meaning, ':'), strrchr(node->meaning, ':'));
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

			if (is_sound(pair) &&
			    is_part(pair->items[OLD], node ? node->items[OLD] : NULL) &&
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
		for (int set = OLD; set < NR_SETS; set++)
			total.values[set] += retired ? slots_of(pair->items[set]) :
						       pair->items[set]->slots;
	}
	return total;
}

static double percent_of(const double values[NR_SETS])
{
	return 100 * (values[NEW] / values[OLD] - 1);
}

/* " (BEFORE1.50 to 1.20AFTER)", for @total over @per, in units of @scale */
static void write_quotients(struct buf *out, const char *before, const struct total *total,
			    const struct total *per, double scale, const char *after)
{
	static const struct item plain = { .unit = "", .decimals = 2 };
	double values[NR_SETS];

	for (int set = OLD; set < NR_SETS; set++)
		values[set] = total->values[set] / (per->values[set] * scale);
	change_write_from_to(out, before, &plain, values, after);
}

/* The seconds that each cause has gained in the direction of the time, by the rules of --explain. */
struct gains {
	double of[NR_CAUSES];
	bool knows_waits;
};

static double value_in(const struct comparison *comparison, const char *name, int set)
{
	struct total total = total_of(comparison, name);

	return total.item ? total.values[set] : NAN;
}

static struct gains gains_of(const struct comparison *comparison, const struct total *cpu, const struct total *elapsed)
{
	struct gains gains = { .knows_waits = true };
	double direction = copysign(1, elapsed->values[NEW] - elapsed->values[OLD]), percents[NR_CAUSES];

	for (int set = OLD; set < NR_SETS; set++) {
		struct time_use use = {
			.cpus = cpu->values[set] / elapsed->values[set],
			.user = value_in(comparison, "user", set),
			.system = value_in(comparison, "system", set),
			.faults = value_in(comparison, "page-faults", set),
			.in_faults = NAN,
		};

		for (int cause = CAUSE_RUNNABLE; cause < NR_CAUSES; cause++)
			use.measured[cause] = value_in(comparison, causes[cause].metric, set);
		gains.knows_waits &= causes_know_waits(&use);
		causes_split(&use, percents);
		for (int cause = 0; cause < NR_CAUSES; cause++)
			gains.of[cause] += (set == NEW ? direction : -direction) * percents[cause] / 100 * elapsed->values[set];
	}
	return gains;
}

static enum cause most_gained(const struct gains *gains, enum cause first, enum cause last)
{
	enum cause most = first;

	for (enum cause cause = first; cause <= last; cause++)
		most = gains->of[cause] > gains->of[most] ? cause : most;
	return most;
}

/* The blame_*() functions write a clause and name its cause, or do nothing if the counts do not bear theirs out. */
static void blame_work(struct finding *finding, const struct total *work, bool alone, bool slower)
{
	struct buf *out = &finding->text;
	bool counted = !work->item->level;

	buf_printf(out, ", %sbecause it %s ", alone ? "" : "mostly ", counted ? "executes" : "retires");
	change_write_percent(out, fabs(percent_of(work->values)));
	buf_printf(out, " %s %s%s", slower ? "more" : "fewer", counted ? "instructions" : "operations",
		   alone ? ", not because of stalls" : "");
}

/* @cycles have changed in the direction of the time. */
static void blame_cycles(struct finding *finding, const struct comparison *comparison,
			 const struct total *cycles, bool slower)
{
	struct buf *out = &finding->text;
	struct total instructions = total_of(comparison, "instructions");
	struct total work = instructions.item ? instructions : slots_total(comparison, true);
	double part = growth(&work) / growth(cycles);
	const struct pair *node;

	if (!work.item || isnan(part))
		return;
	node = find_node(comparison, exp(growth(&work)), copysign(1, growth(cycles)));
	if (part >= MOST && work.changed) {
		blame_work(finding, &work, part >= NEARLY_ALL, slower);
	} else if (node) {
		finding->id = node->items[OLD]->name;
		finding->pmu = *node->items[OLD]->pmu ? node->items[OLD]->pmu : NULL;
		buf_printf(out, ", mostly because of a %s in ", slower ? "rise" : "fall");
		buf_label(out, node->items[OLD]->title, 0);
		change_write_from_to(out, "", node->items[OLD], node->values, "");
	} else if (part < MOST && instructions.item && cycles->item->event) {
		buf_printf(out, ", mostly because an instruction takes %s cycles",
			   slower ? "more" : "fewer");
		write_quotients(out, "IPC ", &instructions, cycles, 1, "");
	}
}

static void blame_cpu_time(struct buf *out, const struct total *cpu, bool slower)
{
	buf_text(out, ", as it takes ");
	change_write_percent(out, fabs(percent_of(cpu->values)));
	buf_printf(out, " %s CPU time", slower ? "more" : "less");
}

/* This is all that is known without hardware counters. */
static void blame_mode(struct finding *finding, const struct comparison *comparison,
		       const struct total *cpu, const struct gains *gains, bool slower)
{
	struct buf *out = &finding->text;
	struct total user = total_of(comparison, "user"), system = total_of(comparison, "system");
	double direction = slower ? 1 : -1;
	bool in_kernel = direction * (system.values[NEW] - system.values[OLD]) >
			 direction * (user.values[NEW] - user.values[OLD]);
	const struct total *mode = in_kernel ? &system : &user;

	if (mode->item && mode->item->kind == ITEM_CPU_TIME && mode->changed &&
	    direction * (mode->values[NEW] - mode->values[OLD]) > 0) {
		buf_printf(out, ", mostly because it spends %s time in %s", slower ? "more" : "less",
			   in_kernel ? "the kernel" : "user mode");
		change_write_from_to(out, "", mode->item, mode->values, "");
		finding->id = causes[in_kernel ? most_gained(gains, CAUSE_KERNEL, CAUSE_PAGE_FAULTS) : CAUSE_CPU].id;
		if (finding->id == causes[CAUSE_PAGE_FAULTS].id)
			buf_printf(out, ", %s", causes[CAUSE_PAGE_FAULTS].doing);
	} else if (direction * growth(cpu) > 0) {
		blame_cpu_time(out, cpu, slower);
	}
}

static void blame_idleness(struct finding *finding, const struct total *cpu, const struct total *elapsed,
			   const struct gains *gains, bool slower)
{
	enum cause wait = gains->knows_waits ? most_gained(gains, CAUSE_RUNNABLE, CAUSE_SLEEP) : CAUSE_SLEEP;
	struct buf *out = &finding->text;

	finding->id = causes[wait].id;
	if (gains->knows_waits) {
		buf_printf(out, ", mostly because it spends %s time %s", slower ? "more" : "less", causes[wait].doing);
	} else if (fmax(cpu->values[OLD] / elapsed->values[OLD],
			cpu->values[NEW] / elapsed->values[NEW]) >= SEVERAL_CPUS) {
		buf_printf(out, ", mostly because it keeps %s CPUs busy", slower ? "fewer" : "more");
		write_quotients(out, "", cpu, elapsed, 1, "");
	} else {
		buf_printf(out, ", mostly because it spends %s time waiting, off the CPU",
			   slower ? "more" : "less");
	}
}

/* The part of the change in @elapsed that @cpu accounts for, on as many CPUs as before or on one. */
static double part_on_cpus(const struct total *cpu, const struct total *elapsed)
{
	double busy = fmax(cpu->values[OLD] / elapsed->values[OLD], 1);

	return (cpu->values[NEW] - cpu->values[OLD]) / busy /
	       (elapsed->values[NEW] - elapsed->values[OLD]);
}

/* On a busy machine a task waits for a CPU in proportion to the CPU time that it takes. */
static bool grew_in_step(const struct total *cpu, const struct total *elapsed)
{
	return growth(cpu) / growth(elapsed) >= NEARLY_ALL &&
	       cpu->values[OLD] >= LEAST_BUSY * elapsed->values[OLD];
}

/* Time in the queue for a CPU may only have followed the time on it, so for that the @guess stands. */
static bool is_from_waiting(const struct gains *gains, bool guess)
{
	enum cause most = most_gained(gains, CAUSE_CPU, CAUSE_SLEEP);

	return gains->knows_waits && most != CAUSE_RUNNABLE ? most > CAUSE_RUNNABLE : guess;
}

/* Returns whether the counts show one. */
static bool write_cause(struct finding *finding, const struct comparison *comparison, bool slower)
{
	struct total elapsed = total_of(comparison, "elapsed"), cpu = cpu_time(comparison);
	struct total cycles = total_of(comparison, "cycles");
	bool mostly_off = cpu.item && part_on_cpus(&cpu, &elapsed) < MOST;
	struct gains gains = gains_of(comparison, &cpu, &elapsed);
	struct buf *out = &finding->text;
	size_t start = out->len;

	if (isnan(growth(&elapsed)))
		return false;
	finding->id = causes[CAUSE_CPU].id;
	if (!cycles.item)
		cycles = slots_total(comparison, false);
	if (is_from_waiting(&gains, mostly_off && !grew_in_step(&cpu, &elapsed))) {
		blame_idleness(finding, &cpu, &elapsed, &gains, slower);
	} else if (cycles.item && growth(&cycles) / growth(cpu.item ? &cpu : &elapsed) >= MOST) {
		blame_cycles(finding, comparison, &cycles, slower);
	} else if (isfinite(growth(&cycles) / growth(&cpu)) && follow_tasks(comparison) &&
		   cycles.item && cycles.item->event && !cycles.item->event->id.exclude &&
		   !comparison->sets[OLD].replay->plan.mode) {
		/* Cycles of user mode alone would also lag behind time that went to the kernel. */
		buf_printf(out, ", mostly because the CPU's clock is %s", slower ? "lower" : "higher");
		write_quotients(out, "", &cycles, &cpu, NSEC_PER_SEC, " GHz");
	}
	if (out->len == start && mostly_off)
		blame_cpu_time(out, &cpu, slower);
	else if (out->len == start)
		blame_mode(finding, comparison, &cpu, &gains, slower);
	finding->id = out->len > start ? finding->id : NULL;
	return finding->id;
}

/* "OPENING12.3% more NOUN", if the quantity @name has changed. */
static bool write_beside(struct buf *out, const struct comparison *comparison, const char *name,
			 const char *opening, const char *less, const char *noun)
{
	struct total total = total_of(comparison, name);
	double percent = percent_of(total.values);

	if (!total.changed || !isfinite(percent) || fabs(percent) < NOTABLE_CHANGE)
		return false;
	buf_text(out, opening);
	change_write_percent(out, fabs(percent));
	buf_printf(out, " %s %s", percent > 0 ? "more" : less, noun);
	return true;
}

/* The number of runs is news only where nobody has asked for it. */
static void write_interval(struct buf *out, const struct comparison *comparison, const struct pair *elapsed,
			   const char *subject)
{
	if (!pair_has_bounds(elapsed))
		return;
	buf_printf(out, " (%s", subject);
	change_write_bounds(out, elapsed, false);
	if (comparison->alternated && comparison->sets[NEW].replay->plan.sequential)
		buf_printf(out, ", %d runs each", comparison->sets[NEW].runs);
	buf_char(out, ')');
}

/* The CPU time of a command that only waits is no measure of its work. */
static bool is_busy(const struct comparison *comparison, const struct pair *elapsed)
{
	return follow_tasks(comparison) && cpu_time(comparison).values[OLD] >= LEAST_BUSY * elapsed->values[OLD];
}

static void write_no_change(struct buf *out, const struct comparison *comparison,
			    const struct pair *elapsed)
{
	if (isnan(elapsed->delta)) {
		buf_text(out, "The files do not tell which is faster");
	} else {
		buf_text(out, "The change of time, ");
		change_write(out, elapsed, elapsed->delta, false);
		buf_printf(out, ", is %s", elapsed->within_noise ? "within the noise" :
								   "too small to call");
		write_interval(out, comparison, elapsed, "");
	}
	if (!write_beside(out, comparison, "total_mib", ", but new has ", "less", "memory traffic") &&
	    !write_beside(out, comparison, "instructions", ", but new executes ", "fewer", "instructions") &&
	    is_busy(comparison, elapsed))
		write_beside(out, comparison, "task-clock", ", but new takes ", "less", "CPU time");
}

static void write_change(struct finding *finding, const struct comparison *comparison,
			 const struct pair *elapsed)
{
	struct buf *out = &finding->text;
	bool slower = elapsed->delta > 0, has_cause;

	buf_text(out, "New is ");
	change_write_percent(out, fabs(change_size(elapsed)));
	buf_text(out, slower ? " slower" : " faster");
	write_interval(out, comparison, elapsed, "time ");
	has_cause = write_cause(finding, comparison, slower);
	finding->percent = change_size(elapsed);
	finding->dominates = has_cause;
	finding->confidence = pair_has_bounds(elapsed) ? CONFIDENCE_HIGH : CONFIDENCE_LOW;
	if (!write_beside(out, comparison, "total_mib", ", with ", "less", "memory traffic") &&
	    !has_cause)
		buf_text(out, ", and the counts do not show why");
	if (!pair_has_bounds(elapsed))
		buf_printf(out, "; it takes %d runs of each (-r) to tell that from noise", LEAST_RUNS);
}

/* Only a recording is sure to name its command, if it had one. A phase is a piece of work too. */
static bool times_a_command(const struct comparison *comparison, const struct dataset *set)
{
	return comparison->options->selection.phase || set->replay->plan.command ||
	       !*set->replay->plan.machine.cpu.vendor;
}

/* The seconds that functions may account for: those of the CPU time, where the time has followed that. */
static double seconds_to_blame(const struct finding *finding, const struct comparison *comparison,
			       const struct pair *elapsed)
{
	struct total cpu = cpu_time(comparison);
	double seconds = cpu.values[NEW] - cpu.values[OLD];

	if (!change_is_real(elapsed))
		return 0;
	for (int cause = CAUSE_IO; cause < NR_CAUSES; cause++)
		if (finding->id == causes[cause].id)
			return copysign(fmax(fabs(seconds), fabs(elapsed->delta)), elapsed->delta);
	return seconds * elapsed->delta > 0 ? seconds : elapsed->delta;
}

void find_change(struct finding *finding, const struct comparison *comparison)
{
	const struct pair *elapsed = pair_of_elapsed(comparison);
	const char *phase = comparison->options->selection.phase;
	struct buf *out = &finding->text;
	bool has_verdict = false;
	struct reason why;

	*finding = NO_FINDING;
	if (phase) {
		buf_text(out, "Phase '");
		buf_label(out, phase, 0);
		buf_text(out, "': ");
	}
	if (!dataset_is_sound(&comparison->sets[OLD], &why) ||
	    !dataset_is_sound(&comparison->sets[NEW], &why)) {
		buf_text(out, "No verdict: ");
		buf_label(out, why.text, 0);
	} else if (!times_a_command(comparison, &comparison->sets[OLD]) ||
		   !times_a_command(comparison, &comparison->sets[NEW]) ||
		   comparison->options->selection.to) {
		buf_text(out, "These are not two commands from start to end, so neither is called faster");
		write_beside(out, comparison, "mib_per_s", ", but new has ", "less",
			     "memory traffic per second");
	} else if (pair_is_doubtful(elapsed)) {
		buf_text(out, "No verdict: it is so brief that its marks take much of its time");
	} else {
		has_verdict = true;
		if (change_is_real(elapsed))
			write_change(finding, comparison, elapsed);
		else
			write_no_change(out, comparison, elapsed);
	}
	buf_char(out, '.');
	if (has_verdict && comparison->functions && pair_has_bounds(elapsed))
		functions_blame(finding, comparison, seconds_to_blame(finding, comparison, elapsed));
	buf_char(out, '\n');
}
