// SPDX-License-Identifier: GPL-2.0
/* The peak, and the events behind the extra metrics. */
#include "live/extras.h"
#include "core/generic.h"
#include "peak/peak.h"
#include "pmu/defaults.h"

static bool formulas_name_peak(const struct metric_choice *choice)
{
	bool named = names_find(&choice->selected, "percent_of_peak") >= 0;

	for (int i = 0; i < choice->defined.nr; i++)
		named |= strcasestr(choice->defined.list[i].formula, "percent_of_peak") ||
			 strcasestr(choice->defined.list[i].formula, "#" PEAK_KEY);
	return named;
}

/* A recording keeps it even unasked, since its machine may be out of reach when it is read. */
int extras_find_peak(struct plan *plan, const struct options *options, bool recording,
		     struct shortfall *shortfall)
{
	const struct metric_choice *choice = &options->selection.metrics;
	struct peak peak = { .basis = PEAK_GIVEN, .mib_per_s = options->peak };
	bool needed = formulas_name_peak(choice);

	plan->groups = options_extras(options);
	if (options->peak <= 0 &&
	    !(needed || options->auto_peak || recording || choice->offered & GROUP_PEAK))
		return 0;
	if (options->peak > 0 || !peak_find(&peak, &shortfall->peak))
		plan_peak_set(plan, &peak);
	else if (needed)
		return fail("there is no percent_of_peak: %s", shortfall->peak.text);
	return 0;
}

/* ref-cycles has a fixed counter wherever the kernel lists it, and the MSRs need none. */
static int plan_busy(struct plan *plan)
{
	static const char * const by_msrs[] = { "msr/aperf/", "msr/mperf/", "msr/tsc/", NULL };
	static const char * const by_core[] = { "ref-cycles", "msr/tsc/", NULL };
	bool has_ref = plan->machine.cores.nr && !strcmp(plan->machine.cpu.vendor, INTEL) &&
		       pmu_has_alias(plan->machine.cores.list->name, "ref-cycles");
	bool has_msrs = pmu_has_alias("msr", "mperf") && pmu_has_alias("msr", "aperf");
	bool knows_tsc = !isnan(*constants_find(&plan->machine.constants, "system_tsc_freq"));
	int first = plan->nr_events, err = 0;

	if (plan_find(plan, "cycles") < 0 || !(has_ref || has_msrs))
		return 0;
	for (const char * const *name = has_ref ? by_core : by_msrs; !err && *name; name++)
		if (strcmp(*name, "msr/tsc/") != 0 || (!knows_tsc && pmu_has_alias("msr", "tsc")))
			err = plan_find_spelling(plan, *name) < 0 ? plan_event_once(plan, *name) : 0;
	for (int i = first; i < plan->nr_events; i++)
		plan->events[i].aside = true;
	return err;
}

/* Without counters for that, /proc/stat tells, which the module does not read. */
int extras_plan_load(struct plan *plan, const struct options *options)
{
	int first = plan->nr_events, err = options->mode ? 0 : plan_busy(plan);

	plan->groups |= GROUP_BUSY;
	if (err || plan->nr_events > first || options->source == SOURCE_MODULE)
		return err;
	err = resolve_events(plan, timer_names[TIMER_IDLE]);
	if (!err)
		plan->events[first].aside = true;
	return err;
}

int extras_plan(struct plan *plan, const struct options *options, struct shortfall *shortfall)
{
	bool usual = plan->request == REQUEST_DEFAULT || plan->request == REQUEST_TOPDOWN;
	unsigned int offered = usual ? options->selection.metrics.offered : 0;
	int err = 0;

	if (plan->groups & GROUP_RATES)
		err = plan_bandwidth(plan, &shortfall->bandwidth);
	if (plan_lacks(err) && options->selection.aggr == AGGR_CHANNEL)
		return fail("--per-channel needs memory counters: %s", shortfall->bandwidth.text);
	if ((!err || plan_lacks(err)) && (plan->groups | offered) & GROUP_POWER)
		err = plan_power(plan, &shortfall->power);
	if ((!err || plan_lacks(err)) && offered & GROUP_BUSY)
		err = plan_busy(plan);
	return plan_lacks(err) ? 0 : err;
}

void extras_note_peak(const struct plan *plan, const struct options *options)
{
	if (options->auto_peak && plan->machine.peak.basis)
		note("the peak is %.0f MiB/s, %s", plan->machine.peak.mib_per_s,
		     plan->machine.peak.basis == PEAK_DIMMS ?
		     "from the DIMMs' speed in SMBIOS; --calibrate measures what a program can reach" :
		     "as calibrated on this machine");
}
