// SPDX-License-Identifier: GPL-2.0
/* A frequency and a period are primes, so that they do not keep step with a loop or a timer. */
#include <limits.h>
#include <linux/perf_event.h>
#include <sys/param.h>

#include "pmu/events.h"
#include "pmu/sampling.h"
#include "pmu/sysfs.h"

#define USUAL_FREQUENCY		2999
#define DWARF_FREQUENCY		997
/* In a virtual machine a sample takes some 20 us from its task, which then is 1% slower. */
#define WAITS_FREQUENCY		499
/* A CPU takes up to a million faults in a second, and one thread reads the samples of so many. */
#define CPUS_PER_READER		4
/* A sample costs almost half of what a fault does, so with this a storm of them is 3% slower. */
#define FAULT_PERIOD		13
/* And with a copy of the stack, ten times that. */
#define DWARF_FAULT_PERIOD	131

int sampling_add_defaults(struct sampling *sampling, bool counters)
{
	struct plan *plan = sampling->plan;

	if (sampling->key == SORT_DATA)
		return resolve_events(plan, "page-faults");
	if (!counters || !plan->machine.cores.nr)
		return resolve_events(plan, "cpu-clock,page-faults");
	/* The screen's own counters are pinned, and may leave none for cycles. */
	return resolve_events(plan, sampling->awaits_focus ? "cpu-clock" : "cycles") ?:
	       plan_last_level(plan, true);
}

static int prime_from(int number)
{
	for (int divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return prime_from(number + 1);
	return number;
}

static void choose_frequency(struct sampling *sampling)
{
	long most = sysfs_number(INT_MAX, "/proc/sys/kernel/perf_event_max_sample_rate");

	if (sampling->frequency > most)
		note("-F is lowered to %ld, which is kernel.perf_event_max_sample_rate", most);
	if (!sampling->frequency)
		sampling->frequency = sampling->has_waits ? WAITS_FREQUENCY :
				      sampling->call_graph == CALL_GRAPH_DWARF ? DWARF_FREQUENCY : USUAL_FREQUENCY;
	if (sampling->frequency > most && most > 0)
		sampling->frequency = (int)most;
}

/* x86's drivers refuse a precision that they lack. The others take any, and mean nothing by it. */
static enum precision best_precision(const struct event *event, const struct cpu_id *cpu)
{
	bool is_x86 = !strcmp(cpu->vendor, INTEL) || !strcmp(cpu->vendor, AMD);
	u32 type = event->encoding.type;

	if (event->id.traits & EVENT_CLOCK)
		return PRECISION_TIMER;
	if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT || type == PERF_TYPE_BREAKPOINT)
		return PRECISION_EXACT;
	return is_x86 && (event->id.kind == PMU_CORE || skip_prefix(event->id.pmu.name, "ibs_")) ?
	       PRECISION_BEST : PRECISION_SKID;
}

static int settle_event(struct event *event, const struct sampling *sampling, int period)
{
	struct encoding *encoding = &event->encoding;

	if (encoding->on_device || encoding->type == TYPE_TIMER)
		return refuse_usage("%s does not happen at any instruction, so it cannot be sampled: drop it, or --by %s",
				    event->name, sort_key_words[sampling->key]);
	if (event->id.traits & EVENT_UNDER_SLOTS || event_id_is(&event->id, "slots"))
		return refuse_usage("the kernel cannot sample %s: name cycles, or one of the events behind it", event->name);
	if (event->id.traits & EVENT_CLOCK && sampling->key == SORT_DATA)
		return refuse_usage("%s has no address of data: --by data takes page-faults, or a precise event of loads or stores",
				    event->name);
	event->precision = best_precision(event, &sampling->plan->machine.cpu);
	if (event->precision != PRECISION_EXACT || !period)
		return 0;
	if (event_id_is(&event->id, "page-faults") || event_id_is(&event->id, "minor-faults"))
		encoding->period = prime_from(sampling->key == SORT_DATA ? period : MAX(period, FAULT_PERIOD));
	else
		encoding->period = 1;
	return 0;
}

/*
 * Faults and their kin come in bursts, which a frequency follows only roughly. So they get a fixed
 * period, unless each sample is dear or a frequency was asked for.
 */
int sampling_settle(struct plan *plan)
{
	struct sampling *sampling = &plan->sampling;
	struct plan *events = sampling->plan;
	bool has_periods = !sampling->frequency && !sampling->call_graph;
	int period = sampling->has_waits ? DWARF_FAULT_PERIOD :
		     has_periods ? howmany(events->targets.nr, CPUS_PER_READER) : 0;
	int err = 0;

	if (events->nr_events > MAX_SAMPLED)
		return refuse_usage("too many events to sample: the limit is %d", MAX_SAMPLED);
	choose_frequency(sampling);
	for (int i = 0; !err && i < events->nr_events; i++)
		err = settle_event(&events->events[i], sampling, period);
	return err ?: plan_last_level(events, false);
}
