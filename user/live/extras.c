// SPDX-License-Identifier: GPL-2.0
/* The peak, and the events behind the extra metrics. */
#include "live/extras.h"
#include "model/generic.h"
#include "peak/peak.h"
#include "platform/plan.h"

static bool formulas_name_peak(const struct metric_choice *choice)
{
	bool named = names_find(&choice->selected, "percent_of_peak") >= 0;

	for (int i = 0; i < choice->defined.nr; i++)
		named |= strcasestr(choice->defined.list[i].formula, "percent_of_peak") ||
			 strcasestr(choice->defined.list[i].formula, "#" PEAK_KEY);
	return named;
}

/* A recording keeps it even unasked, since its machine may be out of reach when it is read. */
int extras_find_peak(struct run *run, const struct options *options, bool recording,
		     struct shortfall *shortfall)
{
	const struct metric_choice *choice = &options->selection.metrics;
	struct peak peak = { .basis = PEAK_GIVEN, .mib_per_s = options->peak };
	bool needed = formulas_name_peak(choice);

	run->extras = options_extras(options);
	if (options->peak <= 0 &&
	    !(needed || options->auto_peak || recording || choice->offered & EXTRA_PEAK))
		return 0;
	if (options->peak > 0 || !peak_find(&peak, &shortfall->peak))
		run_peak_set(run, &peak);
	else if (needed)
		return fail("there is no percent_of_peak: %s", shortfall->peak.text);
	return 0;
}

/* ref-cycles has a fixed counter wherever the kernel lists it, and the MSRs need none. */
static int plan_busy(struct run *run)
{
	static const char * const by_msrs[] = { "msr/aperf/", "msr/mperf/", "msr/tsc/", NULL };
	static const char * const by_core[] = { "ref-cycles", "msr/tsc/", NULL };
	bool has_ref = run->cores.nr && !strcmp(run->cpu.vendor, INTEL) &&
		       pmu_has_alias(run->cores.list->name, "ref-cycles");
	bool has_msrs = pmu_has_alias("msr", "mperf") && pmu_has_alias("msr", "aperf");
	bool knows_tsc = !isnan(*constants_find(&run->constants, "system_tsc_freq"));
	int first = run->nr_events, err = 0;

	if (plan_find(run, "cycles") < 0 || !(has_ref || has_msrs))
		return 0;
	for (const char * const *name = has_ref ? by_core : by_msrs; !err && *name; name++)
		if (strcmp(*name, "msr/tsc/") != 0 || (!knows_tsc && pmu_has_alias("msr", "tsc")))
			err = run_find_spelling(run, *name) < 0 ? plan_event_once(run, *name) : 0;
	for (int i = first; i < run->nr_events; i++)
		run->events[i].aside = true;
	return err;
}

/* Without counters for that, /proc/stat tells, which the module does not read. */
int extras_plan_load(struct run *run, const struct options *options)
{
	int first = run->nr_events, err = options->mode ? 0 : plan_busy(run);

	run->extras |= EXTRA_BUSY;
	if (err || run->nr_events > first || options->source == SOURCE_MODULE)
		return err;
	err = resolve_events(run, timer_names[TIMER_IDLE]);
	if (!err)
		run->events[first].aside = true;
	return err;
}

int extras_plan(struct run *run, const struct options *options, struct shortfall *shortfall)
{
	bool usual = run->request == REQUEST_DEFAULT || run->request == REQUEST_TOPDOWN;
	unsigned int offered = usual ? options->selection.metrics.offered : 0;
	int err = 0;

	if (run->extras & EXTRA_RATES)
		err = plan_bandwidth(run, &shortfall->bandwidth);
	if (plan_lacks(err) && options->selection.aggr == AGGR_CHANNEL)
		return fail("--per-channel needs memory counters: %s", shortfall->bandwidth.text);
	if ((!err || plan_lacks(err)) && (run->extras | offered) & EXTRA_POWER)
		err = plan_power(run, &shortfall->power);
	if ((!err || plan_lacks(err)) && offered & EXTRA_BUSY)
		err = plan_busy(run);
	return plan_lacks(err) ? 0 : err;
}

void extras_note_peak(const struct run *run, const struct options *options)
{
	if (options->auto_peak && run->peak.basis)
		note("the peak is %.0f MiB/s, %s", run->peak.mib_per_s,
		     run->peak.basis == PEAK_DIMMS ?
		     "from the DIMMs' speed in SMBIOS; --calibrate measures what a program can reach" :
		     "as calibrated on this machine");
}
