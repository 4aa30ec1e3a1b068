// SPDX-License-Identifier: GPL-2.0
/* What spoils a comparison: files that were not measured alike, and runs that were disturbed. */
#include "diff/change.h"
#include "diff/diff.h"

/* Of the CPUs' time. Less than a few ticks may be the kernel's rounding. */
#define NOTABLE_OTHERS	0.2
#define NOTABLE_STEAL	0.03
#define LEAST_TAKEN	(100 * NSEC_PER_MSEC)
/* A cold run takes so much longer than any other. */
#define COLD_FACTOR	1.25
/* Each of two modes has this part of the runs, and they are this part of the time apart. */
#define LEAST_MODE	0.15
#define LEAST_APART	0.1
/* A shell's start is worth a note if it is more than this part of the shortest run. */
#define NOTABLE_SHELL	0.01
/* In less, a wake-up or a migration may pass for either. */
#define LEAST_SECONDS	0.002

/* It frees @text. */
static void warn(struct diff *diff, struct buf *text)
{
	note("warning: %s", buf_string(text));
	names_add(&diff->warnings, buf_string(text));
	buf_free(text);
}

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
		buf_printf(text, "%s (%s family %d model %d)", plan->machine.cpu.name,
			   plan->machine.cpu.vendor, plan->machine.cpu.family, plan->machine.cpu.model);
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

	if (plan->grain != AGGR_CPU || plan->targets.generation || plan->follows ||
	    plan->cgroups.nr > 1)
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

static void describe_size(const struct plan *plan, struct buf *text)
{
	const double *nr = constants_find(&plan->machine.constants, "num_cpus_online");

	if (plan->per_task && nr && isfinite(*nr))
		buf_printf(text, "%.0f", *nr);
}

typedef void describe_fn(const struct plan *plan, struct buf *text);

static const struct aspect {
	const char *what;
	describe_fn *describe;
	describe_fn *otherwise;	/* where either file does not state that; or NULL */
	bool of_machine;
} aspects[] = {
	{ "the CPU model", describe_model, NULL, true },
	{ "SMT", describe_smt, NULL, true },
	{ "the number of CPUs", describe_size, NULL, true },
	{ "what was counted", describe_subject, NULL, false },
	{ "the CPU list", describe_cpus, describe_cpu_list, true },
	{ "the command", describe_command, NULL, false },
	{ "the cgroup", describe_cgroup, NULL, false },
};

/* What a file does not state is not compared. If they differ, a @message says how, unless it is NULL. */
static bool differ_in(const struct aspect *aspect, const struct dataset *old, const struct dataset *new,
		      struct buf *message)
{
	struct buf a = {}, b = {};
	bool differ;

	aspect->describe(&old->replay->plan, &a);
	aspect->describe(&new->replay->plan, &b);
	if (!(a.len && b.len) && aspect->otherwise)
		differ = differ_in(&(struct aspect){ .what = aspect->what, .describe = aspect->otherwise }, old, new,
				   message);
	else
		differ = a.len && b.len && strcmp(buf_string(&a), buf_string(&b)) != 0;
	if (differ && message && !message->len) {
		buf_printf(message, "%s differs: ", aspect->what);
		buf_label(message, buf_string(&a), 0);
		buf_printf(message, " in %s, ", old->replay->in->name);
		buf_label(message, buf_string(&b), 0);
		buf_printf(message, " in %s", new->replay->in->name);
	}
	buf_free(&b);
	buf_free(&a);
	return differ;
}

bool machines_differ(const struct dataset *one, const struct dataset *other)
{
	for (const struct aspect *aspect = aspects; aspect < aspects + ARRAY_SIZE(aspects); aspect++)
		if (aspect->of_machine && differ_in(aspect, one, other, NULL))
			return true;
	return false;
}

void warn_unlike(struct diff *diff)
{
	for (const struct aspect *aspect = aspects; aspect < aspects + ARRAY_SIZE(aspects); aspect++) {
		struct buf message = {};
		int nr = 0;

		for (const struct dataset *set = diff->sets + 1; set < diff->sets + diff->nr; set++)
			nr += !have_alternated(set - 1, set) && differ_in(aspect, set - 1, set, &message);
		if (nr > 1)
			buf_printf(&message, "; it changes %d times in all", nr);
		if (nr && diff->nr > NR_SETS && aspect->of_machine)
			buf_text(&message, "; so the machines differ");
		if (nr)
			warn(diff, &message);
	}
}

static void warn_if_taken(struct diff *diff, u64 ns, double notable, const char *before, const char *after)
{
	double part = (double)ns / (double)diff->sets->replay->load.capacity;
	struct buf text = {};

	if (ns < LEAST_TAKEN || !(part >= notable))
		return;
	buf_printf(&text, "%s %.0f%% of the CPUs' time, %s", before, 100 * fmin(part, 1), after);
	warn(diff, &text);
}

/* "TEXT1.23 ms" */
static void write_time(struct buf *out, const char *text, const struct dataset *set, double seconds)
{
	buf_text(out, text);
	change_write_amount(out, set->items, seconds, USUAL_DIGITS - 1);
}

static void warn_if_cold(struct diff *diff, const struct dataset *set)
{
	const struct mean *times = &set->items->mean;
	double next = times->sorted[times->runs - 2];
	struct buf text = {};

	if (*times->series < fmax(COLD_FACTOR * next, next + LEAST_SECONDS))
		return;
	buf_printf(&text, "the first run of %s was cold", set->replay->in->name);
	write_time(&text, ": it took ", set, *times->series);
	write_time(&text, ", and no other more than ", set, next);
	buf_text(&text, set->replay->plan.experiment ? "; raise --warmup" : "; run it once before recording");
	warn(diff, &text);
}

/* Of the runs from @first up to @end, by their times. */
static double quantile(const struct mean *times, int first, int end, double part)
{
	return times->sorted[first + (int)round(part * (end - 1 - first))];
}

static double quartile_range(const struct mean *times, int first, int end)
{
	return quantile(times, first, end, 0.75) - quantile(times, first, end, 0.25);
}

/* The runs are split where the groups' medians are furthest apart for their widths. */
static void warn_if_bimodal(struct diff *diff, const struct dataset *set)
{
	const struct mean *times = &set->items->mean;
	int nr = times->runs, least = MAX((int)ceil(LEAST_MODE * nr), LEAST_RUNS), split = 0;
	double best = 0;
	struct buf text = {};

	for (int i = least; i <= nr - least; i++) {
		double low = quantile(times, 0, i, 0.5), apart = quantile(times, i, nr, 0.5) - low;
		double gap = quantile(times, i, nr, 0.1) - quantile(times, 0, i, 0.9);
		double score = gap - 3 * (quartile_range(times, 0, i) + quartile_range(times, i, nr));

		if (score > 0 && apart >= fmax(LEAST_APART * low, LEAST_SECONDS) &&
		    times->sorted[i] - times->sorted[i - 1] > best) {
			best = times->sorted[i] - times->sorted[i - 1];
			split = i;
		}
	}
	if (!split)
		return;
	buf_printf(&text, "the runs of %s have two modes: %d", set->replay->in->name, split);
	write_time(&text, " near ", set, quantile(times, 0, split, 0.5));
	buf_printf(&text, " and %d", nr - split);
	write_time(&text, " near ", set, quantile(times, split, nr, 0.5));
	buf_text(&text, "; their mean is the time of neither");
	warn(diff, &text);
}

void warn_disturbed(struct diff *diff)
{
	const struct machine_load *load = &diff->sets->replay->load;
	double shortest = INFINITY;

	if (have_alternated(&diff->sets[OLD], &diff->sets[NEW])) {
		warn_if_taken(diff, load->others, NOTABLE_OTHERS, "the machine was busy: other tasks took",
			      "which adds to the noise and to the elapsed times");
		warn_if_taken(diff, load->steal, NOTABLE_STEAL, "steal time was",
			      "in which the hypervisor ran other machines");
	}
	for (const struct dataset *set = diff->sets; set < diff->sets + diff->nr; set++) {
		shortest = fmin(shortest, set->items->value);
		if (!set->items->mean.series || set->items->mean.runs < LEAST_RUNS)
			continue;
		warn_if_cold(diff, set);
		warn_if_bimodal(diff, set);
	}
	if (diff->shell_time > NOTABLE_SHELL * shortest)
		note("the times include about %.1f ms for starting a shell; commands of plain words need none",
		     1000 * diff->shell_time);
}
