// SPDX-License-Identifier: GPL-2.0
/* Planning, opening and reading the counters of one site. */
#include <stdlib.h>
#include <unistd.h>

#include "util/buffer.h"
#include "live/choice.h"
#include "core/delta.h"
#include "pmu/machine.h"
#include "pmu/events.h"
#include "pmu/retarget.h"
#include "verify/probe.h"

/*
 * In percent. A thread's events on a hybrid part all get one enabled time, although they are read
 * one after the other, so they may fall just short of it without having taken turns.
 */
#define NEARLY_ALWAYS	99.5

const struct wording share_wordings[NR_SHARES] = {
	[SHARE_RETIRING] = { "retiring", "Retiring" },
	[SHARE_BAD_SPECULATION] = { "bad_speculation", "Bad Speculation" },
	[SHARE_FRONTEND] = { "frontend_bound", "Frontend Bound" },
	[SHARE_BACKEND] = { "backend_bound", "Backend Bound" },
};

static int describe(struct probe *probe, bool whole_core)
{
	const struct site *site = probe->site;
	struct buf cpus = {};
	int err;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpu == site->cpu || (whole_core && site->core.has[cpu]))
			buf_printf(&cpus, "%s%d", cpus.len ? "," : "", cpu);
	err = machine_describe(&probe->plan, buf_string(&cpus));
	buf_free(&cpus);
	return err;
}

static int make_plan(struct probe *probe, bool whole_core, struct reason *why)
{
	struct plan *plan = &probe->plan;
	int err = describe(probe, whole_core);

	reason_set(why, "its events could not be set up; see the message on stderr");
	if (err)
		return err;
	plan->mode = 'u';
	if (probe->own_thread) {
		plan->per_task = true;
		plan->no_inherit = true;
		plan->tids = xasprintf("%d", gettid());
		constants_set(&plan->machine.constants, "core_wide", !plan->machine.smt);
	}
	err = probe->events ? resolve_events(plan, probe->events) : plan_topdown(plan, 1, why);
	if (!err && probe->own_thread)
		err = retarget_to_tasks(plan, false, false);
	return err;
}

/* A hybrid part has each event and each share once for every kind of core. */
static bool is_on_site(const struct probe *probe, const struct pmu *pmu)
{
	return !pmu->hybrid || !strcmp(pmu->name, probe->site->pmu.name);
}

static bool is_share(const struct probe *probe, const struct binding *binding)
{
	return binding->metric->level == 1 && is_on_site(probe, binding->pmu);
}

static const struct binding *find_share(const struct probe *probe, enum share_id id)
{
	for (int i = 0; i < probe->metrics.nr; i++) {
		const struct binding *binding = &probe->metrics.bindings[i];

		if (is_share(probe, binding) && !strcmp(binding->metric->id, share_wordings[id].key))
			return binding;
	}
	return NULL;
}

static int check_shares(const struct probe *probe, struct reason *why)
{
	for (int i = 0; i < probe->plan.nr_events; i++) {
		const struct event *event = &probe->plan.events[i];

		if (event->unsupported && is_on_site(probe, &event->id.pmu))
			return refuse(why, -ENODEV, "the kernel does not count %s here", event->name);
	}
	for (int id = 0; id < NR_SHARES; id++)
		if (!find_share(probe, id))
			return refuse(why, -ENODEV, "pstat has no topdown for %s", probe->site->pmu.name);
	return 0;
}

static int open_cpus(struct probe *probe, bool whole_core, struct reason *why)
{
	static const struct metric_choice level1 = { .level = 1 };
	struct plan *plan = &probe->plan;
	int err;

	plan_init(plan);
	err = make_plan(probe, whole_core, why) ?: source_open(&probe->source, &probe->request, plan, why);
	if (!err && (scopes_init(&probe->scopes, plan, AGGR_GLOBAL) ||
		     metrics_init(&probe->metrics, plan, &level1)))
		err = refuse(why, -1, SEE_STDERR);
	if (!err && !probe->events)
		err = check_shares(probe, why);
	if (err)
		probe_close(probe);
	else
		scopes_init_interval(&probe->scopes, plan, &probe->counted);
	return err;
}

/* Before Ice Lake, Intel's shares hold only for both threads of a core together. */
static bool needs_whole_core(const struct probe *probe)
{
	const struct binding *share = find_share(probe, SHARE_RETIRING);

	return share && share->metric->flags & METRIC_WHOLE_CORES && probe->plan.machine.smt == 1;
}

int probe_open(struct probe *probe, struct reason *why)
{
	int err = open_cpus(probe, false, why);

	if (err || !needs_whole_core(probe))
		return err;
	probe_close(probe);
	if (probe->own_thread)
		return refuse(why, -ENODEV, "with SMT, this CPU has topdown only for whole cores");
	return open_cpus(probe, true, why);
}

void probe_close(struct probe *probe)
{
	if (probe->source)
		probe->source->ops->close(probe->source);
	interval_free(&probe->counted);
	if (probe->metrics.plan)
		metrics_free(&probe->metrics);
	scopes_free(&probe->scopes);
	plan_free(&probe->plan);
	*probe = (struct probe){
		.site = probe->site,
		.events = probe->events,
		.request.choice = probe->request.choice,
		.own_thread = probe->own_thread,
	};
}

struct origin probe_origin(const struct probe *probe)
{
	struct origin origin = site_origin(probe->site);

	if (probe->source)
		origin.source = probe->request.choice == SOURCE_MODULE ? "module" : "direct";
	origin.own_thread = probe->own_thread;
	return origin;
}

int probe_start(struct probe *probe)
{
	return probe->source->ops->start(probe->source);
}

int read_whole_run(struct source *source, const struct scopes *scopes, struct interval *interval)
{
	int got = source->ops->stop(source) ?: source->ops->next(source);
	const struct plan *plan = source->plan;

	if (got <= 0)
		return got ?: fail("the counters gave no reading");
	/* A first snapshot is its own gain. */
	scale_gain(plan, &source->record.snapshot, plan->targets.nr_readings, NULL);
	scopes_add_up(scopes, plan, &source->record.snapshot, interval);
	return 0;
}

int probe_stop(struct probe *probe)
{
	return read_whole_run(probe->source, &probe->scopes, &probe->counted);
}

static int find_event(const struct probe *probe, const char *name)
{
	for (int i = 0; i < probe->plan.nr_events; i++) {
		const struct event *event = &probe->plan.events[i];

		if (event_id_is(&event->id, name) && is_on_site(probe, &event->id.pmu) &&
		    !event->unsupported)
			return i;
	}
	return -1;
}

bool probe_has(const struct probe *probe, const char *event, struct reason *why)
{
	return find_event(probe, event) >= 0 ||
	       refuse(why, false, "the kernel does not count %s here", event);
}

double probe_count(const struct probe *probe, const char *event)
{
	int index = find_event(probe, event);

	if (index < 0 || !value_counted(&probe->counted.values[index]))
		return NAN;
	return wide_to_double(probe->counted.values[index].count);
}

double probe_shares(const struct probe *probe, double shares[NR_SHARES])
{
	const struct metrics *metrics = &probe->metrics;
	struct metric_value *figures = xcalloc(metrics->nr, sizeof(*figures));
	double sum = 0;

	metrics_compute(metrics, probe->scopes.list, probe->counted.values, probe->counted.duration,
			false, figures);
	for (int id = 0; id < NR_SHARES; id++)
		shares[id] = figures[binding_index(metrics, find_share(probe, id))].value;
	for (int i = 0; i < metrics->nr; i++)
		if (is_share(probe, &metrics->bindings[i]))
			sum += figures[i].value;
	free(figures);
	return sum;
}

bool probe_took_turns(const struct probe *probe)
{
	for (int i = 0; i < probe->counted.nr_values; i++)
		if (value_percent_running(&probe->counted.values[i]) < NEARLY_ALWAYS)
			return true;
	return false;
}

const struct event *probe_filtered_event(const struct probe *probe)
{
	for (int i = 0; i < probe->plan.nr_events; i++)
		if (count_is_filtered(&probe->metrics, probe->counted.values, i))
			return &probe->plan.events[i];
	return NULL;
}

bool probe_is_unsound(const struct probe *probe)
{
	for (int i = 0; i < probe->counted.nr_values; i++)
		if (count_unsound(&probe->metrics, &probe->counted.values[i], probe->counted.duration))
			return true;
	return false;
}
